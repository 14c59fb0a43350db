//! What `match` and `tournament` share: the flags, and the games between two players.

use std::path::PathBuf;
use std::sync::mpsc;

use tianyuan_rules::{ByColor, Points, Rules, Size, sgf};
use tianyuan_selfplay::Terms;
use tianyuan_selfplay::play::contest::{Contest, Entrant, Played};
use tianyuan_selfplay::play::{DEFAULT_VISITS, Rating, Style};
use tianyuan_selfplay::threads;

use super::flags::PlayFlags;
use super::output;

#[derive(clap::Args)]
pub struct ContestFlags {
    /// For each two players. Each opening is played twice, once with each colour
    #[arg(long, env = "TIANYUAN_GAMES", value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    /// Positions that a model looks at for each move. 1 is no search
    #[arg(long, env = "TIANYUAN_VISITS", value_name = "N", default_value_t = DEFAULT_VISITS)]
    pub visits: u32,
    /// The board [default: the models', or else 9]
    #[arg(long, env = "TIANYUAN_SIZE")]
    size: Option<Size>,
    /// The rules [default: the models', or else chinese]
    #[arg(long, env = "TIANYUAN_RULES", value_name = "NAME")]
    rules: Option<Rules>,
    /// The komi [default: the models' on their own board and rules, or else the rules']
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
    /// Threads to play on. Each plays one game at a time, or on a GPU many [default: one a core]
    #[arg(long, env = "TIANYUAN_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    play: PlayFlags,
    /// Print the result as JSON, one line for a match and for each row of a table
    #[arg(long, env = "TIANYUAN_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    pub json: bool,
}

impl ContestFlags {
    /// Makes the folder for the games, if there is to be one, and settles the terms.
    pub fn prepare(&self, entrants: &[Entrant]) -> anyhow::Result<Terms> {
        self.play.style(&self.play.backend()?, 1)?;
        self.sgf.iter().try_for_each(|folder| output::make_folder(folder, "sgf"))?;
        Ok(Entrant::terms(entrants, (self.size, self.rules, self.komi)))
    }

    /// Plays the match that comes after so many others. The games that end before a failure still count.
    pub fn play(
        &self,
        (names, entrants): ([&str; 2], [Entrant; 2]),
        terms: Terms,
        earlier: usize,
    ) -> anyhow::Result<(Option<Rating>, anyhow::Result<()>)> {
        let (backend, threads) = (self.play.backend()?, threads(self.threads));
        let mut contest = Contest {
            entrants,
            terms,
            games: self.games,
            opening_moves: self.opening_moves.into(),
            seed: self.seed.wrapping_add(earlier as u32),
            style: Style::default(),
            judge: self.judge.clone(),
            referee: self.referee.clone(),
        };
        contest.style = self.play.style(&backend, contest.leaves_wanted(&backend, threads))?;
        let (sender, results) = mpsc::channel();
        let played = contest.play(&backend, threads, |game| {
            sender.send(game.is_win())?;
            self.keep(game, names, earlier * self.games as usize)
        });
        let results: Vec<_> = results.try_iter().collect();
        Ok(((!results.is_empty()).then(|| Rating::of_results(&results)), played))
    }

    fn keep(&self, game: Played, names: [&str; 2], earlier: usize) -> anyhow::Result<()> {
        let Played { number, first, mut record, foul } = game;
        let number = earlier + number as usize;
        foul.iter().for_each(|foul| eprintln!("{foul}"));
        if let Some(result) = record.result {
            eprintln!("game {number}: {result}, the first player being {first}");
        }
        let Some(folder) = &self.sgf else { return Ok(()) };
        record.players = ByColor::from_fn(|color| names[usize::from(color != first)].into());
        output::write(&folder.join(format!("{number:04}.sgf")), sgf::write(&record))
    }
}
