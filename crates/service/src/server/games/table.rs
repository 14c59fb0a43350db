//! One game in memory.

use std::collections::VecDeque;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use prost::Message;
use tianyuan_rules::referee::{Event, Referee, Seat};
use tonic::Status;

use super::token::random;
use crate::convert::referee::{read_event, read_settings, state_message, stored_event};
use crate::store::{GameRow, Listing, Transaction};
use crate::{InvalidField, proto};

/// A watcher that is further behind than this reads the store.
const RECENT_EVENTS: usize = 8;
/// How soon another replica proposes the dead stones, if the one that should has not.
const PROPOSAL_PATIENCE: Duration = Duration::from_secs(3);

/// Random, so that a link never leads to another game after a backup is restored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct GameId(pub i64);

impl GameId {
    pub fn random() -> GameId {
        GameId((i64::from_le_bytes(random()) & i64::MAX).max(1))
    }

    pub fn not_found(self) -> Status {
        Status::not_found(format!("there is no game {self}"))
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for GameId {
    type Err = InvalidField;

    fn from_str(text: &str) -> Result<GameId, InvalidField> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text.trim(), &mut bytes)
            .map_err(|_| InvalidField::new("game_id", "must be 16 hexadecimal digits"))?;
        Ok(GameId(i64::from_be_bytes(bytes)))
    }
}

#[derive(Clone)]
pub(super) struct Table {
    pub id: GameId,
    pub referee: Referee,
    pub token_hashes: Vec<u8>,
    /// The service's clock when the game was created. The referee's time starts there.
    origin: Duration,
    created_unix_seconds: i64,
    recent: VecDeque<Event>,
}

fn damaged(id: GameId, cause: impl fmt::Display) -> Status {
    tracing::error!(game = %id, %cause, "a stored game is damaged");
    Status::data_loss(format!("game {id} is damaged in the store"))
}

pub(super) fn decode_event(id: GameId, stored: &[u8]) -> Result<Event, Status> {
    let message = proto::GameEvent::decode(stored).map_err(|error| damaged(id, error))?;
    read_event(message).map_err(|error| damaged(id, error))
}

impl Table {
    pub fn new(row: GameRow, referee: Referee) -> Table {
        Table {
            id: GameId(row.id),
            referee,
            token_hashes: row.tokens,
            origin: Duration::from_millis(row.origin as u64),
            created_unix_seconds: row.created_at / 1000,
            recent: VecDeque::new(),
        }
    }

    pub fn load(row: GameRow, events: &[Vec<u8>]) -> Result<Table, Status> {
        let id = GameId(row.id);
        let settings =
            proto::GameSettings::decode(&row.settings[..]).map_err(|e| damaged(id, e))?;
        let settings = read_settings(&settings).map_err(|error| damaged(id, error))?;
        let referee = Referee::new(settings, Duration::ZERO, u64::from_le_bytes(random()));
        let mut table = Table::new(row, referee.map_err(|error| damaged(id, error))?);
        events.iter().try_for_each(|event| table.fold(event))?;
        Ok(table)
    }

    pub fn fold(&mut self, stored: &[u8]) -> Result<(), Status> {
        let event = decode_event(self.id, stored)?;
        self.referee.apply(&event).map_err(|error| damaged(self.id, error))?;
        self.remember(event);
        Ok(())
    }

    /// Hands the referee's new events to the store, and shows each to `note`.
    pub fn store_events(
        &mut self,
        transaction: &mut Transaction<'_>,
        mut note: impl FnMut(&Event),
    ) {
        for event in self.referee.take_events() {
            transaction.append(self.id.0, event.number, stored_event(&event).encode_to_vec());
            note(&event);
            self.remember(event);
        }
    }

    fn remember(&mut self, event: Event) {
        if self.recent.len() == RECENT_EVENTS {
            self.recent.pop_front();
        }
        self.recent.push_back(event);
    }

    /// The events after this one, if they are all still here.
    pub fn recent_after(&self, seen: usize) -> Option<impl Iterator<Item = &Event>> {
        let skipped = self.recent.len().checked_sub(self.referee.event_count() - seen)?;
        Some(self.recent.iter().skip(skipped))
    }

    /// The referee's time at a time of the service's.
    pub fn elapsed(&self, now: Duration) -> Duration {
        now.saturating_sub(self.origin)
    }

    /// When some replica must look at the game again.
    pub fn wake(&self, now: Duration) -> Option<Duration> {
        let deadline = self.origin + self.referee.deadline()?;
        Some(if self.referee.needs_proposal() {
            deadline.min(now + PROPOSAL_PATIENCE)
        } else {
            deadline
        })
    }

    pub fn listing(&self, now: Duration) -> Listing<'_> {
        Listing {
            names: Seat::BOTH.map(|seat| self.referee.name(seat).unwrap_or_default()),
            result: self
                .referee
                .result()
                .map(|(outcome, _)| outcome.to_string())
                .unwrap_or_default(),
            wake: self.wake(now),
        }
    }

    pub fn state(&self, now: Duration) -> proto::GameState {
        let state = state_message(&self.referee, self.elapsed(now));
        proto::GameState {
            game_id: self.id.to_string(),
            created_unix_seconds: self.created_unix_seconds,
            ..state
        }
    }
}
