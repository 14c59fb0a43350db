//! `tianyuan check`.

use std::io;

use serde::Serialize;
use tianyuan_rules::{Color, Record, Replay, svg};

use crate::Exit;
use crate::games::Games;
use crate::output::{Illegal, Number, Output, Sides, Source, Verdict};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    games: Games,
}

impl Check {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.games
            .judge_each(|output, source, record| report(output, source, &record, &record.replay()))
    }
}

pub fn report(
    output: &mut Output,
    source: Source<'_>,
    record: &Record,
    replay: &Replay,
) -> io::Result<Exit> {
    output.write(&Checked { source, record, replay })?;
    Ok(if replay.illegal.is_some() { Exit::IllegalMove } else { Exit::Success })
}

struct Checked<'a> {
    source: Source<'a>,
    record: &'a Record,
    replay: &'a Replay,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    source: Source<'a>,
    width: usize,
    height: usize,
    rules: &'static str,
    komi: Number,
    handicap: usize,
    moves: usize,
    stones: Sides<usize>,
    captured_by: Sides<usize>,
    illegal: Option<Illegal>,
    stated_result: Option<String>,
    warnings: &'a [String],
}

impl Verdict for Checked<'_> {
    fn json(&self) -> impl Serialize {
        let (game, position) = (&self.replay.game, self.replay.game.position());
        Json {
            source: self.source,
            width: game.size().width(),
            height: game.size().height(),
            rules: game.rules().name(),
            komi: Number(self.replay.komi),
            handicap: self.record.handicap,
            moves: self.record.moves.len(),
            stones: Sides::of(|color| position.stones(color).len()),
            captured_by: game.captured_by().into(),
            illegal: self.replay.illegal.as_ref().map(Into::into),
            stated_result: self.record.result.map(|result| result.to_string()),
            warnings: self.warnings(),
        }
    }

    fn text(&self) -> String {
        let (game, moves) = (&self.replay.game, self.record.moves.len());
        let verdict = match &self.replay.illegal {
            Some(offense) => offense.to_string(),
            None => format!("legal, {moves} move{}", if moves == 1 { "" } else { "s" }),
        };
        let [by_black, by_white] = Color::BOTH.map(|color| game.captured_by()[color]);
        let (heading, position) = (heading(self.source, self.record, self.replay), game.position());
        format!(
            "{heading}\n{position}\nCaptured: {by_black} by Black, {by_white} by White\n{}: {verdict}",
            self.source
        )
    }

    fn svg(&self) -> String {
        svg(&self.replay.game.position(), None)
    }

    fn warnings(&self) -> &[String] {
        &self.replay.warnings
    }
}

/// The line that says what a game was judged by.
pub fn heading(source: Source<'_>, record: &Record, replay: &Replay) -> String {
    let handicap =
        if record.handicap > 0 { format!(", handicap {}", record.handicap) } else { String::new() };
    format!(
        "{source}: {}, {} rules, komi {}{handicap}",
        replay.game.size(),
        replay.game.rules().name(),
        replay.komi
    )
}
