//! The kinds of player that a match can seat.

use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use tianyuan_rules::{Color, Game, Move, Points};

use super::program::Program;
use crate::model::Model;
use crate::play::Style;
use crate::play::thinker::Thinker;
use crate::search::Scoring;
use crate::{Random, Terms};

/// A player of a match.
pub enum Entrant {
    /// Random moves outside pass-alive areas.
    Random,
    /// A model, and its visits for each move.
    Model(Arc<Model>, u32),
    /// The command that starts a GTP program.
    Program(String),
}

impl Entrant {
    /// Its model, if it is one.
    pub fn model(&self) -> Option<&Arc<Model>> {
        if let Entrant::Model(model, _) = self { Some(model) } else { None }
    }

    pub(super) fn seat(&self, style: Style) -> anyhow::Result<Seat> {
        Ok(match self {
            Entrant::Random => Seat::Random(Random::seed_from_u64(0)),
            &Entrant::Model(_, visits) => {
                Seat::Model { thinker: Box::new(Thinker::new(style, 0)), visits, has_begun: false }
            }
            Entrant::Program(command) => Seat::Program(Program::start(command)?),
        })
    }
}

pub enum Choice {
    Search,
    Move(Move),
    Resign,
    Unreadable(String),
}

/// An entrant at one table.
pub enum Seat {
    Random(Random),
    Model { thinker: Box<Thinker>, visits: u32, has_begun: bool },
    Program(Program),
}

impl Seat {
    pub fn new_game(&mut self, terms: Terms, seed: u64) -> anyhow::Result<()> {
        match self {
            Seat::Random(rng) => *rng = Random::seed_from_u64(seed),
            Seat::Model { thinker, .. } => **thinker = Thinker::new(thinker.style, seed),
            Seat::Program(program) => program.new_game(terms.size, terms.komi)?,
        }
        Ok(())
    }

    /// Tells it of a move that it did not choose.
    pub fn tell(&mut self, color: Color, mv: Move) -> anyhow::Result<()> {
        if let Seat::Program(program) = self { program.tell(color, mv) } else { Ok(()) }
    }

    pub fn choose(&mut self, game: &Game, komi: Points) -> anyhow::Result<Choice> {
        Ok(match self {
            Seat::Random(rng) => {
                let alive = game.pass_alive();
                let open = game
                    .legal_points()
                    .iter()
                    .filter(|&point| Color::BOTH.iter().all(|&side| !alive[side].contains(point)));
                let open: Vec<_> = open.collect();
                Choice::Move(open.choose(rng).map_or(Move::Pass, |&point| point.into()))
            }
            Seat::Model { thinker, visits, has_begun } => {
                if !std::mem::replace(has_begun, true) {
                    thinker.look_at(game, Scoring::of(game, komi, 0), &[]);
                    thinker.begin(*visits, None);
                } else if !thinker.goes_on() {
                    *has_begun = false;
                    let thought = thinker.thought();
                    let resigns = thought.would_resign;
                    return Ok(if resigns { Choice::Resign } else { Choice::Move(thought.choice) });
                }
                Choice::Search
            }
            Seat::Program(program) => {
                match program.ask(&format!("genmove {}", game.to_move().letter()))? {
                    answer if answer.eq_ignore_ascii_case("resign") => Choice::Resign,
                    answer => answer.parse().map_or(Choice::Unreadable(answer), Choice::Move),
                }
            }
        })
    }
}
