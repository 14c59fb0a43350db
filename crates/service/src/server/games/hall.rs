//! The games that this replica has in memory, and what a turn at the store does to them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use tianyuan_rules::referee::{Act, Referee, Refusal, Role};
use tokio::sync::watch;
use tonic::Status;

use super::figures::Tally;
use super::table::{GameId, Table};
use super::token::Claim;
use crate::convert::referee::settings_message;
use crate::store::{Change, StoreError, Transaction};

/// A game that nobody watches leaves memory when it has not been used for this long, or at once if
/// there are more of them than the second.
const IDLE: Duration = Duration::from_secs(120);
const MOST_UNWATCHED: usize = 20_000;

pub(super) enum Work {
    /// A referee that has no stored events yet, and the hashes of its tokens.
    Create(Box<Referee>, Vec<u8>),
    Read,
    /// Without a claim it is the service's own.
    Submit(Option<Claim>, Act),
    Delete(Claim),
}

/// A game right after some work.
pub(super) struct Done {
    pub table: Arc<Table>,
    /// Closed when the game leaves memory: it was deleted, or the store failed.
    pub updates: watch::Receiver<Arc<Table>>,
    pub now: Duration,
    pub by: Role,
    pub verdict: Result<(), Refusal>,
}

struct Place {
    /// With changes that are not committed yet. If the commit fails, the whole hall is cleared.
    working: Arc<Table>,
    published: watch::Sender<Arc<Table>>,
    used: Instant,
}

impl Place {
    fn new(table: Table) -> Place {
        let working = Arc::new(table);
        Place { published: watch::Sender::new(working.clone()), working, used: Instant::now() }
    }
}

#[derive(Default)]
pub(super) struct Hall {
    places: HashMap<GameId, Place>,
    /// The games to publish, and whether their row in the store must be written too.
    changed: HashMap<GameId, bool>,
    pub tally: Tally,
}

/// The outer error ends the turn, and the inner one only a call.
type Attempt<T> = Result<Result<T, Status>, StoreError>;

impl Hall {
    pub fn follow(&mut self, id: GameId, change: Change) {
        let Some(place) = self.places.get_mut(&id) else { return };
        match change {
            Change::Event(event) if Arc::make_mut(&mut place.working).fold(&event).is_ok() => {
                self.changed.entry(id).or_default();
            }
            _ => drop(self.places.remove(&id)),
        }
    }

    pub async fn perform(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        work: Work,
    ) -> Attempt<Done> {
        if let Work::Create(referee, hashes) = &work {
            let settings = settings_message(referee.settings()).encode_to_vec();
            let row = transaction.insert(id.0, settings, hashes.clone()).await?;
            self.places.insert(id, Place::new(Table::new(row, (**referee).clone())));
            self.changed.insert(id, true);
            self.tally.created += 1;
        }
        let table = match self.seat(transaction, id).await? {
            Ok(place) => &place.working,
            Err(status) => return Ok(Err(status)),
        };
        let by = match &work {
            Work::Submit(Some(claim), _) | Work::Delete(claim) => {
                match claim.verify(&table.token_hashes, &table.referee) {
                    Ok(role) => role,
                    Err(status) => return Ok(Err(status)),
                }
            }
            _ => Role::Service,
        };
        let now = transaction.now();
        let is_due = table.wake(now).is_some_and(|wake| wake <= now);
        let is_deletion = matches!(work, Work::Delete(_));
        let verdict = match work {
            Work::Submit(_, act) => self.change(transaction, id, Some((by, act))),
            Work::Delete(_) if by != Role::Referee => Err(Refusal::NotAllowed(by)),
            Work::Read if !is_due => Ok(()),
            _ => self.change(transaction, id, None),
        };
        let place = &self.places[&id];
        let (table, updates) = (place.working.clone(), place.published.subscribe());
        if is_deletion && verdict.is_ok() {
            transaction.open_games -= i64::from(table.referee.result().is_none());
            self.delete(transaction, id).await?;
        }
        Ok(Ok(Done { table, updates, now, by, verdict }))
    }

    /// Looks at a game whose time may have come.
    pub async fn wake(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
    ) -> Result<(), StoreError> {
        match self.perform(transaction, id, Work::Read).await? {
            Ok(_) => drop(self.changed.insert(id, true)),
            Err(_) => transaction.postpone(id.0, Duration::from_secs(3600)).await?,
        }
        Ok(())
    }

    pub async fn delete(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
    ) -> Result<(), StoreError> {
        self.places.remove(&id);
        transaction.delete(id.0).await
    }

    async fn seat(&mut self, transaction: &mut Transaction<'_>, id: GameId) -> Attempt<&Place> {
        let place = match self.places.entry(id) {
            Entry::Occupied(place) => place.into_mut(),
            Entry::Vacant(place) => {
                let stored = transaction.load(id.0).await?.ok_or_else(|| id.not_found());
                match stored.and_then(|(row, events)| Table::load(row, &events)) {
                    Ok(table) => place.insert(Place::new(table)),
                    Err(status) => return Ok(Err(status)),
                }
            }
        };
        place.used = Instant::now();
        Ok(Ok(place))
    }

    /// Lets time pass in a game that is in memory, and puts any request to its referee.
    fn change(
        &mut self,
        transaction: &mut Transaction<'_>,
        id: GameId,
        request: Option<(Role, Act)>,
    ) -> Result<(), Refusal> {
        let table = Arc::make_mut(&mut self.places.get_mut(&id).expect("it is seated").working);
        let (now, wake) = (transaction.now(), table.wake(transaction.now()));
        let (elapsed, events) = (table.elapsed(now), table.referee.event_count());
        table.referee.advance(elapsed);
        let verdict = request.map_or(Ok(()), |(by, act)| table.referee.submit(elapsed, by, act));

        // A stored time that is too early costs only a look, so most moves leave the row alone.
        let mut must_relist = table.wake(now) < wake || table.referee.needs_proposal();
        transaction.open_games -= i64::from(wake.is_some() && table.wake(now).is_none());
        table.store_events(transaction, |event| {
            must_relist |= matches!(event.act, Act::Join { .. } | Act::End { .. });
            self.tally.note(event);
        });
        if table.referee.event_count() > events {
            *self.changed.entry(id).or_default() |= must_relist;
        }
        verdict
    }

    pub async fn relist(&mut self, transaction: &mut Transaction<'_>) -> Result<(), StoreError> {
        for (id, _) in self.changed.iter().filter(|&(_, &must_relist)| must_relist) {
            if let Some(place) = self.places.get(id) {
                transaction.relist(id.0, place.working.listing(transaction.now())).await?;
            }
        }
        Ok(())
    }

    /// Shows watchers what has been committed. Returns the games that this replica owes a proposal.
    pub fn publish(&mut self) -> Vec<Arc<Table>> {
        let mut unproposed = Vec::new();
        for (id, is_relisted) in self.changed.drain() {
            let Some(Place { working, published, .. }) = self.places.get(&id) else { continue };
            published.send_replace(working.clone());
            if is_relisted && working.referee.needs_proposal() {
                unproposed.push(working.clone());
            }
        }
        std::mem::take(&mut self.tally).report();
        unproposed
    }

    pub fn make_room(&mut self) {
        let mut unwatched = 0;
        self.places.retain(|_, place| {
            let is_watched = place.published.receiver_count() > 0;
            unwatched += usize::from(!is_watched);
            is_watched || place.used.elapsed() < IDLE && unwatched <= MOST_UNWATCHED
        });
    }
}
