//! The moves of a playout that keeps life and death as they are: it answers ataris, takes vital
//! points, and neither breaks a seki nor spoils its own eyes.

use fearless_simd::Simd;
use rand::Rng;

use super::shape::{is_killing, parts_around, vital_points};
use crate::Color;
use crate::board::{Bits, Board};
use crate::simd::choose;

/// The largest enclosed space whose shape still decides life.
const EYE_SPACE: usize = 9;

#[derive(Clone, Copy)]
enum Urge {
    Rescue,
    Capture,
    Eye,
    Race,
    Block,
    Anything,
}

/// In order, with how often each is heeded. None is certain, so that no wrong habit is either.
const URGES: [(Urge, u32); 6] = [
    (Urge::Rescue, 95),
    (Urge::Capture, 90),
    (Urge::Eye, 98),
    (Urge::Race, 80),
    (Urge::Block, 70),
    (Urge::Anything, 100),
];

/// One side's turn in a playout.
pub(super) struct Turn<'a, const W: usize> {
    pub board: &'a Board<W>,
    pub color: Color,
    /// Where it may play, eyes apart.
    pub open: Bits<W>,
}

impl<'a, const W: usize> Turn<'a, W> {
    #[inline(always)]
    pub fn new(board: &'a Board<W>, color: Color, zone: Bits<W>) -> Self {
        Turn { board, color, open: (board.playable(color) & zone) - board.eyes(color) }
    }

    /// An urgent answer to the opponent's last stone, or else any sensible move.
    #[inline(always)]
    pub fn choose<S: Simd>(
        &self,
        simd: S,
        last: Option<usize>,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        for (urge, percent) in URGES {
            let mut moves = self.open
                & match (urge, last) {
                    (Urge::Anything, _) => self.open,
                    (_, None) => continue,
                    _ if below(rng, 100) >= percent => continue,
                    (Urge::Rescue, Some(last)) => self.rescues(last),
                    (Urge::Capture, Some(last)) => self.capture(last),
                    (Urge::Eye, Some(last)) => self.eye_points(last),
                    (Urge::Race, Some(last)) => self.race(last),
                    (Urge::Block, Some(last)) => self.blocks(last),
                };
            while !moves.is_empty()
                && let Some(point) = choose(simd, &moves.0, rng.next_u64())
            {
                if self.is_sensible(point) {
                    return Some(point);
                }
                moves.remove(point);
            }
        }
        None
    }

    #[inline(always)]
    fn own(&self) -> Bits<W> {
        self.board.stones[self.color]
    }

    #[inline(always)]
    fn enemy(&self) -> Bits<W> {
        self.board.stones[self.color.opponent()]
    }

    /// The liberties of the enemy chains beside a chain that have at most `most`.
    #[inline(always)]
    fn counterattacks(&self, chain: Bits<W>, most: usize) -> Bits<W> {
        let mut moves = Bits::EMPTY;
        for enemy in self.board.chains(self.board.grid.touching(chain) & self.enemy()) {
            let liberties = self.board.liberties(enemy);
            if liberties.len() <= most {
                moves |= liberties;
            }
        }
        moves
    }

    /// Ways out for the chains that the last stone put in atari: captures if there are any.
    #[inline(always)]
    fn rescues(&self, last: usize) -> Bits<W> {
        let mut moves = Bits::EMPTY;
        for stone in self.board.grid.around(last) {
            if self.board.holds(self.color, stone) && self.board.is_in_atari(stone) {
                let chain = self.board.chain(stone);
                let captures = self.counterattacks(chain, 1) & self.open;
                moves |= if captures.is_empty() { self.board.liberties(chain) } else { captures };
            }
        }
        moves
    }

    #[inline(always)]
    fn capture(&self, last: usize) -> Bits<W> {
        if self.board.is_in_atari(last) {
            self.board.liberties(self.board.chain(last))
        } else {
            Bits::EMPTY
        }
    }

    /// The vital points of an own eye space that the last stone entered, or of an enemy one that it closed.
    #[inline(always)]
    fn eye_points(&self, last: usize) -> Bits<W> {
        let (grid, empty) = (self.board.grid, self.board.empty());
        let entered = self.small_space(last, grid.all() - self.own());
        let mut moves = entered.map_or(Bits::EMPTY, |space| vital_points(grid, space, empty));
        let mut seen = Bits::<W>::EMPTY;
        for point in grid.around(last) {
            if self.board.is_empty(point)
                && !seen.contains(point)
                && let Some(space) = self.small_space(point, grid.all() - self.enemy())
            {
                seen |= space;
                // A throw-in takes a liberty from an eye of two points.
                let is_throw_in = space.len() == 2 && self.board.contacts(last) <= 10;
                moves |= if is_throw_in { space } else { vital_points(grid, space, empty) };
            }
        }
        moves
    }

    /// For a chain that the last stone left two or three liberties: take those of a neighbour that
    /// has no more, or else gain some.
    #[inline(always)]
    fn race(&self, last: usize) -> Bits<W> {
        let mut moves = Bits::EMPTY;
        for stone in self.board.grid.around(last) {
            if !self.board.holds(self.color, stone) || self.board.contacts(stone) > 8 {
                continue;
            }
            let chain = self.board.chain(stone);
            let liberties = self.board.liberties(chain);
            if !(2..=3).contains(&liberties.len()) {
                continue;
            }
            let attacks = self.counterattacks(chain, liberties.len());
            // Shared liberties are filled last.
            moves |= if attacks.is_within(liberties) { attacks } else { attacks - liberties };
            for point in liberties.iter() {
                moves.insert_if(self.joined(point).1.len() > liberties.len(), point);
            }
        }
        moves
    }

    /// Points next to the last stone that block it with support, or mend a cut.
    #[inline(always)]
    fn blocks(&self, last: usize) -> Bits<W> {
        let grid = self.board.grid;
        let beside = grid.touching(Bits::single(last));
        let diagonal = grid.diagonal(Bits::single(last));
        let (touching, leaning) = (grid.touching(self.own()), grid.diagonal(self.own()));
        // A diagonal point between two own stones keeps them joined, and an eye beside it real.
        let ([right, left], width) = (grid.sideways(self.own()), grid.size.width());
        let guards =
            diagonal & (right | left) & (self.own().raised(width) | self.own().lowered(width));
        (beside & (touching | leaning)) | guards
    }

    /// The part of `within` around a point, if it is no larger than an eye space.
    #[inline(always)]
    fn small_space(&self, point: usize, within: Bits<W>) -> Option<Bits<W>> {
        let mut space = Bits::single(point);
        loop {
            let grown = space | (self.board.grid.touching(space) & within);
            if grown == space {
                return Some(space);
            }
            if grown.len() > EYE_SPACE {
                return None;
            }
            space = grown;
        }
    }

    /// The chain that a stone on this point would be in, and its liberties, captures apart.
    #[inline(always)]
    fn joined(&self, point: usize) -> (Bits<W>, Bits<W>) {
        let mut chain = Bits::single(point);
        for stone in self.board.grid.around(point) {
            if self.board.holds(self.color, stone) && !chain.contains(stone) {
                chain |= self.board.chain(stone);
            }
        }
        (chain, self.board.liberties(chain) - chain)
    }

    #[inline(always)]
    pub fn is_sensible(&self, point: usize) -> bool {
        let (board, enemy) = (self.board, self.color.opponent());
        let (mut air, mut friends, mut enemies, mut is_roomy) = (0, 0, 0, false);
        for neighbor in board.grid.around(point) {
            if board.holds(enemy, neighbor) && board.is_in_atari(neighbor) {
                return true;
            }
            air += usize::from(board.is_empty(neighbor));
            enemies += usize::from(board.holds(enemy, neighbor));
            friends += usize::from(board.holds(self.color, neighbor));
            is_roomy |= board.holds(self.color, neighbor) && board.contacts(neighbor) > 8;
        }
        if friends == 0 {
            return true;
        }
        if air < 2 && !is_roomy {
            let (chain, liberties) = self.joined(point);
            if liberties.len() < 2 {
                return self.is_nakade(chain);
            }
        }
        air == 0 || enemies > 0 || !self.spoils_eye(point)
    }

    /// Whether a chain that puts itself in atari is a sacrifice that kills the group around it.
    fn is_nakade(&self, chain: Bits<W>) -> bool {
        let around = self.board.grid.touching(chain);
        let is_weak = |enemy| (self.board.liberties(enemy) - chain).len() <= 2;
        let shares_liberty =
            self.board.grid.touching(self.board.liberties(chain) - chain).meets(self.enemy());
        is_killing(self.board.grid, chain)
            && shares_liberty
            && self.board.chains(around & self.enemy()).all(is_weak)
    }

    /// Whether a stone only makes an own eye space smaller.
    #[inline(always)]
    fn spoils_eye(&self, point: usize) -> bool {
        let grid = self.board.grid;
        let Some(space) = self.small_space(point, grid.all() - self.own()) else { return false };
        let single = Bits::single(point);
        let mends = (grid.diagonal(single) - space).meets(self.enemy());
        !mends && parts_around(grid, point, space) == 1
    }
}

/// A number below `limit`, biased by less than one part in 2^54.
#[inline(always)]
fn below(rng: &mut impl Rng, limit: usize) -> u32 {
    ((u128::from(rng.next_u64()) * limit as u128) >> 64) as u32
}
