//! The status of every chain, and what is left unsettled.

use super::choice::{WEAK, choose_dead, stones_where};
use super::estimate::{Prospects, estimate};
use crate::board::{Grid, Wide};
use crate::count::territory::{Ending, groups};
use crate::{ByColor, Chain, Color, Position};

/// In per cent: no estimate is as good as a proof.
const BEST_GUESS: f32 = 99.0;
/// Ground further than this from every stone is still there to be played in.
const REACH: usize = 6;
/// So is all the ground, while there is less than one stone in so many points.
const FEWEST_STONES: usize = 8;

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
    /// From 0 to 1: the share of playouts that bore out its life or death. It is 1 only where that
    /// is proven, or was not left to the estimate.
    pub confidence: f32,
}

pub(crate) struct Verdict {
    pub dead: Wide,
    pub unsettled: Wide,
    pub chains: Vec<ChainStatus>,
}

impl Verdict {
    pub fn estimated(position: &Position, suicide: bool) -> Verdict {
        let chains = estimate(position, suicide);
        let mut verdict = Verdict::given(position, choose_dead(position, &chains));
        // How well a chain's prospects bear out the status that it was given.
        let dead = verdict.dead;
        let support = |chain: &Prospects| {
            if chain.stones.meets(dead) { -chain.overall() } else { chain.overall() }
        };
        let depends_on_turn =
            |chain: &Prospects| chain.moving_first > 0.0 && chain.moving_second < 0.0;
        verdict.unsettled |=
            stones_where(&chains, |chain| depends_on_turn(chain) || support(chain) < WEAK);
        for (status, chain) in verdict.chains.iter_mut().zip(&chains) {
            let percent = (50.0 + 50.0 * support(chain)).round().min(BEST_GUESS);
            status.confidence = if chain.is_proven { 1.0 } else { percent / 100.0 };
        }
        verdict
    }

    pub fn given(position: &Position, dead: Wide) -> Verdict {
        let grid = Grid::of(position.size());
        let living = ByColor::from_fn(|color| position.stones[color] - dead);
        let area = crate::count::area(grid, living);
        let neutral = grid.all() - area[Color::Black] - area[Color::White];
        let beside = ByColor::from_fn(|color| grid.touching(living[color]));

        // Dame touch both sides. Room behind them is territory that has not been closed off.
        let is_open = |region: &Wide| {
            let behind = *region - (beside[Color::Black] & beside[Color::White]);
            behind.len() >= 4
                || region.meets(dead)
                || !behind.is_within(beside[Color::Black] | beside[Color::White])
        };
        let near = (0..REACH).fold(position.occupied(), |near, _| near | grid.touching(near));
        let mut unsettled =
            grid.parts(neutral).filter(is_open).fold(grid.all() - near, |all, region| all | region);
        if position.occupied().len() * FEWEST_STONES < grid.size.points() {
            unsettled |= grid.all() - position.occupied();
        }

        let mut eyeless = ByColor::<Wide>::default();
        for group in groups(&Ending::new(position, dead)).iter().filter(|group| group.eyes < 2) {
            eyeless[group.color] |= group.points;
        }
        let facing = |color: Color| {
            grid.flood(eyeless[color.opponent()], (neutral - unsettled) | eyeless[color])
        };
        let in_seki = ByColor::from_fn(|color| facing(color) & eyeless[color]);
        let status = |chain: &Chain| match chain.stones.bits {
            stones if stones.meets(dead) => Status::Dead,
            stones if stones.meets(in_seki[chain.color]) => Status::Seki,
            _ => Status::Alive,
        };
        let chains = position.chains().map(|chain| ChainStatus {
            status: status(&chain),
            chain,
            confidence: 1.0,
        });
        Verdict { dead, unsettled, chains: chains.collect() }
    }
}
