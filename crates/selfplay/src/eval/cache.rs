//! Recent evaluations, for positions that come up again.

use crate::search::Evaluation;

/// A new entry replaces whichever had its slot. Two positions with one key would cost a wrong
/// evaluation, never an illegal move.
pub struct Cache {
    slots: Vec<Option<(u64, Evaluation)>>,
}

impl Cache {
    /// With no slots, it remembers nothing.
    pub fn new(slots: usize) -> Cache {
        Cache { slots: vec![None; slots] }
    }

    pub fn get(&self, key: u64) -> Option<&Evaluation> {
        let (stored, evaluation) = self.slots[self.slot(key)?].as_ref()?;
        (*stored == key).then_some(evaluation)
    }

    /// Takes the evaluation, and leaves the memory of an old one in its place.
    pub fn keep(&mut self, key: u64, evaluation: &mut Evaluation) {
        if let Some(slot) = self.slot(key) {
            let (stored, kept) = self.slots[slot].get_or_insert_default();
            *stored = key;
            std::mem::swap(kept, evaluation);
        }
    }

    /// The key's lowest bits choose the symmetry.
    fn slot(&self, key: u64) -> Option<usize> {
        ((key >> 32) as usize).checked_rem(self.slots.len())
    }
}
