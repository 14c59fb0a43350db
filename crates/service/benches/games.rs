//! Holds 10,000 open 19×19 games with a clock, and plays 30 moves in every one, or as many as its
//! argument says. It does so with nobody watching, with a watcher for each game, and with one feed.
//! `TIANYUAN_PEER` names another build of `tianyuan` for the first two.

mod serving;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures::future::try_join_all;
use serving::{Server, quantile, random_games};
use tianyuan_rules::{Color, Record};
use tianyuan_service::proto::game_change::Kind;
use tianyuan_service::{GameClient, proto, request_id};
use tokio::task::JoinHandle;

const GAMES: usize = 10_000;
/// Each has a connection and one move under way, and goes round its share of the games.
const CALLERS: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Watched {
    ByNobody,
    OneByOne,
    ByOneFeed,
}

struct Table {
    created: proto::CreateGameResponse,
    game: proto::GameState,
    record: Record,
}

type Watcher = JoinHandle<anyhow::Result<()>>;

async fn open(mut client: GameClient, record: Record) -> anyhow::Result<Table> {
    let time = proto::TimeControl {
        kind: proto::ClockKind::Chinese.into(),
        main_seconds: 3600.0,
        ..Default::default()
    };
    let request = proto::CreateGameRequest {
        settings: Some(proto::GameSettings { time: Some(time), ..Default::default() }),
        first_name: Some("Black".into()),
        second_name: Some("White".into()),
        request_id: request_id(),
        ..Default::default()
    };
    let mut created = client.create_game(request).await?.into_inner();
    Ok(Table { game: created.game.take().context("no game")?, created, record })
}

async fn watch_one(mut client: GameClient, table: &Table) -> anyhow::Result<Watcher> {
    let request =
        proto::WatchGameRequest { game_id: table.game.game_id.clone(), ..Default::default() };
    let mut stream = client.watch_game(request).await?.into_inner();
    let (mut moves, length) = (0, table.record.moves.len());
    Ok(tokio::spawn(async move {
        while moves < length {
            moves += stream.message().await?.context("a stream ended early")?.events.len();
        }
        Ok(())
    }))
}

/// It fails unless each game's events come in order, with none missed or doubled.
async fn watch_all(mut client: GameClient, tables: &[&Table]) -> anyhow::Result<Watcher> {
    let mut stream = client.watch_games(proto::WatchGamesRequest::default()).await?.into_inner();
    let seen = tables.iter().map(|table| (table.game.game_id.clone(), table.game.event_count));
    let mut seen = HashMap::<_, _>::from_iter(seen);
    let mut left: usize = tables.iter().map(|table| table.record.moves.len()).sum();
    Ok(tokio::spawn(async move {
        while left > 0 {
            for change in stream.message().await?.context("the feed ended")?.changes {
                let last = seen.get_mut(&change.game_id).context("a game that is not ours")?;
                (*last, left) = (*last + 1, left - 1);
                ensure!(matches!(change.kind, Some(Kind::Event(event)) if event.number == *last));
            }
        }
        Ok(())
    }))
}

/// Returns how long each move took.
async fn play(
    mut client: GameClient,
    tables: Vec<Table>,
    length: usize,
) -> anyhow::Result<Vec<Duration>> {
    let mut waits = Vec::new();
    for turn in 0..length * tables.len() {
        let (index, table) = (turn / tables.len(), &tables[turn % tables.len()]);
        let (color, mv) = table.record.moves[index];
        let (role, token) = match color {
            Color::Black => (proto::Role::Black, &table.created.first_token),
            Color::White => (proto::Role::White, &table.created.second_token),
        };
        let request = proto::PlayRequest {
            game_id: table.game.game_id.clone(),
            role: role.into(),
            token: token.clone(),
            move_number: index as u32 + 1,
            r#move: mv.to_string(),
            request_id: request_id(),
        };
        let sent = Instant::now();
        let answer = client.play(request).await?.into_inner();
        waits.push(sent.elapsed());
        ensure!(answer.game.is_some_and(|game| game.move_count as usize == index + 1));
    }
    Ok(waits)
}

/// Returns the moves a second, until the last has been seen.
async fn measure(server: Server, records: &[Record], watched: Watched) -> anyhow::Result<f64> {
    let callers = try_join_all(records.chunks(GAMES / CALLERS).map(async |records| {
        let client = GameClient::new(server.connect().await?);
        let tables = records.iter().map(|record| open(client.clone(), record.clone()));
        anyhow::Ok((try_join_all(tables).await?, client))
    }))
    .await?;
    let tables =
        callers.iter().flat_map(|(tables, client)| tables.iter().map(move |it| (it, client)));
    let watchers = match watched {
        Watched::ByNobody => Vec::new(),
        Watched::OneByOne => {
            try_join_all(tables.map(|(it, client)| watch_one(client.clone(), it))).await?
        }
        Watched::ByOneFeed => {
            let client = GameClient::new(server.connect().await?);
            vec![watch_all(client, &Vec::from_iter(tables.map(|(table, _)| table))).await?]
        }
    };
    println!("{watched:?}: {GAMES} games, before any move: {:.0} MB", server.megabytes("VmRSS")?);

    let (start, cpu, length) = (Instant::now(), server.cpu_time()?, records[0].moves.len());
    let callers =
        callers.into_iter().map(|(tables, client)| tokio::spawn(play(client, tables, length)));
    let waits = try_join_all(callers).await?.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    try_join_all(watchers).await?.into_iter().collect::<anyhow::Result<()>>()?;
    let (mut waits, moves) = (waits.concat(), (GAMES * length) as u32);
    let rate = f64::from(moves) / start.elapsed().as_secs_f64();
    let [median, most] = [0.5, 0.99].map(|share| quantile(&mut waits, share));
    println!("  {rate:.0} moves a second; median {median:.1?}, 99% within {most:.1?}");
    println!("  {:.0?} of the server's CPU a move", (server.cpu_time()? - cpu) / moves);
    println!("  {:.0} MB at most", server.megabytes("VmHWM")?);
    println!("  {} bytes a move in SQLite", server.stored_bytes()? / u64::from(moves));
    Ok(rate)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let length = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(30);
    let records = random_games(GAMES, length)?;
    let peer =
        || std::env::var("TIANYUAN_PEER").map_or_else(|_| Server::start(), |it| Server::of(&it));
    let alone = measure(peer()?, &records, Watched::ByNobody).await?;
    let each = measure(peer()?, &records, Watched::OneByOne).await?;
    let feed = measure(Server::start()?, &records, Watched::ByOneFeed).await?;
    let [each, alone] = [each, alone].map(|rate| 100.0 * feed / rate);
    println!(
        "One feed has {each:.0}% of the moves with a watcher each, and {alone:.0}% of those with none"
    );
    Ok(())
}
