//! `tianyuan bench`.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::Serialize;
use tianyuan_rules::{Batch, BatchConfig, BatchError, Buffers, Game, Rules, Size};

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
}

impl Bench {
    pub fn run(self) -> anyhow::Result<Exit> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.into()).build()?;
        let figures = Figures {
            width: self.size.width(),
            height: self.size.height(),
            threads: self.threads,
            games: self.games,
            steps_per_second: pool.install(|| self.steps(false))?,
            observed_steps_per_second: pool.install(|| self.steps(true))?,
            playouts_per_second: pool
                .broadcast(|thread| self.playouts(thread.index()))
                .iter()
                .sum(),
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
        }
        Ok(Exit::Success)
    }

    /// A step is a random legal action, then the exact legal mask, the reward and the end flags.
    fn steps(&self, observed: bool) -> Result<u64, BatchError> {
        let config = BatchConfig::new(self.games as usize, self.size, self.rules);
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

    fn playouts(&self, thread: usize) -> u64 {
        const ROUND: usize = 100;
        let (game, mut rng) =
            (Game::new(self.size, self.rules), Xoshiro256PlusPlus::seed_from_u64(thread as u64));
        let Ok(rate) = self.rate(|| {
            (0..ROUND).for_each(|_| _ = black_box(game.playout(&mut rng)));
            Ok::<_, std::convert::Infallible>(ROUND)
        });
        rate
    }

    /// Runs one round to warm the caches, then times whole rounds.
    fn rate<E>(&self, mut round: impl FnMut() -> Result<usize, E>) -> Result<u64, E> {
        round()?;
        let (start, mut done) = (Instant::now(), 0);
        while done == 0 || start.elapsed() < self.seconds {
            done += round()?;
        }
        Ok((done as f64 / start.elapsed().as_secs_f64()) as u64)
    }
}
