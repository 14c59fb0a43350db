//! `GameService`: refereed games, kept in the store.
//!
//! ```text
//! calls    convert, and send a job to the writer
//! writer   runs one transaction after another, each with a batch of jobs
//! cache    the games in memory, which the loader reads in
//! watch    follows a cached game, without ever holding it up
//! feed     follows all games, in the store
//! own_acts proposes the dead stones and plays the engine's seats, by jobs of its own
//! ```

mod batch;
mod cache;
mod calls;
mod create;
mod details;
mod engine_seat;
mod export;
mod feed;
mod game;
mod id;
mod job;
mod list;
mod loader;
mod metrics;
mod own_acts;
#[cfg(test)]
mod tests;
mod token;
mod watch;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, LocalBoxFuture};
use tokio::sync::{mpsc, watch as shared};
use tonic::Status;

use super::engine::EngineProxy;
use super::status::CallError;
use super::workers::Workers;
use crate::store::{self, Copied, Database, GameRow, Readers, StoreError};
use game::CachedGame;
use id::GameId;
use job::{Done, Job, Work};
use own_acts::OwnActs;
use writer::{ClockReading, StoreWriter};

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
    readers: Readers,
    clock: shared::Receiver<ClockReading>,
    /// The last serial that the writer has seen committed.
    serials: shared::Receiver<i64>,
    is_stopping: shared::Sender<bool>,
    engine: Arc<EngineProxy>,
    workers: Workers,
}

impl Games {
    /// Also says whether the store could be opened. If not, it is tried again until it can.
    #[inline(never)]
    pub fn open(
        config: GameConfig,
        engine: &Arc<EngineProxy>,
        server: &super::Config,
    ) -> BoxFuture<'static, (Games, Result<(), StoreError>)> {
        Box::pin(Games::start(config, engine.clone(), server.workers.clone()))
    }

    async fn start(
        config: GameConfig,
        engine: Arc<EngineProxy>,
        workers: Workers,
    ) -> (Games, Result<(), StoreError>) {
        metrics::describe(config.open_games);
        let ((jobs, queue), (readings, clock)) = (mpsc::channel(job::QUEUE), shared::channel(None));
        let readers = Readers::new(config.database.clone());
        let mut writer = StoreWriter::new(config, readers.clone(), readings);
        let opened = writer.commit(false).await.map(drop);
        let serials = writer.serial.subscribe();
        let own_acts = OwnActs::new(jobs.downgrade(), workers.clone(), engine.clone());
        tokio::spawn(writer.run(queue, move |game| own_acts.start(game)));
        let is_stopping = shared::Sender::new(false);
        (Games { jobs, readers, clock, serials, is_stopping, engine, workers }, opened)
    }

    /// Ends once the store's being up is otherwise than this.
    pub(super) async fn until_up_is_not(&self, is_up: bool) {
        if self.clock.clone().wait_for(|reading| reading.is_some() != is_up).await.is_err() {
            std::future::pending().await
        }
    }

    /// Ends the watchers' streams, which would hold up the drain.
    pub(super) fn stop(&self) {
        self.is_stopping.send_replace(true);
    }

    /// Whether this is the id of a game.
    pub(super) async fn has(&self, id: &str) -> bool {
        self.read(id).await.is_ok()
    }

    async fn read(&self, id: &str) -> Result<Done, Status> {
        self.perform(id.parse()?, Work::Read).await
    }

    /// For any work but a deletion.
    async fn perform(&self, id: GameId, work: Work) -> Result<Done, Status> {
        Ok(job::send(&self.jobs, id, work).await?.expect("only a deletion leaves no game"))
    }

    /// The service's clock between transactions.
    fn now(&self) -> Result<Duration, CallError> {
        self.clock.borrow().map(|(then, at)| then + at.elapsed()).ok_or(CallError::StoreAway)
    }
}

fn verify(row: GameRow, events: &[Vec<u8>]) -> Result<(), String> {
    CachedGame::load(row, events).map(drop)
}

/// Copies a database, even one that is being served, to a new SQLite file.
#[inline(never)]
pub fn back_up<'a>(
    database: &'a Database,
    file: &'a Path,
    skips_damaged: bool,
) -> LocalBoxFuture<'a, anyhow::Result<Copied>> {
    Box::pin(store::back_up(database, file, verify, skips_damaged))
}

/// Puts a backup's games in the place of a database's.
#[inline(never)]
pub fn restore<'a>(
    file: &'a Path,
    database: &'a Database,
    skips_damaged: bool,
) -> LocalBoxFuture<'a, anyhow::Result<Copied>> {
    Box::pin(store::restore(file, database, verify, skips_damaged))
}
