//! Queries that need no lock.

use sqlx::{Any, AnyPool, AssertSqlSafe, Executor, query_as};

use super::StoreError;

/// At most so many of a game's events, after the one with this number.
pub(crate) async fn events_of(
    database: impl Executor<'_, Database = Any>,
    game: i64,
    after: usize,
    most: usize,
) -> Result<Vec<Vec<u8>>, StoreError> {
    let sql = "SELECT event FROM events WHERE game = $1 AND number > $2 ORDER BY number LIMIT $3";
    let query = sqlx::query_scalar(sql).bind(game).bind(after as i64).bind(most as i64);
    Ok(query.fetch_all(database).await?)
}

pub(crate) struct Filter<'a> {
    pub over: Option<bool>,
    pub player: Option<&'a str>,
    pub before: i64,
    pub most: usize,
}

/// Serial, id, settings, both names, result, and when it was created.
type Summary = (i64, i64, Vec<u8>, String, String, String, i64);

pub(crate) async fn list(pool: &AnyPool, filter: Filter<'_>) -> Result<Vec<Summary>, StoreError> {
    let over = filter.over.map_or("", |over| match over {
        true => "AND ended_at IS NOT NULL",
        false => "AND ended_at IS NULL",
    });
    let player = filter.player.map_or("", |_| "AND (first_name = $3 OR second_name = $3)");
    let sql = format!(
        "SELECT serial, id, settings, first_name, second_name, result, created_at FROM games
         WHERE serial < $1 {over} {player} ORDER BY serial DESC LIMIT $2"
    );
    let query = query_as(AssertSqlSafe(sql)).bind(filter.before).bind(filter.most as i64);
    Ok(filter
        .player
        .into_iter()
        .fold(query, |query, name| query.bind(name))
        .fetch_all(pool)
        .await?)
}
