//! The net through tch: the path for GPUs and for training, and the reference.

mod buffers;
mod cards;
mod ffi;
mod forward;
mod layout;
mod network;
mod placement;

pub use buffers::{InputTensors, to_vec};
pub use cards::{find_gpu, quickest_on_card};
pub use forward::{Outputs, forward};
pub use layout::Layout;
pub(super) use network::TorchNetwork;
pub use placement::{Placement, use_threads};
