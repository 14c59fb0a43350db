//! Judges the chains that are not provably alive or dead.
//!
//! Playouts of the whole board settle most, and enclosed groups are read exactly. Each part that is
//! still in doubt is then searched twice, once with each side moving first.

use std::ops::Range;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::enclosed::read_enclosed;
use super::trial::{Field, Ownership, Trial};
use super::{fight, pass_alive};
use crate::board::{Bits, Board, Grid, Wide, with_words};
use crate::{ByColor, Color, Position};

const TRIALS: usize = 96;
/// The shares after those trials for which a chain is read out.
const DOUBTFUL: Range<f32> = -0.7..0.6;
/// A chain in a race is read out unless it did even worse than this.
const HOPELESS: f32 = -0.95;
/// A large chain with few liberties is read out unless it did this well: playouts flatter its owner.
const SAFE: f32 = 0.8;
/// A point is part of a fight if neither side's share of it is this large.
const CONTESTED: f32 = 0.8;
/// The moves for reading one fight with one side first: so many a point, and so many for all fights.
const MOVES_PER_POINT: usize = 1_500;
const MOVES_IN_ALL: usize = 50_000;

/// A chain's chances, each from 1 for certain life to −1 for certain death.
#[derive(Clone, Copy)]
pub(super) struct Prospects {
    pub color: Color,
    pub stones: Wide,
    pub is_proven: bool,
    /// It is dead only as long as its owner has no ko threat, as bent four in the corner is.
    pub is_ko: bool,
    /// In the playouts of the whole board.
    pub at_large: f32,
    pub moving_first: f32,
    pub moving_second: f32,
}

impl Prospects {
    pub fn overall(&self) -> f32 {
        0.35 * (self.moving_first + self.moving_second) + 0.3 * self.at_large
    }
}

/// Every chain, in the order of [`Position::chains`]. The same position always gets the same estimate.
pub(super) fn estimate(position: &Position, suicide: bool) -> Vec<Prospects> {
    with_words!(position.size(), W => {
        judge(&Board::<W>::new(Grid::of(position.size()), position.narrow()), suicide)
    })
}

fn judge<const W: usize>(board: &Board<W>, suicide: bool) -> Vec<Prospects> {
    let (grid, rng) = (board.grid, &mut Xoshiro256PlusPlus::seed_from_u64(0));
    let proven = ByColor::from_fn(|color| pass_alive(board, color, suicide));
    let open = grid.all() - proven[Color::Black] - proven[Color::White];

    let mut trial = Trial::new(Field { board, zone: open, ground: ByColor::default() });
    let mut ownership = Ownership::new();
    for number in 0..TRIALS {
        trial.restart(Color::BOTH[number % 2]);
        ownership.add(trial.finish(rng));
    }

    let (mut chains, mut doubtful) = (Vec::new(), Bits::EMPTY);
    for color in Color::BOTH {
        for chain in board.chains(board.stones[color]) {
            let is_proven = !chain.meets(open);
            let share = match is_proven {
                true if chain.meets(proven[color]) => 1.0,
                true => -1.0,
                false => ownership.share(color, chain),
            };
            let is_cramped = || chain.len() >= 4 && board.liberties(chain).len() <= 5;
            if DOUBTFUL.contains(&share)
                || (HOPELESS..0.0).contains(&share) && is_in_race(board, color, chain)
                || (0.0..SAFE).contains(&share) && is_cramped()
            {
                doubtful |= chain;
            }
            let stones = chain.resize();
            chains.push(Prospects {
                color,
                stones,
                is_proven,
                is_ko: false,
                at_large: share,
                moving_first: share,
                moving_second: share,
            });
        }
    }

    doubtful -= read_enclosed(board, &mut chains, open);

    let share_of = |color, point| ownership.share(color, Bits::single(point));
    let ground = ByColor::from_fn(|color| open.filter(|point| share_of(color, point) > 0.0));
    let contested =
        grid.flood(doubtful, open.filter(|point| share_of(Color::Black, point).abs() < CONTESTED));
    let zones: Vec<_> = grid
        .parts(with_surroundings(board, contested) & open)
        .filter(|zone| zone.meets(doubtful))
        .collect();
    for &zone in &zones {
        let budget = (MOVES_PER_POINT * zone.len()).min(MOVES_IN_ALL / zones.len());
        let started_by = ByColor::from_fn(|first| {
            fight::read(Field { board, zone, ground }, first, budget, rng)
        });
        for chain in chains.iter_mut().filter(|chain| chain.stones.resize().meets(zone & doubtful))
        {
            chain.moving_first = started_by[chain.color].share(chain.color, chain.stones.resize());
            chain.moving_second =
                started_by[chain.color.opponent()].share(chain.color, chain.stones.resize());
        }
    }
    chains
}

/// Whether a chain faces only chains that are about as short of liberties as itself. There one exact
/// move may hold a seki that playouts lose.
fn is_in_race<const W: usize>(board: &Board<W>, color: Color, chain: Bits<W>) -> bool {
    let liberties = board.liberties(chain);
    let facing = board.grid.touching(liberties) & board.stones[color.opponent()];
    chain.len() >= 2
        && (2..=4).contains(&liberties.len())
        && board.chains(facing).all(|enemy| board.liberties(enemy).len() <= liberties.len() + 1)
}

/// A contested area, with room to attack it, the short chains beside it, and the shorter ones beside those.
fn with_surroundings<const W: usize>(board: &Board<W>, contested: Bits<W>) -> Bits<W> {
    let grid = board.grid;
    let mut zone = contested | grid.touching(contested);
    for most_liberties in [4, 2] {
        for chain in board.chains((zone | grid.touching(zone & board.empty())) & board.occupied()) {
            if board.liberties(chain).len() <= most_liberties {
                zone |= chain | board.liberties(chain);
            }
        }
    }
    zone | (grid.touching(zone & board.empty()) & board.empty())
}
