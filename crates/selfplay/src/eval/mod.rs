//! Running a net for a search.
//!
//! A [`LoadedNet`] is a model on a [`Backend`]. Each thread takes an [`Evaluator`] from it, and a
//! [`Batcher`] fills that evaluator's batches with the leaves of one search or of many.
//!
//! On a CPU an evaluator answers inline. On a device, the batches of all threads are queued and joined,
//! so a thread can search one half of its games while the other half is evaluated.

mod backend;
mod batch;
mod batcher;
mod cache;
mod device;
mod executor;
pub(crate) mod int8;
mod loaded;
mod mailbox;
mod simulated;
#[cfg(feature = "torch")]
pub(crate) mod torch;
mod usage;

pub use backend::{Backend, Inference, Precision};
pub use batch::Batch;
pub use batcher::{Batcher, Work};
pub use device::{Device, DeviceChoice};
pub use loaded::LoadedNet;
pub use mailbox::Mailbox;
pub use simulated::Costs;
pub use usage::Usage;

use std::sync::Arc;

use loaded::Weights;

/// Anything that judges positions, now or later.
pub trait Evaluator: Send {
    /// Starts on a batch.
    fn submit(&mut self, batch: Batch);

    /// Waits for the oldest batch that is out, and returns it with its answers.
    fn collect(&mut self) -> anyhow::Result<Batch>;

    /// The training steps behind its weights. Answers are cached until this changes.
    fn model_steps(&self) -> u64;

    /// Whether it is shown positions under random symmetries.
    fn takes_symmetries(&self) -> bool {
        true
    }
}

/// One backend's forward pass, with its working memory.
trait Network: Send {
    /// Answers batches of one board. It takes up the weights if they are not those of its last call.
    fn run(&mut self, weights: &Arc<Weights>, batches: &mut [Batch]) -> anyhow::Result<()>;
}

#[cfg(test)]
pub(crate) mod tests;
