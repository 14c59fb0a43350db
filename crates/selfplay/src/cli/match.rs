//! `tianyuan-selfplay match`.

use std::io::{self, Write};

use serde::Serialize;
use tianyuan_selfplay::Terms;
use tianyuan_selfplay::play::Rating;
use tianyuan_selfplay::train::open_entrant;
use tianyuan_service::telemetry;

use super::contest::ContestFlags;

#[derive(clap::Args)]
pub struct Match {
    /// A model file or a run, perhaps as MODEL@VISITS; built-in; random; or gtp:COMMAND
    #[arg(value_name = "PLAYER")]
    first: String,
    /// The same
    #[arg(value_name = "OPPONENT")]
    second: String,
    #[command(flatten)]
    flags: ContestFlags,
}

/// The line of `--json`.
#[derive(Serialize)]
struct Score {
    #[serde(flatten)]
    rating: Rating,
    #[serde(flatten)]
    terms: Terms,
}

impl Match {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let open = |name| open_entrant(name, self.flags.visits);
        let entrants = [open(&self.first)?, open(&self.second)?];
        let terms = self.flags.prepare(&entrants)?;
        let (rating, played) =
            self.flags.play(([&self.first, &self.second], entrants), terms, 0)?;
        rating.into_iter().try_for_each(|rating| self.print(Score { rating, terms }))?;
        played
    }

    fn print(&self, score: Score) -> anyhow::Result<()> {
        let Rating { games, wins, losses, draws, win_rate, elo, elo_interval: [low, high] } =
            score.rating;
        let line = match self.flags.json {
            true => serde_json::to_string(&score)?,
            false => format!(
                "{} won {wins} of {games} (lost {losses}, drew {draws}): {:.0}%, {elo:+} Elo (95%: {low:+} to {high:+}) on {}",
                self.first,
                100.0 * win_rate,
                score.terms
            ),
        };
        Ok(writeln!(io::stdout(), "{line}")?)
    }
}
