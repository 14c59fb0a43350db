//! The one task that writes to the store. Calls that arrive during a commit share the next one, so
//! the rate of moves is not held to the disk's rate of flushes.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use metrics::{gauge, histogram};
use sqlx::AnyConnection;
use tokio::sync::{mpsc, oneshot, watch};
use tonic::Status;

use super::GameConfig;
use super::hall::{Done, Hall, Work};
use super::table::{GameId, Table};
use crate::store::{StoreError, Transaction, patiently};

/// How often deadlines, and the other replicas' changes, are looked for.
const TICK: Duration = Duration::from_millis(100);
/// A turn takes on no more work after this long, so that the others get theirs.
const TURN: Duration = Duration::from_millis(50);
const SWEEP: Duration = Duration::from_secs(1);
/// A replica that has had no turn for this long forgets its games. Notes of deletions are kept for
/// ten times as long.
const LONGEST_ABSENCE: Duration = Duration::from_secs(30);

type Reply = oneshot::Sender<Result<Done, Status>>;

pub(super) struct Job {
    pub id: GameId,
    pub work: Work,
    pub reply: Reply,
}

/// The service's clock at the last turn, and when that was; nothing while the store is away.
pub(super) type Pulse = Option<(Duration, Instant)>;

pub(super) struct Keeper {
    config: GameConfig,
    connection: Option<AnyConnection>,
    hall: Hall,
    pulse: watch::Sender<Pulse>,
    failure: Option<String>,
    /// How long the last turn took once it had the lock.
    last_turn: Duration,
    /// The last serial that the hall has seen.
    serial: i64,
    waiting: VecDeque<Job>,
    answers: Vec<(Reply, Result<Done, Status>)>,
    swept: Instant,
    /// A serial, and when it was the last.
    landmark: (i64, Instant),
}

pub(super) fn unavailable() -> Status {
    Status::unavailable("the game store is away; a move is safe to send again")
}

impl Keeper {
    pub fn new(config: GameConfig, pulse: watch::Sender<Pulse>) -> Keeper {
        Keeper {
            config,
            connection: None,
            hall: Hall::default(),
            pulse,
            failure: None,
            last_turn: Duration::ZERO,
            serial: 0,
            waiting: VecDeque::new(),
            answers: Vec::new(),
            swept: Instant::now(),
            landmark: (0, Instant::now()),
        }
    }

    /// Runs until nobody can send a job.
    pub async fn run(mut self, mut jobs: mpsc::Receiver<Job>, propose: impl Fn(Arc<Table>)) {
        let mut next_tick = tokio::time::Instant::now();
        loop {
            if self.waiting.is_empty() {
                match tokio::time::timeout_at(next_tick, jobs.recv()).await {
                    Ok(None) => return,
                    Ok(job) => self.waiting.extend(job),
                    Err(_) => {}
                }
            }
            let room = 1024_usize.saturating_sub(self.waiting.len());
            self.waiting.extend(std::iter::from_fn(|| jobs.try_recv().ok()).take(room));
            let is_tick = tokio::time::Instant::now() >= next_tick;
            match self.turn(is_tick).await {
                Ok(unproposed) => unproposed.into_iter().for_each(&propose),
                // Their callers have waited as long, and would wait as long again.
                Err(_) => std::iter::from_fn(|| jobs.try_recv().ok()).for_each(drop),
            }
            if is_tick {
                let pause = if self.connection.is_some() { TICK } else { 5 * TICK };
                next_tick = tokio::time::Instant::now() + pause;
            }
        }
    }

    /// One transaction, and then its answers. A job that is dropped unanswered is `UNAVAILABLE`.
    pub async fn turn(&mut self, is_tick: bool) -> Result<Vec<Arc<Table>>, StoreError> {
        let start = Instant::now();
        // Everything that a panic could have left half-done is thrown away below.
        let committed = AssertUnwindSafe(patiently(self.transact(is_tick))).catch_unwind().await;
        let committed =
            committed.unwrap_or_else(|_| Err(StoreError::Database("a turn panicked".into())));
        gauge!("tianyuan_games_store_up").set(u8::from(committed.is_ok()));
        self.log(committed.as_ref().err());
        self.pulse.send_replace(committed.as_ref().ok().copied());
        if let Err(error) = committed {
            // Whether the commit happened is unknown, so only the store can be trusted.
            (self.hall, self.waiting, self.answers) = Default::default();
            return Err(error);
        }
        if !self.answers.is_empty() {
            histogram!("tianyuan_games_store_transaction_seconds").record(start.elapsed());
        }
        let unproposed = self.hall.publish();
        self.answers.drain(..).for_each(|(reply, answer)| drop(reply.send(answer)));
        Ok(unproposed)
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
        // It is put back only after a commit, so a failure or a timeout closes it.
        let (mut connection, last_turn) = match self.connection.take() {
            Some(connection) => (connection, Some(self.last_turn)),
            None => (self.config.database.connect().await?, None),
        };
        let mut transaction =
            Transaction::begin(&self.config.database, &mut connection, last_turn).await?;
        let (now, start) = (transaction.now(), Instant::now());

        if self.pulse.borrow().is_none_or(|(_, at)| at.elapsed() > LONGEST_ABSENCE) {
            self.hall = Hall::default();
        } else if transaction.first_serial() != self.serial {
            for (id, change) in transaction.changes_after(self.serial).await? {
                self.hall.follow(GameId(id), change);
            }
        }
        if is_tick {
            self.tidy(&mut transaction, start).await?;
        }
        let start_of_jobs = Instant::now();
        while let Some(Job { id, work, reply }) = self.waiting.pop_front() {
            let limit = self.config.open_games;
            let answer = match work {
                _ if reply.is_closed() => continue,
                Work::Create(..) if transaction.open_games >= limit.into() => {
                    Err(Status::resource_exhausted(format!(
                        "the service is at its open-game limit of {limit}"
                    )))
                }
                work => self.hall.perform(&mut transaction, id, work).await?,
            };
            self.answers.push((reply, answer));
            if start_of_jobs.elapsed() > TURN {
                break;
            }
        }
        self.hall.relist(&mut transaction).await?;
        gauge!("tianyuan_games_open").set(transaction.open_games as f64);
        self.serial = transaction.commit().await?;
        (self.connection, self.last_turn) = (Some(connection), start.elapsed());
        Ok((now, start))
    }

    /// Ends the games whose time is up, and lets go of what is no longer wanted.
    async fn tidy(
        &mut self,
        transaction: &mut Transaction<'_>,
        start: Instant,
    ) -> Result<(), StoreError> {
        if self.swept.elapsed() >= SWEEP {
            self.swept = start;
            self.hall.make_room();
            if let Some(age) = self.config.retention {
                for id in transaction.expired(age).await? {
                    self.hall.delete(transaction, GameId(id)).await?;
                }
            }
        }
        if self.landmark.1.elapsed() > 10 * LONGEST_ABSENCE {
            transaction.forget_deletions(self.landmark.0).await?;
            self.landmark = (transaction.first_serial(), start);
        }
        let start = Instant::now();
        for id in transaction.due().await?.into_iter().take_while(|_| start.elapsed() < TURN) {
            self.hall.wake(transaction, GameId(id)).await?;
        }
        Ok(())
    }
}
