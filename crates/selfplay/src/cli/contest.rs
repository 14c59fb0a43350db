//! `tianyuan-selfplay match`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::ensure;
use serde::Serialize;
use tianyuan_rules::{ByColor, Points, Rules, Size, sgf};
use tianyuan_selfplay::Terms;
use tianyuan_selfplay::play::contest::{Contest, Entrant, Played};
use tianyuan_selfplay::play::{DEFAULT_VISITS, MOST_VISITS, Rating, Style};
use tianyuan_selfplay::train::open_model;
use tianyuan_service::telemetry;

use super::flags::{PlayFlags, threads};
use super::output;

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
    /// Print the result as one line of JSON
    #[arg(long, env = "TIANYUAN_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    json: bool,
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
        let entrants = [self.entrant(&self.first)?, self.entrant(&self.second)?];
        let (backend, threads) = (self.play.backend()?, threads(self.threads));
        let mut contest = Contest {
            terms: self.terms(&entrants),
            entrants,
            games: self.games,
            opening_moves: self.opening_moves.into(),
            seed: self.seed,
            style: Style::default(),
            judge: self.judge.clone(),
            referee: self.referee.clone(),
        };
        contest.style = self.play.style(&backend, contest.leaves_wanted(&backend, threads))?;
        if let Some(folder) = &self.sgf {
            output::make_folder(folder, "sgf")?;
        }
        let (sender, results) = mpsc::channel();
        let played = contest.play(&backend, threads, |game| {
            sender.send(game.is_win())?;
            self.keep(game)
        });
        // The games that ended before a failure still count.
        let results: Vec<_> = results.try_iter().collect();
        if !results.is_empty() {
            self.print(Score { rating: Rating::of_results(&results), terms: contest.terms })?;
        }
        played
    }

    fn entrant(&self, name: &str) -> anyhow::Result<Entrant> {
        if name == "random" {
            return Ok(Entrant::Random);
        }
        if let Some(command) = name.strip_prefix("gtp:") {
            return Ok(Entrant::Program(command.into()));
        }
        let with_visits =
            name.rsplit_once('@').and_then(|(model, visits)| Some((model, visits.parse().ok()?)));
        let (model, visits) = with_visits.unwrap_or((name, self.visits));
        ensure!(
            (1..=MOST_VISITS).contains(&visits),
            "{name}: visits must be from 1 to {MOST_VISITS}"
        );
        Ok(Entrant::Model(open_model(Some(Path::new(model)))?.into(), visits))
    }

    /// Each is the flag's, or else what the models were all trained with, or else the usual one.
    fn terms(&self, entrants: &[Entrant; 2]) -> Terms {
        fn shared<T: PartialEq>(trained: &[Terms], part: fn(&Terms) -> T) -> Option<T> {
            let first = part(trained.first()?);
            trained.iter().all(|terms| part(terms) == first).then_some(first)
        }
        let trained = Vec::from_iter(entrants.iter().filter_map(|it| Some(it.model()?.terms)));
        let size = self.size.or(shared(&trained, |it| it.size)).unwrap_or_else(|| {
            if let [first, second] = trained[..] {
                let (first, second) = (first.size, second.size);
                tracing::warn!(
                    "the models are for {first} and {second}, so they play on 9x9: see --size"
                );
            }
            Size::square(9).expect("9 is a size")
        });
        let rules = self.rules.or(shared(&trained, |it| it.rules)).unwrap_or_default();
        let own = shared(&trained, |&it| it).filter(|it| (it.size, it.rules) == (size, rules));
        Terms { size, rules, komi: self.komi.or(own.map(|it| it.komi)).unwrap_or(rules.komi) }
    }

    fn keep(&self, Played { number, first, mut record, foul }: Played) -> anyhow::Result<()> {
        foul.iter().for_each(|foul| eprintln!("{foul}"));
        record
            .result
            .iter()
            .for_each(|it| eprintln!("game {number}: {it}, the first player being {first}"));
        let Some(folder) = &self.sgf else { return Ok(()) };
        let name = |color| if color == first { &self.first } else { &self.second }.clone();
        record.players = ByColor::from_fn(name);
        output::write(&folder.join(format!("{number:04}.sgf")), sgf::write(&record))
    }

    fn print(&self, score: Score) -> anyhow::Result<()> {
        let Rating { games, wins, losses, draws, win_rate, elo, elo_interval: [low, high] } =
            score.rating;
        let line = match self.json {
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
