//! What a position is worth.

use std::ops::{AddAssign, Neg};

use tianyuan_rules::Size;

/// The share of the score in a position's utility. It keeps the moves of a won game sensible.
const SCORE_SHARE: f32 = 0.25;

/// For the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Value {
    /// The expected result, from −1 to 1.
    pub win: f32,
    /// The expected lead, in points.
    pub lead: f32,
    /// What the search maximises, from −1 to 1.
    pub utility: f32,
}

impl Value {
    pub fn new(win: f32, lead: f32, size: Size) -> Value {
        let large_lead = 25.0 * (size.points() as f32 / 81.0).sqrt();
        Value {
            win,
            lead,
            utility: (1.0 - SCORE_SHARE) * win + SCORE_SHARE * (lead / large_lead).tanh(),
        }
    }

    /// The chance of winning, from 0 to 1.
    pub fn win_rate(self) -> f32 {
        (1.0 + self.win) / 2.0
    }

    /// The mean of so many values whose sum this is.
    pub fn over(self, count: u32) -> Value {
        let count = count as f32;
        Value { win: self.win / count, lead: self.lead / count, utility: self.utility / count }
    }
}

impl Neg for Value {
    type Output = Value;

    fn neg(self) -> Value {
        Value { win: -self.win, lead: -self.lead, utility: -self.utility }
    }
}

impl AddAssign for Value {
    fn add_assign(&mut self, other: Value) {
        self.win += other.win;
        self.lead += other.lead;
        self.utility += other.utility;
    }
}
