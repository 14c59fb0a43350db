//! The status of every chain, and what is left unsettled.

use super::choice::{WEAK, choose_dead, stones_where};
use super::estimate::{Prospects, estimate};
use crate::board::{Grid, Wide};
use crate::count::territory::{Ending, groups};
use crate::{ByColor, Chain, Color, Counting, Position, Rules};

/// How often a status is right, by how well the chain's prospects bear it out. It was measured on
/// professional games against KataGo's ownership. No estimate is as good as a proof.
const CALIBRATION: [(f32, f32); 5] =
    [(0.6, 0.99), (0.2, 0.98), (0.0, 0.85), (-0.1, 0.5), (f32::MIN, 0.3)];
/// Ground further than this from every stone is still there to be played in.
const REACH: usize = 6;
/// So is all the ground, while there is less than one stone in so many points.
const FEWEST_STONES: usize = 8;
/// A game is far from its end while one point in so many, and more than a few, lie on a border that
/// is yet to be drawn.
const UNDRAWN: usize = 30;
const FEW: usize = 4;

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
    /// From 0 to 1: how often such a verdict on life or death is right. It is 1 only where that
    /// is proven, or was not left to the estimate.
    pub confidence: f32,
}

pub(crate) struct Verdict {
    pub dead: Wide,
    /// The chains whose life is unclear, or depends on who moves first.
    pub doubtful: Wide,
    /// The ground that has not been closed off.
    pub open: Wide,
    /// So much ground is still contested that the game is far from its end.
    pub is_unfinished: bool,
    pub chains: Vec<ChainStatus>,
}

impl Verdict {
    pub fn estimated(position: &Position, rules: &Rules) -> Verdict {
        let chains = estimate(position, rules.suicide);
        let mut verdict = Verdict::given(position, choose_dead(position, &chains));
        // How well a chain's prospects bear out the status that it was given.
        let dead = verdict.dead;
        let support = |chain: &Prospects| {
            if chain.stones.meets(dead) { -chain.overall() } else { chain.overall() }
        };
        let depends_on_turn =
            |chain: &Prospects| chain.moving_first > 0.0 && chain.moving_second < 0.0;
        // Territory rules judge life with no ko threats from elsewhere.
        let hangs_on_ko = |chain: &Prospects| chain.is_ko && rules.counting == Counting::Area;
        verdict.doubtful = stones_where(&chains, |chain| {
            depends_on_turn(chain) || hangs_on_ko(chain) || support(chain) < WEAK
        });
        for (status, chain) in verdict.chains.iter_mut().zip(&chains) {
            let right = CALIBRATION
                .iter()
                .find(|(least, _)| support(chain) >= *least)
                .map_or(0.0, |it| it.1);
            status.confidence = if chain.is_proven { 1.0 } else { right };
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
        let is_sparse = position.occupied().len() * FEWEST_STONES < grid.size.points();
        if is_sparse {
            unsettled |= grid.all() - position.occupied();
        }
        // The border that is yet to be drawn runs where neither side's stones are nearer.
        let nearer = grid.nearer(living, neutral);
        let border = (neutral - nearer[Color::Black] - nearer[Color::White])
            | (nearer[Color::Black] & grid.touching(nearer[Color::White]));
        let undrawn = border - (beside[Color::Black] & beside[Color::White]);
        let is_unfinished = is_sparse || undrawn.len() > FEW.max(grid.size.points() / UNDRAWN);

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
        Verdict {
            dead,
            doubtful: Wide::EMPTY,
            open: unsettled,
            is_unfinished,
            chains: chains.collect(),
        }
    }

    pub fn stones_in(&self, status: Status) -> Wide {
        self.chains
            .iter()
            .filter(|it| it.status == status)
            .fold(Wide::EMPTY, |all, it| all | it.chain.stones.bits)
    }
}
