//! The ways to turn and mirror a board, as tables.

use tianyuan_rules::{Size, Symmetry};

/// For each symmetry of a board, where each action goes.
pub struct Symmetries(Vec<Vec<u16>>);

impl Symmetries {
    /// Eight for a square, and four for a rectangle.
    pub fn of(size: Size) -> Symmetries {
        let turn = |symmetry: &Symmetry| {
            (0..size.actions()).map(|action| symmetry.apply(size, action) as u16).collect()
        };
        Symmetries(Symmetry::of(size).iter().map(turn).collect())
    }

    /// Only the one that leaves the board as it is.
    pub fn none(size: Size) -> Symmetries {
        Symmetries(vec![(0..size.actions() as u16).collect()])
    }

    /// The one that any number picks. 0 leaves the board as it is.
    pub fn pick(&self, number: u64) -> &[u16] {
        &self.0[number as usize % self.0.len()]
    }
}
