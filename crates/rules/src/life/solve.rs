//! Exact life and death inside an enclosure, by a search of every move.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::benson::pass_alive_within;
use super::enclosure::Enclosure;
use crate::Color;
use crate::board::{Bits, Board};

/// The longest line. Each move of it holds a board.
const DEEPEST: usize = 120;

/// What one side sets out to force. Play that goes on for ever reaches neither goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// The attacker takes the chain off the board.
    Capture,
    /// The defender gives it two eyes, or joins it to the outside.
    Life,
}

/// The search ran out of positions before it had an answer.
pub(crate) struct TooLarge;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Reached,
    Missed,
    /// It is being searched.
    Open,
    /// The same, and a cycle that came back to it has been taken for a miss.
    Assumed,
}

pub(super) struct Solver<'a, const W: usize> {
    enclosure: &'a Enclosure<W>,
    goal: Goal,
    /// The side that may retake a ko at once, as if after a threat that was answered.
    ko_master: Color,
    known: HashMap<u64, Known>,
    is_assumption_wrong: bool,
    was_cut_short: bool,
    /// How often each side's move on each point has decided a position.
    history: Vec<[u32; 2]>,
    boards: Vec<Board<W>>,
    budget: &'a mut usize,
}

impl<'a, const W: usize> Solver<'a, W> {
    pub fn new(
        enclosure: &'a Enclosure<W>,
        goal: Goal,
        ko_master: Color,
        budget: &'a mut usize,
    ) -> Self {
        Solver {
            enclosure,
            goal,
            ko_master,
            known: HashMap::new(),
            is_assumption_wrong: false,
            was_cut_short: false,
            history: vec![[0; 2]; 64 * W],
            boards: Vec::new(),
            budget,
        }
    }

    /// Whether the goal can be forced, with so many ko threats for the ko master.
    ///
    /// A cycle counts as a miss. If a position that a cycle came back to turns out to reach the goal,
    /// the misses may rest on that mistake, and are searched again.
    pub fn solve(
        &mut self,
        board: &Board<W>,
        to_move: Color,
        threats: u8,
    ) -> Result<bool, TooLarge> {
        loop {
            self.boards.clear();
            self.boards.push(*board);
            let is_reached = self.search(to_move, threats)?;
            let is_doubtful = std::mem::take(&mut self.is_assumption_wrong);
            if is_doubtful {
                self.known.retain(|_, known| *known == Known::Reached);
            }
            if is_reached || !is_doubtful {
                return if is_reached || !self.was_cut_short {
                    Ok(is_reached)
                } else {
                    Err(TooLarge)
                };
            }
        }
    }

    fn board(&self) -> &Board<W> {
        self.boards.last().expect("the first board is never taken off")
    }

    fn search(&mut self, to_move: Color, threats: u8) -> Result<bool, TooLarge> {
        let key = super::hash(
            self.board(),
            [to_move as u64, self.board().ko(to_move) as u64, threats.into()],
        );
        match self.known.entry(key) {
            Entry::Occupied(mut known) => {
                if *known.get() == Known::Open {
                    known.insert(Known::Assumed);
                }
                return Ok(*known.get() == Known::Reached);
            }
            Entry::Vacant(place) => place.insert(Known::Open),
        };
        *self.budget = self.budget.checked_sub(1).ok_or(TooLarge)?;
        let is_reached = match self.decided(to_move) {
            Some(reached) => reached == self.goal,
            None if self.boards.len() > DEEPEST => {
                self.was_cut_short = true;
                false
            }
            None => self.try_moves(to_move, threats)?,
        };
        let before =
            self.known.insert(key, if is_reached { Known::Reached } else { Known::Missed });
        self.is_assumption_wrong |= is_reached && before == Some(Known::Assumed);
        Ok(is_reached)
    }

    fn decided(&self, to_move: Color) -> Option<Goal> {
        let (board, Enclosure { defender, stone, zone, .. }) = (self.board(), *self.enclosure);
        if !board.holds(defender, stone) {
            let can_retake = to_move == defender
                && board.is_empty(stone)
                && !board.removed_by(defender, stone)[defender.opponent()].is_empty();
            return (!can_retake).then_some(Goal::Capture);
        }
        let chain = board.chain(stone);
        let liberties = board.liberties(chain);
        if !liberties.is_within(zone) {
            return Some(Goal::Life);
        }
        if liberties.len() == 1 {
            let is_taken = to_move != defender && chain.len() > 1;
            return is_taken.then_some(Goal::Capture);
        }
        pass_alive_within(board, defender, false, zone).contains(stone).then_some(Goal::Life)
    }

    fn try_moves(&mut self, mover: Color, threats: u8) -> Result<bool, TooLarge> {
        let wanted = (mover == self.enclosure.defender) == (self.goal == Goal::Life);
        for point in self.moves(mover, threats, wanted) {
            self.boards.extend_from_within(self.boards.len() - 1..);
            let board = self.boards.last_mut().expect("one was just added");
            let retakes = point.is_some_and(|point| board.is_ko(mover, point));
            match point {
                Some(point) => board.play(mover, point, |_, _| {}),
                None => board.lift_ko(),
            }
            let is_reached = self.search(mover.opponent(), threats - u8::from(retakes));
            self.boards.pop();
            if is_reached? == wanted {
                if let Some(point) = point {
                    self.history[point][mover as usize] += 1;
                }
                return Ok(wanted);
            }
        }
        Ok(!wanted)
    }

    /// The likeliest first. The side with the goal gains by a pass only if that lets it retake a ko.
    fn moves(&self, mover: Color, threats: u8, has_goal: bool) -> Vec<Option<usize>> {
        let (board, Enclosure { defender, stone, zone, .. }) = (self.board(), *self.enclosure);
        let (mut points, ko) = (board.playable(mover) & zone, board.ko(mover));
        points.insert_if(mover == self.ko_master && threats > 0 && zone.contains(ko), ko);
        let room = zone - board.stones[defender];
        let inside = board.grid.touching(board.chain(stone));
        let worth = |point: usize| {
            let single = Bits::single(point);
            let beside = board.grid.touching(single);
            let captures =
                (beside & board.stones[mover.opponent()]).iter().any(|it| board.is_in_atari(it));
            let liberties = board.liberties_after(mover, point).len().min(3) as i32;
            let spoils_eye = mover == defender && !beside.meets(room);
            4 * i32::from(captures)
                + 2 * (beside & room).len() as i32
                + 2 * liberties
                + i32::from(inside.contains(point) != (mover == defender))
                - 20 * i32::from(spoils_eye)
                + (self.history[point][mover as usize] + 1).ilog2() as i32
        };
        let mut moves: Vec<_> = points.iter().map(|point| (-worth(point), Some(point))).collect();
        if !has_goal || zone.contains(ko) {
            moves.push((if has_goal { i32::MAX } else { -5 }, None));
        }
        moves.sort_unstable();
        moves.into_iter().map(|(_, point)| point).collect()
    }
}
