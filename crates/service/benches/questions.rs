//! What a question costs the server, beside a health check and the library's own replay; and what
//! five times its capacity of dead-stone requests does to it. Name `cost` or `overload` for one part.

mod serving;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures::future::try_join_all;
use futures::stream;
use prost::Message;
use serving::{Server, quantile, random_games};
use tianyuan_rules::Record;
use tianyuan_service::{RulesClient, proto};
use tonic::Code;
use tonic::transport::Channel;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

const GAMES: usize = 20_000;
const MOVES: usize = 200;
const IN_FLIGHT: usize = 32;
const BATCH: usize = 1000;
const ROUNDS: usize = 7;

fn game(record: &Record, is_packed: bool) -> proto::Game {
    let (size, moves) = (record.start.size(), record.moves.iter().map(|&(_, mv)| mv));
    let game = proto::Game { rules: "chinese".into(), komi: Some(7.5), ..Default::default() };
    match is_packed {
        true => proto::Game {
            packed_moves: moves.filter_map(|mv| Some(size.action(mv)? as u32)).collect(),
            ..game
        },
        false => proto::Game { moves: moves.map(|mv| mv.to_string()).collect(), ..game },
    }
}

async fn check_health(channel: Channel) -> anyhow::Result<Duration> {
    let start = Instant::now();
    HealthClient::new(channel).check(HealthCheckRequest::default()).await?;
    Ok(start.elapsed())
}

/// Microseconds of the server's CPU for each of `GAMES` things that the work asks of it.
async fn cpu_each(
    server: &Server,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<f64> {
    let before = server.cpu_time()?;
    work.await?;
    Ok((server.cpu_time()? - before).as_secs_f64() * 1e6 / GAMES as f64)
}

async fn in_flight(call: impl AsyncFn(usize) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let caller = async |first| {
        for index in (first..GAMES).step_by(IN_FLIGHT) {
            call(index).await?;
        }
        Ok(())
    };
    try_join_all((0..IN_FLIGHT).map(caller)).await.map(drop)
}

fn check_answer(answer: Option<&proto::Answer>) -> anyhow::Result<()> {
    match answer.and_then(|answer| answer.kind.as_ref()) {
        Some(proto::answer::Kind::CheckMove(answer)) if answer.legal() => Ok(()),
        other => anyhow::bail!("a wrong answer: {other:?}"),
    }
}

/// Health check, replay, and a question alone, in a batch and in a stream.
async fn round(
    server: &Server,
    records: &[Record],
    requests: &[proto::CheckMoveRequest],
) -> anyhow::Result<[f64; 5]> {
    let channel = server.connect().await?;
    let client = || RulesClient::new(channel.clone());
    let questions = || {
        let kinds = requests.iter().cloned().map(proto::question::Kind::CheckMove);
        kinds
            .map(|kind| proto::Question { kind: Some(kind), ..Default::default() })
            .collect::<Vec<_>>()
    };
    let health = in_flight(async |_| check_health(channel.clone()).await.map(drop));
    let health = cpu_each(server, health).await?;
    let single = in_flight(async |index| {
        ensure!(client().check_move(requests[index].clone()).await?.get_ref().legal());
        Ok(())
    });
    let single = cpu_each(server, single).await?;

    let (start, moves) = (Instant::now(), records.iter().map(|it| it.replay().game.move_count()));
    ensure!(moves.sum::<usize>() == GAMES * MOVES);
    let replay = start.elapsed().as_secs_f64() * 1e6 / GAMES as f64;
    let batched = cpu_each(server, async {
        for questions in questions().chunks(BATCH) {
            let request = proto::AskBatchRequest { questions: questions.into() };
            let answers = client().ask_batch(request).await?.into_inner().answers;
            (0..BATCH).try_for_each(|index| check_answer(answers.get(index)))?;
        }
        Ok(())
    });
    let batched = batched.await?;
    let streamed = cpu_each(server, async {
        let requests =
            questions().into_iter().map(|it| proto::AskStreamRequest { question: Some(it) });
        let mut answers = client().ask_stream(stream::iter(requests)).await?.into_inner();
        for _ in 0..GAMES {
            check_answer(answers.message().await?.and_then(|it| it.answer).as_ref())?;
        }
        Ok(())
    });
    Ok([health, replay, single, batched, streamed.await?])
}

async fn cost(server: &Server) -> anyhow::Result<()> {
    let records = random_games(GAMES, MOVES)?;
    for (name, is_packed) in [("packed moves", true), ("moves as text", false)] {
        let ask = |record| proto::CheckMoveRequest {
            game: Some(game(record, is_packed)),
            r#move: "pass".into(),
        };
        let (requests, mut rounds) = (records.iter().map(ask).collect::<Vec<_>>(), Vec::new());
        for _ in 0..ROUNDS {
            rounds.push(round(server, &records, &requests).await?);
        }
        // Ratios are taken within a round, because shared machines change speed.
        let median = |figure: fn(&[f64; 5]) -> f64| {
            let mut figures: Vec<_> = rounds.iter().map(figure).collect();
            *figures.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
        };
        println!("{name}, {} bytes a question; µs of CPU:", requests[0].encoded_len());
        println!("{:8.1}  a health check", median(|it| it[0]));
        println!("{:8.1}  the library's replay", median(|it| it[1]));
        println!(
            "{:8.1}  alone, {:.2}× a health check",
            median(|it| it[2]),
            median(|it| it[2] / it[0])
        );
        println!(
            "{:8.1}  in a batch, {:.2}× the replay",
            median(|it| it[3]),
            median(|it| it[3] / it[1])
        );
        println!(
            "{:8.1}  in a stream, {:.2}× the replay",
            median(|it| it[4]),
            median(|it| it[4] / it[1])
        );
    }
    Ok(())
}

async fn overload(server: &Server) -> anyhow::Result<()> {
    let (channel, probes) = (server.connect().await?, server.connect().await?);
    let games: Arc<[_]> = random_games(50, MOVES)?.iter().map(|it| game(it, true)).collect();
    let score = |index: usize| {
        let game = Some(games[index % games.len()].clone());
        let (mut client, start) = (RulesClient::new(channel.clone()), Instant::now());
        async move {
            client
                .score(proto::ScoreRequest { game, ..Default::default() })
                .await
                .map(|_| start.elapsed())
        }
    };
    let (start, cores) = (Instant::now(), std::thread::available_parallelism()?.get());
    let callers = (0..cores).map(async |_| {
        let mut times = Vec::new();
        for index in 0..games.len() {
            times.push(score(index).await?);
        }
        anyhow::Ok(times)
    });
    let mut usual = try_join_all(callers).await?.concat();
    let capacity = usual.len() as f64 / start.elapsed().as_secs_f64();
    println!("capacity: {capacity:.0} counts a second, median {:.0?}", quantile(&mut usual, 0.5));

    let (mut calls, mut healths, mut memory) = (Vec::new(), Vec::new(), Vec::new());
    let mut ticks = tokio::time::interval(Duration::from_secs_f64(0.2 / capacity));
    let total = (60.0 * 5.0 * capacity) as usize;
    for index in 0..total {
        ticks.tick().await;
        calls.push(tokio::spawn(score(index)));
        healths.push(tokio::spawn(check_health(probes.clone())));
        if (index + 1) % (total / 6) == 0 {
            memory.push(server.megabytes("VmRSS")?.round());
        }
    }
    let ended = Instant::now();
    let codes = try_join_all(calls)
        .await?
        .into_iter()
        .map(|it| it.map_or_else(|it| it.code(), |_| Code::Ok));
    let (drained, codes, after) = (ended.elapsed(), codes.collect::<Vec<_>>(), score(0).await?);
    let count = |code| codes.iter().filter(|&&it| it == code).count();
    let (counted, refused) = (count(Code::Ok), count(Code::ResourceExhausted));
    ensure!(counted + refused == total, "some calls failed otherwise");
    let mut healths = try_join_all(healths).await?.into_iter().collect::<Result<Vec<_>, _>>()?;
    println!("a minute at five times that: {counted} counted, {refused} refused");
    println!("MB every ten seconds: {memory:?}");
    println!(
        "health: median {:.1?}, slowest {:.1?}",
        quantile(&mut healths, 0.5),
        healths.last().context("none")?
    );
    println!("the last answer came {drained:.0?} after the load; the next count took {after:.0?}");
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let part = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    if part.as_deref() != Some("overload") {
        cost(&Server::start()?).await?;
    }
    if part.as_deref() != Some("cost") {
        overload(&Server::start()?).await?;
    }
    Ok(())
}
