//! The policy/value net: its weights, its file, and its forward pass in tch.

mod archive;
mod device;
mod evaluator;
mod forward;
mod input;
mod model;

pub use archive::{Archive, Array};
pub use device::{Backend, DeviceChoice, Precision, use_threads};
pub use evaluator::TorchEvaluator;
pub use forward::{Outputs, forward, lead_unit, to_array, to_tensor};
pub use input::Unpacker;
pub use model::{Model, Role, Shape};

/// What the net sees.
pub const PLANES: tianyuan_rules::Planes = tianyuan_rules::Planes::Tactical;
