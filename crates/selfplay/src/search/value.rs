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
    /// What the search maximises, from −1 to 1.
    pub utility: f32,
}

impl Value {
    pub fn new(win: f32, lead: f32, size: Size) -> Value {
        let large_lead = 25.0 * (size.points() as f32 / 81.0).sqrt();
        Value { win, utility: (1.0 - SCORE_SHARE) * win + SCORE_SHARE * (lead / large_lead).tanh() }
    }

    /// The mean of so many values whose sum this is.
    pub fn over(self, count: u32) -> Value {
        Value { win: self.win / count as f32, utility: self.utility / count as f32 }
    }
}

impl Neg for Value {
    type Output = Value;

    fn neg(self) -> Value {
        Value { win: -self.win, utility: -self.utility }
    }
}

impl AddAssign for Value {
    fn add_assign(&mut self, other: Value) {
        self.win += other.win;
        self.utility += other.utility;
    }
}
