//! The kinds of player that a match can seat.

use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use tianyuan_rules::{Color, Game, Move, Points, Rules, Size};

use super::program::Program;
use crate::eval::{Backend, LoadedNet};
use crate::features::Observation;
use crate::model::Model;
use crate::play::thinker::Thinker;
use crate::play::{Net, Style};
use crate::search::Scoring;
use crate::{Random, Terms};

/// A player of a match.
#[derive(Clone)]
pub enum Entrant {
    /// Random moves outside pass-alive areas.
    Random,
    /// A model, and its visits for each move.
    Model(Arc<Model>, u32),
    /// A net that the caller of [`Contest::halves`](super::Contest::halves) runs, and its visits.
    Callers(&'static Observation, u32),
    /// The command that starts a GTP program.
    Program(String),
}

impl Entrant {
    /// Its model, if it is one.
    pub fn model(&self) -> Option<&Arc<Model>> {
        if let Entrant::Model(model, _) = self { Some(model) } else { None }
    }

    /// What answers its search on a CPU, if it has a search.
    pub fn net(&self) -> anyhow::Result<Option<Net>> {
        Ok(match self {
            Entrant::Model(model, _) => {
                Some(Net::Loaded(LoadedNet::new(&Backend::int8(), model.clone(), 1)?))
            }
            Entrant::Callers(planes, _) => Some(Net::Callers(planes)),
            Entrant::Random | Entrant::Program(_) => None,
        })
    }

    /// Its visits for each move, if it has a search.
    pub fn visits(&self) -> Option<u32> {
        match *self {
            Entrant::Model(_, visits) | Entrant::Callers(_, visits) => Some(visits),
            Entrant::Random | Entrant::Program(_) => None,
        }
    }

    /// The terms for a match or a tournament. Each is the given one, or else what the models were all
    /// trained with, or else the usual one.
    pub fn terms(
        entrants: &[Entrant],
        (size, rules, komi): (Option<Size>, Option<Rules>, Option<Points>),
    ) -> Terms {
        fn shared<T: PartialEq>(trained: &[Terms], part: fn(&Terms) -> T) -> Option<T> {
            let first = part(trained.first()?);
            trained.iter().all(|terms| part(terms) == first).then_some(first)
        }
        let trained = Vec::from_iter(entrants.iter().filter_map(|it| Some(it.model()?.terms)));
        let size = size.or(shared(&trained, |it| it.size)).unwrap_or_else(|| {
            if let Some(other) = trained.iter().find(|it| it.size != trained[0].size) {
                let (first, second) = (trained[0].size, other.size);
                tracing::warn!(
                    "the models are for {first} and {second}, so they play on 9x9 unless a size is given"
                );
            }
            Size::square(9).expect("9 is a size")
        });
        let rules = rules.or(shared(&trained, |it| it.rules)).unwrap_or_default();
        let own = shared(&trained, |&it| it).filter(|it| (it.size, it.rules) == (size, rules));
        Terms { size, rules, komi: komi.or(own.map(|it| it.komi)).unwrap_or(rules.komi) }
    }

    pub(super) fn seat(&self, style: Style) -> anyhow::Result<Seat> {
        Ok(match self {
            Entrant::Random => Seat::Random(Random::seed_from_u64(0)),
            &Entrant::Model(_, visits) | &Entrant::Callers(_, visits) => {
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
