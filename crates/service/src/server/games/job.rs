//! What a call asks of the store's writer, and what it gets back.

use std::sync::Arc;
use std::time::Duration;

use tianyuan_rules::referee::{Act, Referee, Refusal, Role};
use tokio::sync::{mpsc, oneshot, watch};
use tonic::Status;

use super::game::CachedGame;
use super::id::GameId;
use super::token::{Claim, Hash, TokenHashes};
use crate::server::status::CallError;
use crate::store::Creation;

/// The calls that may wait for the store.
pub(super) const QUEUE: usize = 32_768;

pub(super) enum Work {
    /// A referee that has no stored events yet.
    Create(Box<Referee>, TokenHashes, Option<Creation>),
    Read,
    Submit(Submission),
    /// Without a claim it is the operator's.
    Delete(Option<Claim>),
}

pub(super) struct Submission {
    /// Without one it is the service's own.
    pub claim: Option<Claim>,
    pub act: Act,
    /// A hash of the request's id and its act.
    pub request: Option<u64>,
    /// For a player who joins.
    pub new_token: Option<Hash>,
}

/// A game right after some work.
pub(super) struct Done {
    pub game: Arc<CachedGame>,
    /// Closed when the game leaves memory: it was deleted, or the store failed.
    pub updates: watch::Receiver<Arc<CachedGame>>,
    pub now: Duration,
    pub by: Role,
    pub verdict: Result<(), Refusal>,
}

/// There is no game after a deletion.
pub(super) type Answer = Result<Option<Done>, CallError>;

/// One that is dropped unanswered is `UNAVAILABLE`.
pub(super) struct Job {
    pub id: GameId,
    pub work: Work,
    pub reply: oneshot::Sender<Answer>,
}

pub(super) async fn send(
    jobs: &mpsc::Sender<Job>,
    id: GameId,
    work: Work,
) -> Result<Option<Done>, Status> {
    let (reply, answer) = oneshot::channel();
    jobs.try_send(Job { id, work, reply }).map_err(|error| match error {
        mpsc::error::TrySendError::Full(_) => CallError::Busy("store queue", QUEUE.to_string()),
        mpsc::error::TrySendError::Closed(_) => CallError::StoreAway,
    })?;
    Ok(answer.await.map_err(|_| CallError::StoreAway)??)
}
