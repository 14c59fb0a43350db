//! `tianyuan-selfplay import`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use tianyuan_selfplay::run;
use tianyuan_selfplay::threads;
use tianyuan_selfplay::train::{self, Imported};
use tianyuan_service::telemetry;

#[derive(clap::Args)]
pub struct Import {
    /// Game records, folders of them, or other runs
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The run to add them to: a folder, or s3://BUCKET/PREFIX. It is made if it is not there
    #[arg(long, env = "TIANYUAN_RUN", value_name = "DIR_OR_URL", value_parser = run::location)]
    run: PathBuf,
    /// Of each other run, take only so many of the newest games
    #[arg(long, env = "TIANYUAN_LAST", value_name = "N")]
    last: Option<u64>,
    /// The share of the games that are never trained on, and measure the net instead
    #[arg(long, env = "TIANYUAN_HELD_OUT", value_name = "SHARE", default_value_t = 0.02, value_parser = share)]
    held_out: f64,
    /// Do not count finished games. That is far quicker, and enough for the setting `records`
    #[arg(long, env = "TIANYUAN_NO_COUNT", value_parser = clap::builder::BoolishValueParser::new())]
    no_count: bool,
    /// The threads to use [default: one a core]
    #[arg(long, env = "TIANYUAN_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print the totals as one line of JSON
    #[arg(long, env = "TIANYUAN_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    json: bool,
}

fn share(text: &str) -> anyhow::Result<f64> {
    Some(text.parse()?)
        .filter(|share| (0.0..=1.0).contains(share))
        .context("it must be from 0 to 1")
}

impl Import {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let Import { paths, run, held_out, json, .. } = self;
        let totals = train::Import {
            run,
            paths,
            last: self.last,
            held_out,
            counts: !self.no_count,
            threads: threads(self.threads),
        }
        .run()?;
        let Imported { games, samples, counted, held_out, duplicates, left_out } = totals;
        let line = match json {
            true => serde_json::to_string(&totals)?,
            false => format!(
                "imported {games} games of {samples} positions, {counted} of them with a count; \
                 held out {held_out}, had {duplicates} already, and left out {left_out}"
            ),
        };
        writeln!(io::stdout(), "{line}")?;
        ensure!(games + held_out + duplicates > 0, "there was no game to import");
        Ok(())
    }
}
