//! Which database holds the games, and opening it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::connection::FORMAT;
use super::{Connection, StoreError, patiently};

const LONGEST_MIGRATION: Duration = Duration::from_secs(120);

/// A SQLite file or a PostgreSQL URL. It prints without its password.
#[derive(Clone)]
pub struct Database {
    pub(super) location: Location,
    pub(super) name: String,
}

#[derive(Clone)]
pub(super) enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Database {
    /// A SQLite file.
    pub fn file(path: &Path) -> std::io::Result<Database> {
        // SQLite keeps its log beside the file that a link leads to.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        Ok(Database { name: path.display().to_string(), location: Location::Sqlite(path) })
    }

    /// Whether it is another process, which may just not be up yet.
    pub fn is_remote(&self) -> bool {
        self.path().is_none()
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Location::Sqlite(path) = &self.location { Some(path) } else { None }
    }

    /// A connection, to tables of any format. Only one that `may_write` makes a missing file.
    pub(super) async fn open(&self, may_write: bool) -> Result<Connection, StoreError> {
        Ok(match &self.location {
            Location::Postgres(options) => Connection::Postgres(options.connect().await?),
            Location::Sqlite(path) => {
                let options = SqliteConnectOptions::new().filename(path).read_only(!may_write);
                let options = options.create_if_missing(may_write).disable_statement_logging();
                Connection::Sqlite(options.connect().await?)
            }
        })
    }

    /// The connection that writes, with the tables made or brought up to date.
    pub(crate) async fn connect(&self) -> Result<Connection, StoreError> {
        let mut connection = patiently(self.open_to_write()).await?;
        // A large database takes long to migrate, but a server that stops answering is given up on.
        let migration = tokio::time::timeout(LONGEST_MIGRATION, connection.migrate(FORMAT));
        migration.await.unwrap_or(Err(StoreError::Silent))?;
        let is_behind = "SELECT last_serial FROM service
                         WHERE last_serial < (SELECT max(serial) FROM events)
                            OR last_serial < (SELECT max(serial) FROM games)";
        match patiently(connection.numbers(is_behind, &[])).await?.is_empty() {
            true => Ok(connection),
            false => Err(StoreError::Mixed),
        }
    }

    async fn open_to_write(&self) -> Result<Connection, StoreError> {
        let mut connection = self.open(true).await?;
        if connection.is_sqlite() {
            let settings =
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768";
            connection.run(settings).await?;
        } else {
            // A replica that freezes must not keep the lock from the others. And a backend that
            // waits for a lock does not see its client leave, so each retry would strand one more.
            let settings =
                "SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '6s';
                            SET client_min_messages = warning";
            connection.run(settings).await?;
            self.check_encoding(&mut connection).await?;
        }
        Ok(connection)
    }

    pub(super) async fn check_encoding(&self, postgres: &mut Connection) -> Result<(), StoreError> {
        let found = postgres.fetch("SELECT current_setting('server_encoding')", &[]).await?;
        let (encoding,): (String,) = found.into_iter().next().unwrap_or_default();
        match encoding.as_str() {
            "UTF8" => {}
            // It keeps the bytes that it is given, so every name comes back whole.
            "SQL_ASCII" => tracing::warn!(database = %self, "its encoding is SQL_ASCII, not UTF8"),
            _ => return Err(StoreError::Encoding(encoding)),
        }
        Ok(())
    }
}
