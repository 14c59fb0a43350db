//! The rules of play, once: a board joined to its history. Points are plain numbers here.

use super::history::History;
use crate::board::{Bits, Board, Grid};
use crate::simd::fetch;
use crate::{ByColor, Color, LongCycle, Repetition, Rules};

/// Why a stone may not go on a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ban {
    Occupied,
    Suicide,
    Ko,
    /// It would bring back the position at this ply.
    Superko(usize),
}

#[repr(C, align(64))]
pub(crate) struct State<const W: usize> {
    pub rules: Rules,
    /// Passes since the last stone, up to the two that end play.
    pub passes: u8,
    pub history: History<W>,
    pub board: Board<W>,
}

impl<const W: usize> State<W> {
    pub fn new(
        grid: &'static Grid,
        stones: ByColor<Bits<W>>,
        to_move: Color,
        rules: Rules,
    ) -> Self {
        let history = History::new(&stones, to_move.opponent(), grid.size.points());
        State { rules, passes: 0, history, board: Board::new(grid, stones) }
    }

    #[inline(always)]
    pub fn to_move(&self) -> Color {
        self.history.now.mover.opponent()
    }

    #[inline(always)]
    pub fn moves(&self) -> usize {
        self.history.plies.len() - 1
    }

    /// Makes a move that is known to be legal.
    #[inline(always)]
    pub fn apply(&mut self, color: Color, action: usize) {
        if action == self.board.grid.size.points() {
            self.passes = (self.passes + 1).min(2);
            self.board.pass(color);
        } else {
            self.passes = 0;
            self.history.add(color, action);
            self.board.play(color, action, |loser, point| self.history.remove(loser, point));
        }
        self.history.push(color, action);
    }

    /// Asks the memory for the fields that every move reads.
    #[inline(always)]
    pub fn fetch_header(&self) {
        fetch(&self.rules);
        self.history.fetch_header();
        self.board.fetch_header();
    }

    /// Asks for what the header says that this move will touch.
    #[inline(always)]
    pub fn fetch_for_move(&self, action: usize) {
        self.history.fetch_for_move();
        self.board.fetch_point(action);
    }

    /// Asks for what that in turn leads to.
    #[inline(always)]
    pub fn fetch_neighbors(&self, action: usize) {
        self.history.fetch_suspect(self.history.now.mover);
        self.board.fetch_chains_around(action);
    }

    /// What forbids a stone on a point, if anything does.
    #[inline(always)]
    pub fn ban(&self, color: Color, point: usize) -> Option<Ban> {
        if !self.board.is_empty(point) {
            return Some(Ban::Occupied);
        }
        if self.board.is_ko(color, point) {
            return Some(Ban::Ko);
        }
        let breathes = self.board.breathes(color, point);
        if !(breathes || self.rules.suicide && self.board.suicides(color).contains(point)) {
            return Some(Ban::Suicide);
        }
        let suspect = || !breathes || self.history.suspects(color).any(|suspect| suspect == point);
        if self.rules.repetition != Repetition::Simple && suspect() {
            return self.forbidden_repeat(color, point).map(Ban::Superko);
        }
        None
    }

    /// Every point on which there is no [`ban`](Self::ban).
    #[inline(always)]
    pub fn legal(&self, color: Color) -> Bits<W> {
        let mut legal = self.board.playable(color);
        let superko = self.rules.repetition != Repetition::Simple;
        if superko {
            for point in self.history.suspects(color) {
                if legal.contains(point) && self.forbidden_repeat(color, point).is_some() {
                    legal.remove(point);
                }
            }
        }
        if self.rules.suicide {
            for point in self.board.suicides(color).iter() {
                legal.insert_if(!superko || self.forbidden_repeat(color, point).is_none(), point);
            }
        }
        legal
    }

    /// The earlier ply that this move would bring back against the rule of superko.
    #[inline(never)]
    fn forbidden_repeat(&self, color: Color, point: usize) -> Option<usize> {
        let removed = self.board.removed_by(color, point);
        let mut after = self.board.stones;
        after[color].insert(point);
        let after = ByColor::from_fn(|side| after[side] - removed[side]);
        let situational = self.rules.repetition == Repetition::Situational;
        let ply = self.history.candidates(&after).find(|&ply| {
            (!situational || self.history.plies[ply].mover == color)
                && self.history.stones_at(ply, self.board.stones) == after
        })?;
        // Only the latest occurrence matters: the cycles between those before it were all even.
        let lost =
            ByColor::from_fn(|side| self.history.now.lost[side] + removed[side].len() as u16);
        let allowed =
            self.rules.long_cycle != LongCycle::Ordinary && self.is_long_and_even(ply, lost);
        (!allowed).then_some(ply)
    }

    /// Whether the last move closed a cycle longer than a ko in which both sides captured equally.
    pub fn is_in_long_cycle(&self) -> bool {
        let stones = self.board.stones;
        let mut earlier = self.history.candidates(&stones).filter(|&ply| ply < self.moves());
        earlier
            .find(|&ply| self.history.stones_at(ply, stones) == stones)
            .is_some_and(|ply| self.is_long_and_even(ply, self.history.now.lost))
    }

    fn is_long_and_even(&self, start: usize, lost_at_end: ByColor<u16>) -> bool {
        let lost = |color| lost_at_end[color] - self.history.plies[start].lost[color];
        lost(Color::Black) == lost(Color::White) && lost(Color::Black) > 1
    }

    /// Each side's stones, and the empty points that reach only those, once `dead` are off.
    #[inline(always)]
    pub fn area(&self, dead: Bits<W>) -> ByColor<Bits<W>> {
        let living = ByColor::from_fn(|color| self.board.stones[color] - dead);
        crate::count::area(self.board.grid, living)
    }
}

impl<const W: usize> Clone for State<W> {
    fn clone(&self) -> Self {
        State { history: self.history.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.rules, self.passes, self.board) = (source.rules, source.passes, source.board);
        self.history.clone_from(&source.history);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Size;
    use crate::game::history::colliding_sets;

    #[test]
    fn a_hash_collision_forbids_nothing() {
        let grid = Grid::of(Size::STANDARD);
        let [first, second] = colliding_sets(grid.size.points());
        let stones = ByColor::new(first.iter().copied().collect(), Bits::EMPTY);
        let mut state = State::<6>::new(grid, stones, Color::Black, Rules::default());
        // As if one move had captured the first set, leaving no stone behind.
        first.iter().for_each(|&stone| state.history.remove(Color::Black, stone));
        state.history.push(Color::White, grid.size.points());
        state.board = Board::new(grid, ByColor::default());

        for (set, ban) in [(second, None), (first, Some(Ban::Superko(0)))] {
            let mut state = state.clone();
            state.apply(Color::Black, set[0]);
            state.apply(Color::Black, set[1]);
            assert!(state.history.suspects(Color::Black).any(|point| point == set[2]));
            assert_eq!(state.ban(Color::Black, set[2]), ban);
            assert_eq!(state.legal(Color::Black).contains(set[2]), ban.is_none());
        }
    }
}
