//! The small kos that are still open when a record stops.

use super::Finisher;
use crate::Color;
use crate::board::Bits;

/// A stone that the opponent could take in a ko, by playing on a point.
#[derive(Clone, Copy, PartialEq)]
struct Ko {
    holder: Color,
    stone: usize,
    point: usize,
}

impl<const W: usize> Finisher<W> {
    /// A record stops once the ko is conceded, so whoever holds it connects, even if the other is to
    /// move. Returns who is to move then.
    pub(super) fn settle_kos(&mut self, mut to_move: Color) -> Color {
        let just_taken = self.now.board.ko(to_move);
        for ko in self.open_kos() {
            if !self.open_kos().contains(&ko) {
                continue;
            }
            self.doubts.insert(ko.point);
            self.now.dead.remove(ko.stone);
            if self.now.board.breathes(ko.holder, ko.point) {
                self.play(ko.holder, ko.point);
            }
            if ko.point != just_taken {
                to_move = to_move.opponent();
            }
        }
        self.now.board.lift_ko();
        to_move
    }

    /// The kos between living stones.
    fn open_kos(&self) -> Vec<Ko> {
        let board = &self.now.board;
        let lone = board
            .occupied()
            .filter(|stone| board.chain_size(stone) == 1 && board.is_in_atari(stone));
        let ko_of = |stone| {
            let holder = if board.holds(Color::Black, stone) { Color::Black } else { Color::White };
            let point = board.liberties(Bits::single(stone)).first()?;
            let around = board.grid.touching(Bits::single(point) | Bits::single(stone))
                - Bits::single(stone);
            let is_ko = board.grid.neighbors(point).all(|it| board.holds(holder, it))
                && board.removed_by(holder.opponent(), point)[holder].len() == 1;
            (is_ko && !around.meets(self.now.dead | self.threats.seki)).then_some(Ko {
                holder,
                stone,
                point,
            })
        };
        lone.iter().filter_map(ko_of).collect()
    }
}
