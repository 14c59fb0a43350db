//! `EngineService`.
//!
//! ```text
//! proxy → another server
//!       → handler → KataGo
//!         handler → a net of our own, which comes from the crate that has one
//! ```

mod handler;
#[cfg(feature = "games")]
mod katago;
mod level;
mod own;
#[cfg(feature = "games")]
mod proxy;
#[cfg(feature = "games")]
mod remote;
mod review;

#[cfg(feature = "games")]
pub(super) use level::read_level;
pub use own::{Engine, Net, Reviewer, review, serve_engine};
#[cfg(feature = "games")]
pub use proxy::{EngineProxy, EngineSource};

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::BoxStream;
use tianyuan_rules::{Game, Move, Points, Rules, Size};
use tonic::Status;

use crate::proto;

/// The answers to a `Review`.
pub type Reviews = BoxStream<'static, Result<proto::ReviewResponse, Status>>;

/// A position to search.
pub struct Task {
    /// It is not over.
    pub game: Game,
    /// Without any compensation for the handicap.
    pub komi: Points,
    /// The number of handicap stones.
    pub handicap: usize,
    /// In a review, the stone that the side to move went on to play.
    pub played: Option<Move>,
}

/// One model, and the search that runs it.
trait Searcher: Send + Sync {
    fn name(&self) -> String;

    /// How these terms lie outside what it knows.
    fn warnings(&self, size: Size, rules: &Rules) -> Vec<String>;

    /// With the policy, and with any further warnings.
    fn analyze(
        self: Arc<Self>,
        task: Task,
        visits: Option<u32>,
    ) -> BoxFuture<'static, Result<(proto::Analysis, Vec<String>), Status>>;

    /// An analysis of each position, in order.
    fn review(
        self: Arc<Self>,
        positions: review::Positions,
        visits: Option<u32>,
    ) -> BoxStream<'static, Result<proto::Analysis, Status>>;
}
