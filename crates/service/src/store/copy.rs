//! Backing up and restoring. Both copy one snapshot game by game, and check each game on the way, so
//! they work between any two databases. A copy has its source's format, and the source is not written.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use sqlx::AssertSqlSafe;

use super::connection::Value::{Bytes, Int, MaybeInt, Text};
use super::connection::{EventRow, FORMAT};
use super::transaction::DELETIONS;
use super::{Connection, Database, GameRow, Labels, StoreError, files};

/// Says why a game cannot be played back, if it cannot.
pub(crate) type Verify = fn(GameRow, &[Vec<u8>]) -> Result<(), String>;

/// The columns of `games` in format 1.
type WholeRow =
    (i64, i64, Vec<u8>, Vec<u8>, i64, i64, String, String, String, Option<i64>, Option<i64>);

const FIRST_COLUMNS: &str = "id, serial, settings, tokens, origin, created_at, first_name, second_name, result, wake, ended_at";

/// Those that format 3 added.
type Listed =
    (Option<Vec<u8>>, String, String, String, Option<i64>, Option<i64>, Option<i64>, Option<i64>);

type WholeGame = (WholeRow, Option<(Listed, Labels)>, Vec<EventRow>);

/// What a backup or a restore has done.
#[derive(Default)]
pub struct Copied {
    /// The games in the copy.
    pub games: usize,
    /// Each game that was left out, and why.
    pub skipped: Vec<String>,
    /// Where the database that was replaced now is.
    pub replaced: Option<PathBuf>,
}

struct Source {
    connection: Connection,
    format: i64,
    verify: Verify,
    skips_damaged: bool,
}

const ADVICE: &str = "--skip-damaged copies the games that are whole";

/// Writes a new SQLite file, which appears whole or not at all.
pub(crate) async fn back_up(
    database: &Database,
    file: &Path,
    verify: Verify,
    skips_damaged: bool,
) -> anyhow::Result<Copied> {
    ensure!(!file.exists(), "{} exists already", file.display());
    let source = Source::open(database, verify, skips_damaged).await?;
    let file = &std::path::absolute(file)?;
    source
        .copy_to_file(file, |new| {
            std::fs::rename(new, file).and(files::sync_folder(file)).map(|()| None)
        })
        .await
}

/// A SQLite database is replaced, and kept beside the new one. One in PostgreSQL must have no games.
pub(crate) async fn restore(
    file: &Path,
    database: &Database,
    verify: Verify,
    skips_damaged: bool,
) -> anyhow::Result<Copied> {
    let source = Source::open(&Database::file(file)?, verify, skips_damaged).await?;
    if let Some(path) = database.path() {
        return source.copy_to_file(path, |new| files::replace(path, new)).await;
    }
    let mut target = database.open(true).await?;
    target.run("SET client_min_messages = warning").await?;
    database.check_encoding(&mut target).await?;
    source.copy_to(target).await
}

impl Source {
    async fn open(
        database: &Database,
        verify: Verify,
        skips_damaged: bool,
    ) -> anyhow::Result<Source> {
        if let Some(path) = database.path() {
            ensure!(path.is_file(), "there is no file {database}");
            files::set_foreign_log_aside(path)?;
        }
        let mut connection = database.open(false).await?;
        let is_sqlite = connection.is_sqlite();
        let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        connection.run(if is_sqlite { "BEGIN" } else { begin }).await?;
        let formats = connection.numbers("SELECT version FROM _sqlx_migrations", &[]).await;
        let formats = formats.with_context(|| format!("{database} is no database of games"))?;
        let format = formats.into_iter().max().unwrap_or_default();
        ensure!((1..=FORMAT).contains(&format), StoreError::Format(format));
        if is_sqlite && !skips_damaged {
            let said = connection.fetch::<(String,)>("PRAGMA integrity_check(1)", &[]).await;
            let said =
                said.map_or_else(|error| error.to_string(), |rows| rows[0].0.replace('\n', " "));
            ensure!(said == "ok", "{database} fails its check: {said}. {ADVICE}");
        }
        Ok(Source { connection, format, verify, skips_damaged })
    }

    /// `install` gives the finished file its name.
    async fn copy_to_file(
        self,
        path: &Path,
        install: impl FnOnce(&Path) -> std::io::Result<Option<PathBuf>>,
    ) -> anyhow::Result<Copied> {
        let partial = files::beside(path, &format!(".partial-{}", std::process::id()));
        let copy = async {
            let copied = self.copy_to(Database::file(&partial)?.open(true).await?).await?;
            Ok(Copied { replaced: install(&partial)?, ..copied })
        };
        copy.await.inspect_err(|_| drop(std::fs::remove_file(&partial)))
    }

    async fn copy_to(mut self, mut target: Connection) -> anyhow::Result<Copied> {
        let copied = self.fill(&mut target).await;
        // Before any file is renamed or removed. Closing also takes away a failed copy's journal.
        let closed = target.close().await.and(self.connection.close().await);
        let copied = copied?;
        closed?;
        Ok(copied)
    }

    async fn fill(&mut self, target: &mut Connection) -> anyhow::Result<Copied> {
        target.migrate(self.format).await?;
        // Taking the row keeps out a replica that is connected.
        target.run("BEGIN; DELETE FROM service").await?;
        let has_games = !target.numbers("SELECT id FROM games LIMIT 1", &[]).await?.is_empty();
        ensure!(!has_games, "it has games already: restore into a new database");
        target.run("DELETE FROM events").await?;

        let counters = self.connection.fetch("SELECT * FROM service", &[]).await?;
        let [(clock, wall, serial, _)]: [(i64, i64, i64, i64); 1] =
            counters.try_into().map_err(|_| StoreError::Mixed)?;
        let ids = match self.format {
            1 => "SELECT id FROM games ORDER BY id",
            _ => "SELECT id FROM games WHERE id NOT IN (SELECT game FROM damaged WHERE is_deleted = 1)
                  ORDER BY id",
        };
        let mut copied = Copied::default();
        if self.format >= 3 {
            // A feed that is behind must still hear of deletions. A game that is set aside starts afresh.
            let sql = "SELECT * FROM events WHERE game = $1 AND length(event) = 0";
            let notes = match self.connection.fetch(sql, &[Int(DELETIONS)]).await {
                Err(StoreError::Damaged { .. }) if self.skips_damaged => Vec::new(),
                notes => notes?,
            };
            target.insert_events(&notes, self.format).await?;
        }
        for id in self.connection.numbers(ids, &[]).await? {
            match self.copy_game(id, serial, target).await? {
                Ok(()) => copied.games += 1,
                Err(cause) if self.skips_damaged => {
                    copied.skipped.push(format!("{id:016x}: {cause}"))
                }
                Err(cause) => bail!("game {id:016x} is damaged: {cause}. {ADVICE}"),
            }
        }
        let sql =
            "INSERT INTO service SELECT $1, $2, $3, count(*) FROM games WHERE ended_at IS NULL";
        target.execute(sql, &[clock, wall, serial].map(Int)).await?;
        target.run("COMMIT").await?;
        Ok(copied)
    }

    /// The inner error is damage to this game alone.
    async fn copy_game(
        &mut self,
        id: i64,
        last_serial: i64,
        target: &mut Connection,
    ) -> Result<Result<(), String>, StoreError> {
        let (row, listed, events) = match self.read_game(id).await {
            Err(StoreError::Damaged { cause, .. }) => return Ok(Err(cause)),
            read => read?,
        };
        let (_, serial, settings, tokens, origin, created_at, first, second, result, wake, end) =
            row;
        if events.iter().map(|event| event.0).chain([serial]).any(|it| it > last_serial) {
            return Err(StoreError::Mixed);
        }
        let details = listed.as_ref().and_then(|listed| listed.0.0.clone());
        let game = GameRow { id, settings, tokens, origin, created_at, details };
        let encoded: Vec<_> = events.iter().map(|event| event.3.clone()).collect();
        if let Err(cause) = (self.verify)(game.clone(), &encoded) {
            return Ok(Err(cause));
        }
        let sql = format!(
            "INSERT INTO games ({FIRST_COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)"
        );
        let fixed = [Int(id), Int(serial), Bytes(&game.settings), Bytes(&game.tokens), Int(origin)];
        let named = [Text(&first), Text(&second), Text(&result), MaybeInt(wake), MaybeInt(end)];
        target
            .execute(AssertSqlSafe(sql), &[&fixed[..], &[Int(created_at)], &named].concat())
            .await?;
        target.insert_events(&events, self.format).await?;
        if let Some(listed) = listed {
            write_listed(target, id, listed).await?;
        }
        if self.format > 1 {
            let sql = "SELECT request_id, request FROM creations WHERE game = $1";
            for hashes in self.connection.fetch::<(Vec<u8>, Vec<u8>)>(sql, &[Int(id)]).await? {
                let values = [Bytes(&hashes.0), Bytes(&hashes.1), Int(id)];
                target.execute("INSERT INTO creations VALUES ($1, $2, $3)", &values).await?;
            }
        }
        Ok(Ok(()))
    }

    async fn read_game(&mut self, id: i64) -> Result<WholeGame, StoreError> {
        let (connection, key) = (&mut self.connection, [Int(id)]);
        let sql = format!("SELECT {FIRST_COLUMNS} FROM games WHERE id = $1");
        let gone = || StoreError::Damaged { game: Some(id), cause: "its row is gone".into() };
        let row = connection.fetch(AssertSqlSafe(sql), &key).await?.pop().ok_or_else(gone)?;
        if self.format < 3 {
            let sql = "SELECT *, CAST(NULL AS BIGINT), CAST(NULL AS BIGINT) FROM events
                       WHERE game = $1 AND number > 0 ORDER BY number";
            return Ok((row, None, connection.fetch(sql, &key).await?));
        }
        let sql = "SELECT details, coalesce(external_id, ''), coalesce(first_id, ''),
                   coalesce(second_id, ''), black, ending, awaited, changed_at FROM games WHERE id = $1";
        let listed = connection.fetch(sql, &key).await?.pop().ok_or_else(gone)?;
        let labels =
            connection.fetch("SELECT name, value FROM labels WHERE game = $1", &key).await?;
        let sql = "SELECT * FROM events WHERE game = $1 AND number > 0 ORDER BY number";
        Ok((row, Some((listed, labels.into_iter().collect())), connection.fetch(sql, &key).await?))
    }
}

async fn write_listed(
    target: &mut Connection,
    id: i64,
    (listed, labels): (Listed, Labels),
) -> Result<(), StoreError> {
    let (details, external_id, first_id, second_id, black, ending, awaited, changed_at) = listed;
    let sql =
        "UPDATE games SET details = $2, external_id = nullif($3, ''), first_id = nullif($4, ''),
               second_id = nullif($5, ''), black = $6, ending = $7, awaited = $8, changed_at = $9
               WHERE id = $1";
    let mut values = vec![Int(id), Bytes(details.as_deref().unwrap_or_default())];
    values.extend([&external_id, &first_id, &second_id].map(|it| Text(it)));
    values.extend([black, ending, awaited, changed_at].map(MaybeInt));
    target.execute(sql, &values).await?;
    for (name, value) in &labels {
        target
            .execute("INSERT INTO labels VALUES ($1, $2, $3)", &[Int(id), Text(name), Text(value)])
            .await?;
    }
    Ok(())
}
