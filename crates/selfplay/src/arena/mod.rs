//! `tianyuan-selfplay match`.

mod entrant;
mod program;
mod rating;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, thread};

use anyhow::{Context, anyhow};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tianyuan_rules::{
    ByColor, Color, Dead, Game, Move, Outcome, Point, Points, Position, Record, Rules, Size,
    Victory, sgf,
};

use crate::Random;
use crate::net::{Backend, DeviceChoice, Inference, Precision, use_threads};
use crate::player::DEFAULT_VISITS;
use entrant::{Entrant, Seated};
use program::Program;
use rating::Rating;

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
    /// Write each game into this folder
    #[arg(long, env = "TIANYUAN_SGF", value_name = "DIR")]
    sgf: Option<PathBuf>,
    /// Seeds the openings: two random moves, on or above the third line
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S", default_value_t = 0)]
    seed: u32,
    /// Games at once [default: one a core]
    #[arg(long, env = "TIANYUAN_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where the nets run
    #[arg(long, env = "TIANYUAN_DEVICE", default_value = "cpu")]
    device: DeviceChoice,
    /// What runs them
    #[arg(long, env = "TIANYUAN_INFERENCE", default_value = "auto")]
    inference: Inference,
    /// Print the result as one line of JSON
    #[arg(long, env = "TIANYUAN_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    json: bool,
}

impl Match {
    pub fn run(self) -> anyhow::Result<()> {
        let entrants =
            [Entrant::named(&self.first, self.visits)?, Entrant::named(&self.second, self.visits)?];
        let backend = Backend::choose(self.device, Precision::Fp32, self.inference)?;
        if let Some(folder) = &self.sgf {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let next = AtomicU32::new(0);
        let table = || {
            let played = self.play_games(&entrants, backend, &next);
            // One table's failure ends the others after their game.
            next.store(self.games, Ordering::Relaxed);
            played
        };
        let results: anyhow::Result<Vec<_>> = thread::scope(|scope| {
            let tables: Vec<_> = (0..crate::threads(self.threads).min(self.games as usize))
                .map(|_| scope.spawn(table))
                .collect();
            tables
                .into_iter()
                .map(|table| table.join().map_err(|_| anyhow!("a game's thread failed"))?)
                .collect()
        });
        let results = results?.concat();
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
    ) -> anyhow::Result<Vec<Option<bool>>> {
        use_threads(1);
        let (mut first, mut second) = (entrants[0].seat(backend)?, entrants[1].seat(backend)?);
        let mut judge = self.judge.as_deref().map(Program::start).transpose()?;
        let mut results = Vec::new();
        while let number = next.fetch_add(1, Ordering::Relaxed)
            && number < self.games
        {
            let first_color = Color::BOTH[number as usize % 2];
            let (players, names) = match first_color {
                Color::Black => {
                    (ByColor::new(&mut first, &mut second), [&self.first, &self.second])
                }
                Color::White => {
                    (ByColor::new(&mut second, &mut first), [&self.second, &self.first])
                }
            };
            let (mut record, outcome) = self
                .play_game(players, judge.as_mut(), number / 2)
                .with_context(|| format!("game {}", number + 1))?;
            eprintln!("game {}: {outcome}, the first player being {first_color}", number + 1);
            results.push(outcome.winner().map(|winner| winner == first_color));
            if let Some(folder) = &self.sgf {
                (record.players, record.result) =
                    (ByColor::new(names[0].clone(), names[1].clone()), Some(outcome));
                let path = folder.join(format!("{:04}.sgf", number + 1));
                fs::write(&path, sgf::write(&record))
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        Ok(results)
    }

    fn play_game(
        &self,
        mut players: ByColor<&mut Seated<'_>>,
        mut judge: Option<&mut Program>,
        opening: u32,
    ) -> anyhow::Result<(Record, Outcome)> {
        let (size, komi) = (self.size, self.komi.unwrap_or(self.rules.komi));
        let mut rng = Random::seed_from_u64(u64::from(self.seed) << 32 | u64::from(opening));
        let mut opening = self.opening(&mut rng).into_iter();
        Color::BOTH
            .into_iter()
            .try_for_each(|color| players[color].new_game(size, komi, rng.next_u64()))?;
        judge.iter_mut().try_for_each(|judge| judge.new_game(size, komi))?;

        let (mut game, mut record) =
            (Game::new(size, self.rules), Record::new(Position::new(size)));
        (record.rules, record.komi) = (Some(self.rules), Some(komi));
        while !game.is_over() && game.move_count() < 4 * size.points() {
            let color = game.to_move();
            let chosen = match opening.next() {
                Some(point) => {
                    players[color].tell(color, point.into()).map(|()| Some(Move::Play(point)))?
                }
                None => players[color].choose(&game, komi)?,
            };
            let Some(mv) = chosen else {
                return Ok((record, Outcome::Win(color.opponent(), Victory::Resignation)));
            };
            if let Err(cause) = game.play(color, mv) {
                eprintln!("{color} forfeits by playing {mv}: {cause}");
                return Ok((record, Outcome::Win(color.opponent(), Victory::Forfeit)));
            }
            record.moves.push((color, mv));
            players[color.opponent()].tell(color, mv)?;
            judge.iter_mut().try_for_each(|judge| judge.tell(color, mv))?;
        }
        let outcome = match judge {
            Some(judge) => judge.ask("final_score")?.parse()?,
            None => game.count(komi, 0, &Dead::Auto)?.outcome,
        };
        Ok((record, outcome))
    }

    /// Two points on or above the third line, if the board has them.
    fn opening(&self, rng: &mut Random) -> Vec<Point> {
        let inner = |at: i8, side: usize| (2..side as i8 - 2).contains(&at);
        let points = self.size.iter().filter(|point| {
            inner(point.column(), self.size.width()) && inner(point.row(), self.size.height())
        });
        points.collect::<Vec<_>>().sample(rng, 2).copied().collect()
    }
}
