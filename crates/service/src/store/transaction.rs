//! A turn at the store, during which no other replica writes, and the service's own clock.
//!
//! That clock runs only while some replica has turns. So an outage, of the service or of its
//! database, is charged to no player, and no replica's own time of day matters.

use std::time::{Duration, Instant, SystemTime};

use sqlx::{Any, AnyConnection, AssertSqlSafe, Connection, query, query_as, query_scalar};

use super::{Database, StoreError, events_of};

/// How often the clock is written while games are open, in milliseconds. A crash gives the player
/// to move at most this much back.
const HEARTBEAT: i64 = 500;
/// A longer silence than this was an outage.
const LONGEST_SILENCE: i64 = 2000;
/// So was a wait for the store that is longer than this, since no move could be made in it.
const SLOWEST_TURN: i64 = 250;
/// Events under this game say that another was deleted.
const DELETIONS: i64 = 0;

/// What never changes of a game.
#[derive(Clone)]
pub(crate) struct GameRow {
    pub id: i64,
    pub settings: Vec<u8>,
    pub tokens: Vec<u8>,
    pub origin: i64,
    pub created_at: i64,
}

/// What is kept beside a game's events, to find it by.
pub(crate) struct Listing<'a> {
    pub names: [&'a str; 2],
    pub result: String,
    pub wake: Option<Duration>,
}

/// What another replica has done to a game.
pub(crate) enum Change {
    Event(Vec<u8>),
    Deleted,
}

pub(crate) struct Transaction<'c> {
    inner: sqlx::Transaction<'c, Any>,
    clock: i64,
    wall: i64,
    is_heartbeat_due: bool,
    first_serial: i64,
    serial: i64,
    pub open_games: i64,
    has_written: bool,
    /// Serial, game, number and event, to be written together.
    events: Vec<(i64, i64, i64, Vec<u8>)>,
}

impl<'c> Transaction<'c> {
    /// `last_turn` is how long the one before took. A replica that has just connected has had none,
    /// and cannot know that anybody was up a moment ago.
    pub async fn begin(
        database: &Database,
        connection: &'c mut AnyConnection,
        last_turn: Option<Duration>,
    ) -> Result<Transaction<'c>, StoreError> {
        let (begin, read) = match database.is_sqlite {
            true => ("BEGIN IMMEDIATE", "SELECT clock, wall, serial, open_games, -1 FROM service"),
            false => (
                "BEGIN ISOLATION LEVEL READ COMMITTED",
                "WITH locked AS MATERIALIZED (SELECT * FROM service FOR UPDATE)
                 SELECT clock, wall, serial, open_games,
                        (extract(epoch FROM clock_timestamp()) * 1000)::bigint FROM locked",
            ),
        };
        let asked = Instant::now();
        let mut inner = connection.begin_with(begin).await?;
        let rows: Vec<(i64, i64, i64, i64, i64)> = query_as(read).fetch_all(&mut *inner).await?;
        let [(clock, then, serial, open_games, wall)] = rows[..] else {
            return Err(StoreError::Mixed);
        };
        let own = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        let wall = if wall < 0 { own() } else { wall };
        let held_up = [last_turn.unwrap_or_default(), asked.elapsed()].map(millis);
        let held_up: i64 = held_up.into_iter().filter(|&time| time > SLOWEST_TURN).sum();
        let passed = Some(wall - then)
            .filter(|gap| last_turn.is_some() && (0..=LONGEST_SILENCE).contains(gap));
        Ok(Transaction {
            inner,
            clock: clock + (passed.unwrap_or(0) - held_up).max(0),
            wall,
            is_heartbeat_due: held_up > 0 || passed.is_none_or(|passed| passed >= HEARTBEAT),
            first_serial: serial,
            serial,
            open_games,
            has_written: false,
            events: Vec::new(),
        })
    }

    /// The service's clock.
    pub fn now(&self) -> Duration {
        Duration::from_millis(self.clock as u64)
    }

    /// The last serial given out before this turn.
    pub fn first_serial(&self) -> i64 {
        self.first_serial
    }

    pub async fn changes_after(&mut self, serial: i64) -> Result<Vec<(i64, Change)>, StoreError> {
        let sql = "SELECT game, number, event FROM events WHERE serial > $1 ORDER BY serial";
        let rows: Vec<(i64, i64, Vec<u8>)> =
            query_as(sql).bind(serial).fetch_all(&mut *self.inner).await?;
        let change = |(game, number, event)| match game {
            DELETIONS => (number, Change::Deleted),
            _ => (game, Change::Event(event)),
        };
        Ok(rows.into_iter().map(change).collect())
    }

    /// A game and all its events.
    pub async fn load(&mut self, id: i64) -> Result<Option<(GameRow, Vec<Vec<u8>>)>, StoreError> {
        let sql = "SELECT settings, tokens, origin, created_at FROM games WHERE id = $1";
        let row = query_as(sql).bind(id).fetch_optional(&mut *self.inner).await?;
        let Some((settings, tokens, origin, created_at)) = row else { return Ok(None) };
        let events = events_of(&mut *self.inner, id, 0, i32::MAX as usize).await?;
        Ok(Some((GameRow { id, settings, tokens, origin, created_at }, events)))
    }

    /// Adds a game that is due at once, until it is [relisted](Self::relist).
    pub async fn insert(
        &mut self,
        id: i64,
        settings: Vec<u8>,
        tokens: Vec<u8>,
    ) -> Result<GameRow, StoreError> {
        let row = GameRow { id, settings, tokens, origin: self.clock, created_at: self.wall };
        let sql = "INSERT INTO games VALUES ($1, $2, $3, $4, $5, $6, '', '', '', $5, NULL)";
        let insert = query(sql).bind(id).bind(self.next_serial()).bind(&row.settings[..]);
        let insert = insert.bind(&row.tokens[..]).bind(row.origin).bind(row.created_at);
        insert.execute(&mut *self.inner).await?;
        self.open_games += 1;
        Ok(row)
    }

    pub fn append(&mut self, game: i64, number: usize, event: Vec<u8>) {
        let serial = self.next_serial();
        self.events.push((serial, game, number as i64, event));
    }

    pub async fn relist(&mut self, id: i64, listing: Listing<'_>) -> Result<(), StoreError> {
        let Listing { names: [first, second], result, wake } = listing;
        let sql = "UPDATE games SET first_name = $2, second_name = $3, result = $4, wake = $5,
                   ended_at = $6 WHERE id = $1";
        let update = query(sql).bind(id).bind(first).bind(second).bind(result);
        let update = update.bind(wake.map(millis)).bind(wake.is_none().then_some(self.wall));
        update.execute(&mut *self.inner).await?;
        self.has_written = true;
        Ok(())
    }

    pub async fn postpone(&mut self, id: i64, by: Duration) -> Result<(), StoreError> {
        let update = query("UPDATE games SET wake = $2 WHERE id = $1").bind(id);
        update.bind(self.clock + millis(by)).execute(&mut *self.inner).await?;
        self.has_written = true;
        Ok(())
    }

    /// Some games whose deadline may have come.
    pub async fn due(&mut self) -> Result<Vec<i64>, StoreError> {
        let sql = "SELECT id FROM games WHERE wake <= $1 ORDER BY wake LIMIT 500";
        Ok(query_scalar(sql).bind(self.clock).fetch_all(&mut *self.inner).await?)
    }

    /// Some games that have been over for longer than this.
    pub async fn expired(&mut self, age: Duration) -> Result<Vec<i64>, StoreError> {
        let select = query_scalar("SELECT id FROM games WHERE ended_at < $1 LIMIT 100");
        Ok(select.bind(self.wall.saturating_sub(millis(age))).fetch_all(&mut *self.inner).await?)
    }

    pub async fn delete(&mut self, id: i64) -> Result<(), StoreError> {
        for sql in ["DELETE FROM events WHERE game = $1", "DELETE FROM games WHERE id = $1"] {
            query(sql).bind(id).execute(&mut *self.inner).await?;
        }
        self.events.retain(|&(_, game, ..)| game != id);
        let serial = self.next_serial();
        self.events.push((serial, DELETIONS, id, Vec::new()));
        Ok(())
    }

    /// Drops the notes of deletions up to a serial that every replica has seen.
    pub async fn forget_deletions(&mut self, serial: i64) -> Result<(), StoreError> {
        let delete = query("DELETE FROM events WHERE game = $1 AND serial + 0 <= $2");
        delete.bind(DELETIONS).bind(serial).execute(&mut *self.inner).await?;
        Ok(())
    }

    /// Returns the last serial given out.
    pub async fn commit(mut self) -> Result<i64, StoreError> {
        // Statements are prepared once for each length, so the lengths are powers of two.
        let mut events = &self.events[..];
        while let Some(power) = events.len().min(256).checked_ilog2() {
            let (rows, rest) = events.split_at(1 << power);
            let places = (0..rows.len()).map(|row| 4 * row);
            let places = places.map(|n| format!("(${},${},${},${})", n + 1, n + 2, n + 3, n + 4));
            let sql = format!("INSERT INTO events VALUES {}", places.collect::<Vec<_>>().join(","));
            let insert = rows.iter().fold(query(AssertSqlSafe(sql)), |insert, row| {
                insert.bind(row.0).bind(row.1).bind(row.2).bind(&row.3[..])
            });
            insert.execute(&mut *self.inner).await?;
            events = rest;
        }
        if self.has_written || self.is_heartbeat_due && self.open_games > 0 {
            let sql = "UPDATE service SET clock = $1, wall = $2, serial = $3, open_games = $4";
            let update = query(sql).bind(self.clock).bind(self.wall).bind(self.serial);
            update.bind(self.open_games).execute(&mut *self.inner).await?;
        }
        self.inner.commit().await?;
        Ok(self.serial)
    }

    fn next_serial(&mut self) -> i64 {
        (self.serial, self.has_written) = (self.serial + 1, true);
        self.serial
    }
}

fn millis(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}
