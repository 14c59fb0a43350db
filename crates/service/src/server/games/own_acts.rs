//! What the service does in a game by itself: it proposes the dead stones, and plays an engine's seat.
//! Both take too long for the writer's task. What fails is tried again when its game is next woken.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use metrics::counter;
use tianyuan_rules::referee::{Act, Refusal, Role};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{Sender, WeakSender};
use tonic::{Code, Status};

use super::engine_seat::{decide, duties};
use super::game::CachedGame;
use super::id::GameId;
use super::job::{Actor, Job, Submission, Updates, Work, send};
use crate::server::engine::EngineProxy;
use crate::server::workers::Workers;

/// The seats that one replica asks the engine about at once. The others wait here, where no limit on
/// waiting refuses them.
const SEARCHES_AT_ONCE: usize = 16;

pub(super) struct OwnActs {
    jobs: WeakSender<Job>,
    workers: Workers,
    engine: Arc<EngineProxy>,
    searches: Semaphore,
    /// Each game, with the number of its last event.
    under_way: Mutex<HashSet<(GameId, usize)>>,
}

impl OwnActs {
    pub fn new(jobs: WeakSender<Job>, workers: Workers, engine: Arc<EngineProxy>) -> Arc<OwnActs> {
        let (searches, under_way) = (Semaphore::new(SEARCHES_AT_ONCE), Mutex::default());
        Arc::new(OwnActs { jobs, workers, engine, searches, under_way })
    }

    pub fn start(self: &Arc<Self>, mut updates: Updates) {
        const POISONED: &str = "a set does not panic";
        let (this, game) = (self.clone(), updates.borrow_and_update().clone());
        let key = (game.id, game.referee.event_count());
        let Some(jobs) = self.jobs.upgrade() else { return };
        if !self.under_way.lock().expect(POISONED).insert(key) {
            return;
        }
        tokio::spawn(async move {
            // The next event starts the work anew, if it is still wanted.
            let outdated = async {
                drop(updates.wait_for(|game| game.referee.event_count() != key.1).await);
            };
            if game.referee.needs_proposal() {
                drop(this.propose(&jobs, game).await);
            } else {
                tokio::select! {
                    () = outdated => {}
                    played = this.play(&jobs, &game) => played.unwrap_or_else(|status| {
                        counter!("tianyuan_games_engine_failures_total").increment(1);
                        // An engine or a store that is away is logged once, and not for each game.
                        if status.code() != Code::Unavailable {
                            tracing::warn!(game = key.0.prefix(), cause = status.message(), "an engine's turn failed");
                        }
                    }),
                }
            }
            this.under_way.lock().expect(POISONED).remove(&key);
        });
    }

    async fn propose(&self, jobs: &Sender<Job>, game: Arc<CachedGame>) -> Result<(), Status> {
        let id = game.id;
        let estimate = self.workers.go_on(move |_| game.referee.estimate()).await?;
        send(jobs, id, Work::Submit(own(Role::Service, estimate))).await.map(drop)
    }

    async fn play(&self, jobs: &Sender<Job>, game: &CachedGame) -> Result<(), Status> {
        let mut refused = Ok(());
        for (seat, duty) in duties(&game.referee) {
            let turn = self.searches.acquire().await.expect("it is never closed");
            let act = decide(&self.engine, game, (seat, duty)).await?;
            drop(turn);
            // After an undo, a move's number may be that of another position.
            let after_event = Some(game.referee.event_count());
            let submission = Submission { after_event, ..own(Role::Player(seat), act) };
            match send(jobs, game.id, Work::Submit(submission)).await?.map(|done| done.verdict) {
                None | Some(Ok(()) | Err(Refusal::Stale(_))) => return Ok(()),
                Some(Err(refusal)) => refused = Err(Status::aborted(refusal.to_string())),
            }
        }
        refused
    }
}

fn own(role: Role, act: Act) -> Submission {
    Submission::new(Actor::Trusted(role), act)
}
