//! The policy/value net: its weights, its file, and its forward passes.

mod archive;
mod device;
mod evaluator;
mod forward;
mod input;
mod int8;
mod model;
mod torch;

pub use archive::{Archive, Array};
pub use device::{Backend, DeviceChoice, Inference, Precision, use_threads};
pub use evaluator::NetEvaluator;
pub use forward::{Outputs, forward, lead_unit, to_array, to_tensor};
pub use input::Unpacker;
pub use model::{Model, Role, Shape};

/// What the net sees.
pub const PLANES: tianyuan_rules::Planes = tianyuan_rules::Planes::Tactical;
