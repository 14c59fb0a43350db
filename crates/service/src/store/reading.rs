//! Queries that need no lock. A damaged page fails only the one that meets it, whereas inside a
//! transaction SQLite would refuse every later write.

use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;

use super::connection::Value::Int;
use super::{Connection, Cursor, Database, Entry, Filter, GameRow, Labels, StoreError, Summary};
use super::{feed, list, patiently};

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
        read!(self, connection => list::find(&mut connection, &filter))
    }

    pub async fn unlisted(&self) -> Result<Vec<i64>, StoreError> {
        read!(self, connection => list::unlisted(&mut connection))
    }

    /// Those of these games that are there, and can be read.
    pub async fn summaries(&self, ids: &[i64]) -> Result<Vec<Summary>, StoreError> {
        read!(self, connection => list::each(&mut connection, ids))
    }

    /// The place after the last event.
    pub async fn present(&self) -> Result<Cursor, StoreError> {
        read!(self, connection => feed::latest(&mut connection, i64::MAX))
    }

    /// Whether a cursor is of this store's history.
    pub async fn has_passed(&self, cursor: Cursor) -> Result<bool, StoreError> {
        read!(self, connection => feed::has_passed(&mut connection, cursor))
    }

    /// The next entries of all games. Those of a game that lacks one of the labels are only a cursor.
    pub async fn entries(
        &self,
        after: Cursor,
        labels: &Labels,
    ) -> Result<Vec<(Cursor, Option<Entry>)>, StoreError> {
        read!(self, connection => feed::entries(&mut connection, after, labels))
    }
}

async fn game(connection: &mut Connection, id: i64) -> Result<(Stored, bool), StoreError> {
    let aside =
        connection.numbers("SELECT is_deleted FROM damaged WHERE game = $1", &[Int(id)]).await?;
    if aside == [1] {
        return Ok((Stored::Nothing, true));
    }
    let sql = "SELECT settings, tokens, origin, created_at, details FROM games WHERE id = $1";
    let stored = match connection.fetch(sql, &[Int(id)]).await.map(|mut rows| rows.pop()) {
        Err(StoreError::Damaged { cause, .. }) => Stored::Unreadable(None, cause),
        Err(error) => return Err(error),
        Ok(None) => Stored::Nothing,
        Ok(Some((settings, tokens, origin, created_at, details))) => {
            let row = GameRow { id, settings, tokens, origin, created_at, details };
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
