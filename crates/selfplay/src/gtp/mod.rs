//! `tianyuan-selfplay gtp`: the framing of the Go Text Protocol, version 2.

mod clock;
mod commands;
mod engine;

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use tianyuan_rules::Rules;

use crate::net::{Backend, DeviceChoice, Inference, Model, Precision, use_threads};
use crate::player::{DEFAULT_VISITS, ModelPlayer};
use engine::Engine;

/// Far more than a handicap stone on every point needs.
const LINE_LIMIT: u64 = 1 << 16;

#[derive(clap::Args)]
pub struct Gtp {
    /// A model file, or a run for its newest model [default: the built-in 9x9 model]
    #[arg(long, env = "TIANYUAN_MODEL", value_name = "FILE_OR_RUN")]
    model: Option<PathBuf>,
    /// Positions to look at for each move; fewer if the clock is short. 1 is no search
    #[arg(long, env = "TIANYUAN_VISITS", value_name = "N", default_value_t = DEFAULT_VISITS, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    visits: u32,
    /// The rules to play by [default: those that the model was trained under]
    #[arg(long, env = "TIANYUAN_RULES", value_name = "NAME")]
    rules: Option<Rules>,
    /// Seeds the symmetries under which the net sees positions
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Where the net runs
    #[arg(long, env = "TIANYUAN_DEVICE", default_value = "cpu")]
    device: DeviceChoice,
    /// What runs it
    #[arg(long, env = "TIANYUAN_INFERENCE", default_value = "auto")]
    inference: Inference,
}

impl Gtp {
    pub fn run(self) -> anyhow::Result<()> {
        use_threads(1);
        let model = Model::open(self.model.as_deref())?;
        let player = ModelPlayer::new(
            &model,
            Backend::choose(self.device, Precision::Fp32, self.inference)?,
            self.seed,
        );
        let game = model.game;
        let mut engine = Engine::new(
            player,
            self.visits,
            game.size,
            self.rules.unwrap_or(game.rules),
            game.komi,
        );

        let (mut input, mut output, mut line) =
            (io::stdin().lock(), io::stdout().lock(), Vec::new());
        while input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line)? > 0 {
            let is_cut = line.len() as u64 == LINE_LIMIT && !line.ends_with(b"\n");
            if is_cut {
                input.skip_until(b'\n')?;
            }
            let text = cleaned(&std::mem::take(&mut line));
            let mut words = text.split_whitespace().peekable();
            let id = words
                .next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()))
                .unwrap_or_default();
            let name = words.next().unwrap_or_default();
            if id.is_empty() && name.is_empty() {
                continue;
            }
            let reply = if is_cut {
                Err("the line is past the limit of 64 KiB".into())
            } else {
                commands::run(&mut engine, name, &words.collect::<Vec<_>>())
            };
            match reply {
                Ok(answer) => write!(output, "={id} {answer}\n\n")?,
                Err(failure) => write!(output, "?{id} {failure}\n\n")?,
            }
            output.flush()?;
            if name == "quit" {
                break;
            }
        }
        Ok(())
    }
}

/// A line without its comment and its control characters, as GTP asks.
fn cleaned(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    text.chars()
        .take_while(|&c| c != '#')
        .filter(|&c| c == '\t' || !c.is_control() && c != '\u{feff}')
        .collect()
}
