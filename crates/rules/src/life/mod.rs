//! Life and death.

mod benson;
mod choice;
mod estimate;
mod fight;
mod ladder;
mod shape;
mod tactics;
mod trial;
mod verdict;

pub(crate) use benson::pass_alive;
pub use ladder::Ladder;
pub(crate) use ladder::quick_ladder;
pub(crate) use verdict::Verdict;
pub use verdict::{ChainStatus, Status};
