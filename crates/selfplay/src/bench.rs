//! `tianyuan-selfplay bench`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tianyuan_rules::{Batch, BatchConfig, Rules, Size};

use crate::net::{
    Backend, DeviceChoice, Inference, Model, NetEvaluator, Precision, input_words, use_threads,
    write_input,
};
use crate::search::{Evaluation, Evaluator};

const BATCHES: [usize; 4] = [1, 16, 64, 256];
const TIME: Duration = Duration::from_millis(200);
const ROUNDS: usize = 5;

#[derive(clap::Args)]
pub struct Bench {
    /// A model file, or a run for its newest model [default: the built-in 9x9 model]
    #[arg(long, value_name = "FILE_OR_RUN", value_parser = crate::run::location)]
    model: Option<PathBuf>,
    /// The board [default: the model's]
    #[arg(long)]
    size: Option<Size>,
    /// Where tch runs the net
    #[arg(long, default_value = "cpu")]
    device: DeviceChoice,
    /// Print one line of JSON for each figure
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        use_threads(1);
        let model = Model::open(self.model.as_deref())?;
        let size = self.size.unwrap_or(model.game.size);
        let paths = [
            ("tch fp32", Backend::choose(self.device, Precision::Fp32, Inference::Tch)?),
            ("tch bf16", Backend::choose(self.device, Precision::Bf16, Inference::Tch)?),
            ("int8", Backend::choose(DeviceChoice::Cpu, Precision::Fp32, Inference::Int8)?),
        ];
        let mut evaluators = paths.map(|(_, backend)| NetEvaluator::new(&model, backend, 0));
        for batch in BATCHES {
            // Taking turns, and the best of each, keeps a busy moment from falling on one path.
            let mut best = [0.0f64; 3];
            for _ in 0..ROUNDS {
                for (best, evaluator) in best.iter_mut().zip(&mut evaluators) {
                    *best = best.max(rate(evaluator, size, batch).round());
                }
            }
            for ((path, _), rate) in paths.iter().zip(best) {
                let line = match self.json {
                    true => serde_json::json!({"path": path, "batch": batch, "evaluations_per_second": rate}).to_string(),
                    false => format!("{path:8}  batch {batch:3}  {rate:8} evaluations a second"),
                };
                writeln!(io::stdout(), "{line}")?;
            }
        }
        Ok(())
    }
}

fn rate(evaluator: &mut NetEvaluator, size: Size, batch: usize) -> f64 {
    let (packed, mut evaluations) = (positions(size, batch), vec![Evaluation::default(); batch]);
    // The first call of each shape compiles its kernels.
    evaluator.evaluate(size, &packed, &mut evaluations);
    let (start, mut done) = (Instant::now(), 0);
    while start.elapsed() < TIME {
        evaluator.evaluate(size, &packed, &mut evaluations);
        done += batch;
    }
    done as f64 / start.elapsed().as_secs_f64()
}

/// The inputs of successive positions of random games.
pub fn positions(size: Size, count: usize) -> Vec<u64> {
    let mut batch =
        Batch::new(BatchConfig::new(1, size, Rules::default())).expect("one game is a batch");
    let mut packed = vec![0; count * input_words(size)];
    for packed in packed.chunks_exact_mut(input_words(size)) {
        let mut action = [0];
        batch
            .sample_actions(&mut action)
            .and_then(|()| batch.step_game(0, action[0]))
            .expect("a sampled action is legal");
        write_input(&batch.games()[0], batch.config().komi, packed);
    }
    packed
}
