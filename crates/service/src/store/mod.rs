//! The game store, in SQLite or PostgreSQL. All of its SQL is here, and suits both.

mod database;
mod reading;
mod transaction;

pub use database::Database;
pub(crate) use reading::{Filter, events_of, list};
pub(crate) use transaction::{Change, GameRow, Listing, Transaction};

use std::time::Duration;

use sqlx::migrate::MigrateError;

/// How long the database may take over anything before it counts as away.
const PATIENCE: Duration = Duration::from_secs(5);

/// The store could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// What the database or its driver said.
    #[error("{0}")]
    Database(String),
    /// It did not answer.
    #[error("it did not answer in {} seconds", PATIENCE.as_secs())]
    Silent,
    /// Its tables are not of a format that this release knows.
    #[error("it has format version {0} of a newer release, or of another program")]
    Format(i64),
    /// Its one row of counters is doubled or gone, and writing would reuse serials.
    #[error("a backup was restored in part, or over another database: restore it into a new one")]
    Mixed,
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> StoreError {
        // The driver would add the line of PostgreSQL's own source.
        let said = error.as_database_error().map(|it| it.message().to_owned());
        StoreError::Database(said.unwrap_or_else(|| error.to_string()))
    }
}

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> StoreError {
        match error {
            MigrateError::VersionMissing(version) | MigrateError::VersionMismatch(version) => {
                StoreError::Format(version)
            }
            error => StoreError::Database(error.to_string()),
        }
    }
}

pub(crate) async fn patiently<T>(
    work: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or(Err(StoreError::Silent))
}
