//! The one task that writes to the store. Calls that arrive during a commit share the next one, so
//! the rate of moves is not held to the disk's rate of flushes.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures::FutureExt;
use metrics::{gauge, histogram};
use tokio::sync::{mpsc, watch};

use super::GameConfig;
use super::batch::Batch;
use super::id::GameId;
use super::job::{Job, Updates};
use crate::store::{Change, Connection, OpenFiles, Readers, StoreError, Transaction, patiently};

/// How often deadlines, and the other replicas' changes, are looked for.
pub(super) const TICK: Duration = Duration::from_millis(100);
const SWEEP: Duration = Duration::from_secs(1);
/// A replica that has had no transaction for this long forgets its games, which is quicker than
/// catching up.
const LONGEST_ABSENCE: Duration = Duration::from_secs(30);
/// The jobs that are taken from the queue at once.
const MOST_WAITING: usize = 1024;

/// The service's clock at the last transaction, and when that was; nothing while the store is away.
pub(super) type ClockReading = Option<(Duration, Instant)>;

pub(super) struct StoreWriter {
    config: GameConfig,
    connection: Option<Connection>,
    files: OpenFiles,
    pub batch: Batch,
    clock: watch::Sender<ClockReading>,
    failure: Option<String>,
    /// A game whose damage ended the last transaction, and the cause.
    culprit: Option<(GameId, String)>,
    /// How long the last transaction took once it had the lock.
    last_took: Duration,
    /// The last serial that the cache has seen.
    pub serial: watch::Sender<i64>,
    swept: Instant,
}

impl StoreWriter {
    pub fn new(config: GameConfig, readers: Readers, clock: watch::Sender<ClockReading>) -> Self {
        StoreWriter {
            batch: Batch::new(readers, config.open_games),
            config,
            connection: None,
            files: OpenFiles::default(),
            clock,
            failure: None,
            culprit: None,
            last_took: Duration::ZERO,
            serial: watch::Sender::new(0),
            swept: Instant::now(),
        }
    }

    /// Runs until nobody can send a job.
    pub async fn run(mut self, mut jobs: mpsc::Receiver<Job>, act: impl Fn(Updates)) {
        let mut next_tick = tokio::time::Instant::now();
        loop {
            if self.batch.waiting.is_empty() {
                tokio::select! {
                    job = jobs.recv() => match job {
                        Some(job) => self.batch.waiting.push_back(job),
                        None => return,
                    },
                    () = self.batch.loader.until_finished() => {}
                    () = tokio::time::sleep_until(next_tick) => {}
                }
            }
            let room = MOST_WAITING.saturating_sub(self.batch.waiting.len());
            self.batch.waiting.extend(std::iter::from_fn(|| jobs.try_recv().ok()).take(room));
            let is_tick = tokio::time::Instant::now() >= next_tick;
            match self.commit(is_tick).await {
                Ok(owed) => owed.into_iter().for_each(&act),
                // Their callers have waited as long, and would wait as long again.
                Err(_) => std::iter::from_fn(|| jobs.try_recv().ok()).for_each(drop),
            }
            if is_tick {
                let pause = if self.connection.is_some() { TICK } else { 5 * TICK };
                next_tick = tokio::time::Instant::now() + pause;
            }
        }
    }

    /// One transaction, and then its answers. Returns the games in which the service must act.
    pub async fn commit(&mut self, is_tick: bool) -> Result<Vec<Updates>, StoreError> {
        let start = Instant::now();
        // Everything that a panic could have left half-done is thrown away below.
        let committed = AssertUnwindSafe(self.transact(is_tick)).catch_unwind().await;
        let committed = committed
            .unwrap_or_else(|_| Err(StoreError::Database("a transaction panicked".into())));
        gauge!("tianyuan_games_store_up").set(u8::from(committed.is_ok()));
        self.log(committed.as_ref().err());
        self.clock.send_replace(committed.as_ref().ok().copied());
        if let Err(error) = committed {
            // Whether the commit happened is unknown, so only the store can be trusted.
            self.connection = None;
            self.batch.clear();
            if let StoreError::Damaged { game: Some(id), cause } = &error {
                self.culprit = Some((GameId(*id), cause.clone()));
            }
            return Err(error);
        }
        if self.batch.has_answers() {
            histogram!("tianyuan_games_store_transaction_seconds").record(start.elapsed());
        }
        Ok(self.batch.publish())
    }

    fn log(&mut self, error: Option<&StoreError>) {
        let (database, failure) = (&self.config.database, error.map(ToString::to_string));
        match &failure {
            _ if failure == self.failure => {}
            Some(cause) => tracing::warn!(%database, cause, "the game store is away"),
            None => tracing::info!(%database, "the game store is back"),
        }
        self.failure = failure;
    }

    async fn transact(&mut self, is_tick: bool) -> Result<(Duration, Instant), StoreError> {
        // Saving or migrating a large database takes longer than a transaction may.
        self.files.check(self.connection.as_mut()).await?;
        let (mut connection, last_took) = match self.connection.take() {
            Some(connection) => (connection, Some(self.last_took)),
            None => (self.files.connect(&self.config.database).await?, None),
        };
        let reading = patiently(self.transact_on(&mut connection, last_took, is_tick)).await?;
        self.connection = Some(connection);
        Ok(reading)
    }

    async fn transact_on(
        &mut self,
        connection: &mut Connection,
        last_took: Option<Duration>,
        is_tick: bool,
    ) -> Result<(Duration, Instant), StoreError> {
        let mut transaction = Transaction::begin(connection, last_took).await?;
        let (now, start, seen) = (transaction.now(), Instant::now(), *self.serial.borrow());
        if self.clock.borrow().is_none_or(|(_, at)| at.elapsed() > LONGEST_ABSENCE) {
            self.batch.forget_games();
        } else if transaction.first_serial() != seen {
            for (id, change) in transaction.changes_after(seen).await? {
                self.batch.follow(GameId(id), change);
            }
        }
        if let Some((id, cause)) = self.culprit.take() {
            self.batch.set_aside(&mut transaction, id, &cause).await?;
        }
        if is_tick {
            self.sweep(&mut transaction, start).await?;
        }
        self.batch.perform(&mut transaction, is_tick).await?;
        gauge!("tianyuan_games_open").set(transaction.open_games as f64);
        let last = transaction.commit().await?;
        self.serial.send_if_modified(|serial| std::mem::replace(serial, last) != last);
        self.last_took = start.elapsed();
        Ok((now, start))
    }

    /// Lets go of what is no longer wanted.
    async fn sweep(
        &mut self,
        transaction: &mut Transaction<'_>,
        now: Instant,
    ) -> Result<(), StoreError> {
        if self.swept.elapsed() >= SWEEP {
            self.swept = now;
            self.batch.cache.make_room();
            if let Some(age) = self.config.retention {
                for id in transaction.expired(age).await? {
                    self.batch.follow(GameId(id), Change::Deleted);
                    transaction.delete(id).await?;
                }
            }
        }
        Ok(())
    }
}
