//! A stored game, as positions with the targets to learn from them.

use std::sync::Arc;

use anyhow::{Context, ensure};
use tianyuan_rules::{Color, Game, Points, Size};
use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

use crate::Terms;
use crate::features::{Encoder, random_positions};
use crate::model::lead_unit;

/// A position and its targets, for the side to move.
pub struct Sample {
    /// The position, as its encoder packed it.
    pub packed: Box<[u64]>,
    /// The search's probability for each of the likely actions.
    pub policy: Box<[(u16, f32)]>,
    /// The opponent's next action. It is the pass at the end of the game.
    pub reply: u16,
    /// As in [`SelfPlayGame::owners`].
    pub owners: Arc<[u8]>,
    /// The side to move.
    pub mover: Color,
    /// From 0 to 1.
    pub win: f32,
    /// In the net's unit.
    pub lead: f32,
}

/// Replays a game, if it is sound. The value targets average what the search thought from each move on,
/// and at last the result; each move counts `horizon` times as much as the one before.
pub fn samples(
    record: &SelfPlayGame,
    terms: Terms,
    encoder: &dyn Encoder,
    horizon: f32,
) -> anyhow::Result<Vec<Sample>> {
    let (size, moves) = (terms.size, record.packed_moves.len());
    ensure!(record.owners.len() == size.points(), "a game is for another board");
    ensure!(record.values.len() == moves && record.leads.len() == moves, "a game lacks values");
    let is_finite = record.values.iter().chain(&record.leads).all(|value| value.is_finite());
    ensure!(is_finite, "the net's values in a game are not finite: try a lower learner.rate");
    let komi = Points::try_from(f64::from(record.komi))?;
    let winner = terms.rules.outcome(Points::try_from(f64::from(record.black_lead))?).winner();
    let result = winner.map_or(0.0, |winner| if winner == Color::Black { 1.0 } else { -1.0 });
    let wins = td_targets(&record.values, result, horizon);
    let leads = td_targets(&record.leads, record.black_lead, horizon);

    let owners: Arc<[u8]> = record.owners.as_slice().into();
    let (mut game, mut targets) = (Game::new(size, terms.rules), record.targets.iter().peekable());
    let mut samples = Vec::with_capacity(record.targets.len());
    for (index, &action) in record.packed_moves.iter().enumerate() {
        if let Some(target) = targets.next_if(|target| target.move_index as usize == index) {
            let mut packed = Vec::new();
            encoder.pack(&game, komi, &mut packed);
            samples.push(Sample {
                packed: packed.into(),
                policy: policy(target, size.actions())?,
                reply: record
                    .packed_moves
                    .get(index + 1)
                    .map_or(size.points() as u16, |&reply| reply as u16),
                owners: owners.clone(),
                mover: game.to_move(),
                win: (1.0 + wins[index]) / 2.0,
                lead: leads[index] / lead_unit(size),
            });
        }
        let mv = size.decode(action as usize).context("a move is off the board")?;
        game.play_freely(game.to_move(), mv)?;
    }
    ensure!(targets.next().is_none(), "a search target is for no move of the game");
    Ok(samples)
}

/// Positions of random games with arbitrary targets, for checks and benchmarks.
pub fn made_up_samples(encoder: &dyn Encoder, size: Size, count: usize) -> Vec<Sample> {
    let owners: Arc<[u8]> = vec![1; size.points()].into();
    let sample = |(index, packed): (usize, Vec<u64>)| Sample {
        packed: packed.into(),
        policy: [((index % size.actions()) as u16, 1.0)].into(),
        reply: (index % size.points()) as u16,
        owners: owners.clone(),
        mover: Color::Black,
        win: 1.0,
        lead: 0.5,
    };
    random_positions(encoder, size, count).into_iter().enumerate().map(sample).collect()
}

/// TD(λ). `values` and the answers are for each move's mover, and `end` is for Black.
fn td_targets(values: &[f32], end: f32, horizon: f32) -> Vec<f32> {
    let mut ahead = if values.len().is_multiple_of(2) { end } else { -end };
    let mut targets = values.to_vec();
    for target in targets.iter_mut().rev() {
        ahead = (1.0 - horizon) * *target - horizon * ahead;
        *target = ahead;
    }
    targets
}

fn policy(target: &SearchTarget, actions: usize) -> anyhow::Result<Box<[(u16, f32)]>> {
    let total: f32 = target.probabilities.iter().sum();
    let on_board = target.packed_moves.iter().all(|&action| (action as usize) < actions);
    ensure!(total > 0.0 && total.is_finite() && on_board, "a search target is not sound");
    let policy = target.packed_moves.iter().zip(&target.probabilities);
    Ok(policy.map(|(&action, probability)| (action as u16, probability / total)).collect())
}

#[cfg(test)]
mod tests {
    use super::td_targets;

    #[test]
    fn a_target_leans_from_the_searchs_value_to_the_result() {
        let values = [0.0, 0.5, 0.25];
        assert_eq!(td_targets(&values, 1.0, 0.0), values);
        assert_eq!(td_targets(&values, 1.0, 1.0), [1.0, -1.0, 1.0]);
        assert_eq!(td_targets(&values, 1.0, 0.5), [0.03125, -0.0625, 0.625]);
    }
}
