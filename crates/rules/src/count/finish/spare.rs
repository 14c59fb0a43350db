//! Takes out the protective moves that a player who saw the whole ending would have saved.

use super::Finisher;
use super::endgame::Endgame;
use crate::Color;
use crate::board::Bits;

impl<const W: usize> Finisher<W> {
    /// Each threat was met as it came. But one move may meet two of them, or make an earlier one needless.
    pub(super) fn spare_moves(&mut self, start: &Endgame<W>) {
        while let Some((moves, end)) = self.shorter(start) {
            for (_, point) in self.moves.iter().filter(|&mv| !moves.contains(mv)) {
                self.doubts.insert(*point);
            }
            (self.moves, self.now) = (moves, end);
        }
    }

    fn shorter(&mut self, start: &Endgame<W>) -> Option<(Vec<(Color, usize)>, Endgame<W>)> {
        let (grid, area) = (start.board.grid, self.now.area());
        let around = |point| (0..3).fold(Bits::single(point), |near, _| near | grid.touching(near));
        let is_inside = |&(color, point): &(Color, usize)| {
            !grid.touching(Bits::single(point)).meets(area[color.opponent()])
        };
        let inside: Vec<usize> =
            (0..self.moves.len()).filter(|&at| is_inside(&self.moves[at])).collect();
        for (index, &later) in inside.iter().enumerate() {
            let (color, point) = self.moves[later];
            let mut moves = self.moves.clone();
            moves.remove(later);
            if let Some(end) = self.safe_end(start, &moves, color, Bits::single(point)) {
                return Some((moves, end));
            }
            for &earlier in &inside[..index] {
                let (owner, first) = moves[earlier];
                let both = Bits::single(point) | Bits::single(first);
                if owner != color || !around(point).meets(around(first)) {
                    continue;
                }
                let between =
                    (around(point) & around(first) & area[color] & self.now.board.empty()) - both;
                for instead in between.iter() {
                    moves[earlier].1 = instead;
                    if let Some(end) =
                        self.safe_end(start, &moves, color, both | Bits::single(instead))
                    {
                        return Some((moves, end));
                    }
                }
                moves[earlier].1 = first;
            }
        }
        None
    }

    /// Where these moves lead, if that is better for a side, and leaves it safe around these points.
    fn safe_end(
        &mut self,
        start: &Endgame<W>,
        moves: &[(Color, usize)],
        color: Color,
        around: Bits<W>,
    ) -> Option<Endgame<W>> {
        self.threats.spend(moves.len());
        if self.threats.is_spent() {
            return None;
        }
        let mut end = *start;
        for &(mover, point) in moves {
            end.harmless(mover).contains(point).then(|| end.play(mover, point))?;
        }
        let is_better = end.lead(color) > self.now.lead(color);
        let near = (0..2).fold(around, |near, _| near | end.board.grid.touching(near));
        let near = near | end.board.grid.touching(end.board.grid.flood(near & end.dead, end.dead));
        let near = near & end.living()[color];
        let is_safe = is_better
            && end
                .board
                .chains(near)
                .all(|chain| self.threats.against(&end, color, chain).is_none());
        (is_safe && self.weak_eye_space(&end, color, around).is_none()).then_some(end)
    }
}
