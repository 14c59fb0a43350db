//! `tianyuan bench`.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use serde::Serialize;
use tianyuan_rules::{Batch, BatchConfig, BatchError, Buffers, Game, Reset, Rules, Size};

use crate::Exit;

#[derive(clap::Args)]
pub struct Bench {
    /// The board, such as 9 or 9x13
    #[arg(long, default_value = "19")]
    size: Size,
    /// The threads to use
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The games in the batch
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=1 << 18))]
    games: u32,
    /// The least time for each figure
    #[arg(long, default_value = "1", value_parser = seconds)]
    seconds: Duration,
    /// The rules of play
    #[arg(long, value_name = "NAME", default_value = "chinese")]
    rules: Rules,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

#[derive(Serialize)]
struct Figures {
    width: usize,
    height: usize,
    threads: u16,
    games: u32,
    steps_per_second: u64,
    observed_steps_per_second: u64,
    playouts_per_second: u64,
    replayed_moves_per_second: u64,
}

impl Bench {
    pub fn run(self) -> anyhow::Result<Exit> {
        let figures = Figures {
            width: self.size.width(),
            height: self.size.height(),
            threads: self.threads,
            games: self.games,
            steps_per_second: self.steps(false)?,
            observed_steps_per_second: self.steps(true)?,
            playouts_per_second: self.on_each_thread(|seed| self.playouts(seed))?,
            replayed_moves_per_second: self.on_each_thread(|seed| self.replays(seed))?,
        };
        let mut out = io::stdout();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&figures)?)?;
        } else {
            writeln!(
                out,
                "{}, {} rules, {} games, threads: {}",
                self.size,
                self.rules.name(),
                self.games,
                self.threads
            )?;
            writeln!(out, "{:>12} steps a second", figures.steps_per_second)?;
            writeln!(
                out,
                "{:>12} steps a second with 17 planes",
                figures.observed_steps_per_second
            )?;
            writeln!(out, "{:>12} playouts a second", figures.playouts_per_second)?;
            writeln!(out, "{:>12} moves a second in replays", figures.replayed_moves_per_second)?;
        }
        Ok(Exit::Success)
    }

    /// A step is a random legal action, then the exact legal mask, the reward and the end flags.
    fn steps(&self, observed: bool) -> Result<u64, BatchError> {
        let mut config = BatchConfig::new(self.games as usize, self.size, self.rules);
        config.threads = self.threads.into();
        let (games, rounds) = (config.games, config.max_moves);
        let mut observations =
            vec![0; if observed { games * config.planes.values(self.size) } else { 0 }];
        let (mut actions, mut legal) = (vec![0; games], vec![0; games * self.size.actions()]);
        let (mut rewards, mut terminated, mut truncated) =
            (vec![0.0; games], vec![false; games], vec![false; games]);
        let mut batch = Batch::new(config)?;
        // The games start together, so only rounds of a whole game weigh openings and endings fairly.
        self.rate(|| {
            for _ in 0..rounds {
                batch.sample_actions(&mut actions)?;
                let mut buffers = Buffers::default();
                buffers.legal = Some(&mut legal);
                buffers.observations = observed.then_some(&mut observations);
                buffers.rewards = Some(&mut rewards);
                buffers.terminated = Some(&mut terminated);
                buffers.truncated = Some(&mut truncated);
                batch.step(&actions, buffers)?;
                black_box((&legal, &observations, &rewards));
            }
            Ok(games * rounds)
        })
    }

    /// Adds up the rates of threads that each have their own seed.
    fn on_each_thread(
        &self,
        rate: impl Fn(u64) -> Result<u64, BatchError> + Sync,
    ) -> anyhow::Result<u64> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.into()).build()?;
        Ok(pool
            .broadcast(|thread| rate(thread.index() as u64))
            .into_iter()
            .sum::<Result<_, _>>()?)
    }

    fn playouts(&self, seed: u64) -> Result<u64, BatchError> {
        const ROUND: usize = 100;
        let (game, mut seeds) = (Game::new(self.size, self.rules), seed << 32..);
        self.rate(|| {
            seeds.by_ref().take(ROUND).for_each(|seed| _ = black_box(game.playout(seed)));
            Ok(ROUND)
        })
    }

    /// Judges records of random games, as long as real ones, and too many to learn their branches by heart.
    fn replays(&self, seed: u64) -> Result<u64, BatchError> {
        let mut config = BatchConfig::new(256, self.size, self.rules);
        (config.seed, config.reset, config.threads) = (seed, Reset::Never, 1);
        let (mut actions, mut batch) = (vec![0; config.games], Batch::new(config)?);
        for _ in 0..self.size.points() * 2 / 3 {
            batch.sample_actions(&mut actions)?;
            batch.step(&actions, Buffers::default())?;
        }
        let records: Vec<_> = batch.games().iter().map(Game::record).collect();
        self.rate(|| Ok(records.iter().map(|record| record.replay().game.move_count()).sum()))
    }

    /// Runs one round to warm the caches, then times whole rounds.
    fn rate(
        &self,
        mut round: impl FnMut() -> Result<usize, BatchError>,
    ) -> Result<u64, BatchError> {
        round()?;
        let (start, mut done) = (Instant::now(), 0);
        while done == 0 || start.elapsed() < self.seconds {
            done += round()?;
        }
        Ok((done as f64 / start.elapsed().as_secs_f64()) as u64)
    }
}
