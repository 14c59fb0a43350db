//! The rules of Go (weiqi): exact legality under every common rule set, counting, SGF, and a
//! batched simulator for reinforcement learning.
//!
//! The crate is pure. It does no I/O and reads no clock; randomness comes in as a seed.
//!
//! ```
//! use tianyuan_rules::{Dead, sgf};
//!
//! let record = sgf::read_one(b"(;SZ[5]KM[0.5]RU[Chinese];B[cc];W[];B[])")?;
//! let replay = record.replay();
//! assert!(replay.illegal.is_none());
//! let count = replay.game.count(replay.komi, record.handicap, &Dead::Auto)?;
//! assert_eq!(count.outcome.to_string(), "B+24.5");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`Game`] for play, [`Batch`] for many games at once, [`sgf`] for files, and
//! [`referee`] for whole games with clocks and fouls.

mod batch;
mod board;
mod color;
mod count;
mod game;
mod handicap;
mod life;
mod outcome;
mod picture;
mod planes;
mod playout;
mod point;
mod point_set;
mod points;
mod position;
mod preset;
mod record;
pub mod referee;
mod replay;
mod rules;
pub mod sgf;
mod simd;
mod size;
mod symmetry;
mod text;

pub use batch::{Batch, BatchConfig, BatchError, Buffers, Reset, Snapshot};
pub use color::{ByColor, Color};
pub use count::{Count, Dead, Finish, NoStoneError};
pub use game::{Effect, Game, IllegalMove, MAX_MOVES, perft};
pub use handicap::HandicapError;
pub use life::{ChainStatus, Fate, Ladder, Reading, Status};
pub use outcome::{Outcome, Victory};
pub use picture::{svg, svg_with_ownership};
pub use planes::Planes;
pub use playout::Playout;
pub use point::{Move, Point};
pub use point_set::PointSet;
pub use points::Points;
pub use position::{Chain, Position, PositionError};
pub use preset::Preset;
pub use record::{Record, Turns};
pub use replay::{Offense, Replay};
pub use rules::{Compensation, Counting, LongCycle, Placement, Repetition, Rules};
pub use size::{Size, SizeError};
pub use symmetry::Symmetry;
pub use text::ParseError;
