//! A connection to either database. sqlx's `Any` is not used, since it cannot leave out the start-up
//! parameter that PgBouncer refuses.

use std::fmt::Write;

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, FromRow, PgConnection, SqlSafeStr, SqlStr, SqliteConnection};

use super::StoreError;

/// The store's format versions. A released one never changes.
const MIGRATIONS: [(i64, &str, &str); 3] = [
    (1, "games", include_str!("../../migrations/1_games.sql")),
    (2, "requests and damage", include_str!("../../migrations/2_requests_and_damage.sql")),
    (3, "names and feed", include_str!("../../migrations/3_names_and_feed.sql")),
];
pub(super) const FORMAT: i64 = MIGRATIONS.len() as i64;

pub(crate) enum Connection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

/// A parameter of a statement.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Int(i64),
    MaybeInt(Option<i64>),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// Serial, game, number and event, and from format 3 on its time and the seats that it awaits.
pub(super) type EventRow = (i64, i64, i64, Vec<u8>, Option<i64>, Option<i64>);

/// The values of a statement that is put together from parts.
#[derive(Default)]
pub(super) struct Parameters<'a>(pub Vec<Value<'a>>);

impl<'a> Parameters<'a> {
    /// Returns what stands for the value in the statement.
    pub fn bind(&mut self, value: Value<'a>) -> String {
        self.0.push(value);
        format!("${}", self.0.len())
    }
}

pub(super) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

macro_rules! on_either {
    ($connection:expr, $inner:ident => $body:expr) => {
        match $connection {
            Connection::Sqlite($inner) => $body,
            Connection::Postgres($inner) => $body,
        }
    };
}

macro_rules! bound {
    ($query:expr, $values:expr) => {
        $values.iter().fold($query, |query, value| match *value {
            Value::Int(value) => query.bind(value),
            Value::MaybeInt(value) => query.bind(value),
            Value::Text(value) => query.bind(value),
            Value::Bytes(value) => query.bind(value),
        })
    };
}

impl Connection {
    pub(super) fn is_sqlite(&self) -> bool {
        matches!(self, Connection::Sqlite(_))
    }

    /// Runs statements that have no parameters.
    pub(super) async fn run(&mut self, sql: &'static str) -> Result<(), StoreError> {
        use sqlx::Executor;
        Ok(on_either!(self, it => it.execute(sql).await.map(drop))?)
    }

    pub(super) async fn execute(
        &mut self,
        sql: impl SqlSafeStr,
        values: &[Value<'_>],
    ) -> Result<(), StoreError> {
        let sql = sql.into_sql_str();
        Ok(on_either!(self, it => bound!(sqlx::query(sql), values).execute(it).await.map(drop))?)
    }

    pub(super) async fn fetch<T: Row>(
        &mut self,
        sql: impl SqlSafeStr,
        values: &[Value<'_>],
    ) -> Result<Vec<T>, StoreError> {
        let sql = sql.into_sql_str();
        Ok(on_either!(self, it => bound!(sqlx::query_as(sql), values).fetch_all(it).await)?)
    }

    /// For a query whose rows are each one number.
    pub(super) async fn numbers(
        &mut self,
        sql: &'static str,
        values: &[Value<'_>],
    ) -> Result<Vec<i64>, StoreError> {
        Ok(self.fetch(sql, values).await?.into_iter().map(|(number,)| number).collect())
    }

    pub(super) async fn insert_events(
        &mut self,
        mut events: &[EventRow],
        format: i64,
    ) -> Result<(), StoreError> {
        let columns = if format < 3 { 4 } else { 6 };
        // Statements are prepared once for each length, so the lengths are powers of two.
        while let Some(power) = events.len().min(256).checked_ilog2() {
            let (rows, rest) = events.split_at(1 << power);
            let mut values = Vec::with_capacity(columns * rows.len());
            for (serial, game, number, event, time, awaited) in rows {
                values.extend([*serial, *game, *number].map(Value::Int));
                values.push(Value::Bytes(event));
                values.extend(&[*time, *awaited].map(Value::MaybeInt)[..columns - 4]);
            }
            self.execute(insertion(rows.len(), columns), &values).await?;
            events = rest;
        }
        Ok(())
    }

    /// Makes the tables, or brings them up to this format.
    pub(super) async fn migrate(&mut self, format: i64) -> Result<(), StoreError> {
        let migrations = MIGRATIONS.map(|(version, name, sql)| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        let migrator = Migrator::with_migrations(migrations.into());
        Ok(on_either!(self, it => migrator.run_direct(Some(format), it, false).await)?)
    }

    pub(super) async fn close(self) -> Result<(), StoreError> {
        use sqlx::Connection as _;
        Ok(on_either!(self, it => it.close().await)?)
    }
}

fn insertion(rows: usize, columns: usize) -> SqlStr {
    let mut sql = String::from("INSERT INTO events VALUES ");
    for place in 0..rows * columns {
        let before = match place % columns {
            0 if place == 0 => "(",
            0 => "),(",
            _ => ",",
        };
        write!(sql, "{before}${}", place + 1).expect("a string takes any text");
    }
    AssertSqlSafe(sql + ")").into_sql_str()
}
