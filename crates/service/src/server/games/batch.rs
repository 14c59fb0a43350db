//! The jobs that share one transaction, from waiting for it to being answered after its commit.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tianyuan_rules::referee::Role;
use tokio::sync::oneshot;

use super::cache::GameCache;
use super::id::GameId;
use super::job::{Answer, Job, NewGame, Updates, Work};
use super::loader::{Damage, Loaded, Loader};
use crate::server::status::CallError;
use crate::store::{Change, Readers, StoreError, Transaction};

/// A transaction takes on no more deadlines, or jobs, after this long, so that other replicas get theirs.
const SHARE: Duration = Duration::from_millis(50);

pub(super) struct Batch {
    pub waiting: VecDeque<Job>,
    pub cache: GameCache,
    pub loader: Loader,
    answers: Vec<(oneshot::Sender<Answer>, Answer)>,
    most_open: u32,
    /// Whether some games may still have rows as an earlier format left them.
    has_unlisted: bool,
}

impl Batch {
    pub fn new(readers: Readers, most_open: u32) -> Batch {
        let (waiting, cache, answers) = Default::default();
        Batch {
            waiting,
            cache,
            loader: Loader::new(readers),
            answers,
            most_open,
            has_unlisted: true,
        }
    }

    /// Drops every job unanswered, and every game.
    pub fn clear(&mut self) {
        (self.waiting, self.answers) = Default::default();
        self.forget_games();
    }

    pub fn forget_games(&mut self) {
        self.cache = GameCache::default();
        self.loader.clear();
    }

    pub fn follow(&mut self, id: GameId, change: Change) {
        self.cache.follow(id, &change);
        self.loader.follow(id, change);
    }

    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    /// After the commit. Returns the games in which the service must act.
    pub fn publish(&mut self) -> Vec<Updates> {
        let owed = self.cache.publish();
        self.answers.drain(..).for_each(|(reply, answer)| drop(reply.send(answer)));
        self.loader.start_reads();
        owed
    }

    /// Does as much as fits one transaction. On a tick that includes the games whose time has come.
    pub async fn perform(
        &mut self,
        transaction: &mut Transaction<'_>,
        is_tick: bool,
    ) -> Result<(), StoreError> {
        for (id, loaded, jobs) in self.loader.take_finished() {
            self.take_in(transaction, id, loaded, jobs).await?;
        }
        let mut due = if is_tick { transaction.due().await? } else { Vec::new() };
        if is_tick && self.has_unlisted {
            let unlisted = transaction.unlisted().await?;
            self.has_unlisted = !unlisted.is_empty();
            due.extend(unlisted);
        }
        let start = Instant::now();
        for id in due.into_iter().map(GameId).take_while(|_| start.elapsed() < SHARE) {
            match self.cache.contains(id) {
                true => drop(self.cache.wake(transaction, id)),
                false => self.loader.request(id, None),
            }
        }
        let start = Instant::now();
        while start.elapsed() < SHARE
            && let Some(job) = self.waiting.pop_front()
        {
            if !job.reply.is_closed() {
                self.perform_job(transaction, job).await?;
            }
        }
        self.cache.relist(transaction).await
    }

    async fn perform_job(
        &mut self,
        transaction: &mut Transaction<'_>,
        Job { id, work, reply }: Job,
    ) -> Result<(), StoreError> {
        let answer = match work {
            Work::Create(game) => {
                let earlier = match &game.creation {
                    Some(creation) => transaction.created_by(creation).await?,
                    None => None,
                };
                match earlier {
                    Some((id, true)) => {
                        self.waiting.push_front(Job { id: GameId(id), work: Work::Read, reply });
                        return Ok(());
                    }
                    Some((_, false)) => Err(CallError::RequestIdTaken),
                    None => self.create(transaction, id, *game).await?,
                }
            }
            work if !self.cache.contains(id) => {
                self.loader.request(id, Some(Job { id, work, reply }));
                return Ok(());
            }
            Work::Read => Ok(Some(self.cache.read(transaction, id))),
            Work::Relist => Ok(Some(self.cache.wake(transaction, id))),
            Work::Submit(submission) => self.cache.submit(transaction, id, submission).map(Some),
            Work::Delete(claim) => self.cache.delete(transaction, id, claim).await?,
        };
        self.answers.push((reply, answer));
        Ok(())
    }

    async fn create(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        game: NewGame,
    ) -> Result<Answer, StoreError> {
        if !game.details.external_id.is_empty()
            && let Some(other) = transaction.known_as(&game.details.external_id).await?
        {
            return Ok(Err(CallError::ExternalIdTaken(GameId(other).to_string())));
        } else if transaction.open_games >= self.most_open.into() {
            return Ok(Err(CallError::OpenGameLimit(self.most_open)));
        }
        Ok(Ok(Some(self.cache.create(transaction, id, game).await?)))
    }

    async fn take_in(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        loaded: Loaded,
        jobs: Vec<Job>,
    ) -> Result<(), StoreError> {
        match loaded {
            Loaded::Whole(game) => self.cache.insert(*game),
            Loaded::Outdated => {}
            Loaded::Failed => return Ok(()),
            Loaded::Missing => {
                let missing = |job: Job| (job.reply, Err(CallError::NoGame(id.to_string())));
                self.answers.extend(jobs.into_iter().map(missing));
                return Ok(());
            }
            Loaded::Damaged(damage) => {
                self.set_aside(transaction, id, &damage.cause).await?;
                for Job { work, reply, .. } in jobs {
                    let answer = perform_on_damaged(transaction, id, &damage, work).await?;
                    self.answers.push((reply, answer));
                }
                return Ok(());
            }
        }
        // They came before those that wait now.
        jobs.into_iter().rev().for_each(|job| self.waiting.push_front(job));
        Ok(())
    }

    pub async fn set_aside(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        cause: &str,
    ) -> Result<(), StoreError> {
        if transaction.set_aside(id.0).await? {
            tracing::error!(game = %id, cause, "a stored game is damaged, and is set aside");
            self.cache.counts.damaged += 1;
        }
        Ok(())
    }
}

/// It can only be deleted: by the operator, or by its referee if the token can still be checked.
async fn perform_on_damaged(
    transaction: &mut Transaction<'_>,
    id: GameId,
    damage: &Damage,
    work: Work,
) -> Result<Answer, StoreError> {
    let is_referee = |hash| damage.tokens.as_ref().is_some_and(|it| it.is_of(Role::Referee, &hash));
    match work {
        Work::Delete(claim) if claim.is_none_or(|claim| is_referee(claim.hash)) => {
            match damage.is_readable {
                true => transaction.delete(id.0).await?,
                false => transaction.hide(id.0).await?,
            }
            Ok(Ok(None))
        }
        _ => Ok(Err(CallError::DamagedGame(id.to_string()))),
    }
}
