//! What becomes of an enclosed group with best play.

use super::enclosure::Enclosure;
use super::pass_alive;
use super::solve::{Goal, Solver, TooLarge};
use crate::board::{Bits, Board};
use crate::game::with_state;
use crate::{Color, Counting, Game, Point};

/// The most empty points in an enclosure that is read.
const ROOM: usize = 16;
/// The positions that one call may look at.
const BUDGET: usize = 400_000;
/// The ko threats of the side that is given them. A ko that needs more is taken for lost.
const THREATS: u8 = 2;

/// What becomes of a group, from the best for its owner to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fate {
    /// It gets two eyes, or joins stones that have them.
    Alive,
    /// It cannot be captured, but cannot make two eyes either.
    Seki,
    /// It lives if its owner wins a ko.
    Ko,
    /// It is captured.
    Dead,
}

/// The exact reading of an enclosed group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// Its fate if its owner moves first.
    pub defender_first: Fate,
    /// Its fate if the opponent does.
    pub attacker_first: Fate,
    /// Where its owner must start, if the two differ.
    pub defence: Option<Point>,
    /// Where the opponent must start, if the two differ.
    pub attack: Option<Point>,
}

impl Game {
    /// Reads out the life and death of the chain through each of these stones. A reading is `None`
    /// where there is no stone, or the group is not enclosed in 16 empty points, or the readings
    /// together have looked at 400,000 positions.
    ///
    /// The search tries every move inside the enclosure, and takes the chains around it to be safe.
    /// Under territory rules a ko that only the attacker can start is fought with no threats from
    /// elsewhere, so bent four in the corner is dead.
    ///
    /// ```
    /// # use tianyuan_rules::{Color, Fate, Game, Rules};
    /// let rows = ". . . O X . . / O O O O X . . / X X X X X . . / . . . . . . .";
    /// let game = Game::from_position(&rows.parse()?, Color::Black, Rules::default());
    /// let three = game.read_life(&["A3".parse()?])[0].ok_or("it is enclosed")?;
    /// assert_eq!((three.defender_first, three.attacker_first), (Fate::Alive, Fate::Dead));
    /// assert_eq!(three.attack, Some("B4".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_life(&self, stones: &[Point]) -> Vec<Option<Reading>> {
        let (size, is_local) = (self.size(), self.rules().counting == Counting::Territory);
        with_state!(&self.state, state => {
            let mut board = state.board;
            board.lift_ko();
            let proven = Color::BOTH.map(|color| pass_alive(&board, color, false));
            let safe = (proven[0] & board.stones[Color::Black]) | (proven[1] & board.stones[Color::White]);
            let mut left = BUDGET;
            let read = |(index, &stone): (usize, &Point)| {
                let stone = size.index(stone).filter(|&stone| !board.is_empty(stone))?;
                let liberties = Some(board.liberties(board.chain(stone))).filter(|it| !it.is_empty())?;
                if safe.contains(stone) {
                    let alive = Fate::Alive;
                    return Some(Reading { defender_first: alive, attacker_first: alive, defence: None, attack: None });
                }
                // No one chain may use up what the others need.
                let share = if index + 1 == stones.len() { left } else { left / 2 };
                let mut problem = Problem::new(&board, Enclosure::around(&board, stone, safe, ROOM)?, share);
                let reading = problem.read(is_local).and_then(|it| problem.beside_rival(it, liberties, safe, is_local)).ok();
                left -= share - problem.budget;
                reading
            };
            stones.iter().enumerate().map(read).collect()
        })
    }
}

/// The questions about one enclosure, which share a budget of positions.
pub(crate) struct Problem<'a, const W: usize> {
    board: &'a Board<W>,
    enclosure: Enclosure<W>,
    pub budget: usize,
}

impl<'a, const W: usize> Problem<'a, W> {
    pub fn new(board: &'a Board<W>, enclosure: Enclosure<W>, budget: usize) -> Self {
        Problem { board, enclosure, budget }
    }

    fn read(&mut self, is_local: bool) -> Result<Reading, TooLarge> {
        let (defender, size) = (self.enclosure.defender, self.board.grid.size);
        let attacker_first = self.fate(defender.opponent())?;
        let defender_first =
            if attacker_first == Fate::Alive { Fate::Alive } else { self.fate(defender)? };
        let mut reading = Reading { defender_first, attacker_first, defence: None, attack: None };
        if defender_first != attacker_first {
            let mut first_move = |mover, fate| {
                let point = self.first_move(mover, self.enclosure.zone, fate)?;
                Ok(point.map(|point| size.point(point)))
            };
            reading.defence = first_move(defender, defender_first)?;
            reading.attack = first_move(defender.opponent(), attacker_first)?;
        } else if is_local && defender_first == Fate::Ko && self.dies_without_threats()? {
            (reading.defender_first, reading.attacker_first) = (Fate::Dead, Fate::Dead);
        }
        Ok(reading)
    }

    /// Stones that kill a group from inside can neither be captured nor make eyes, and yet are in no seki.
    fn beside_rival(
        &mut self,
        mut reading: Reading,
        liberties: Bits<W>,
        safe: Bits<W>,
        is_local: bool,
    ) -> Result<Reading, TooLarge> {
        let (board, Enclosure { defender, zone, .. }) = (self.board, self.enclosure);
        if (reading.defender_first, reading.attacker_first) != (Fate::Seki, Fate::Seki) {
            return Ok(reading);
        }
        let rivals =
            board.chains(board.grid.touching(liberties) & board.stones[defender.opponent()] & zone);
        let stone = rivals.max_by_key(|chain| chain.len()).and_then(|chain| chain.first());
        let Some(enclosure) = stone.and_then(|stone| Enclosure::around(board, stone, safe, ROOM))
        else {
            return Ok(reading);
        };
        let mut rival = Problem::new(board, enclosure, self.budget);
        let found = rival.read(is_local);
        self.budget = rival.budget;
        let fate = match found?.defender_first {
            Fate::Dead => Fate::Alive,
            Fate::Ko => Fate::Ko,
            _ => Fate::Seki,
        };
        (reading.defender_first, reading.attacker_first) = (fate, fate);
        Ok(reading)
    }

    pub fn fate(&mut self, first: Color) -> Result<Fate, TooLarge> {
        let (defender, attacker) = (self.enclosure.defender, self.enclosure.defender.opponent());
        Ok(if self.reaches(Goal::Life, first, attacker, THREATS)? {
            Fate::Alive
        } else if !self.reaches(Goal::Capture, first, attacker, THREATS)? {
            Fate::Seki
        } else if self.reaches(Goal::Capture, first, defender, THREATS)? {
            Fate::Dead
        } else {
            Fate::Ko
        })
    }

    /// Whether it gets two eyes even if the attacker starts, and wins the kos.
    pub fn is_alive(&mut self) -> Result<bool, TooLarge> {
        let attacker = self.enclosure.defender.opponent();
        self.reaches(Goal::Life, attacker, attacker, 1)
    }

    /// Whether it stays on the board, if that does not depend on who starts or on a ko.
    pub fn survives(&mut self) -> Result<Option<bool>, TooLarge> {
        let attacker = self.enclosure.defender.opponent();
        if !self.reaches(Goal::Capture, attacker, attacker, 0)? {
            return Ok(Some(true));
        }
        Ok(self.dies_without_threats()?.then_some(false))
    }

    /// Whether it is captured even if its owner starts, where only a pass lifts the ban on a ko.
    pub fn dies_without_threats(&mut self) -> Result<bool, TooLarge> {
        let defender = self.enclosure.defender;
        self.reaches(Goal::Capture, defender, defender, 0)
    }

    /// The same, where its owner has ko threats.
    pub fn dies_with_threats(&mut self) -> Result<bool, TooLarge> {
        let defender = self.enclosure.defender;
        self.reaches(Goal::Capture, defender, defender, THREATS)
    }

    /// One of these points on which a side can start, and get this fate.
    pub fn first_move(
        &mut self,
        mover: Color,
        among: Bits<W>,
        fate: Fate,
    ) -> Result<Option<usize>, TooLarge> {
        for point in (self.board.playable(mover) & among).iter() {
            let mut board = *self.board;
            board.play(mover, point, |_, _| {});
            let mut after = Problem::new(&board, self.enclosure, self.budget);
            let found = after.fate(mover.opponent());
            self.budget = after.budget;
            if found? == fate {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }

    fn reaches(
        &mut self,
        goal: Goal,
        first: Color,
        ko_master: Color,
        threats: u8,
    ) -> Result<bool, TooLarge> {
        Solver::new(&self.enclosure, goal, ko_master, &mut self.budget)
            .solve(self.board, first, threats)
    }
}
