//! `tianyuan-selfplay export`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tianyuan_rules::{ByColor, Size, sgf};
use tianyuan_selfplay::StoredGame;
use tianyuan_selfplay::eval::Backend;
use tianyuan_selfplay::features::Symmetries;
use tianyuan_selfplay::learn::{TrainingBatch, samples};
use tianyuan_selfplay::model::DESIGNS;
use tianyuan_selfplay::run;
use tianyuan_selfplay::train::open_run;
use tianyuan_service::telemetry;

use super::output;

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

/// The contents of one file of samples.
struct Shard {
    samples: TrainingBatch,
    /// For each, the number of its game, which is also that game's SGF file's.
    games: Vec<i64>,
}

impl Shard {
    fn new(size: Size) -> Shard {
        Shard { samples: TrainingBatch::new(size), games: Vec::new() }
    }
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        self.samples.iter().try_for_each(|_| Backend::need_torch("--samples"))?;
        let (run, config) = open_run(&self.run)?;
        for (folder, extension) in [(&self.sgf, "sgf"), (&self.samples, "npz")] {
            folder.iter().try_for_each(|folder| output::make_folder(folder, extension))?;
        }
        let (encoder, horizon) = (DESIGNS[0].encoder, config.learner.horizon as f32);
        // A file of samples has one board, so each board fills its own.
        let (mut filling, mut shards, mut count) = (Vec::<(Symmetries, Shard)>::new(), 0, 0);
        let mut write_shard = |shard: Shard| {
            let Some(folder) = self.samples.as_ref().filter(|_| !shard.games.is_empty()) else {
                return Ok(());
            };
            shards += 1;
            write_npz(&shard, &folder.join(format!("{shards:05}.npz")))
        };
        for chunk in run.last_games(self.last.unwrap_or(u64::MAX))? {
            for game in chunk?.games {
                count += 1;
                if let Some(folder) = &self.sgf {
                    let mut record = game.to_record()?;
                    if !game.is_record {
                        record.players =
                            ByColor::from_fn(|_| format!("Tianyuan, step {}", game.model_steps));
                    }
                    output::write(&folder.join(format!("{count:08}.sgf")), sgf::write(&record))?;
                }
                if self.samples.is_none() {
                    continue;
                }
                let size = game.terms()?.size;
                let place = filling
                    .iter()
                    .position(|(_, shard)| shard.samples.inputs.size == size)
                    .unwrap_or_else(|| {
                        filling.push((Symmetries::of(size), Shard::new(size)));
                        filling.len() - 1
                    });
                let (symmetries, shard) = &mut filling[place];
                for sample in samples(&game, encoder, horizon)? {
                    shard.samples.push(&sample, encoder, symmetries.pick(0));
                    shard.games.push(count);
                }
                if shard.samples.inputs.planes.len() > SHARD_BYTES {
                    write_shard(std::mem::replace(shard, Shard::new(size)))?;
                }
            }
        }
        filling.into_iter().try_for_each(|(_, shard)| write_shard(shard))?;
        Ok(writeln!(io::stdout(), "exported {count} games")?)
    }
}

#[cfg(feature = "torch")]
fn write_npz(Shard { samples: batch, games }: &Shard, path: &Path) -> anyhow::Result<()> {
    use anyhow::Context;
    use tch::{Kind, Tensor};

    let size = batch.inputs.size;
    let [count, height, width] = [batch.win.len(), size.height(), size.width()].map(|it| it as i64);
    let by_point = Tensor::from_slice(&batch.inputs.planes).view([count, height, width, -1]);
    let lead_unit = f64::from(tianyuan_selfplay::model::lead_unit(size));
    let arrays = [
        ("planes", by_point.permute([0, 3, 1, 2]).contiguous()),
        ("policy", Tensor::from_slice(&batch.policy).view([count, height * width + 1])),
        ("ownership", Tensor::from_slice(&batch.ownership).view([count, height, width])),
        ("game", Tensor::from_slice(games)),
        ("win", Tensor::from_slice(&batch.win)),
        ("lead", Tensor::from_slice(&batch.lead) * lead_unit),
        ("komi", Tensor::from_slice(&batch.inputs.komi)),
        ("terms", Tensor::from_slice(&batch.inputs.terms).view([count, -1])),
        ("has_result", Tensor::from_slice(&batch.has_result).to_kind(Kind::Uint8)),
        ("has_count", Tensor::from_slice(&batch.has_count).to_kind(Kind::Uint8)),
        ("has_lead", Tensor::from_slice(&batch.has_lead).to_kind(Kind::Uint8)),
    ];
    Tensor::write_npz(&arrays, path).with_context(|| output::cannot_write(path))
}

#[cfg(not(feature = "torch"))]
fn write_npz(_: &Shard, _: &Path) -> anyhow::Result<()> {
    Backend::need_torch("--samples")
}
