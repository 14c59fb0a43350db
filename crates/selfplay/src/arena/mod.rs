//! `tianyuan-selfplay match`.

mod entrant;
mod program;
mod rating;
mod referee;
mod table;

pub use rating::Rating;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::{Context, anyhow};
use tianyuan_rules::{ByColor, Color, Points, Rules, Size, sgf};

use crate::config::GameConfig;
use crate::net::{Backend, BackendFlags, use_threads};
use crate::output;
use crate::player::DEFAULT_VISITS;
use entrant::Entrant;
use program::Program;
use referee::Referee;
use table::Table;

#[derive(clap::Args)]
pub struct Match {
    /// A model file or a run, perhaps as MODEL@VISITS; built-in; random; or gtp:COMMAND
    #[arg(value_name = "PLAYER")]
    first: String,
    /// The same
    #[arg(value_name = "OPPONENT")]
    second: String,
    /// Each opening is played twice, once with each colour
    #[arg(long, env = "TIANYUAN_GAMES", value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    /// Positions that a model looks at for each move. 1 is no search
    #[arg(long, env = "TIANYUAN_VISITS", value_name = "N", default_value_t = DEFAULT_VISITS)]
    visits: u32,
    /// The board
    #[arg(long, env = "TIANYUAN_SIZE", default_value = "9")]
    size: Size,
    /// The rules
    #[arg(long, env = "TIANYUAN_RULES", value_name = "NAME", default_value = "chinese")]
    rules: Rules,
    /// The komi [default: the rules']
    #[arg(long, env = "TIANYUAN_KOMI", value_name = "K", allow_negative_numbers = true)]
    komi: Option<Points>,
    /// A GTP program that checks every move too, and whose final_score decides
    #[arg(long, env = "TIANYUAN_JUDGE", value_name = "COMMAND")]
    judge: Option<String>,
    /// A Tianyuan service that checks and counts each game, such as http://127.0.0.1:50051
    #[arg(long, env = "TIANYUAN_REFEREE", value_name = "URL", conflicts_with = "judge")]
    referee: Option<String>,
    /// Write each game into this folder
    #[arg(long, env = "TIANYUAN_SGF", value_name = "DIR")]
    sgf: Option<PathBuf>,
    /// The random moves of an opening, on or above the third line. Two give only about 80 different
    /// games on 9x9, so take more where both players always answer alike
    #[arg(long, env = "TIANYUAN_OPENING_MOVES", value_name = "N", default_value_t = 2)]
    opening_moves: u8,
    /// Seeds the openings
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S", default_value_t = 0)]
    seed: u32,
    /// Games at once [default: one a core]
    #[arg(long, env = "TIANYUAN_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    backend: BackendFlags,
    /// Print the result as one line of JSON
    #[arg(long, env = "TIANYUAN_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    json: bool,
}

impl Match {
    pub fn run(self) -> anyhow::Result<()> {
        let entrants =
            [Entrant::named(&self.first, self.visits)?, Entrant::named(&self.second, self.visits)?];
        let backend = self.backend.choose()?;
        if let Some(folder) = &self.sgf {
            output::make_folder(folder, "sgf")?;
        }
        let (next, (sender, results)) = (AtomicU32::new(0), mpsc::channel());
        let table = || {
            let played = self.play_games(&entrants, backend, &next, &sender);
            // One table's failure ends the others after their game.
            next.store(self.games, Ordering::Relaxed);
            played
        };
        let played = thread::scope(|scope| {
            let tables: Vec<_> = (0..crate::threads(self.threads).min(self.games as usize))
                .map(|_| scope.spawn(table))
                .collect();
            tables.into_iter().try_for_each(|table| {
                table.join().map_err(|_| anyhow!("a game's thread failed"))?
            })
        });
        // The games that ended before a failure still count.
        let results: Vec<_> = results.try_iter().collect();
        if !results.is_empty() {
            self.print_rating(&results)?;
        }
        played
    }

    fn print_rating(&self, results: &[Option<bool>]) -> anyhow::Result<()> {
        let count = |result| results.iter().filter(|&&found| found == result).count();
        let rating = Rating::of(count(Some(true)), count(Some(false)), count(None));

        let Rating { games, wins, losses, draws, win_rate, elo, elo_interval: [low, high] } =
            rating;
        let line = match self.json {
            true => serde_json::to_string(&rating)?,
            false => format!(
                "{} won {wins} of {games} (lost {losses}, drew {draws}): {:.0}%, {elo:+} Elo (95%: {low:+} to {high:+})",
                self.first,
                100.0 * win_rate
            ),
        };
        Ok(writeln!(io::stdout(), "{line}")?)
    }

    /// Plays games until there are none left, and says of each whether the first player won.
    fn play_games(
        &self,
        entrants: &[Entrant; 2],
        backend: Backend,
        next: &AtomicU32,
        results: &Sender<Option<bool>>,
    ) -> anyhow::Result<()> {
        use_threads(1);
        let komi = self.komi.unwrap_or(self.rules.komi);
        let mut table = Table {
            opening_moves: self.opening_moves.into(),
            terms: GameConfig { size: self.size, rules: self.rules, komi },
            players: [entrants[0].seat(backend)?, entrants[1].seat(backend)?],
            judge: self.judge.as_deref().map(Program::start).transpose()?,
            referee: self.referee.as_deref().map(Referee::connect).transpose()?,
        };
        while let number = next.fetch_add(1, Ordering::Relaxed)
            && number < self.games
        {
            let first = Color::BOTH[number as usize % 2];
            let seed = u64::from(self.seed) << 32 | u64::from(number / 2);
            let (mut record, outcome) =
                table.play(first, seed).with_context(|| format!("game {}", number + 1))?;
            eprintln!("game {}: {outcome}, the first player being {first}", number + 1);
            results.send(outcome.winner().map(|winner| winner == first))?;
            if let Some(folder) = &self.sgf {
                let name = |color| if color == first { &self.first } else { &self.second }.clone();
                (record.players, record.result) = (ByColor::from_fn(name), Some(outcome));
                let path = folder.join(format!("{:04}.sgf", number + 1));
                output::write(&path, sgf::write(&record))?;
            }
        }
        Ok(())
    }
}
