//! What a position is worth.

use std::ops::{AddAssign, Neg};

/// What a net makes of a position, for the side to move.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evaluation {
    /// One for each action: the points in reading order, and then the pass.
    pub logits: Vec<f32>,
    /// The expected result, from −1 to 1.
    pub win: f32,
    /// The expected lead, in points.
    pub lead: f32,
    /// For each point, the logit of owning it at the end. The search only passes it on.
    pub ownership: Vec<f32>,
}

/// What the search makes of a position, for the side to move.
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
    /// The chance of winning, from 0 to 1.
    pub fn win_rate(self) -> f32 {
        (1.0 + self.win) / 2.0
    }

    /// The mean of so many values whose sum this is.
    pub(super) fn over(self, count: u32) -> Value {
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

/// How far a point is the side to move's, from −1 to 1, given the logit of owning it.
pub(super) fn share(logit: f32) -> f32 {
    (logit / 2.0).tanh()
}
