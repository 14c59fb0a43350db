//! The games that this replica has in memory, and what a transaction does to them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use tianyuan_rules::referee::{Act, Refusal, Role};
use tokio::sync::watch;

use super::game::{CachedGame, holder, with_engines};
use super::id::GameId;
use super::job::{Actor, Answer, Credentials, Done, NewGame, Submission, Updates};
use super::metrics::Counts;
use super::token::Claim;
use crate::convert::referee::settings_message;
use crate::server::status::CallError;
use crate::store::{Change, StoreError, Transaction};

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

#[derive(Default)]
struct Changed {
    /// Whether its row in the store must be written too.
    must_relist: bool,
    /// Whether this replica has given it events.
    has_new_events: bool,
}

/// A method that takes an id needs that game to be here, unless it says otherwise.
#[derive(Default)]
pub(super) struct GameCache {
    entries: HashMap<GameId, Entry>,
    /// The games to publish.
    changed: HashMap<GameId, Changed>,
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
        id: GameId,
        NewGame { referee, tokens, creation, details, engines }: NewGame,
    ) -> Result<Done, StoreError> {
        let settings = with_engines(settings_message(referee.settings()), engines).encode_to_vec();
        let names = (details.external_id.as_str(), &details.labels);
        let row = transaction.insert(id.0, settings, tokens.0, creation, names).await?;
        self.insert(CachedGame::new(row, referee, details, engines));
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
        self.changed.entry(id).or_default().must_relist = true;
        self.done(id, transaction.now(), Role::Service, verdict)
    }

    pub fn submit(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        submission: Submission,
    ) -> Result<Done, CallError> {
        let CachedGame { tokens, referee, details, .. } = &*self.entries[&id].working;
        let Credentials { token: new_token, details: named } = submission.credentials.clone();
        let by = match submission.actor {
            Actor::Trusted(role) => role,
            Actor::Claims(claim) => {
                // A join that is sent again has a token that it has replaced itself.
                let again = |error| claim.by(new_token.ok_or(error)?).verify(tokens, referee);
                claim.verify(tokens, referee).or_else(again)?
            }
        };
        if submission.after_event.is_some_and(|number| number != referee.event_count()) {
            let stale = Refusal::Stale("the game has gone on".into());
            return Ok(self.done(id, transaction.now(), by, Err(stale)));
        }
        if let (Role::Player(seat), Some(named)) = (by, named) {
            // A seat that is taken leaves no event, which could hold them.
            let is_free = details.player(seat).is_none() && referee.name(seat).is_none();
            if !is_free && details.player(seat) != Some(&*named) {
                return Err(CallError::Refused(Refusal::Unmet("the seat's details cannot change")));
            }
        }
        let holder = holder(by, &submission.act);
        let mut verdict = self.change(transaction, id, Some((by, submission)));
        if new_token.is_some_and(|hash| !self.entries[&id].working.tokens.is_of(holder, &hash)) {
            verdict = verdict.and(Err(Refusal::Unmet(match by {
                Role::Service => "the token has been reissued again since",
                _ => "the seat is taken, so its token stays",
            })));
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
        let (verdict, credentials) = match request {
            None => (Ok(()), Credentials::default()),
            Some((by, Submission { act, request: None, credentials, .. })) => {
                (game.referee.submit(elapsed, by, act), credentials)
            }
            Some((by, Submission { act, request: Some(request), credentials, .. })) => {
                (game.referee.submit_once(elapsed, by, act, request), credentials)
            }
        };

        // A stored time that is too early costs only a look, so most moves leave the row alone.
        let mut must_relist = wake(game) < stored_wake || game.awaits_service();
        must_relist |= !(was_open && game.is_open());
        transaction.open_games += i64::from(game.is_open()) - i64::from(was_open);
        game.store_events(transaction, credentials, |event| {
            must_relist |=
                matches!(event.act, Act::Join { .. } | Act::Begin { .. } | Act::Reissue { .. });
            self.counts.note(id, event);
        });
        if game.referee.event_count() > events {
            let changed = self.changed.entry(id).or_default();
            (changed.must_relist, changed.has_new_events) =
                (changed.must_relist | must_relist, true);
        }
        verdict
    }

    pub async fn relist(&mut self, transaction: &mut Transaction<'_>) -> Result<(), StoreError> {
        for (id, changed) in self.changed.iter().filter(|(_, changed)| changed.must_relist) {
            if let Some(entry) = self.entries.get(id) {
                let listing = entry.working.listing(transaction.now(), changed.has_new_events);
                transaction.relist(id.0, listing).await?;
            }
        }
        Ok(())
    }

    /// Shows watchers what has been committed. Returns the games in which this replica must act.
    pub fn publish(&mut self) -> Vec<Updates> {
        let mut owed = Vec::new();
        for (id, changed) in self.changed.drain() {
            let Some(Entry { working, published, .. }) = self.entries.get(&id) else { continue };
            published.send_replace(working.clone());
            if changed.must_relist && working.awaits_service() {
                owed.push(published.subscribe());
            }
        }
        std::mem::take(&mut self.counts).report();
        owed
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
