//! Finding games by what is kept beside their events.

use sqlx::AssertSqlSafe;

use super::connection::Parameters;
use super::connection::Value::{Int, Text};
use super::{Connection, Labels, StoreError};

const IS_OPEN: &str = "damaged.game IS NULL AND ended_at IS NULL";
const IS_OVER: &str = "damaged.game IS NULL AND ended_at IS NOT NULL";

/// An empty text asks for nothing.
#[derive(Clone, Copy)]
pub(crate) struct Filter<'a> {
    pub over: Option<bool>,
    pub player: &'a str,
    pub player_id: &'a str,
    pub external_id: &'a str,
    pub labels: &'a Labels,
    /// The player who is named above must be awaited.
    pub awaits_player: bool,
    /// Whether Black must be awaited, or White.
    pub awaits_black: Option<bool>,
    pub changed_since: Option<i64>,
    pub changed_before: Option<i64>,
    pub order: Order,
    /// The [key](Order::key) of the last game of the page before.
    pub after: Option<[i64; 2]>,
    pub most: usize,
}

impl Filter<'_> {
    /// Whether it asks by something that an [unlisted](unlisted) game lacks.
    pub fn needs_listing(&self) -> bool {
        let by_turn = self.awaits_player || self.awaits_black.is_some();
        by_turn
            || self.order != Order::Newest
            || self.changed_since.or(self.changed_before).is_some()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Newest,
    LatestChange,
    EarliestChange,
}

impl Order {
    pub fn key(self, game: &Summary) -> [i64; 2] {
        [if self == Order::Newest { game.serial } else { game.changed }, game.id]
    }
}

pub(crate) struct Summary {
    serial: i64,
    pub id: i64,
    pub settings: Vec<u8>,
    pub names: [String; 2],
    pub result: String,
    pub created_at: i64,
    pub is_damaged: bool,
    pub details: Option<Vec<u8>>,
    pub black: i64,
    pub ending: i64,
    /// A bit for each seat.
    pub awaited: i64,
    pub changed: i64,
    /// Whether its row is still as an earlier format left it, without colours, ending or turn.
    pub is_unlisted: bool,
}

pub(super) async fn find(
    connection: &mut Connection,
    filter: &Filter<'_>,
) -> Result<Vec<Summary>, StoreError> {
    if filter.order != Order::Newest {
        return by_change(connection, filter).await;
    }
    let mut before = filter.after.map_or(i64::MAX, |[serial, _]| serial);
    match by_serial(connection, ("<", before), filter).await {
        Err(StoreError::Damaged { .. }) => {}
        found => return found,
    }
    // One row at a time, leaving out those that cannot be read.
    let mut found = Vec::new();
    let next = "SELECT serial FROM games WHERE serial < $1 ORDER BY serial DESC LIMIT 1";
    while found.len() < filter.most
        && let Some(serial) = connection.numbers(next, &[Int(before)]).await?.pop()
    {
        before = serial;
        found.extend(unless_damaged(by_serial(connection, ("=", serial), filter).await)?);
    }
    Ok(found)
}

pub(super) async fn each(
    connection: &mut Connection,
    ids: &[i64],
) -> Result<Vec<Summary>, StoreError> {
    let (sql, mut found) = (select(&changed(), "AND id = $1"), Vec::new());
    for &id in ids {
        found.extend(unless_damaged(
            fetch(connection, sql.clone(), Parameters(vec![Int(id)])).await,
        )?);
    }
    Ok(found)
}

/// Some games whose rows are as an earlier format left them.
pub(super) async fn unlisted(connection: &mut Connection) -> Result<Vec<i64>, StoreError> {
    let sql =
        "SELECT id FROM games WHERE changed_at IS NULL AND id NOT IN (SELECT game FROM damaged)
               ORDER BY id LIMIT 200";
    connection.numbers(sql, &[]).await
}

fn unless_damaged(found: Result<Vec<Summary>, StoreError>) -> Result<Vec<Summary>, StoreError> {
    if let Err(StoreError::Damaged { .. }) = found { Ok(Vec::new()) } else { found }
}

async fn by_serial(
    connection: &mut Connection,
    (relation, serial): (&str, i64),
    filter: &Filter<'_>,
) -> Result<Vec<Summary>, StoreError> {
    let mut values = Parameters(vec![Int(filter.most as i64), Int(serial)]);
    let conditions = conditions(filter, &changed(), &mut values);
    let games = select(&changed(), &format!("AND serial {relation} $2 {conditions}"));
    fetch(connection, format!("{games} ORDER BY serial DESC LIMIT $1"), values).await
}

/// The row of a game that is over has its time, and an index. The open games are few enough to sort.
async fn by_change(
    connection: &mut Connection,
    filter: &Filter<'_>,
) -> Result<Vec<Summary>, StoreError> {
    let mut values = Parameters(vec![Int(filter.most as i64)]);
    let (relation, way) =
        if filter.order == Order::LatestChange { ("<", "DESC") } else { (">", "ASC") };
    let order = format!("ORDER BY changed {way}, id {way} LIMIT $1");
    let after = filter.after.map(|key| key.map(|part| values.bind(Int(part))).join(", "));
    let kinds = [
        ("ended_at IS NULL", changed()),
        ("ended_at IS NOT NULL", "coalesce(changed_at, ended_at)".into()),
    ];
    let [open, over] = kinds.map(|(kind, time)| {
        let conditions = conditions(filter, &time, &mut values);
        let after = after.as_ref().map(|key| format!("AND ({time}, id) {relation} ({key})"));
        select(&time, &format!("AND {kind} {conditions} {} {order}", after.unwrap_or_default()))
    });
    let sql = format!("SELECT * FROM ({open}) AS a UNION ALL SELECT * FROM ({over}) AS b {order}");
    fetch(connection, sql, values).await
}

/// A column of an open game's last event.
fn of_last_event(column: &str) -> String {
    let last = "FROM events WHERE events.game = id ORDER BY number DESC LIMIT 1";
    format!("CASE WHEN {IS_OPEN} THEN (SELECT events.{column} {last}) END")
}

fn changed() -> String {
    format!("coalesce({}, changed_at, ended_at, created_at)", of_last_event("happened_at"))
}

fn awaited() -> String {
    let last = of_last_event("awaited");
    format!("CASE WHEN {IS_OPEN} THEN coalesce({last}, games.awaited, 0) ELSE 0 END")
}

fn select(changed: &str, conditions: &str) -> String {
    format!(
        "SELECT serial, id, settings, first_name, second_name, result, created_at, damaged.game,
                details, coalesce(black, 0) AS seat, coalesce(ending, 0) AS cause, {} AS turn,
                {changed} AS changed, changed_at
         FROM games LEFT JOIN damaged ON damaged.game = id
         WHERE coalesce(is_deleted, 0) = 0 {conditions}",
        awaited()
    )
}

/// Each starts with `AND`.
fn conditions<'a>(filter: &Filter<'a>, changed: &str, values: &mut Parameters<'a>) -> String {
    let awaits = |seat: &str| format!("({}) & ({seat}) <> 0", awaited());
    let mut all =
        Vec::from_iter(filter.over.map(|over| if over { IS_OVER } else { IS_OPEN }.to_owned()));
    for (column, wanted) in [("name", filter.player), ("id", filter.player_id)] {
        if !wanted.is_empty() {
            let wanted = values.bind(Text(wanted));
            let seats = [("first", "1"), ("second", "2")].map(|(seat, bit)| {
                let turn = if filter.awaits_player { awaits(bit) } else { "1 = 1".into() };
                format!("{seat}_{column} = {wanted} AND {turn}")
            });
            all.push(format!("({})", seats.join(" OR ")));
        }
    }
    if !filter.external_id.is_empty() {
        all.push(format!("external_id = {}", values.bind(Text(filter.external_id))));
    }
    if let Some(is_black) = filter.awaits_black {
        let seat = if is_black { "black" } else { "3 - black" };
        all.push(format!("black > 0 AND {}", awaits(seat)));
    }
    // So that the index of open games is used.
    all.extend((filter.awaits_player || filter.awaits_black.is_some()).then(|| IS_OPEN.into()));
    for (relation, time) in [(">=", filter.changed_since), ("<", filter.changed_before)] {
        all.extend(time.map(|time| format!("{changed} {relation} {}", values.bind(Int(time)))));
    }
    let has_label = |label| format!("id IN (SELECT labels.game FROM labels WHERE {label})");
    let all = String::from_iter(all.iter().map(|condition| format!(" AND {condition}")));
    all + &with_labels(filter.labels, values, has_label)
}

/// A condition for each label, which `condition` makes of one on a row of `labels`.
pub(super) fn with_labels<'a>(
    labels: &'a Labels,
    values: &mut Parameters<'a>,
    condition: impl Fn(String) -> String,
) -> String {
    let each = labels.iter().map(|(name, value)| {
        let [name, value] = [name, value].map(|text| values.bind(Text(text)));
        format!(" AND {}", condition(format!("name = {name} AND value = {value}")))
    });
    each.collect()
}

async fn fetch(
    connection: &mut Connection,
    sql: String,
    values: Parameters<'_>,
) -> Result<Vec<Summary>, StoreError> {
    let rows = connection.fetch(AssertSqlSafe(sql), &values.0).await?.into_iter();
    let summaries = rows.map(|row| {
        let (
            serial,
            id,
            settings,
            first,
            second,
            result,
            created_at,
            aside,
            details,
            black,
            ending,
            awaited,
            changed,
            listed_at,
        ) = row;
        let (names, is_damaged) = ([first, second], Option::<i64>::is_some(&aside));
        Summary {
            serial,
            id,
            settings,
            names,
            result,
            created_at,
            is_damaged,
            details,
            black,
            ending,
            awaited,
            changed,
            is_unlisted: Option::<i64>::is_none(&listed_at) && !is_damaged,
        }
    });
    Ok(summaries.collect())
}
