//! Protective moves inside small eye spaces, which the opponent could turn into a seki or a ko without
//! capturing any stone first.

use super::Finisher;
use super::endgame::Endgame;
use crate::Color;
use crate::board::Bits;
use crate::life::{Enclosure, Problem};

/// The most empty points in a group that is read, and the positions that one reading may look at.
const ROOM: usize = 10;
const BUDGET: usize = 10_000;
/// The most moves that it may take to capture the dead stones in an eye space.
const MOST: usize = 3;

impl<const W: usize> Finisher<W> {
    pub(super) fn protect_eye_spaces(&mut self, color: Color) {
        let mut unread = self.now.board.grid.all();
        while let Some(enclosure) = self.weak_eye_space(&{ self.now }, color, unread) {
            let (now, area, mut budget) = (self.now, self.now.area()[color], 3 * BUDGET);
            unread -= now.board.grid.flood(enclosure.zone & area, area);
            self.doubts |= enclosure.zone & now.board.empty();
            let play =
                (1..=MOST).find_map(|moves| living_play(&now, enclosure, moves, &mut budget));
            play.into_iter().flatten().rev().for_each(|point| self.play(color, point));
        }
    }

    /// A group on one of these points that does not get two eyes if the opponent starts.
    pub(super) fn weak_eye_space(
        &mut self,
        endgame: &Endgame<W>,
        color: Color,
        among: Bits<W>,
    ) -> Option<Enclosure<W>> {
        let (board, living) = (&endgame.board, endgame.living());
        board.grid.parts(endgame.area()[color]).filter(|group| group.meets(among)).find_map(
            |group| {
                let space = group - living[color];
                if group.meets(self.threats.seki)
                    || space.len() < 4
                    || board.grid.parts(space).count() > 2
                    || self.threats.is_spent()
                {
                    return None;
                }
                let stone = board.chains(group & living[color]).max_by_key(Bits::len)?.first()?;
                let enclosure = Enclosure::around(board, stone, living[color.opponent()], ROOM)?;
                let mut problem = Problem::new(board, enclosure, BUDGET);
                let is_weak = matches!(problem.is_alive(), Ok(false));
                self.threats.spend(BUDGET - problem.budget);
                is_weak.then_some(enclosure)
            },
        )
    }
}

/// So many moves that give a group two eyes, the last first. Several in a row all go for dead stones.
fn living_play<const W: usize>(
    endgame: &Endgame<W>,
    enclosure: Enclosure<W>,
    moves: usize,
    budget: &mut usize,
) -> Option<Vec<usize>> {
    let color = enclosure.defender;
    let points = if moves == 1 {
        enclosure.zone
    } else {
        endgame.board.liberties(endgame.dead & enclosure.zone)
    };
    (points & endgame.harmless(color)).iter().find_map(|point| {
        let after = endgame.boxed_after(color, &[point]);
        let mut play = if moves > 1 {
            living_play(&after, enclosure, moves - 1, budget)?
        } else {
            let mut problem = Problem::new(&after.board, enclosure, *budget);
            let is_alive = matches!(problem.is_alive(), Ok(true));
            *budget = problem.budget;
            is_alive.then(Vec::new)?
        };
        play.push(point);
        Some(play)
    })
}
