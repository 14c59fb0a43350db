//! `tianyuan-selfplay gtp`: the framing of the Go Text Protocol, version 2.

mod analysis;
mod clock;
mod commands;
mod engine;
mod input;

use std::io::{self, Write};
use std::path::PathBuf;

use tianyuan_rules::Rules;
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::play::{DEFAULT_VISITS, MOST_VISITS, Player};
use tianyuan_selfplay::train::open_model;
use tianyuan_selfplay::{Terms, run};
use tianyuan_service::telemetry;

use super::flags::PlayFlags;
use analysis::Analysis;
use engine::Engine;
use input::Input;

#[derive(clap::Args)]
pub struct Gtp {
    /// A model file, or a run for its newest model [default: the built-in 9x9 model]
    #[arg(long, env = "TIANYUAN_MODEL", value_name = "FILE_OR_RUN", value_parser = run::location)]
    model: Option<PathBuf>,
    /// Positions to look at for each move; fewer if the clock is short. 1 is no search
    #[arg(long, env = "TIANYUAN_VISITS", value_name = "N", default_value_t = DEFAULT_VISITS, value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_VISITS)))]
    visits: u32,
    /// The rules to play by [default: those that the model was trained under]
    #[arg(long, env = "TIANYUAN_RULES", value_name = "NAME")]
    rules: Option<Rules>,
    /// Play every game to its end
    #[arg(long, env = "TIANYUAN_NO_RESIGN", value_parser = clap::builder::BoolishValueParser::new())]
    no_resign: bool,
    /// Seeds the symmetries under which the net sees positions
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    play: PlayFlags,
}

impl Gtp {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let (model, backend) = (open_model(self.model.as_deref())?, self.play.backend()?);
        let terms = Terms { rules: self.rules.unwrap_or(model.terms.rules), ..model.terms };
        let style = self.play.style(&backend, usize::MAX)?;
        let net = LoadedNet::new(&backend, model, style.leaves.div_ceil(2))?;
        let player = Player::new(&net, style, self.seed);
        let mut engine = Engine::new(player, self.visits, !self.no_resign, terms);
        answer_commands(&mut engine, Input::from_stdin(), &mut io::stdout().lock())
    }
}

fn answer_commands(
    engine: &mut Engine,
    mut input: Input,
    output: &mut impl Write,
) -> anyhow::Result<()> {
    while let Some(line) = input.next().transpose()? {
        let mut words = line.text.split_whitespace().peekable();
        let id = words
            .next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()))
            .unwrap_or_default();
        let name = words.next().unwrap_or_default();
        let words: Vec<_> = words.collect();
        if line.is_too_long {
            writeln!(output, "?{id} the line is past the limit of 64 KiB")?;
        } else if id.is_empty() && name.is_empty() {
            continue;
        } else if !analysis::COMMANDS.contains(&name) {
            match commands::run(engine, name, &words) {
                Ok(answer) => writeln!(output, "={id} {answer}")?,
                Err(failure) => writeln!(output, "?{id} {failure}")?,
            }
        } else if let Some(analysis) = Analysis::parse(name, &words, engine.game()) {
            writeln!(output, "={id}")?;
            analysis.run(engine, &mut input, output)?;
        } else {
            writeln!(output, "?{id} syntax error")?;
        }
        writeln!(output)?;
        output.flush()?;
        engine.failure.take().map_or(Ok(()), Err)?;
        if name == "quit" {
            break;
        }
    }
    Ok(())
}
