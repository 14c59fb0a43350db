//! Life and death.

mod benson;
mod ladder;

pub(crate) use benson::pass_alive;
pub use ladder::Ladder;

use crate::board::{Grid, Wide};
use crate::count::territory::{Ending, groups};
use crate::{ByColor, Chain, Color, Game, Position};

/// What becomes of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It lives.
    Alive,
    /// It lives without two eyes, because neither side can attack.
    Seki,
    /// It is taken off before the count.
    Dead,
}

/// A chain, and the verdict on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChainStatus {
    /// The chain.
    pub chain: Chain,
    /// The verdict.
    pub status: Status,
    /// From 0 to 1. It is 1 only where the status is proven, or was given by the caller.
    pub confidence: f32,
}

pub(crate) struct Verdict {
    pub dead: Wide,
    pub unsettled: Wide,
    pub chains: Vec<ChainStatus>,
}

/// Takes off the stones that are provably dead.
pub(crate) fn estimate(game: &Game) -> Verdict {
    let (position, alive) = (game.position(), game.pass_alive());
    let dead = |color: Color| position.stones[color] & alive[color.opponent()].bits;
    as_given(&position, dead(Color::Black) | dead(Color::White))
}

pub(crate) fn as_given(position: &Position, dead: Wide) -> Verdict {
    let grid = Grid::of(position.size());
    let living = ByColor::from_fn(|color| position.stones[color] - dead);
    let area = crate::count::area(grid, living);
    let neutral = grid.all() - area[Color::Black] - area[Color::White];
    let unsettled = grid.flood(neutral - grid.touching(position.occupied() - dead), neutral);
    let groups = groups(&Ending::new(position, dead));
    let status = |chain: &Chain| match chain.stones.bits {
        stones if stones.meets(dead) => Status::Dead,
        stones if groups.iter().any(|group| group.eyes < 2 && group.points.meets(stones)) => {
            Status::Seki
        }
        _ => Status::Alive,
    };
    let chains = position.chains().map(|chain| ChainStatus {
        status: status(&chain),
        chain,
        confidence: 1.0,
    });
    Verdict { dead, unsettled, chains: chains.collect() }
}
