//! A `tianyuan serve` of a benchmark's own, on loopback, and what Linux says of it.
#![allow(dead_code, reason = "each benchmark uses its part")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::Context;
use tianyuan_rules::{Batch, BatchConfig, Buffers, Game, Record, Reset, Rules, Size};
use tonic::transport::Channel;

pub struct Server {
    process: Child,
    address: String,
    folder: PathBuf,
}

impl Server {
    /// Its games are in a new SQLite file on the disk of the build, unless `TIANYUAN_DB` says otherwise.
    pub fn start() -> anyhow::Result<Server> {
        Server::of(env!("CARGO_BIN_EXE_tianyuan"))
    }

    /// The same with any build of the program.
    pub fn of(program: &str) -> anyhow::Result<Server> {
        let folder =
            PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(std::process::id().to_string());
        fs::create_dir_all(&folder)?;
        let mut process = Command::new(program)
            .args(["serve", "--log-json", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"])
            .current_dir(&folder)
            .stderr(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(process.stderr.take().context("no log")?).lines();
        let address = lines.by_ref().map_while(Result::ok).find_map(|line| {
            Some(
                serde_json::from_str::<serde_json::Value>(&line).ok()?["grpc"].as_str()?.to_owned(),
            )
        });
        std::thread::spawn(|| lines.map_while(Result::ok).for_each(|line| eprintln!("{line}")));
        Ok(Server { address: address.context("the server did not start")?, process, folder })
    }

    pub async fn connect(&self) -> anyhow::Result<Channel> {
        Ok(Channel::from_shared(format!("http://{}", self.address))?.connect().await?)
    }

    /// `VmRSS` is the memory in use, and `VmHWM` the most that ever was.
    pub fn megabytes(&self, field: &str) -> anyhow::Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let line = status.lines().find(|line| line.starts_with(field)).context("no such field")?;
        Ok(line.split_whitespace().nth(1).context("no value")?.parse::<f64>()? * 1024.0 / 1e6)
    }

    /// The CPU time of all its threads so far, user and system.
    pub fn cpu_time(&self) -> anyhow::Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id()))?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let ticks: u64 = fields.skip(11).take(2).map(str::parse::<u64>).sum::<Result<_, _>>()?;
        Ok(Duration::from_millis(10 * ticks))
    }

    pub fn stored_bytes(&self) -> anyhow::Result<u64> {
        fs::read_dir(&self.folder)?.map(|file| Ok(file?.metadata()?.len())).sum()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait(), fs::remove_dir_all(&self.folder));
    }
}

/// Distinct random 19×19 games of exactly so many moves, which have not ended.
pub fn random_games(count: usize, moves: usize) -> anyhow::Result<Vec<Record>> {
    let mut config = BatchConfig::new(count + count / 10 + 8, Size::STANDARD, Rules::default());
    (config.reset, config.threads) = (Reset::Never, 1);
    let (mut actions, mut batch) = (vec![0; config.games], Batch::new(config)?);
    for _ in 0..moves {
        batch.sample_actions(&mut actions)?;
        batch.step(&actions, Buffers::default())?;
    }
    Ok(batch.games().iter().filter(|game| !game.is_over()).take(count).map(Game::record).collect())
}

/// The time that this share of some times stays within.
pub fn quantile(times: &mut [Duration], share: f64) -> Duration {
    times.sort_unstable();
    times.get(((times.len().max(1) - 1) as f64 * share) as usize).copied().unwrap_or_default()
}
