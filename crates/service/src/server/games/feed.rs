//! `WatchGames`. A feed holds a cursor and reads the store, so a slow one costs nothing, and any
//! replica can take it up.

use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use tianyuan_rules::referee::Act;
use tokio::sync::watch;
use tokio::time::Instant;
use tonic::Status;

use super::game::decode_event;
use super::id::GameId;
use super::list::summary_message;
use super::metrics::Watching;
use super::{Games, details};
use crate::convert::referee::visible_event;
use crate::proto::game_change::Kind;
use crate::server::status::CallError;
use crate::store::{Change, Cursor, ENTRIES_AT_ONCE, Labels};
use crate::{InvalidField, proto};

/// A feed that is fewer events behind than this first waits so long, so that many commits share a query
/// and a message.
const NEARLY_THERE: i64 = 500;
const GATHERING: Duration = Duration::from_millis(10);
/// How often a cursor comes alone, while only other games' events pass.
const REPORT_EVERY: Duration = Duration::from_secs(5);
/// These keep an answer within what a client takes by default.
const MOST_EVENT_BYTES: usize = 1 << 20;
const MOST_SUMMARIES: usize = 100;

pub(super) type Answers = BoxStream<'static, Result<proto::WatchGamesResponse, Status>>;

struct Feed {
    games: Games,
    serials: watch::Receiver<i64>,
    labels: Labels,
    cursor: Cursor,
    /// As the last answer said.
    has_caught_up: bool,
    _counted: Watching,
}

fn read_cursor(text: &str) -> Option<Cursor> {
    let (serial, unix_millis) = text.trim().split_once('-')?;
    Some(Cursor { serial: serial.parse().ok()?, unix_millis: unix_millis.parse().ok()? })
}

impl Games {
    pub(super) async fn feed(&self, request: proto::WatchGamesRequest) -> Result<Answers, Status> {
        details::check_labels(&request.labels)?;
        self.now()?;
        let has_caught_up = request.cursor.is_empty() && !request.from_start;
        let cursor = match request.cursor.as_str() {
            "" if request.from_start => Cursor::default(),
            "" => self.readers.present().await?,
            text => {
                let foreign = || InvalidField::new("cursor", "is not one of ours");
                let cursor = read_cursor(text).ok_or_else(foreign)?;
                let has_passed = self.readers.has_passed(cursor).await?;
                has_passed.then_some(cursor).ok_or(CallError::ForeignCursor)?
            }
        };
        let (games, serials, labels) = (self.clone(), self.serials.clone(), request.labels);
        let feed =
            Feed { games, serials, labels, cursor, has_caught_up, _counted: Watching::all_games() };
        let first = feed.answer(Vec::new());
        let later = stream::try_unfold(feed, async |mut feed| Ok(Some((feed.next().await?, feed))));
        Ok(stream::iter([Ok(first)]).chain(later).boxed())
    }
}

impl Feed {
    fn answer(&self, changes: Vec<proto::GameChange>) -> proto::WatchGamesResponse {
        let cursor = format!("{}-{}", self.cursor.serial, self.cursor.unix_millis);
        proto::WatchGamesResponse { changes, cursor, caught_up: self.has_caught_up }
    }

    async fn next(&mut self) -> Result<proto::WatchGamesResponse, Status> {
        let (sent, report) = (self.cursor, Instant::now() + REPORT_EVERY);
        let mut stopping = self.games.is_stopping.subscribe();
        loop {
            if *stopping.borrow() {
                return Err(CallError::Stopping.into());
            }
            if *self.serials.borrow_and_update() - self.cursor.serial < NEARLY_THERE {
                tokio::time::sleep(GATHERING).await;
            }
            let (changes, is_all) = self.read().await?;
            let has_moved = self.cursor != sent;
            let is_news = !changes.is_empty() || is_all && !self.has_caught_up;
            if is_news || has_moved && Instant::now() >= report {
                self.has_caught_up = is_all;
                return Ok(self.answer(changes));
            } else if !is_all {
                continue;
            }
            tokio::select! {
                _ = stopping.changed() => {}
                Ok(()) = self.serials.changed() => {}
                () = tokio::time::sleep_until(report), if has_moved => {}
                // Its caller may find another replica that has the store.
                () = self.games.until_up_is_not(true) => return Err(CallError::StoreAway.into()),
            }
        }
    }

    /// Also says whether those are all that there are.
    async fn read(&mut self) -> Result<(Vec<proto::GameChange>, bool), Status> {
        let (mut changes, mut bytes, mut summarised) = (Vec::new(), 0, Vec::new());
        let entries = self.games.readers.entries(self.cursor, &self.labels).await?;
        let mut is_all = entries.len() < ENTRIES_AT_ONCE;
        for (cursor, entry) in entries {
            if bytes > MOST_EVENT_BYTES || summarised.len() == MOST_SUMMARIES {
                is_all = false;
                break;
            }
            self.cursor = cursor;
            let Some((id, change)) = entry else { continue };
            let kind = match change {
                Change::Deleted => Kind::Deleted(true),
                Change::SetAside => Kind::Damaged(true),
                Change::Event(stored) => {
                    decode_event(&stored).map_or(Kind::Damaged(true), |(event, _)| {
                        bytes += stored.len();
                        if matches!(event.act, Act::Begin { .. } | Act::End { .. } | Act::Continue)
                        {
                            summarised.push((changes.len(), id));
                        }
                        Kind::Event(visible_event(&event))
                    })
                }
            };
            let (game_id, unix_millis) = (GameId(id).to_string(), cursor.unix_millis);
            changes.push(proto::GameChange {
                game_id,
                kind: Some(kind),
                unix_millis,
                summary: None,
            });
        }
        if !summarised.is_empty() {
            let ids = Vec::from_iter(summarised.iter().map(|&(_, id)| id));
            let rows = self.games.with_listings(|| self.games.readers.summaries(&ids)).await?;
            let mut rows = rows.into_iter().peekable();
            for (place, id) in summarised {
                changes[place].summary = rows.next_if(|row| row.id == id).map(summary_message);
            }
        }
        Ok((changes, is_all))
    }
}
