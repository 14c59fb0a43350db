//! Holds 10,000 open 19×19 games with a clock and a watcher each, and plays 30 moves in every one, or
//! as many as its argument says.

mod serving;

use std::time::Instant;

use anyhow::{Context, ensure};
use futures::future::try_join_all;
use serving::{Server, quantile, random_games};
use tianyuan_rules::{Color, Record};
use tianyuan_service::{GameClient, proto, request_id};
use tokio::task::JoinHandle;

const GAMES: usize = 10_000;
/// Each has a connection and one move under way, and goes round its share of the games.
const CALLERS: usize = 250;

struct Table {
    created: proto::CreateGameResponse,
    id: String,
    record: Record,
    watcher: JoinHandle<anyhow::Result<()>>,
}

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
    };
    let created = client.create_game(request).await?.into_inner();
    let id = created.game.as_ref().context("no game")?.game_id.clone();
    let request = proto::WatchGameRequest { game_id: id.clone(), ..Default::default() };
    let mut stream = client.watch_game(request).await?.into_inner();
    let (mut moves, length) = (0, record.moves.len());
    let watcher = tokio::spawn(async move {
        while moves < length {
            moves += stream.message().await?.context("a stream ended early")?.events.len();
        }
        Ok(())
    });
    Ok(Table { created, id, record, watcher })
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let length = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(30);
    let (server, records) = (Server::start()?, random_games(GAMES, length)?);
    let callers = try_join_all(records.chunks(GAMES / CALLERS).map(async |records| {
        let client = GameClient::new(server.connect().await?);
        let tables = records.iter().map(|record| open(client.clone(), record.clone()));
        anyhow::Ok((try_join_all(tables).await?, client))
    }))
    .await?;
    println!("{GAMES} games and watchers, before any move: {:.0} MB", server.megabytes("VmRSS")?);

    let (start, cpu) = (Instant::now(), server.cpu_time()?);
    let callers = callers.into_iter().map(|(tables, mut client)| {
        tokio::spawn(async move {
            let mut waits = Vec::new();
            for turn in 0..length * tables.len() {
                let (index, table) = (turn / tables.len(), &tables[turn % tables.len()]);
                let (color, mv) = table.record.moves[index];
                let (role, token) = match color {
                    Color::Black => (proto::Role::Black, &table.created.first_token),
                    Color::White => (proto::Role::White, &table.created.second_token),
                };
                let request = proto::PlayRequest {
                    game_id: table.id.clone(),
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
            for table in tables {
                table.watcher.await??;
            }
            Ok(waits)
        })
    });
    let waits = try_join_all(callers).await?.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    let (mut waits, moves) = (waits.concat(), (GAMES * length) as u32);
    println!(
        "{:.0} moves a second, each seen by its watcher; median {:.1?}, 99% within {:.1?}",
        f64::from(moves) / start.elapsed().as_secs_f64(),
        quantile(&mut waits, 0.5),
        quantile(&mut waits, 0.99),
    );
    println!("{:.0?} of the server's CPU a move", (server.cpu_time()? - cpu) / moves);
    println!("{:.0} MB at most", server.megabytes("VmHWM")?);
    println!("{} bytes a move in SQLite", server.stored_bytes()? / u64::from(moves));
    Ok(())
}
