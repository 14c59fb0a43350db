//! An evaluator whose batches are answered by somebody else, between a submit and a collect.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Context;

use super::{Batch, Evaluator};

/// Its clones share the batches.
#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<VecDeque<Batch>>>);

impl Mailbox {
    /// Those that are out, oldest first. Their outputs are to be written in place.
    pub fn batches(&self) -> MutexGuard<'_, VecDeque<Batch>> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Evaluator for Mailbox {
    fn submit(&mut self, batch: Batch) {
        self.batches().push_back(batch);
    }

    fn collect(&mut self) -> anyhow::Result<Batch> {
        self.batches().pop_front().context("no batch is out")
    }

    fn model_steps(&self) -> u64 {
        0
    }

    fn takes_symmetries(&self) -> bool {
        false
    }
}
