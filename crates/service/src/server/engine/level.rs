//! Playing less well than it could, and otherwise in each game.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use tianyuan_rules::{Game, Move};

use crate::{InvalidField, proto};

/// Each level's visits, and for one that does not search, the temperature of its draw from the policy.
const LEVELS: [(u32, f32); 8] =
    [(1, 5.0), (1, 2.5), (1, 1.6), (1, 1.0), (1, 0.5), (16, 0.0), (100, 0.0), (400, 0.0)];
/// The temperature at which a player with one visit and no level varies its opening.
const OPENING_TEMPERATURE: f32 = 0.5;
/// An opening move is about as good as the best if it gives up no more than these.
const NEAR_LEAD: f32 = 1.0;
const NEAR_WIN_RATE: f32 = 0.04;
/// A point whose owner is surer than this is not drawn, so that a weak level still ends its games.
const SETTLED: f32 = 0.8;

#[derive(Clone, Copy)]
pub(in crate::server) struct Level {
    pub visits: u32,
    temperature: f32,
}

pub(in crate::server) fn read_level(
    level: Option<u32>,
    visits: Option<u32>,
) -> Result<Option<Level>, InvalidField> {
    let Some(level) = level else { return Ok(None) };
    match LEVELS.get((level as usize).wrapping_sub(1)) {
        _ if visits.is_some() => Err(InvalidField::new("level", "cannot be given with visits")),
        Some(&(visits, temperature)) => Ok(Some(Level { visits, temperature })),
        None => {
            Err(InvalidField::new("level", format!("{level} is not from 1 to {}", LEVELS.len())))
        }
    }
}

/// A move to play instead of the analysis's choice, if one is to be drawn.
pub(super) fn draw(
    game: &Game,
    analysis: &proto::Analysis,
    level: Option<Level>,
    seed: u64,
) -> Option<String> {
    let Move::Play(choice) = analysis.choice.parse().ok()? else { return None };
    let (size, moves) = (game.size(), game.move_count());
    let is_opening = 8 * moves < size.points();
    let from_policy = |temperature: f32| {
        let weighted = game.legal_points().iter().filter_map(|point| {
            let at = size.index(point)?;
            let is_open = point == choice || analysis.ownership.get(at)?.abs() < SETTLED;
            let weight = f64::from(*analysis.policy.get(at)?).powf(f64::from(temperature).recip());
            is_open.then(|| (point.to_string(), weight))
        });
        weighted.collect()
    };
    let weighted: Vec<_> = match level {
        Some(Level { temperature, .. }) if temperature > 0.0 => from_policy(temperature),
        _ if !is_opening => return None,
        _ if analysis.visits <= 1 => from_policy(OPENING_TEMPERATURE),
        _ => {
            let best = analysis.moves.first()?;
            let near = analysis.moves.iter().filter(|it| {
                let is_stone = it.r#move != Move::Pass.to_string();
                is_stone
                    && it.lead >= best.lead - NEAR_LEAD
                    && it.win_rate >= best.win_rate - NEAR_WIN_RATE
            });
            near.map(|it| (it.r#move.clone(), f64::from(it.visits))).collect()
        }
    };
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ (moves as u64).rotate_left(48));
    weighted.choose_weighted(&mut rng, |it| it.1).ok().map(|it| it.0.clone())
}
