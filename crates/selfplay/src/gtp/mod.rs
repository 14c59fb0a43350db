//! An engine for the Go Text Protocol, version 2. This file has the framing.

mod analysis;
mod board;
mod clock;
mod commands;
mod engine;
mod input;
mod rules;
mod set_up;

use std::io::{self, Write};

use tianyuan_rules::Rules;

use crate::Terms;
use crate::play::Player;
use analysis::Analysis;
use board::Board;
use engine::Engine;
use input::Input;

/// How an engine behaves.
pub struct Options {
    /// Those of its first game.
    pub terms: Terms,
    /// Whether it refuses every other board.
    pub keeps_size: bool,
    /// These win over the controller's silence, and over a file's.
    pub rules: Option<Rules>,
    /// For each move. None leaves it to the clock, if there is one.
    pub visits: Option<u32>,
    /// Whether it gives up a hopeless game.
    pub may_resign: bool,
    /// What it answers to `name`.
    pub name: String,
    /// What it answers to `version`.
    pub version: String,
}

/// Answers standard input on standard output, until `quit` or the end.
pub fn serve(player: Player, options: Options) -> anyhow::Result<()> {
    let board = Board::new(options.terms, options.rules);
    let mut engine = Engine { board, player, failure: None, clock: None, options };
    answer_commands(&mut engine, Input::from_stdin(), &mut io::stdout().lock())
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
