//! The leaves that a search has handed out, and whose evaluations it waits for.

use tianyuan_rules::Game;

use super::Scoring;

/// Names a leaf, from when it is handed out until it is answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeafId(usize);

/// A position that the search wants evaluated.
pub struct Leaf<'a> {
    /// To give back with the answer.
    pub id: LeafId,
    /// The position, with its history.
    pub game: &'a Game,
    /// How it is counted.
    pub scoring: Scoring,
}

/// What the answer to a leaf needs.
#[derive(Default)]
pub struct Pending {
    /// The edges from the root. The root's own is empty.
    pub path: Vec<usize>,
    /// Those that its node will have.
    pub actions: Vec<u16>,
}

/// Keeps its memory from leaf to leaf.
#[derive(Default)]
pub struct Leaves {
    slots: Vec<Pending>,
    free: Vec<usize>,
}

impl Leaves {
    pub fn out(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn add(&mut self) -> (LeafId, &mut Pending) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Pending::default());
            self.slots.len() - 1
        });
        (LeafId(slot), &mut self.slots[slot])
    }

    pub fn remove(&mut self, LeafId(slot): LeafId) -> &Pending {
        assert!(!self.free.contains(&slot), "the leaf is not out");
        self.free.push(slot);
        &self.slots[slot]
    }

    pub fn clear(&mut self) {
        self.free.clear();
        self.free.extend(0..self.slots.len());
    }
}
