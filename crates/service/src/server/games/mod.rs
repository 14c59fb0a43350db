//! `GameService`: refereed games, kept in the store.
//!
//! ```text
//! calls    convert, and hand work to the keeper
//! keeper   takes turns at the store, many calls to a commit
//! hall     the games in memory; a table is one of them
//! watch    follows a table, without ever holding it up
//! ```

mod calls;
mod figures;
mod hall;
mod keeper;
mod list;
mod proposal;
mod table;
mod token;
mod watch;

use std::time::Duration;

use sqlx::AnyPool;
use tokio::sync::{mpsc, oneshot, watch as shared};
use tonic::Status;

use super::workers::Workers;
use crate::store::{Database, StoreError};
use hall::{Done, Work};
use keeper::{Job, Keeper, Pulse, unavailable};
use table::GameId;

/// The calls that may wait for the store.
const QUEUE: usize = 32_768;

/// Where games are kept, and how many.
#[derive(Clone)]
pub struct GameConfig {
    /// The store.
    pub database: Database,
    /// The most games that are not over.
    pub open_games: u32,
    /// How long a game is kept once it is over. The default is for ever.
    pub retention: Option<Duration>,
}

/// A replica's way to the games.
#[derive(Clone)]
pub struct Games {
    jobs: mpsc::Sender<Job>,
    readers: AnyPool,
    pulse: shared::Receiver<Pulse>,
    is_stopping: shared::Sender<bool>,
    pub(super) workers: Workers,
}

impl Games {
    /// Also says whether the store could be opened. If not, it is tried again until it can.
    pub async fn open(
        config: GameConfig,
        server: &super::Config,
    ) -> (Games, Result<(), StoreError>) {
        figures::describe();
        let ((jobs, queue), (beat, pulse)) = (mpsc::channel(QUEUE), shared::channel(None));
        let (readers, workers) = (config.database.readers(), super::main_service::workers(server));
        let mut keeper = Keeper::new(config, beat);
        let opened = keeper.turn(false).await.map(drop);
        tokio::spawn(keeper.run(queue, proposal::proposer(jobs.downgrade(), workers.clone())));
        (Games { jobs, readers, pulse, is_stopping: shared::Sender::new(false), workers }, opened)
    }

    /// Ends once the store's being up is otherwise than this.
    pub(super) async fn until_up_is_not(&self, is_up: bool) {
        if self.pulse.clone().wait_for(|pulse| pulse.is_some() != is_up).await.is_err() {
            std::future::pending().await
        }
    }

    /// Ends the watchers' streams, which would hold up the drain.
    pub(super) fn stop(&self) {
        self.is_stopping.send_replace(true);
    }

    async fn perform(&self, id: GameId, work: Work) -> Result<Done, Status> {
        send(&self.jobs, id, work).await
    }

    /// The service's clock between turns.
    fn now(&self) -> Result<Duration, Status> {
        self.pulse.borrow().map(|(then, at)| then + at.elapsed()).ok_or_else(unavailable)
    }
}

async fn send(jobs: &mpsc::Sender<Job>, id: GameId, work: Work) -> Result<Done, Status> {
    let (reply, answer) = oneshot::channel();
    jobs.try_send(Job { id, work, reply }).map_err(|error| match error {
        mpsc::error::TrySendError::Full(_) => {
            Status::resource_exhausted(format!("{QUEUE} calls wait for the game store already"))
        }
        mpsc::error::TrySendError::Closed(_) => unavailable(),
    })?;
    answer.await.map_err(|_| unavailable())?
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Status {
        tracing::debug!(%error, "a read of the game store failed");
        unavailable()
    }
}
