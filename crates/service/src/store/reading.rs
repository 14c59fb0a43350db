//! Queries that need no lock. A damaged page fails only the one that meets it, whereas inside a
//! transaction SQLite would refuse every later write.

use std::sync::{Arc, Mutex};

use sqlx::AssertSqlSafe;
use tokio::sync::Semaphore;

use super::connection::Value::{Int, Text};
use super::{Connection, Database, GameRow, StoreError, patiently};

const CONNECTIONS: usize = 4;

/// Connections that only read, and are opened when first needed.
#[derive(Clone)]
pub(crate) struct Readers {
    database: Database,
    turns: Arc<Semaphore>,
    idle: Arc<Mutex<Vec<Connection>>>,
}

/// What the store has under a game's id.
pub(crate) enum Stored {
    Nothing,
    Whole(GameRow, Vec<Vec<u8>>),
    /// A page cannot be read, though perhaps that of the game's row can.
    Unreadable(Option<GameRow>, String),
}

pub(crate) struct Filter<'a> {
    pub over: Option<bool>,
    pub player: Option<&'a str>,
    pub before: i64,
    pub most: usize,
}

/// Serial, id, settings, both names, result, when it was created, and the id again if it is damaged.
type Summary = (i64, i64, Vec<u8>, String, String, String, i64, Option<i64>);

/// Runs a query on an idle connection, which is kept only if the query ends well.
macro_rules! read {
    ($readers:expr, $connection:ident => $query:expr) => {{
        let _turn = $readers.turns.acquire().await.expect("it is never closed");
        let mut $connection = patiently($readers.take()).await?;
        let found = patiently($query).await?;
        $readers.idle.lock().expect(POISONED).push($connection);
        Ok(found)
    }};
}
const POISONED: &str = "nothing panics while it holds the list";

impl Readers {
    pub fn new(database: Database) -> Readers {
        Readers { database, turns: Arc::new(Semaphore::new(CONNECTIONS)), idle: Arc::default() }
    }

    async fn take(&self) -> Result<Connection, StoreError> {
        let idle = self.idle.lock().expect(POISONED).pop();
        // A server may have restarted since.
        if let Some(mut connection) = idle
            && (connection.is_sqlite() || connection.run("SELECT 1").await.is_ok())
        {
            return Ok(connection);
        }
        self.database.open(false).await
    }

    /// A game, and whether it has been set aside.
    pub async fn game(&self, id: i64) -> Result<(Stored, bool), StoreError> {
        read!(self, connection => game(&mut connection, id))
    }

    /// At most so many of a game's events, after the one with this number.
    pub async fn events(
        &self,
        id: i64,
        after: usize,
        most: usize,
    ) -> Result<Vec<Vec<u8>>, StoreError> {
        read!(self, connection => events(&mut connection, id, after, most))
    }

    pub async fn list(&self, filter: Filter<'_>) -> Result<Vec<Summary>, StoreError> {
        read!(self, connection => list(&mut connection, &filter))
    }
}

async fn game(connection: &mut Connection, id: i64) -> Result<(Stored, bool), StoreError> {
    let aside =
        connection.numbers("SELECT is_deleted FROM damaged WHERE game = $1", &[Int(id)]).await?;
    if aside == [1] {
        return Ok((Stored::Nothing, true));
    }
    let sql = "SELECT settings, tokens, origin, created_at FROM games WHERE id = $1";
    let stored = match connection.fetch(sql, &[Int(id)]).await.map(|mut rows| rows.pop()) {
        Err(StoreError::Damaged { cause, .. }) => Stored::Unreadable(None, cause),
        Err(error) => return Err(error),
        Ok(None) => Stored::Nothing,
        Ok(Some((settings, tokens, origin, created_at))) => {
            let row = GameRow { id, settings, tokens, origin, created_at };
            match events(connection, id, 0, i32::MAX as usize).await {
                Err(StoreError::Damaged { cause, .. }) => Stored::Unreadable(Some(row), cause),
                events => Stored::Whole(row, events?),
            }
        }
    };
    Ok((stored, !aside.is_empty()))
}

async fn events(
    connection: &mut Connection,
    id: i64,
    after: usize,
    most: usize,
) -> Result<Vec<Vec<u8>>, StoreError> {
    let sql = "SELECT event FROM events WHERE game = $1 AND number > $2 ORDER BY number LIMIT $3";
    let rows = connection.fetch(sql, &[id, after as i64, most as i64].map(Int)).await?;
    Ok(rows.into_iter().map(|(event,)| event).collect())
}

async fn list(
    connection: &mut Connection,
    filter: &Filter<'_>,
) -> Result<Vec<Summary>, StoreError> {
    match summaries(connection, "<", filter).await {
        Err(StoreError::Damaged { .. }) => {}
        found => return found,
    }
    // One row at a time, leaving out those that cannot be read.
    let (mut found, mut before) = (Vec::new(), filter.before);
    let next = "SELECT serial FROM games WHERE serial < $1 ORDER BY serial DESC LIMIT 1";
    while found.len() < filter.most
        && let Some(serial) = connection.numbers(next, &[Int(before)]).await?.pop()
    {
        before = serial;
        match summaries(connection, "=", &Filter { before, ..*filter }).await {
            Err(StoreError::Damaged { .. }) => {}
            one => found.extend(one?),
        }
    }
    Ok(found)
}

/// The games whose serial is so related to the filter's.
async fn summaries(
    connection: &mut Connection,
    relation: &'static str,
    filter: &Filter<'_>,
) -> Result<Vec<Summary>, StoreError> {
    let over = filter.over.map_or("", |over| match over {
        true => "AND game IS NULL AND ended_at IS NOT NULL",
        false => "AND game IS NULL AND ended_at IS NULL",
    });
    let player = filter.player.map_or("", |_| "AND (first_name = $3 OR second_name = $3)");
    let sql = format!(
        "SELECT serial, id, settings, first_name, second_name, result, created_at, game
         FROM games LEFT JOIN damaged ON game = id
         WHERE serial {relation} $1 AND coalesce(is_deleted, 0) = 0 {over} {player}
         ORDER BY serial DESC LIMIT $2"
    );
    let mut values = vec![Int(filter.before), Int(filter.most as i64)];
    values.extend(filter.player.map(Text));
    connection.fetch(AssertSqlSafe(sql), &values).await
}
