//! `WatchGame`. A watcher holds a number and nothing is queued for it, so a slow one costs nothing.

use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use tonic::Status;

use super::Games;
use super::game::{CachedGame, decode_event};
use super::job::{Updates, Work};
use super::metrics::Watching;
use crate::convert::referee::{call_message, visible_event};
use crate::server::status::CallError;
use crate::{InvalidField, proto};

const EVENTS_AT_ONCE: usize = 1000;

pub(super) type Responses = BoxStream<'static, Result<proto::WatchGameResponse, Status>>;

struct Watcher {
    games: Games,
    updates: Updates,
    seen: usize,
    has_state: bool,
    goes_past_end: bool,
    /// The game's time of the last call, or of the last state.
    called: Duration,
    _counted: Watching,
}

impl Games {
    pub(super) async fn watch(
        &self,
        request: proto::WatchGameRequest,
    ) -> Result<Responses, Status> {
        let done = self.perform(request.game_id.parse()?, Work::Read).await?;
        let events = done.game.referee.event_count();
        let seen = request.after_event.map_or(events, |seen| seen as usize);
        if seen > events {
            return Err(
                InvalidField::new("after_event", format!("the last event is {events}")).into()
            );
        }
        let watcher = Watcher {
            games: self.clone(),
            updates: done.updates,
            seen,
            has_state: false,
            goes_past_end: request.past_end,
            called: Duration::ZERO,
            _counted: Watching::one_game(),
        };
        let responses = stream::try_unfold(watcher, async |mut watcher| {
            Ok(watcher.next().await?.map(|response| (response, watcher)))
        });
        Ok(responses.boxed())
    }
}

impl Watcher {
    async fn next(&mut self) -> Result<Option<proto::WatchGameResponse>, Status> {
        let mut stopping = self.games.is_stopping.subscribe();
        loop {
            let game = self.updates.borrow_and_update().clone();
            if game.referee.event_count() < self.seen {
                return Err(CallError::StoreWentBack.into());
            }
            if !self.has_state || game.referee.event_count() > self.seen {
                // Boxed, so that ten thousand idle watchers do not each hold room for a query.
                return Box::pin(self.catch_up(game)).await.map(Some);
            }
            if !game.is_open() && !self.goes_past_end {
                return Ok(None);
            }
            let (id, color) = (game.id, game.referee.to_move());
            let (now, call) =
                (game.elapsed(self.games.now()?), game.referee.next_call(self.called));
            drop(game);
            let until_call = call.map_or(Duration::ZERO, |(at, _)| at.saturating_sub(now));
            let is_closed = tokio::select! {
                biased;
                _ = stopping.wait_for(|&is_stopping| is_stopping) => {
                    return Err(CallError::Stopping.into());
                }
                changed = self.updates.changed() => changed.is_err(),
                () = tokio::time::sleep(until_call), if call.is_some() => false,
            };
            if is_closed {
                self.updates = Box::pin(self.games.perform(id, Work::Read)).await?.updates;
            } else if let Some(call) = self.due_call()? {
                let call = Some(call_message(color, call));
                return Ok(Some(proto::WatchGameResponse { call, ..Default::default() }));
            }
        }
    }

    /// The latest call whose time has come, unless the game has moved on.
    fn due_call(&mut self) -> Result<Option<tianyuan_rules::referee::Call>, Status> {
        let game = self.updates.borrow().clone();
        let now = game.elapsed(self.games.now()?);
        let mut due = None;
        while game.referee.event_count() == self.seen
            && let Some((at, call)) =
                game.referee.next_call(self.called).filter(|call| call.0 <= now)
        {
            (self.called, due) = (at, Some(call));
        }
        Ok(due)
    }

    async fn catch_up(
        &mut self,
        game: Arc<CachedGame>,
    ) -> Result<proto::WatchGameResponse, Status> {
        let behind = game.referee.event_count() - self.seen;
        let recent = game.recent_after(self.seen).map(|events| events.map(visible_event).collect());
        let events: Vec<_> = match recent {
            Some(events) => events,
            None => {
                let most = behind.min(EVENTS_AT_ONCE);
                let stored = self.games.readers.events(game.id.0, self.seen, most).await?;
                if stored.len() < most {
                    return Err(CallError::NoGame(game.id.to_string()).into());
                }
                let visible =
                    |stored: &Vec<u8>| decode_event(stored).map(|it| visible_event(&it.0));
                let events = stored.iter().map(visible).collect::<Result<_, _>>();
                events.map_err(|_| CallError::DamagedGame(game.id.to_string()))?
            }
        };
        let now = self.games.now()?;
        (self.seen, self.has_state) = (self.seen + events.len(), events.len() == behind);
        self.called = self.called.max(game.elapsed(now));
        let state = self.has_state.then(|| game.state(now));
        Ok(proto::WatchGameResponse { events, game: state, call: None })
    }
}
