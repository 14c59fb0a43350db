//! The events of all games, in the order of their serials. One transaction at a time gives those out,
//! so none ever appears behind one that has been read.

use sqlx::AssertSqlSafe;

use super::connection::Parameters;
use super::connection::Value::Int;
use super::list::with_labels;
use super::transaction::{DELETIONS, SET_ASIDE};
use super::{Change, Connection, Labels, StoreError};

pub(crate) const ENTRIES_AT_ONCE: usize = 1000;

/// The place after an event. A restore gives serials out again, so the event's time is part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cursor {
    pub serial: i64,
    pub unix_millis: i64,
}

/// A game's id, and what happened to it.
pub(crate) type Entry = (i64, Change);

/// The place after the last event up to this serial.
pub(super) async fn latest(connection: &mut Connection, serial: i64) -> Result<Cursor, StoreError> {
    let sql = "SELECT serial, coalesce(happened_at, 0) FROM events WHERE serial <= $1
               ORDER BY serial DESC LIMIT 1";
    let (serial, unix_millis) =
        connection.fetch(sql, &[Int(serial)]).await?.pop().unwrap_or((0, 0));
    Ok(Cursor { serial, unix_millis })
}

pub(super) async fn has_passed(
    connection: &mut Connection,
    it: Cursor,
) -> Result<bool, StoreError> {
    let last = connection.numbers("SELECT last_serial FROM service", &[]).await?;
    let found = latest(connection, it.serial).await?;
    // Its event may have been deleted. Then the one before is no later, unless it came after a restore.
    let may_be_deleted = found.serial < it.serial && found.unix_millis <= it.unix_millis;
    Ok(found == it || may_be_deleted && last.first() >= Some(&it.serial))
}

pub(super) async fn entries(
    connection: &mut Connection,
    after: Cursor,
    labels: &Labels,
) -> Result<Vec<(Cursor, Option<Entry>)>, StoreError> {
    let mut values = Parameters(vec![Int(after.serial), Int(ENTRIES_AT_ONCE as i64)]);
    let has_labels = with_labels(labels, &mut values, |label| {
        format!("EXISTS (SELECT 1 FROM labels WHERE labels.game = events.game AND {label})")
    });
    let sql = format!(
        "SELECT serial, game, number, CASE WHEN game = {DELETIONS} OR 1 = 1 {has_labels} THEN event END,
                coalesce(happened_at, 0)
         FROM events WHERE serial > $1 ORDER BY serial LIMIT $2"
    );
    let entry = |(serial, game, number, event, unix_millis): (_, _, _, Option<_>, _)| {
        (Cursor { serial, unix_millis }, event.map(|event| entry_of(game, number, event)))
    };
    Ok(connection.fetch(AssertSqlSafe(sql), &values.0).await?.into_iter().map(entry).collect())
}

/// What a row of `events` says.
pub(super) fn entry_of(game: i64, number: i64, event: Vec<u8>) -> Entry {
    match game {
        DELETIONS if event == SET_ASIDE => (number, Change::SetAside),
        DELETIONS => (number, Change::Deleted),
        _ => (game, Change::Event(event)),
    }
}
