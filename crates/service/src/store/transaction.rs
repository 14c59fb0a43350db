//! A turn at the store, during which no other replica writes, and the service's own clock.
//!
//! That clock runs only while some replica has turns. So an outage, of the service or of its
//! database, is charged to no player, and no replica's own time of day matters.

use std::time::{Duration, Instant, SystemTime};

use super::connection::Value::{Bytes, Int, MaybeInt, Text};
use super::connection::{EventRow, FORMAT};
use super::feed::entry_of;
use super::{Connection, Entry, Labels, StoreError, list};

/// How often the clock is written while games are open, in milliseconds. A crash gives the player
/// to move at most this much back.
const HEARTBEAT: i64 = 500;
/// A longer silence than this was an outage.
const LONGEST_SILENCE: i64 = 2000;
/// So was a wait for the store that is longer than this, since no move could be made in it.
const SLOWEST_TURN: i64 = 250;
/// Events under this game say that another was deleted, or if they hold the second, set aside.
pub(super) const DELETIONS: i64 = 0;
pub(super) const SET_ASIDE: &[u8] = &[1];

/// What a game has beside its events.
#[derive(Clone)]
pub(crate) struct GameRow {
    pub id: i64,
    pub settings: Vec<u8>,
    pub tokens: Vec<u8>,
    pub origin: i64,
    pub created_at: i64,
    pub details: Option<Vec<u8>>,
}

/// What is kept beside a game's events, to find it by.
pub(crate) struct Listing<'a> {
    pub names: [&'a str; 2],
    /// Once the game is over.
    pub result: Option<String>,
    pub wake: Option<Duration>,
    /// So that a game whose events are damaged still knows its referee.
    pub tokens: &'a [u8],
    pub details: Vec<u8>,
    pub player_ids: [&'a str; 2],
    pub black: i64,
    pub ending: i64,
    /// A bit for each seat.
    pub awaited: i64,
    /// The time from its creation to its last event, unless that event is of this transaction.
    pub last_event: Option<Duration>,
}

/// The hashes of a `CreateGame`'s request id, and of all that it asked for.
#[derive(Clone, Copy)]
pub(crate) struct Creation {
    pub request_id: [u8; 32],
    pub request: [u8; 32],
}

/// What has been done to a game.
pub(crate) enum Change {
    Event(Vec<u8>),
    Deleted,
    SetAside,
}

/// Unless it is committed, its connection must be closed.
pub(crate) struct Transaction<'c> {
    connection: &'c mut Connection,
    clock: i64,
    wall: i64,
    is_heartbeat_due: bool,
    first_serial: i64,
    serial: i64,
    pub open_games: i64,
    has_written: bool,
    /// To be written together.
    events: Vec<EventRow>,
}

impl<'c> Transaction<'c> {
    /// `last_turn` is how long the one before took. A replica that has just connected has had none,
    /// and cannot know that anybody was up a moment ago.
    pub async fn begin(
        connection: &'c mut Connection,
        last_turn: Option<Duration>,
    ) -> Result<Transaction<'c>, StoreError> {
        let (begin, read) = match connection.is_sqlite() {
            true => (
                "BEGIN IMMEDIATE",
                "SELECT clock, written_at, last_serial, open_games, -1 FROM service",
            ),
            false => (
                "BEGIN ISOLATION LEVEL READ COMMITTED",
                "WITH locked AS MATERIALIZED (SELECT * FROM service FOR UPDATE)
                 SELECT clock, written_at, last_serial, open_games,
                        (extract(epoch FROM clock_timestamp()) * 1000)::bigint FROM locked",
            ),
        };
        let asked = Instant::now();
        connection.run(begin).await?;
        let rows: Vec<(i64, i64, i64, i64, i64)> = connection.fetch(read, &[]).await?;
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
            connection,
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

    pub async fn changes_after(&mut self, serial: i64) -> Result<Vec<Entry>, StoreError> {
        let sql = "SELECT game, number, event FROM events WHERE serial > $1 ORDER BY serial";
        let change = |(game, number, event)| entry_of(game, number, event);
        Ok(self.connection.fetch(sql, &[Int(serial)]).await?.into_iter().map(change).collect())
    }

    /// The game that was created with this request id, and whether by this very request.
    pub async fn created_by(&mut self, it: &Creation) -> Result<Option<(i64, bool)>, StoreError> {
        let sql = "SELECT game, request FROM creations WHERE request_id = $1";
        let found = self.connection.fetch::<(i64, Vec<u8>)>(sql, &[Bytes(&it.request_id)]).await?;
        Ok(found.first().map(|(game, request)| (*game, *request == it.request)))
    }

    /// The game that has this external id.
    pub async fn known_as(&mut self, external_id: &str) -> Result<Option<i64>, StoreError> {
        let sql = "SELECT id FROM games WHERE external_id = $1";
        Ok(self.connection.numbers(sql, &[Text(external_id)]).await?.pop())
    }

    /// Adds a game that is due at once, until it is [relisted](Self::relist).
    pub async fn insert(
        &mut self,
        id: i64,
        settings: Vec<u8>,
        tokens: Vec<u8>,
        creation: Option<Creation>,
        (external_id, labels): (&str, &Labels),
    ) -> Result<GameRow, StoreError> {
        let (serial, origin, created_at) = (self.next_serial(), self.clock, self.wall);
        let sql = "INSERT INTO games (id, serial, settings, tokens, origin, created_at, first_name,
                                      second_name, result, wake, changed_at, external_id)
                   VALUES ($1, $2, $3, $4, $5, $6, '', '', '', $5, $6, nullif($7, ''))";
        let (fixed, times) = ([Bytes(&settings), Bytes(&tokens)], [Int(origin), Int(created_at)]);
        let values = [&[Int(id), Int(serial)][..], &fixed, &times, &[Text(external_id)]].concat();
        self.connection.execute(sql, &values).await?;
        for (name, value) in labels {
            let values = [Int(id), Text(name), Text(value)];
            self.connection.execute("INSERT INTO labels VALUES ($1, $2, $3)", &values).await?;
        }
        if let Some(Creation { request_id, request }) = &creation {
            let values = [Bytes(request_id), Bytes(request), Int(id)];
            self.connection.execute("INSERT INTO creations VALUES ($1, $2, $3)", &values).await?;
        }
        self.open_games += 1;
        Ok(GameRow { id, settings, tokens, origin, created_at, details: None })
    }

    pub fn append(&mut self, game: i64, number: i64, event: Vec<u8>, awaited: i64) {
        let serial = self.next_serial();
        self.events.push((serial, game, number, event, Some(self.wall), Some(awaited)));
    }

    pub async fn relist(&mut self, id: i64, listing: Listing<'_>) -> Result<(), StoreError> {
        // A game's time for expiring starts anew only with another result.
        let sql = "UPDATE games SET first_name = $2, second_name = $3, result = $4, wake = $5,
                   ended_at = CASE WHEN $4 = '' THEN NULL WHEN result = $4 THEN ended_at ELSE $6 END,
                   details = $7, first_id = nullif($8, ''), second_id = nullif($9, ''), black = $10,
                   ending = $11, awaited = $12, tokens = $15,
                   changed_at = coalesce($13, changed_at, ended_at, created_at + $14)
                   WHERE id = $1";
        let Listing { names, player_ids, last_event, .. } = listing;
        let values = [
            Int(id),
            Text(names[0]),
            Text(names[1]),
            Text(listing.result.as_deref().unwrap_or_default()),
            MaybeInt(listing.wake.map(millis)),
            Int(self.wall),
            Bytes(&listing.details),
            Text(player_ids[0]),
            Text(player_ids[1]),
            Int(listing.black),
            Int(listing.ending),
            Int(listing.awaited),
            MaybeInt(last_event.is_none().then_some(self.wall)),
            MaybeInt(last_event.map(millis)),
            Bytes(listing.tokens),
        ];
        self.has_written = true;
        self.connection.execute(sql, &values).await.map_err(|error| error.in_game(id))
    }

    /// Some games whose deadline may have come.
    pub async fn due(&mut self) -> Result<Vec<i64>, StoreError> {
        let sql = "SELECT id FROM games WHERE wake <= $1 AND id NOT IN (SELECT game FROM damaged)
                   ORDER BY wake LIMIT 500";
        self.connection.numbers(sql, &[Int(self.clock)]).await
    }

    pub async fn unlisted(&mut self) -> Result<Vec<i64>, StoreError> {
        list::unlisted(self.connection).await
    }

    /// Some games that have been over for longer than this.
    pub async fn expired(&mut self, age: Duration) -> Result<Vec<i64>, StoreError> {
        let sql =
            "SELECT id FROM games WHERE ended_at < $1 AND id NOT IN (SELECT game FROM damaged)
                   LIMIT 100";
        self.connection.numbers(sql, &[Int(self.wall.saturating_sub(millis(age)))]).await
    }

    /// Stops a game's timers and its counting as open. Says whether that is news.
    pub async fn set_aside(&mut self, id: i64) -> Result<bool, StoreError> {
        let sql = "INSERT INTO damaged VALUES ($1, 0) ON CONFLICT DO NOTHING RETURNING game";
        if self.connection.numbers(sql, &[Int(id)]).await?.is_empty() {
            return Ok(false);
        }
        // Adding nothing keeps the planner to the index by end, and away from the game's row.
        let sql = "SELECT id FROM games WHERE ended_at IS NULL AND id + 0 = $1";
        self.open_games -= self.connection.numbers(sql, &[Int(id)]).await?.len() as i64;
        self.note_removal(id, SET_ASIDE).await.map(|()| true)
    }

    /// Deletes a game that is set aside, as far as that can be done without reading its rows.
    pub async fn hide(&mut self, id: i64) -> Result<(), StoreError> {
        let hide = "UPDATE damaged SET is_deleted = 1 WHERE game = $1";
        for sql in [hide, "DELETE FROM creations WHERE game = $1"] {
            self.connection.execute(sql, &[Int(id)]).await?;
        }
        self.note_removal(id, &[]).await
    }

    pub async fn delete(&mut self, id: i64) -> Result<(), StoreError> {
        for sql in [
            "DELETE FROM events WHERE game = $1",
            "DELETE FROM games WHERE id = $1",
            "DELETE FROM creations WHERE game = $1",
            "DELETE FROM damaged WHERE game = $1",
            "DELETE FROM labels WHERE game = $1",
        ] {
            self.connection.execute(sql, &[Int(id)]).await.map_err(|error| error.in_game(id))?;
        }
        self.events.retain(|&(_, game, ..)| game != id);
        self.note_removal(id, &[]).await
    }

    /// Tells the other replicas, and the feed. A game has one such note at most, which is kept for good.
    async fn note_removal(&mut self, id: i64, kind: &[u8]) -> Result<(), StoreError> {
        let sql = "DELETE FROM events WHERE game = $1 AND number = $2";
        self.connection.execute(sql, &[Int(DELETIONS), Int(id)]).await?;
        self.events.retain(|&(_, game, number, ..)| (game, number) != (DELETIONS, id));
        self.append(DELETIONS, id, kind.into(), 0);
        Ok(())
    }

    /// Returns the last serial given out.
    pub async fn commit(self) -> Result<i64, StoreError> {
        self.connection.insert_events(&self.events, FORMAT).await?;
        if self.has_written || self.is_heartbeat_due && self.open_games > 0 {
            let sql =
                "UPDATE service SET clock = $1, written_at = $2, last_serial = $3, open_games = $4";
            let values = [self.clock, self.wall, self.serial, self.open_games].map(Int);
            self.connection.execute(sql, &values).await?;
        }
        self.connection.run("COMMIT").await.map(|()| self.serial)
    }

    fn next_serial(&mut self) -> i64 {
        (self.serial, self.has_written) = (self.serial + 1, true);
        self.serial
    }
}

fn millis(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}
