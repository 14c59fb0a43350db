//! A stored game, as positions with the targets to learn from them.

use std::sync::Arc;

use anyhow::{Context, ensure};
use tianyuan_rules::{Color, Outcome, Size, Victory};
use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

use crate::StoredGame;
use crate::features::{Encoder, random_positions};
use crate::model::lead_unit;
use crate::stored_game::late_moves;

/// A position and its targets, for the side to move.
pub struct Sample {
    /// Its board.
    pub size: Size,
    /// The position, as its encoder packed it.
    pub packed: Box<[u64]>,
    /// The search's probability for each of the likely actions.
    pub policy: Box<[(u16, f32)]>,
    /// The opponent's next action. It is the pass at the end of the game.
    pub reply: u16,
    /// As in [`SelfPlayGame::owners`]. It is empty if the game was not counted.
    pub owners: Arc<[u8]>,
    /// The side to move.
    pub mover: Color,
    /// From 0 to 1, if the game has a result that its moves decided.
    pub win: Option<f32>,
    /// In the net's unit, if the game was counted.
    pub lead: Option<f32>,
    /// How far the search surprised the net here, against the mean of its game.
    pub surprise: f32,
}

/// Replays a game, if it is sound. The value targets average what the search thought from each move on,
/// and at last the result; each move counts `horizon` times as much as the one before.
pub fn samples(
    game: &SelfPlayGame,
    encoder: &dyn Encoder,
    horizon: f32,
) -> anyhow::Result<Vec<Sample>> {
    some_samples(game, encoder, horizon, |_| true)
}

/// As [`samples`], but makes only those whose number is wanted. The rest are still checked.
pub fn some_samples(
    record: &SelfPlayGame,
    encoder: &dyn Encoder,
    horizon: f32,
    is_wanted: impl Fn(usize) -> bool,
) -> anyhow::Result<Vec<Sample>> {
    let (mut game, mut scoring) = record.start()?;
    let (size, first, moves) = (game.size(), game.to_move(), &record.packed_moves);
    let is_counted = record.owners.len() == size.points();
    ensure!(
        is_counted || record.is_record && record.owners.is_empty(),
        "a game's owners are for another board"
    );
    ensure!(
        [&record.values, &record.leads]
            .iter()
            .all(|it| it.len() == if record.is_record { 0 } else { moves.len() }),
        "a game lacks values"
    );
    let is_finite = record
        .values
        .iter()
        .chain(&record.leads)
        .chain([&record.black_lead])
        .all(|value| value.is_finite());
    ensure!(is_finite, "the net's values in a game are not finite: try a lower learner.rate");
    let sign = |color: Color| if color == first { 1.0 } else { -1.0 };
    let result = match record.outcome()? {
        None | Some(Outcome::Win(_, Victory::Time | Victory::Forfeit)) => None,
        Some(Outcome::Void) if record.is_record => None,
        Some(outcome) => Some(outcome.winner().map_or(0.0, sign)),
    };
    let was_judged = |index| {
        [&record.values, &record.leads]
            .iter()
            .any(|it| it.get(index).is_some_and(|it: &f32| *it != 0.0))
    };
    // A net that gives no lead leaves that 0, and the game's final one is learnt.
    let towards = |values: &[f32], end| {
        let known = |at| values.get(at).copied().filter(|&value| value != 0.0);
        td_targets((0..moves.len()).map(known), end, horizon)
    };
    let wins = result.map(|result| towards(&record.values, result));
    let last_lead = sign(Color::Black) * record.black_lead;
    let leads = towards(&record.leads, last_lead);
    let first_judged = (0..moves.len()).find(|&index| was_judged(index)).unwrap_or(moves.len());

    let (owners, mut targets): (Arc<[u8]>, _) =
        (record.owners.as_slice().into(), record.targets.iter().peekable());
    let is_surprise = |target: &&SearchTarget| target.surprise > 0.0 && target.surprise.is_finite();
    let surprises = record.targets.iter().filter(is_surprise).map(|target| target.surprise);
    let mean_surprise = surprises.clone().sum::<f32>() / surprises.count() as f32;
    let (mut samples, mut number) = (Vec::new(), 0);
    for (index, &action) in moves.iter().enumerate() {
        let target = targets.next_if(|target| target.move_index as usize == index);
        ensure!(target.is_none_or(|target| is_sound(target, size)), "a search target is not sound");
        let is_sample = target.is_some() || record.is_record;
        if is_sample && is_wanted(number) {
            let follows_record = !was_judged(index)
                && target.is_some_and(|it| it.surprise <= 0.0 && it.packed_moves.len() == 1);
            // Strong players' games are all close, so a net would learn that every game like theirs
            // is. Only near its end does a record teach the value, and then by its count.
            let (win, lead) = if !follows_record {
                (wins.as_ref().map(|wins| wins[index]), Some(leads[index]))
            } else if index + late_moves(size) >= first_judged {
                let sign = sign(game.to_move());
                (result.map(|result| sign * result), Some(sign * last_lead))
            } else {
                (None, None)
            };
            let mut packed = Vec::new();
            encoder.pack(&game, scoring, &mut packed);
            samples.push(Sample {
                size,
                packed: packed.into(),
                policy: target.map_or_else(|| [(action as u16, 1.0)].into(), policy),
                reply: moves.get(index + 1).map_or(size.points() as u16, |&reply| reply as u16),
                owners: owners.clone(),
                mover: game.to_move(),
                win: win.map(|win| (1.0 + win) / 2.0),
                lead: lead.filter(|_| is_counted).map(|lead| lead / lead_unit(size)),
                surprise: target.filter(is_surprise).map_or(1.0, |it| it.surprise / mean_surprise),
            });
        }
        number += usize::from(is_sample);
        scoring
            .play(&mut game, size.decode(action as usize).context("a move is off the board")?)?;
        if game.is_over() {
            game.resume();
        }
    }
    ensure!(targets.next().is_none(), "a search target is for no move of the game");
    Ok(samples)
}

/// Positions of random games with arbitrary targets, for checks and benchmarks.
pub fn made_up_samples(encoder: &dyn Encoder, size: Size, count: usize) -> Vec<Sample> {
    let owners: Arc<[u8]> = vec![1; size.points()].into();
    let sample = |(index, packed): (usize, Vec<u64>)| Sample {
        size,
        packed: packed.into(),
        policy: [((index % size.actions()) as u16, 1.0)].into(),
        reply: (index % size.points()) as u16,
        owners: owners.clone(),
        mover: Color::Black,
        win: Some(1.0),
        lead: Some(0.5),
        surprise: 1.0,
    };
    random_positions(encoder, size, count).into_iter().enumerate().map(sample).collect()
}

/// TD(λ). `values` and the answers are for each move's mover, and `end` is for the first mover. A move
/// that was made without the net has no value, and takes the next one's target.
fn td_targets(
    values: impl DoubleEndedIterator<Item = Option<f32>> + ExactSizeIterator,
    end: f32,
    horizon: f32,
) -> Vec<f32> {
    let mut ahead = if values.len().is_multiple_of(2) { end } else { -end };
    let mut targets = vec![0.0; values.len()];
    for (target, value) in targets.iter_mut().zip(values).rev() {
        ahead = value.map_or(-ahead, |value| (1.0 - horizon) * value - horizon * ahead);
        *target = ahead;
    }
    targets
}

fn is_sound(target: &SearchTarget, size: Size) -> bool {
    let total: f32 = target.probabilities.iter().sum();
    total > 0.0
        && total.is_finite()
        && target.packed_moves.iter().all(|&action| (action as usize) < size.actions())
}

fn policy(target: &SearchTarget) -> Box<[(u16, f32)]> {
    let total: f32 = target.probabilities.iter().sum();
    let policy = target.packed_moves.iter().zip(&target.probabilities);
    policy.map(|(&action, probability)| (action as u16, probability / total)).collect()
}

#[cfg(test)]
mod tests {
    use super::td_targets;

    #[test]
    fn a_target_leans_from_the_searchs_value_to_the_result() {
        let targets = |horizon| td_targets([0.0, 0.5, 0.25].map(Some).into_iter(), 1.0, horizon);
        assert_eq!(targets(0.0), [0.0, 0.5, 0.25]);
        assert_eq!(targets(1.0), [1.0, -1.0, 1.0]);
        assert_eq!(targets(0.5), [0.03125, -0.0625, 0.625]);
    }

    #[test]
    fn moves_without_a_value_take_the_target_of_the_first_that_has_one() {
        assert_eq!(
            td_targets([None, None, Some(0.25)].into_iter(), 1.0, 0.5),
            [0.625, -0.625, 0.625]
        );
    }
}
