//! `ExportSgf`.

use chrono::DateTime;
use tianyuan_rules::referee::{Act, Transcript};
use tianyuan_rules::{Color, sgf};
use tonic::Status;

use super::Games;
use super::game::{CachedGame, decode_event};
use crate::server::status::CallError;

/// A game with more events is written out on a thread for heavy work.
const SHORT_GAME: usize = 500;

impl Games {
    /// The time left at each move is not kept in memory, so the events are read again.
    pub(super) async fn export(&self, id: &str) -> Result<String, Status> {
        let game = self.read(id).await?.game;
        let (id, count) = (game.id, game.referee.event_count());
        let stored = self.readers.events(id.0, 0, count).await?;
        if stored.len() < count {
            return Err(CallError::NoGame(id.to_string()).into());
        }
        let write =
            move || write(&game, &stored).map_err(|_| CallError::DamagedGame(id.to_string()));
        Ok(if count <= SHORT_GAME {
            write()?
        } else {
            self.workers.go_on(move |_| write()).await??
        })
    }
}

fn write(game: &CachedGame, stored: &[Vec<u8>]) -> anyhow::Result<String> {
    let events = stored.iter().map(|stored| Ok(decode_event(stored)?.0));
    let events = events.collect::<anyhow::Result<Vec<_>>>()?;
    let Transcript { record, mut annotations, .. } =
        Transcript::of(*game.referee.settings(), &events)?;

    // A game may begin long after it was created.
    let began = events.iter().find(|event| matches!(event.act, Act::Begin { .. }));
    let began = game.created_unix_seconds + began.map_or(0, |event| event.at.as_secs() as i64);
    let date = DateTime::from_timestamp(began, 0).map(|time| time.date_naive().to_string());
    let label = |name: &str| game.details.labels.get(name).cloned();
    let rank = |color: Color| {
        let seat = game.referee.seat_of(color)?;
        Some(game.details.player(seat)?.rank.clone())
    };
    let info = [
        ("DT", date),
        ("EV", label("event").or(label("tournament"))),
        ("RO", label("round")),
        ("PC", label("place")),
        ("GN", Some(game.details.external_id.clone())),
        ("BR", rank(Color::Black)),
        ("WR", rank(Color::White)),
    ];
    let info = info.into_iter().filter_map(|(name, text)| Some((name, text?)));
    annotations.info.splice(..0, info.filter(|(_, text)| !text.is_empty()));
    Ok(sgf::write_annotated(&record, &annotations))
}
