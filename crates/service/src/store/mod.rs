//! The game store, in SQLite or PostgreSQL. All of its SQL is here, and suits both.

mod connection;
mod copy;
mod database;
mod feed;
mod files;
mod list;
mod reading;
mod transaction;
mod url;

pub(crate) use connection::Connection;
pub use copy::Copied;
pub(crate) use copy::{back_up, restore};
pub use database::Database;
pub(crate) use feed::{Cursor, ENTRIES_AT_ONCE, Entry};
pub(crate) use files::OpenFiles;
pub(crate) use list::{Filter, Order, Summary};
pub(crate) use reading::{Readers, Stored};
pub(crate) use transaction::{Change, Creation, GameRow, Listing, Transaction};

use std::collections::BTreeMap;
use std::time::Duration;

use sqlx::migrate::MigrateError;

/// How long the database may take over anything before it counts as away.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) type Labels = BTreeMap<String, String>;

/// The store could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// What the database, its driver or the file system said.
    #[error("{0}")]
    Database(String),
    /// It did not answer.
    #[error("it did not answer in {} seconds", PATIENCE.as_secs())]
    Silent,
    /// Its tables are not of a format that this release knows.
    #[error("it has format version {0} of a newer release, or of another program")]
    Format(i64),
    /// Its one row of counters is doubled, gone or behind, and writing would reuse serials.
    #[error("a backup was restored in part, or over another database: restore it into a new one")]
    Mixed,
    /// A page of it cannot be read.
    #[error("it is damaged: {cause}")]
    Damaged {
        /// The game that was being written, if it was one alone.
        game: Option<i64>,
        /// What the database said.
        cause: String,
    },
    /// It cannot hold every name.
    #[error(
        "its encoding is {0}, and names need UTF8: create it with `createdb -E UTF8 -T template0`"
    )]
    Encoding(String),
    /// One of its files is gone from under the server.
    #[error("{0}")]
    Gone(String),
}

impl StoreError {
    /// Whether trying again cannot help.
    pub fn is_lasting(&self) -> bool {
        matches!(self, StoreError::Format(_) | StoreError::Encoding(_))
    }

    fn in_game(self, id: i64) -> StoreError {
        match self {
            StoreError::Damaged { cause, .. } => StoreError::Damaged { game: Some(id), cause },
            error => error,
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> StoreError {
        const SQLITE_CORRUPT: u32 = 11;
        let Some(said) = error.as_database_error() else {
            let cause = error.to_string();
            return match error {
                sqlx::Error::ColumnDecode { .. } => StoreError::Damaged { game: None, cause },
                _ => StoreError::Database(cause),
            };
        };
        let code = said.code().unwrap_or_default();
        let is_damage = match said.try_downcast_ref::<sqlx::sqlite::SqliteError>() {
            // The low byte of an extended code is the primary one.
            Some(_) => code.parse::<u32>().is_ok_and(|code| code % 256 == SQLITE_CORRUPT),
            None => matches!(&*code, "XX001" | "XX002"),
        };
        // The driver's own text would add the line of PostgreSQL's source.
        let cause = said.message().to_owned();
        if is_damage {
            StoreError::Damaged { game: None, cause }
        } else {
            StoreError::Database(cause)
        }
    }
}

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> StoreError {
        match error {
            MigrateError::VersionMissing(version) | MigrateError::VersionMismatch(version) => {
                StoreError::Format(version)
            }
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            error => StoreError::Database(error.to_string()),
        }
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> StoreError {
        StoreError::Database(error.to_string())
    }
}

pub(crate) async fn patiently<T>(
    work: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or(Err(StoreError::Silent))
}
