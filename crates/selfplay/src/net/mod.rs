//! The policy/value net: its weights, its file, and its forward passes.

mod archive;
mod chains;
mod device;
mod evaluator;
mod forward;
mod input;
mod int8;
mod model;
mod orbits;
mod shape;
mod torch;

pub use archive::{Archive, Array};
pub use device::{Backend, DeviceChoice, Inference, Precision, keep_freed_memory, use_threads};
pub use evaluator::NetEvaluator;
pub use forward::{Outputs, forward, lead_unit, to_array, to_tensor};
pub use input::{Unpacker, input_words, write_input};
pub use model::Model;
pub use orbits::orbits;
pub use shape::{Role, Shape};

/// What the net sees.
pub const PLANES: tianyuan_rules::Planes = tianyuan_rules::Planes::Tactical;
