//! The games that this replica has in memory, and what a transaction does to them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use tianyuan_rules::referee::{Act, Referee, Refusal, Role};
use tokio::sync::watch;

use super::game::CachedGame;
use super::id::GameId;
use super::job::{Answer, Done, Submission};
use super::metrics::Counts;
use super::token::{Claim, TokenHashes};
use crate::convert::referee::settings_message;
use crate::server::status::CallError;
use crate::store::{Change, Creation, StoreError, Transaction};

/// A game that nobody watches leaves memory when it has not been used for this long, or at once if
/// there are more of them than the second.
const IDLE: Duration = Duration::from_secs(120);
const MOST_UNWATCHED: usize = 20_000;

struct Entry {
    /// With changes that are not committed yet. If the commit fails, the whole cache is cleared.
    working: Arc<CachedGame>,
    published: watch::Sender<Arc<CachedGame>>,
    used: Instant,
}

/// A method that takes an id needs that game to be here, unless it says otherwise.
#[derive(Default)]
pub(super) struct GameCache {
    entries: HashMap<GameId, Entry>,
    /// The games to publish, and whether their row in the store must be written too.
    changed: HashMap<GameId, bool>,
    pub counts: Counts,
}

impl GameCache {
    pub fn contains(&self, id: GameId) -> bool {
        self.entries.contains_key(&id)
    }

    pub fn insert(&mut self, game: CachedGame) {
        let (id, working) = (game.id, Arc::new(game));
        let published = watch::Sender::new(working.clone());
        self.entries.insert(id, Entry { working, published, used: Instant::now() });
    }

    /// Forgets a game, if it is here.
    pub fn remove(&mut self, id: GameId) {
        self.entries.remove(&id);
    }

    /// Takes in another replica's change, if its game is here.
    pub fn follow(&mut self, id: GameId, change: &Change) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        match change {
            Change::Event(event) if Arc::make_mut(&mut entry.working).fold(event).is_ok() => {
                self.changed.entry(id).or_default();
            }
            _ => self.remove(id),
        }
    }

    /// Adds a game that is not here yet.
    pub async fn create(
        &mut self,
        transaction: &mut Transaction<'_>,
        (id, referee): (GameId, Referee),
        tokens: TokenHashes,
        creation: Option<Creation>,
    ) -> Result<Done, StoreError> {
        let settings = settings_message(referee.settings()).encode_to_vec();
        let row = transaction.insert(id.0, settings, tokens.0, creation).await?;
        self.insert(CachedGame::new(row, referee));
        self.counts.created += 1;
        Ok(self.wake(transaction, id))
    }

    pub fn read(&mut self, transaction: &mut Transaction<'_>, id: GameId) -> Done {
        let now = transaction.now();
        if self.entries[&id].working.wake(now).is_some_and(|wake| wake <= now) {
            return self.wake(transaction, id);
        }
        self.done(id, now, Role::Service, Ok(()))
    }

    /// Looks at a game whose time may have come.
    pub fn wake(&mut self, transaction: &mut Transaction<'_>, id: GameId) -> Done {
        let verdict = self.change(transaction, id, None);
        self.changed.insert(id, true);
        self.done(id, transaction.now(), Role::Service, verdict)
    }

    pub fn submit(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        submission: Submission,
    ) -> Result<Done, CallError> {
        let (CachedGame { tokens, referee, .. }, new_token) =
            (&*self.entries[&id].working, submission.new_token);
        let by = submission.claim.map_or(Ok(Role::Service), |claim| {
            // A join that is sent again has a token that it has replaced itself.
            let again = |error| claim.by(new_token.ok_or(error)?).verify(tokens, referee);
            claim.verify(tokens, referee).or_else(again)
        })?;
        let mut verdict = self.change(transaction, id, Some((by, submission)));
        if new_token.is_some_and(|hash| !self.entries[&id].working.tokens.is_of(by, &hash)) {
            verdict = verdict.and(Err(Refusal::Unmet("the seat is taken, so its token stays")));
        }
        Ok(self.done(id, transaction.now(), by, verdict))
    }

    /// The outer error ends the transaction, and the inner one only the call.
    pub async fn delete(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        claim: Option<Claim>,
    ) -> Result<Answer, StoreError> {
        let game = &self.entries[&id].working;
        match claim.map(|claim| claim.verify(&game.tokens, &game.referee)) {
            None if game.referee.settings().has_referee => return Ok(Err(CallError::NoToken)),
            None | Some(Ok(Role::Referee)) => transaction.open_games -= i64::from(game.is_open()),
            Some(Ok(role)) => return Ok(Err(CallError::Refused(Refusal::NotAllowed(role)))),
            Some(Err(error)) => return Ok(Err(error)),
        }
        self.remove(id);
        transaction.delete(id.0).await.map(|()| Ok(None))
    }

    fn done(&mut self, id: GameId, now: Duration, by: Role, verdict: Result<(), Refusal>) -> Done {
        let entry = self.entries.get_mut(&id).expect("it is here");
        entry.used = Instant::now();
        Done { game: entry.working.clone(), updates: entry.published.subscribe(), now, by, verdict }
    }

    /// Lets time pass in a game, and puts any request to its referee.
    fn change(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        request: Option<(Role, Submission)>,
    ) -> Result<(), Refusal> {
        let game = Arc::make_mut(&mut self.entries.get_mut(&id).expect("it is here").working);
        let now = transaction.now();
        let wake = |game: &CachedGame| game.wake(now).unwrap_or(Duration::MAX);
        let (stored_wake, was_open) = (wake(game), game.is_open());
        let (elapsed, events) = (game.elapsed(now), game.referee.event_count());
        game.referee.advance(elapsed);
        let new_token = request.as_ref().and_then(|(_, submission)| submission.new_token);
        let verdict =
            request.map_or(Ok(()), |(by, Submission { act, request, .. })| match request {
                Some(request) => game.referee.submit_once(elapsed, by, act, request),
                None => game.referee.submit(elapsed, by, act),
            });

        // A stored time that is too early costs only a look, so most moves leave the row alone.
        let mut must_relist = wake(game) < stored_wake || game.referee.needs_proposal();
        transaction.open_games -= i64::from(was_open && !game.is_open());
        game.store_events(transaction, new_token, |event| {
            must_relist |= matches!(event.act, Act::Join { .. } | Act::End { .. });
            self.counts.note(event);
        });
        if game.referee.event_count() > events {
            *self.changed.entry(id).or_default() |= must_relist;
        }
        verdict
    }

    pub async fn relist(&mut self, transaction: &mut Transaction<'_>) -> Result<(), StoreError> {
        for (id, _) in self.changed.iter().filter(|&(_, &must_relist)| must_relist) {
            if let Some(entry) = self.entries.get(id) {
                transaction.relist(id.0, entry.working.listing(transaction.now())).await?;
            }
        }
        Ok(())
    }

    /// Shows watchers what has been committed. Returns the games that this replica owes a proposal.
    pub fn publish(&mut self) -> Vec<Arc<CachedGame>> {
        let mut unproposed = Vec::new();
        for (id, is_relisted) in self.changed.drain() {
            let Some(Entry { working, published, .. }) = self.entries.get(&id) else { continue };
            published.send_replace(working.clone());
            if is_relisted && working.referee.needs_proposal() {
                unproposed.push(working.clone());
            }
        }
        std::mem::take(&mut self.counts).report();
        unproposed
    }

    pub fn make_room(&mut self) {
        let mut unwatched = 0;
        self.entries.retain(|_, entry| {
            let is_watched = entry.published.receiver_count() > 0;
            unwatched += usize::from(!is_watched);
            is_watched || entry.used.elapsed() < IDLE && unwatched <= MOST_UNWATCHED
        });
    }
}
