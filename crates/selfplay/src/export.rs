//! `tianyuan-selfplay export`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use tch::Tensor;
use tianyuan_rules::{ByColor, Size, sgf};
use tianyuan_service::telemetry;

use crate::learner::{TrainingBatch, samples};
use crate::net::{PLANES, Unpacker, lead_unit};
use crate::output;
use crate::run::{self, Run, to_record};

/// A file of samples ends with the game that takes its planes past this.
const SHARD_BYTES: usize = 128 << 20;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("format").required(true).multiple(true))]
pub struct Export {
    /// The run: a folder, or s3://BUCKET/PREFIX
    #[arg(long, env = "TIANYUAN_RUN", value_name = "DIR_OR_URL", value_parser = run::location)]
    run: PathBuf,
    /// Write each game into this folder
    #[arg(long, value_name = "DIR", group = "format")]
    sgf: Option<PathBuf>,
    /// Write the training samples into this folder, as .npz files
    #[arg(long, value_name = "DIR", group = "format")]
    samples: Option<PathBuf>,
    /// Only so many of the newest games
    #[arg(long, value_name = "N")]
    last: Option<u64>,
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let (run, config) = Run::open_with_config(&self.run)?;
        for (folder, extension) in [(&self.sgf, "sgf"), (&self.samples, "npz")] {
            folder.iter().try_for_each(|folder| output::make_folder(folder, extension))?;
        }
        let (size, horizon) = (config.game.size, config.learner.horizon as f32);
        let (unpacker, mut shard) = (Unpacker::new(size), TrainingBatch::default());
        let (mut count, mut shards) = (0, 0);
        let mut games = run.last_games(self.last.unwrap_or(u64::MAX))?.peekable();
        while let Some(game) = games.next() {
            count += 1;
            if let Some(folder) = &self.sgf {
                let mut record = to_record(&game, config.game)?;
                record.players =
                    ByColor::from_fn(|_| format!("Tianyuan, step {}", game.model_steps));
                let path = folder.join(format!("{count:08}.sgf"));
                output::write(&path, sgf::write(&record))?;
            }
            if let Some(folder) = &self.samples {
                for sample in samples(&game, config.game, horizon)? {
                    shard.push(&sample, &unpacker, None);
                }
                if shard.planes.len() > SHARD_BYTES || games.peek().is_none() {
                    shards += 1;
                    let path = folder.join(format!("{shards:05}.npz"));
                    let arrays = arrays(&std::mem::take(&mut shard), size);
                    Tensor::write_npz(&arrays, &path)
                        .with_context(|| output::cannot_write(&path))?;
                }
            }
        }
        Ok(writeln!(io::stdout(), "exported {count} games")?)
    }
}

fn arrays(batch: &TrainingBatch, size: Size) -> [(&'static str, Tensor); 5] {
    let [count, height, width, planes] =
        [batch.win.len(), size.height(), size.width(), PLANES.count()].map(|length| length as i64);
    let by_point = Tensor::from_slice(&batch.planes).view([count, height, width, planes]);
    [
        ("planes", by_point.permute([0, 3, 1, 2]).contiguous()),
        ("policy", Tensor::from_slice(&batch.policy).view([count, height * width + 1])),
        ("ownership", Tensor::from_slice(&batch.ownership).view([count, height, width])),
        ("win", Tensor::from_slice(&batch.win)),
        ("lead", Tensor::from_slice(&batch.lead) * f64::from(lead_unit(size))),
    ]
}
