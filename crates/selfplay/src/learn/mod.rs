//! Turns games into a better net.
//!
//! Stored games are replayed into [`Sample`]s, which a [`Replay`] window holds and draws from. The rest
//! needs the `torch` feature: batches are made ready for the device on one thread, and the learner
//! trains on another, and hands out snapshots that other threads read.

mod batch;
mod config;
mod corpus;
mod held_out;
mod replay;
mod sample;
mod sample_loss;

#[cfg(feature = "torch")]
mod int8;
#[cfg(feature = "torch")]
mod learner;
#[cfg(feature = "torch")]
mod loader;
#[cfg(feature = "torch")]
mod loss;
#[cfg(feature = "torch")]
mod optimizer;
#[cfg(feature = "torch")]
mod snapshot;

pub use batch::TrainingBatch;
pub use config::{LearnerConfig, Progress};
pub use corpus::Corpus;
pub use held_out::HeldOut;
pub use replay::Replay;
pub use sample::{Sample, made_up_samples, samples, some_samples};

#[cfg(feature = "torch")]
pub use {
    learner::Learner,
    loader::{LoadedBatch, Loader},
    snapshot::{Checkpoint, Snapshot},
};

/// The terms of the loss.
pub const LOSS_NAMES: [&str; 5] = ["policy", "win", "ownership", "lead", "reply"];

#[cfg(all(test, feature = "torch"))]
mod tests;
