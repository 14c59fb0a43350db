//! One game in memory.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use prost::Message;
use tianyuan_rules::Color;
use tianyuan_rules::referee::{Act, Event, Referee, Role, Seat};

use super::engine_seat;
use super::id::GameId;
use super::job::Credentials;
use super::token::TokenHashes;
use crate::convert::referee::{Numbered, read_event, read_settings, state_message, stored_event};
use crate::proto::game_event::Kind;
use crate::store::{GameRow, Listing, Transaction};
use crate::{proto, random};

/// A watcher that is further behind than this reads the store.
const RECENT_EVENTS: usize = 8;
/// How soon any replica proposes the dead stones or plays an engine's seat, if the one that should has not.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct CachedGame {
    pub id: GameId,
    pub referee: Referee,
    pub tokens: TokenHashes,
    pub details: Arc<proto::GameDetails>,
    pub engines: [Option<proto::EnginePlayer>; 2],
    /// The service's clock when the game was created. The referee's time starts there.
    origin: Duration,
    pub created_unix_seconds: i64,
    recent: VecDeque<Event>,
}

/// A stored event, and what it gave its player.
pub(super) fn decode_event(stored: &[u8]) -> anyhow::Result<(Event, Credentials)> {
    let message = proto::GameEvent::decode(stored)?;
    let (token, details) = match &message.kind {
        Some(Kind::Joined(it)) => (&it.token_hash[..], it.details.clone()),
        Some(Kind::TokenReissued(it)) => (&it.token_hash[..], None),
        _ => (&[][..], None),
    };
    let credentials = Credentials { token: token.try_into().ok(), details: details.map(Box::new) };
    Ok((read_event(message)?, credentials))
}

pub(super) fn with_engines(
    settings: proto::GameSettings,
    [first_engine, second_engine]: [Option<proto::EnginePlayer>; 2],
) -> proto::GameSettings {
    proto::GameSettings { first_engine, second_engine, ..settings }
}

/// Whose the credentials of an act are.
pub(super) fn holder(by: Role, act: &Act) -> Role {
    if let Act::Reissue { holder } = *act { holder } else { by }
}

impl CachedGame {
    pub fn new(
        row: GameRow,
        referee: Referee,
        details: proto::GameDetails,
        engines: [Option<proto::EnginePlayer>; 2],
    ) -> CachedGame {
        CachedGame {
            id: GameId(row.id),
            referee,
            details: Arc::new(details),
            engines,
            tokens: TokenHashes(row.tokens),
            origin: Duration::from_millis(row.origin as u64),
            created_unix_seconds: row.created_at / 1000,
            recent: VecDeque::new(),
        }
    }

    /// An error says how the game is damaged.
    pub fn load(row: GameRow, events: &[Vec<u8>]) -> Result<CachedGame, String> {
        let load = || {
            let stored = proto::GameSettings::decode(&row.settings[..])?;
            let details = proto::GameDetails::decode(row.details.as_deref().unwrap_or_default())?;
            let settings = read_settings(&stored)?;
            let referee = Referee::new(settings, Duration::ZERO, u64::from_le_bytes(random()))?;
            let mut game = CachedGame::new(row, referee, details, engine_seat::players(&stored));
            events.iter().try_for_each(|event| game.fold(event)).map(|()| game)
        };
        // Damage can make events that no referee would leave.
        let loaded =
            std::panic::catch_unwind(load).map_err(|_| "its events do not fit together")?;
        loaded.map_err(|error| error.to_string())
    }

    /// Takes in a stored event, unless it has that one already.
    pub fn fold(&mut self, stored: &[u8]) -> anyhow::Result<()> {
        let (event, credentials) = decode_event(stored)?;
        if !(1..=self.referee.event_count()).contains(&event.number) {
            self.referee.apply(&event)?;
            self.remember(event, credentials);
        }
        Ok(())
    }

    /// Hands the referee's new events to the store, and shows each to `note`. A join or a reissue among
    /// them gets the `credentials`.
    pub fn store_events(
        &mut self,
        transaction: &mut Transaction<'_>,
        mut credentials: Credentials,
        mut note: impl FnMut(&Event),
    ) {
        for event in self.referee.take_events() {
            let (mut stored, mut given) = (stored_event(&event), Credentials::default());
            let hash = |given: &Credentials| given.token.map(Vec::from).unwrap_or_default();
            match &mut stored.kind {
                Some(Kind::Joined(it)) => {
                    given = std::mem::take(&mut credentials);
                    (it.token_hash, it.details) = (hash(&given), given.details.as_deref().cloned());
                }
                Some(Kind::TokenReissued(it)) => {
                    given = std::mem::take(&mut credentials);
                    it.token_hash = hash(&given);
                }
                _ => {}
            }
            let number = event.number as i64;
            transaction.append(self.id.0, number, stored.encode_to_vec(), self.awaited());
            note(&event);
            self.remember(event, given);
        }
    }

    fn remember(&mut self, event: Event, Credentials { token, details }: Credentials) {
        token.into_iter().for_each(|hash| self.tokens.replace(holder(event.by, &event.act), hash));
        if let (Role::Player(seat), Some(details)) = (event.by, details) {
            Arc::make_mut(&mut self.details).set_player(seat, *details);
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
        deadline.into_iter().chain(self.awaits_service().then_some(now + PATIENCE)).min()
    }

    /// Whether the service itself has something to do in it.
    pub fn awaits_service(&self) -> bool {
        self.referee.needs_proposal() || !engine_seat::duties(&self.referee).is_empty()
    }

    /// A bit for each seat whose turn it is.
    fn awaited(&self) -> i64 {
        Seat::BOTH
            .into_iter()
            .map(|seat| i64::from(self.referee.awaits(seat)) << seat as usize)
            .sum()
    }

    pub fn is_open(&self) -> bool {
        self.referee.result().is_none()
    }

    pub fn listing(&self, now: Duration, has_new_events: bool) -> Listing<'_> {
        let player_id = |seat| self.details.player(seat).map_or("", |it| &it.player_id);
        let last_event = self.recent.back().map_or(Duration::ZERO, |event| event.at);
        Listing {
            tokens: &self.tokens.0,
            details: self.details.encode_to_vec(),
            player_ids: Seat::BOTH.map(player_id),
            black: self.referee.seat_of(Color::Black).map_or(0, |seat| seat.number().into()),
            ending: self.referee.result().map_or(0, |(_, ending)| ending.number().into()),
            awaited: self.awaited(),
            last_event: (!has_new_events).then_some(last_event),
            names: Seat::BOTH.map(|seat| self.referee.name(seat).unwrap_or_default()),
            result: self.referee.result().map(|(outcome, _)| outcome.to_string()),
            wake: self.wake(now),
        }
    }

    pub fn state(&self, now: Duration) -> proto::GameState {
        let state = state_message(&self.referee, self.elapsed(now));
        proto::GameState {
            settings: state.settings.map(|settings| with_engines(settings, self.engines)),
            details: (*self.details != Default::default()).then(|| (*self.details).clone()),
            game_id: self.id.to_string(),
            created_unix_seconds: self.created_unix_seconds,
            ..state
        }
    }
}
