//! A count written out for people.

use super::Count;
use crate::{Color, Counting, Points};

impl Count {
    /// One side's sum, such as `61 territory + 8 prisoners + 6.5 komi = 75.5`.
    pub fn sum(&self, color: Color) -> String {
        let mut sum = match self.rules.counting {
            Counting::Area => format!("{} area", self.area[color].len()),
            Counting::Territory => {
                format!(
                    "{} territory + {} prisoner{}",
                    self.territory[color].len(),
                    self.prisoners[color],
                    if self.prisoners[color] == 1 { "" } else { "s" }
                )
            }
        };
        let for_white = |points| if color == Color::White { points } else { Points::ZERO };
        let terms = [
            (-self.group_tax[color], "group tax"),
            (for_white(self.komi), "komi"),
            (for_white(self.compensation), "for the handicap"),
        ];
        for (points, name) in terms.into_iter().filter(|&(points, _)| points != Points::ZERO) {
            sum += &format!(
                " {} {} {name}",
                if points < Points::ZERO { '−' } else { '+' },
                points.abs()
            );
        }
        format!("{sum} = {}", self.totals[color])
    }

    /// The Chinese count in stones, such as `185 − 3¾ − 180½: Black by ¾`, under rules that ask for
    /// it: Black's area with half of the shared points, what Black gives back, and half the board.
    pub fn sum_in_stones(&self) -> Option<String> {
        if !self.rules.result_in_stones || self.rules.counting != Counting::Area {
            return None;
        }
        // A stone is two points, so a half-point is a quarter of a stone.
        let board = self.owners.size().points() as i32;
        let [black, white] = Color::BOTH.map(|color| self.area[color].len() as i32);
        let mut sum = quarters(4 * black + 2 * (board - black - white));
        let tax = self.group_tax[Color::Black] - self.group_tax[Color::White];
        for given in [self.komi.halves(), self.compensation.halves(), tax.halves(), 2 * board] {
            if given != 0 {
                sum += &format!(" {} {}", if given < 0 { '+' } else { '−' }, quarters(given.abs()));
            }
        }
        let lead = self.totals[Color::Black] - self.totals[Color::White];
        Some(match self.rules.outcome(lead).winner() {
            Some(winner) => format!("{sum}: {winner} by {}", quarters(lead.abs().halves())),
            None => format!("{sum}: a draw"),
        })
    }
}

fn quarters(quarters: i32) -> String {
    let fraction = ["", "¼", "½", "¾"][quarters as usize % 4];
    match quarters / 4 {
        0 if !fraction.is_empty() => fraction.into(),
        whole => format!("{whole}{fraction}"),
    }
}
