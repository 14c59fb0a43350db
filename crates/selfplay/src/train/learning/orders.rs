//! The learner's thread, which only does what is in its queue.

use std::sync::mpsc::{self, Receiver, SyncSender};

use rand::SeedableRng;

use super::pacer::Pacer;
use crate::Random;
use crate::learn::{Learner, LoadedBatch, Snapshot};
use crate::model::Shape;
use crate::train::stats::Stats;

/// A snapshot, and how many of the run's samples had had their training by then.
pub type PaidSnapshot = (Snapshot, f64);

pub struct Step {
    pub batch: LoadedBatch,
    pub rate: f64,
    pub cores: usize,
    /// The samples that have had their training once this step is taken.
    pub paid: f64,
}

pub enum Order {
    Step(Step),
    Grow(Shape, u64),
    Snapshot { with_optimizer: bool, reply: SyncSender<PaidSnapshot> },
}

/// The way to the learner's thread, which ends when the last of these is dropped.
#[derive(Clone)]
pub struct Orders(SyncSender<Order>);

impl Orders {
    pub fn new(ahead: usize) -> (Orders, Receiver<Order>) {
        let (sender, queue) = mpsc::sync_channel(ahead);
        (Orders(sender), queue)
    }

    /// Waits for room in the queue. If the learner has failed, its own thread tells why.
    pub fn send(&self, order: Order) {
        drop(self.0.send(order));
    }

    /// None if the learner has failed.
    pub fn snapshot(&self, with_optimizer: bool) -> Option<PaidSnapshot> {
        let (reply, answer) = mpsc::sync_channel(1);
        self.send(Order::Snapshot { with_optimizer, reply });
        answer.recv().ok()
    }
}

pub struct Trainer {
    pub learner: Learner,
    pub paid: f64,
}

impl Trainer {
    pub fn snapshot(&self, with_optimizer: bool) -> anyhow::Result<PaidSnapshot> {
        Ok((self.learner.snapshot(with_optimizer)?, self.paid))
    }

    pub fn obey(
        &mut self,
        queue: Receiver<Order>,
        stats: &Stats,
        pacer: &Pacer<'_>,
    ) -> anyhow::Result<()> {
        for order in queue {
            match order {
                Order::Step(Step { batch, rate, cores, paid }) => {
                    self.learner.step(&batch, rate, cores)?;
                    self.paid = paid;
                    stats.note_step(batch.samples(), rate);
                    pacer.note_step_taken();
                }
                Order::Grow(shape, seed) => {
                    self.learner.grow(shape, &mut Random::seed_from_u64(seed))?;
                }
                Order::Snapshot { with_optimizer, reply } => {
                    drop(reply.send(self.snapshot(with_optimizer)?));
                }
            }
        }
        Ok(())
    }
}
