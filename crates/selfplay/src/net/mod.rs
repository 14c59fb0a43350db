//! The policy/value net: its weights, its file, and its forward passes.
//!
//! A change to the net must be made alike in all of these:
//!
//! | where | what |
//! |---|---|
//! | [`shape`] | the list of layers, in the order in which both passes take them |
//! | [`mod@forward`] | the pass through tch, which trains the net and is the reference |
//! | [`int8`] | the pass that a CPU plays with |
//! | `training/python/tianyuan/net.py` | the pass in PyTorch |
//! | [`model`] | the names of the design that a file states, and how a net grows |
//!
//! [`planes`] and [`input`] say what it sees. `docs/training.md` has the steps, under "Changing the net".

mod archive;
mod chains;
mod device;
mod evaluator;
mod forward;
mod input;
mod int8;
mod model;
mod orbits;
pub mod planes;
mod shape;
mod torch;

pub use archive::{Archive, Array};
pub use device::{
    Backend, BackendFlags, DeviceChoice, Inference, Precision, keep_freed_memory, use_threads,
};
pub use evaluator::NetEvaluator;
pub use forward::{Outputs, forward, lead_unit, to_array, to_tensor};
pub use input::{Unpacker, input_words, write_input};
pub use model::{BUILT_IN, Model};
pub use orbits::orbits;
pub use planes::PLANES;
pub use shape::{Role, Shape};
