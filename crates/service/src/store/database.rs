//! Which database holds the games, and opening it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Executor, SqlSafeStr};

use super::StoreError;

/// The store's format versions. A released one never changes.
const MIGRATIONS: [(i64, &str, &str); 1] =
    [(1, "games", include_str!("../../migrations/1_games.sql"))];

/// A SQLite file or a PostgreSQL URL. It prints without its password.
#[derive(Clone)]
pub struct Database {
    options: AnyConnectOptions,
    name: String,
    pub(super) is_sqlite: bool,
}

impl FromStr for Database {
    type Err = String;

    fn from_str(text: &str) -> Result<Database, String> {
        let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
        let path = match scheme.to_ascii_lowercase().as_str() {
            "postgres" | "postgresql" => {
                let options = AnyConnectOptions::from_str(text.trim())
                    .map_err(|error| format!("it is no PostgreSQL URL: {error}"))?;
                let url = &options.database_url;
                let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
                let name =
                    format!("postgres://{}{port}{}", url.host_str().unwrap_or(""), url.path());
                return Ok(Database::new(options, name, false));
            }
            "sqlite" => {
                let file = rest.trim_start_matches("//");
                let (file, flags) = file.split_once('?').unwrap_or((file, ""));
                if !matches!(flags, "" | "mode=rwc") {
                    return Err("a SQLite URL takes no options here".into());
                }
                percent_decode_str(file).decode_utf8_lossy().into_owned()
            }
            _ if rest.starts_with("//") => {
                return Err(format!("{scheme}: is not sqlite: or postgres:"));
            }
            _ if text.contains("://") || text.contains("password=") || text.contains("host=") => {
                return Err("write a file's path, or postgres://USER:PASSWORD@HOST/NAME".into());
            }
            _ => text.into(),
        };
        if matches!(path.as_str(), "" | ":memory:") {
            return Err("games need a file: name one, such as games.db".into());
        }
        let name = std::path::absolute(path).map_err(|error| error.to_string())?;
        let name = name.to_string_lossy().into_owned();
        let url = format!("sqlite:{}?mode=rwc", utf8_percent_encode(&name, NON_ALPHANUMERIC));
        Ok(Database::new(url.parse().map_err(|error: sqlx::Error| error.to_string())?, name, true))
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Database {
    fn new(options: AnyConnectOptions, name: String, is_sqlite: bool) -> Database {
        sqlx::any::install_default_drivers();
        Database { options: options.disable_statement_logging(), name, is_sqlite }
    }

    /// Whether it is another process, which may just not be up yet.
    pub fn is_remote(&self) -> bool {
        !self.is_sqlite
    }

    /// The connection that writes, with the tables made or brought up to date.
    pub(crate) async fn connect(&self) -> Result<AnyConnection, StoreError> {
        let mut connection = self.options.connect().await?;
        let settings = match self.is_sqlite {
            true => {
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768"
            }
            // A replica that freezes must not keep the lock from the others. And a backend that
            // waits for a lock does not see its client leave, so each retry would strand one more.
            false => {
                "SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '6s';
                 SET client_min_messages = warning"
            }
        };
        connection.execute(settings).await?;
        let migrations = MIGRATIONS.map(|(version, name, sql)| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        Migrator::with_migrations(migrations.into())
            .run_direct(None, &mut connection, false)
            .await?;
        Ok(connection)
    }

    /// Connections that only read, and are opened when first needed.
    pub(crate) fn readers(&self) -> AnyPool {
        let pool = AnyPoolOptions::new().max_connections(4).acquire_timeout(Duration::from_secs(3));
        pool.connect_lazy_with(self.options.clone())
    }
}
