//! `tianyuan-selfplay tournament`.

use std::io::{self, Write};

use anyhow::{Context, ensure};
use tianyuan_selfplay::play::standings::{Contender, Pairing, Standings};
use tianyuan_selfplay::train::{open_entrant, recipe_of_player};
use tianyuan_service::telemetry;

use super::contest::ContestFlags;

#[derive(clap::Args)]
pub struct Tournament {
    /// Each is a model file or a run, perhaps as MODEL@VISITS; built-in; random; or gtp:COMMAND. Runs that differ only by their seeds are grouped
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<String>,
    /// The player that is rated 0. It plays too [default: the first, or the mean of its group]
    #[arg(long, env = "TIANYUAN_ANCHOR", value_name = "PLAYER")]
    anchor: Option<String>,
    #[command(flatten)]
    flags: ContestFlags,
}

impl Tournament {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let (mut names, flags) = (self.players, &self.flags);
        names.extend(self.anchor.clone().filter(|anchor| !names.contains(anchor)));
        ensure!(names.len() > 1, "a tournament needs at least two players");
        for (at, name) in names.iter().enumerate() {
            ensure!(!names[..at].contains(name), "{name} is named twice");
        }
        let entrants = names.iter().map(|name| open_entrant(name, flags.visits));
        let entrants = entrants.collect::<anyhow::Result<Vec<_>>>()?;
        let (terms, mut pairings) = (flags.prepare(&entrants)?, Vec::new());
        for players in (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| [a, b])) {
            let [first, second] = players.map(|it| names[it].as_str());
            eprintln!("{first} against {second}");
            let two = ([first, second], players.map(|it| entrants[it].clone()));
            let (score, played) = flags.play(two, terms, pairings.len())?;
            played.with_context(|| format!("{first} against {second}"))?;
            pairings.extend(score.map(|score| Pairing { players, score }));
        }
        let anchor = names.iter().position(|name| Some(name) == self.anchor.as_ref());
        let contender = |name: String| Contender {
            recipe: recipe_of_player(&name, flags.visits),
            name,
            group: None,
        };
        let players = Vec::from_iter(names.into_iter().map(contender));
        let (standings, mut out) = (Standings::of(&players, &pairings, anchor), io::stdout());
        if !flags.json {
            return Ok(write!(out, "On {terms}.\n\n{standings}")?);
        }
        standings.0.iter().try_for_each(|row| Ok(writeln!(out, "{}", serde_json::to_string(row)?)?))
    }
}
