//! Backing up and restoring. Both copy one snapshot game by game, and check each game on the way, so
//! they work between any two databases. A copy has its source's format, and the source is not written.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::connection::Value::{Bytes, Int, MaybeInt, Text};
use super::connection::{EventRow, FORMAT};
use super::{Connection, Database, GameRow, StoreError, files};

/// Says why a game cannot be played back, if it cannot.
pub(crate) type Verify = fn(GameRow, &[Vec<u8>]) -> Result<(), String>;

/// The columns of `games`.
type WholeRow =
    (i64, i64, Vec<u8>, Vec<u8>, i64, i64, String, String, String, Option<i64>, Option<i64>);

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
        let (row, events) = match self.read_game(id).await {
            Err(StoreError::Damaged { cause, .. }) => return Ok(Err(cause)),
            read => read?,
        };
        let (_, serial, settings, tokens, origin, created_at, first, second, result, wake, end) =
            row;
        if events.iter().map(|event| event.0).chain([serial]).any(|it| it > last_serial) {
            return Err(StoreError::Mixed);
        }
        let game = GameRow { id, settings, tokens, origin, created_at };
        let encoded: Vec<_> = events.iter().map(|event| event.3.clone()).collect();
        if let Err(cause) = (self.verify)(game.clone(), &encoded) {
            return Ok(Err(cause));
        }
        let sql = "INSERT INTO games VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
        let fixed = [Int(id), Int(serial), Bytes(&game.settings), Bytes(&game.tokens), Int(origin)];
        let listed = [Text(&first), Text(&second), Text(&result), MaybeInt(wake), MaybeInt(end)];
        target.execute(sql, &[&fixed[..], &[Int(created_at)], &listed].concat()).await?;
        target.insert_events(&events).await?;
        if self.format > 1 {
            let sql = "SELECT request_id, request FROM creations WHERE game = $1";
            for hashes in self.connection.fetch::<(Vec<u8>, Vec<u8>)>(sql, &[Int(id)]).await? {
                let values = [Bytes(&hashes.0), Bytes(&hashes.1), Int(id)];
                target.execute("INSERT INTO creations VALUES ($1, $2, $3)", &values).await?;
            }
        }
        Ok(Ok(()))
    }

    async fn read_game(&mut self, id: i64) -> Result<(WholeRow, Vec<EventRow>), StoreError> {
        let row =
            self.connection.fetch("SELECT * FROM games WHERE id = $1", &[Int(id)]).await?.pop();
        let gone = || StoreError::Damaged { game: Some(id), cause: "its row is gone".into() };
        let sql = "SELECT * FROM events WHERE game = $1 AND number > 0 ORDER BY number";
        Ok((row.ok_or_else(gone)?, self.connection.fetch(sql, &[Int(id)]).await?))
    }
}
