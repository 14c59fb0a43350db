//! One game in memory.

use std::collections::VecDeque;
use std::time::Duration;

use prost::Message;
use tianyuan_rules::referee::{Event, Referee, Role, Seat};

use super::id::GameId;
use super::token::{Hash, TokenHashes};
use crate::convert::referee::{read_event, read_settings, state_message, stored_event};
use crate::proto::game_event::Kind;
use crate::store::{GameRow, Listing, Transaction};
use crate::{proto, random};

/// A watcher that is further behind than this reads the store.
const RECENT_EVENTS: usize = 8;
/// How soon another replica proposes the dead stones, if the one that should has not.
const PROPOSAL_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct CachedGame {
    pub id: GameId,
    pub referee: Referee,
    pub tokens: TokenHashes,
    /// The service's clock when the game was created. The referee's time starts there.
    origin: Duration,
    created_unix_seconds: i64,
    recent: VecDeque<Event>,
}

/// A stored event, and the hash of any token that it gave its player.
pub(super) fn decode_event(stored: &[u8]) -> anyhow::Result<(Event, Option<Hash>)> {
    let message = proto::GameEvent::decode(stored)?;
    let token = match &message.kind {
        Some(Kind::Joined(joined)) => joined.token_hash[..].try_into().ok(),
        _ => None,
    };
    Ok((read_event(message)?, token))
}

impl CachedGame {
    pub fn new(row: GameRow, referee: Referee) -> CachedGame {
        CachedGame {
            id: GameId(row.id),
            referee,
            tokens: TokenHashes(row.tokens),
            origin: Duration::from_millis(row.origin as u64),
            created_unix_seconds: row.created_at / 1000,
            recent: VecDeque::new(),
        }
    }

    /// An error says how the game is damaged.
    pub fn load(row: GameRow, events: &[Vec<u8>]) -> Result<CachedGame, String> {
        let load = || {
            let settings = read_settings(&proto::GameSettings::decode(&row.settings[..])?)?;
            let referee = Referee::new(settings, Duration::ZERO, u64::from_le_bytes(random()))?;
            let mut game = CachedGame::new(row, referee);
            events.iter().try_for_each(|event| game.fold(event)).map(|()| game)
        };
        // Damage can make events that no referee would leave.
        let loaded =
            std::panic::catch_unwind(load).map_err(|_| "its events do not fit together")?;
        loaded.map_err(|error| error.to_string())
    }

    /// Takes in a stored event, unless it has that one already.
    pub fn fold(&mut self, stored: &[u8]) -> anyhow::Result<()> {
        let (event, token) = decode_event(stored)?;
        if !(1..=self.referee.event_count()).contains(&event.number) {
            self.referee.apply(&event)?;
            self.remember(event, token);
        }
        Ok(())
    }

    /// Hands the referee's new events to the store, and shows each to `note`. A player who has just
    /// joined gets the `new_token`.
    pub fn store_events(
        &mut self,
        transaction: &mut Transaction<'_>,
        new_token: Option<Hash>,
        mut note: impl FnMut(&Event),
    ) {
        for event in self.referee.take_events() {
            let (mut stored, mut token) = (stored_event(&event), None);
            if let (Some(Kind::Joined(joined)), Some(hash)) = (&mut stored.kind, new_token) {
                (joined.token_hash, token) = (hash.into(), new_token);
            }
            transaction.append(self.id.0, event.number, stored.encode_to_vec());
            note(&event);
            self.remember(event, token);
        }
    }

    fn remember(&mut self, event: Event, token: Option<Hash>) {
        if let (Role::Player(seat), Some(hash)) = (event.by, token) {
            self.tokens.replace(seat, hash);
        }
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

    /// When some replica must look at the game again, if ever.
    pub fn wake(&self, now: Duration) -> Option<Duration> {
        let deadline = self.referee.deadline().map(|deadline| self.origin + deadline);
        let proposal = self.referee.needs_proposal().then_some(now + PROPOSAL_PATIENCE);
        deadline.into_iter().chain(proposal).min()
    }

    pub fn is_open(&self) -> bool {
        self.referee.result().is_none()
    }

    pub fn listing(&self, now: Duration) -> Listing<'_> {
        Listing {
            names: Seat::BOTH.map(|seat| self.referee.name(seat).unwrap_or_default()),
            result: self.referee.result().map(|(outcome, _)| outcome.to_string()),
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
