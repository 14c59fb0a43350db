//! Recent evaluations, for positions that come up again.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use tianyuan_rules::Size;

use super::{Evaluation, Evaluator};

/// A new entry replaces whichever had its slot.
pub struct Cache {
    slots: Vec<(u64, Evaluation)>,
    /// Goes into every key, so that changing it forgets them all.
    salt: u64,
}

impl Cache {
    /// With no slots, it remembers nothing.
    pub fn new(slots: usize) -> Cache {
        Cache { slots: vec![Default::default(); slots], salt: 1 }
    }

    pub fn forget(&mut self) {
        self.salt += 1;
    }

    pub fn get(&self, input: &[u64]) -> Option<&Evaluation> {
        let (slot, key) = self.place(input)?;
        let (stored, evaluation) = &self.slots[slot];
        (*stored == key).then_some(evaluation)
    }

    /// For one position at a time. The cache must have slots.
    pub fn get_or_evaluate(
        &mut self,
        evaluator: &mut impl Evaluator,
        size: Size,
        input: &[u64],
    ) -> &Evaluation {
        let (slot, key) = self.place(input).expect("it has slots");
        let (stored, evaluation) = &mut self.slots[slot];
        if std::mem::replace(stored, key) != key {
            evaluator.evaluate(size, input, std::slice::from_mut(evaluation));
        }
        evaluation
    }

    /// Takes the evaluation, and leaves the memory of an old one in its place.
    pub fn keep(&mut self, input: &[u64], evaluation: &mut Evaluation) {
        if let Some((slot, key)) = self.place(input) {
            self.slots[slot].0 = key;
            std::mem::swap(&mut self.slots[slot].1, evaluation);
        }
    }

    /// Two inputs with one key would cost a wrong evaluation, never an illegal move.
    fn place(&self, input: &[u64]) -> Option<(usize, u64)> {
        let key = FixedState::with_seed(self.salt).hash_one(input) | 1;
        Some((((key >> 32) as usize).checked_rem(self.slots.len())?, key))
    }
}
