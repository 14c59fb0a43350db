//! `tianyuan-selfplay gtp`: the framing of the Go Text Protocol, version 2.

mod analysis;
mod board;
mod clock;
mod commands;
mod engine;
mod input;
mod rules;
mod set_up;

use std::io::{self, Write};
use std::path::PathBuf;

use tianyuan_rules::Rules;
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::play::{MOST_VISITS, Player};
use tianyuan_selfplay::run;
use tianyuan_selfplay::train::open_model;
use tianyuan_service::telemetry;

use super::flags::PlayFlags;
use analysis::Analysis;
use board::Board;
use engine::Engine;
use input::Input;

#[derive(clap::Args)]
pub struct Gtp {
    /// A model file, or a run for its newest model [default: the built-in 9x9 model]
    #[arg(long, env = "TIANYUAN_MODEL", value_name = "FILE_OR_RUN", value_parser = run::location)]
    model: Option<PathBuf>,
    /// Positions to look at for each move; fewer if the clock is short. 1 is no search [default: 400, or with a clock as many as it allows]
    #[arg(long, env = "TIANYUAN_VISITS", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_VISITS)))]
    visits: Option<u32>,
    /// The rules to play by [default: those that the controller or a loaded file names, or else the model's]
    #[arg(long, env = "TIANYUAN_RULES", value_name = "NAME")]
    rules: Option<Rules>,
    /// Play every game to its end
    #[arg(long, env = "TIANYUAN_NO_RESIGN", value_parser = clap::builder::BoolishValueParser::new())]
    no_resign: bool,
    /// What to answer to `name`. Lizzie asks for the lead and the ownership only of one that starts with KataGo
    #[arg(long, env = "TIANYUAN_GTP_NAME", value_name = "TEXT", default_value = "Tianyuan", value_parser = one_line)]
    gtp_name: String,
    /// What to answer to `version`. Lizzie warns of one below 0.15
    #[arg(long, env = "TIANYUAN_GTP_VERSION", value_name = "TEXT", default_value = env!("CARGO_PKG_VERSION"), value_parser = one_line)]
    gtp_version: String,
    /// Seeds the symmetries under which the net sees positions
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    play: PlayFlags,
}

fn one_line(text: &str) -> anyhow::Result<String> {
    anyhow::ensure!(!text.contains(char::is_control), "it must be one line of plain text");
    Ok(text.into())
}

impl Gtp {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let (model, backend) = (open_model(self.model.as_deref())?, self.play.backend()?);
        let board = Board::new(model.terms, self.rules);
        let style = self.play.style(&backend, usize::MAX)?;
        let net = LoadedNet::new(&backend, model, style.leaves.div_ceil(2))?;
        let mut engine = Engine {
            board,
            player: Player::new(&net, style, self.seed),
            failure: None,
            visits: self.visits,
            may_resign: !self.no_resign,
            clock: None,
            name: self.gtp_name,
            version: self.gtp_version,
        };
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
