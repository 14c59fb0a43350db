//! What a call asks of the store's writer, and what it gets back.

use std::sync::Arc;
use std::time::Duration;

use tianyuan_rules::referee::{Act, Referee, Refusal, Role};
use tokio::sync::{mpsc, oneshot, watch};
use tonic::Status;

use super::game::CachedGame;
use super::id::GameId;
use super::token::{Claim, Hash, TokenHashes};
use crate::proto;
use crate::server::status::CallError;
use crate::store::Creation;

/// The calls that may wait for the store.
pub(super) const QUEUE: usize = 32_768;

pub(super) enum Work {
    Create(Box<NewGame>),
    Read,
    /// Writes its row anew from its events.
    Relist,
    Submit(Submission),
    /// Without a claim it is the operator's.
    Delete(Option<Claim>),
}

pub(super) struct NewGame {
    /// It has no stored events yet.
    pub referee: Referee,
    pub tokens: TokenHashes,
    pub creation: Option<Creation>,
    pub details: proto::GameDetails,
    pub engines: [Option<proto::EnginePlayer>; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Actor {
    Claims(Claim),
    /// The service itself, or the operator.
    Trusted(Role),
}

pub(super) struct Submission {
    pub actor: Actor,
    pub act: Act,
    /// A hash of the request's id and its act.
    pub request: Option<u64>,
    /// It is refused unless this is the game's last event.
    pub after_event: Option<usize>,
    pub credentials: Credentials,
}

/// What is stored with a join or a reissue, and is no business of the referee's.
#[derive(Clone, Default)]
pub(super) struct Credentials {
    pub token: Option<Hash>,
    pub details: Option<Box<proto::PlayerDetails>>,
}

impl Submission {
    pub fn new(actor: Actor, act: Act) -> Submission {
        Submission {
            actor,
            act,
            request: None,
            after_event: None,
            credentials: Credentials::default(),
        }
    }
}

/// A game as each commit leaves it. It is closed when the game leaves memory: it was deleted, or the
/// store failed.
pub(super) type Updates = watch::Receiver<Arc<CachedGame>>;

/// A game right after some work.
pub(super) struct Done {
    pub game: Arc<CachedGame>,
    pub updates: Updates,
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
