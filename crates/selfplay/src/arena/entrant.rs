//! The kinds of player that a match can seat.

use std::path::Path;

use anyhow::ensure;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use tianyuan_rules::{Color, Game, Move, Points, Size};

use super::program::Program;
use crate::Random;
use crate::net::{Backend, Model};
use crate::player::{MOST_VISITS, ModelPlayer};

/// A player as the command line names it.
pub enum Entrant {
    Random,
    Model(Model, u32),
    Program(String),
}

impl Entrant {
    pub fn named(name: &str, default_visits: u32) -> anyhow::Result<Entrant> {
        if name == "random" {
            return Ok(Entrant::Random);
        }
        if let Some(command) = name.strip_prefix("gtp:") {
            return Ok(Entrant::Program(command.into()));
        }
        let with_visits =
            name.rsplit_once('@').and_then(|(model, visits)| Some((model, visits.parse().ok()?)));
        let (model, visits) = with_visits.unwrap_or((name, default_visits));
        ensure!(
            (1..=MOST_VISITS).contains(&visits),
            "{name}: visits must be from 1 to {MOST_VISITS}"
        );
        Ok(Entrant::Model(Model::open(Some(Path::new(model)))?, visits))
    }

    /// A player for one thread.
    pub fn seat(&self, backend: Backend) -> anyhow::Result<Seated<'_>> {
        Ok(match self {
            Entrant::Random => Seated::Random(Random::seed_from_u64(0)),
            Entrant::Model(model, visits) => Seated::Model {
                model,
                backend,
                visits: *visits,
                player: Box::new(ModelPlayer::new(model, backend, 0)),
            },
            Entrant::Program(command) => Seated::Program(Program::start(command)?),
        })
    }
}

pub enum Choice {
    Move(Move),
    Resign,
    Unreadable(String),
}

pub enum Seated<'a> {
    Random(Random),
    Model { model: &'a Model, backend: Backend, visits: u32, player: Box<ModelPlayer> },
    Program(Program),
}

impl Seated<'_> {
    /// Each game has its own seed, so that the result does not depend on which thread plays it.
    pub fn new_game(&mut self, size: Size, komi: Points, seed: u64) -> anyhow::Result<()> {
        match self {
            Seated::Random(rng) => *rng = Random::seed_from_u64(seed),
            Seated::Model { model, backend, player, .. } => {
                **player = ModelPlayer::new(model, *backend, seed)
            }
            Seated::Program(program) => program.new_game(size, komi)?,
        }
        Ok(())
    }

    /// Tells it of a move that it did not choose.
    pub fn tell(&mut self, color: Color, mv: Move) -> anyhow::Result<()> {
        if let Seated::Program(program) = self { program.tell(color, mv) } else { Ok(()) }
    }

    pub fn choose(&mut self, game: &Game, komi: Points) -> anyhow::Result<Choice> {
        Ok(match self {
            Seated::Random(rng) => {
                let alive = game.pass_alive();
                let open = game
                    .legal_points()
                    .iter()
                    .filter(|&point| Color::BOTH.iter().all(|&side| !alive[side].contains(point)));
                let open: Vec<_> = open.collect();
                Choice::Move(open.choose(rng).map_or(Move::Pass, |&point| point.into()))
            }
            Seated::Model { player, visits, .. } => {
                player.look_at(game, komi, &[]);
                let thought = player.think(*visits, None);
                if thought.would_resign { Choice::Resign } else { Choice::Move(thought.choice) }
            }
            Seated::Program(program) => {
                match program.ask(&format!("genmove {}", game.to_move().letter()))? {
                    answer if answer.eq_ignore_ascii_case("resign") => Choice::Resign,
                    answer => answer.parse().map_or(Choice::Unreadable(answer), Choice::Move),
                }
            }
        })
    }
}
