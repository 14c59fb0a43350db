//! A Tianyuan service that checks and counts finished games.

use std::time::Duration;

use anyhow::{Context, bail};
use tianyuan_rules::{Outcome, Record};
use tianyuan_service::{RulesClient, proto};
use tokio::runtime::{Builder, Runtime};

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Referee {
    client: RulesClient,
    runtime: Runtime,
}

impl Referee {
    pub fn connect(address: &str) -> anyhow::Result<Referee> {
        let url =
            if address.contains("://") { address.into() } else { format!("http://{address}") };
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let client = patiently(&runtime, RulesClient::connect(url))
            .with_context(|| format!("cannot reach the referee at {address}"))?;
        Ok(Referee { client, runtime })
    }

    /// The count of a game, all of whose moves it must find legal.
    pub fn count(&mut self, record: &Record) -> anyhow::Result<Outcome> {
        let (size, rules) = (record.start.size(), record.rules.unwrap_or_default());
        let game = proto::Game {
            width: Some(size.width() as u32),
            height: Some(size.height() as u32),
            options: Some((&rules).into()),
            komi: record.komi.map(|komi| komi.to_f64()),
            moves: record.moves.iter().map(|(_, mv)| mv.to_string()).collect(),
            ..Default::default()
        };
        let request = proto::ScoreRequest { game: Some(game), ..Default::default() };
        let answer = patiently(&self.runtime, self.client.score(request));
        let answer = answer.context("the referee failed")?.into_inner();
        if let Some(illegal) = answer.illegal {
            bail!("the referee refuses move {}: {}", illegal.move_number, illegal.message);
        }
        Ok(answer.result.parse()?)
    }
}

fn patiently<T, E: std::error::Error + Send + Sync + 'static>(
    runtime: &Runtime,
    call: impl Future<Output = Result<T, E>>,
) -> anyhow::Result<T> {
    Ok(runtime.block_on(async { tokio::time::timeout(PATIENCE, call).await })??)
}
