//! Decides the doubtful chains as players do who think that their game is over.

use super::estimate::Prospects;
use super::shape::is_killing;
use crate::board::{Grid, Wide};
use crate::count::territory::{Ending, groups};
use crate::{ByColor, Position};

/// A chain whose prospects are below this is not clearly alive.
pub(super) const WEAK: f32 = 0.35;
const SOME_CHANCE: f32 = -0.4;
/// The most empty points that two sides can be locked in.
const STANDOFF_ROOM: usize = 6;

pub(super) fn stones_where(chains: &[Prospects], test: impl Fn(&Prospects) -> bool) -> Wide {
    chains.iter().filter(|chain| test(chain)).fold(Wide::EMPTY, |all, chain| all | chain.stones)
}

pub(super) fn choose_dead(position: &Position, chains: &[Prospects]) -> Wide {
    let grid = Grid::of(position.size());
    let locked = stones_where(chains, |chain| chain.overall() < WEAK && is_locked(position, chain));
    // Where neither side has dared to start a fight that it might lose, both stand.
    let has_chances = stones_where(chains, |chain| chain.moving_first > SOME_CHANCE);
    let mut dead = stones_where(chains, |chain| chain.overall() < 0.0) - (locked & has_chances);

    // Nobody passes with a weak group that has no eyes, unless it is taken for dead.
    let weak = stones_where(chains, |chain| chain.overall() < WEAK) - locked;
    while !weak.is_within(dead) {
        let living = ByColor::from_fn(|color| position.stones[color] - dead);
        let area = crate::count::area(grid, living);
        let best_chance = |stones: &Wide| {
            chains
                .iter()
                .filter(|chain| chain.stones.meets(*stones))
                .map(Prospects::overall)
                .fold(-1.0, f32::max)
        };
        let weakest = groups(&Ending::new(position, dead))
            .into_iter()
            .filter(|group| {
                group.eyes < 2
                    || ((group.points & area[group.color]) - living[group.color]).len() < 2
            })
            .map(|group| group.points & weak & living[group.color])
            .filter(|stones| !stones.is_empty())
            .min_by(|a, b| best_chance(a).total_cmp(&best_chance(b)));
        let Some(weakest) = weakest else { break };
        dead |= weakest;
    }
    dead
}

/// Whether a chain and the enemy chains that face it have only the same few points to breathe in.
fn is_locked(position: &Position, chain: &Prospects) -> bool {
    let grid = Grid::of(position.size());
    let empty = grid.all() - position.occupied();
    let room_of = |stones: Wide| grid.flood(grid.touching(stones) & empty, empty);
    let facing = |room: Wide, stones: Wide| grid.flood(grid.touching(room) & stones, stones);

    let room = room_of(chain.stones);
    let enemy_room = room_of(facing(room, position.stones[chain.color.opponent()]));
    // Stones that fill a dead eye shape are a nakade, not one side of a standoff.
    if is_killing(grid, grid.flood(room, grid.all() - position.stones[chain.color])) {
        return false;
    }
    let shared = room_of(facing(enemy_room, position.stones[chain.color]));
    !room.is_empty()
        && room.is_within(enemy_room)
        && enemy_room.is_within(shared)
        && enemy_room.len() <= STANDOFF_ROOM
}
