//! Self-play: many games in the batched simulator, each with its own search, feeding one net.

use rand::{RngExt, SeedableRng};
use tianyuan_rules::{Batch, BatchConfig, Color, Game, Reset};
use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

use crate::Random;
use crate::config::{Config, SelfPlayConfig};
use crate::net::PLANES;
use crate::search::{Budget, Ending, Evaluation, Evaluator, Need, Search, Value};

/// Moves in a row with a lopsided value after which a game counts as decided.
const DECIDED_AFTER: u32 = 4;
/// Smaller probabilities are left out of a stored target.
const LEAST_PROBABILITY: f32 = 1e-3;

pub struct Worker {
    config: SelfPlayConfig,
    batch: Batch,
    seats: Vec<Seat>,
    /// The position that each search waits on.
    packed: Vec<u64>,
    evaluations: Vec<Evaluation>,
    rng: Random,
}

/// What goes with one game of the batch.
struct Seat {
    search: Search,
    record: SelfPlayGame,
    lopsided_moves: u32,
}

/// What one round has done.
#[derive(Default)]
pub struct Round {
    pub evaluations: u64,
    pub moves: u64,
    pub finished: Vec<SelfPlayGame>,
}

impl Worker {
    pub fn new(config: &Config, seed: u64) -> anyhow::Result<Worker> {
        let (game, games) = (config.game, config.selfplay.games);
        let mut settings = BatchConfig::new(games, game.size, game.rules);
        (settings.komi, settings.reset, settings.parallel) = (game.komi, Reset::NextStep, false);
        let batch = Batch::new(settings)?;
        let seat = |start: &Game| {
            let mut seat = Seat {
                search: Search::new(start, game.komi),
                record: SelfPlayGame::default(),
                lopsided_moves: 0,
            };
            seat.start_search(&config.selfplay);
            seat
        };
        Ok(Worker {
            config: config.selfplay,
            seats: batch.games().iter().map(seat).collect(),
            batch,
            packed: vec![0; games * PLANES.packed_words(game.size)],
            evaluations: vec![Evaluation::default(); games],
            rng: Random::seed_from_u64(seed),
        })
    }

    /// Takes every game as far as its next evaluation, and makes those in one batch. A game does not
    /// wait for the others to move, so the batch is always full.
    pub fn round(&mut self, evaluator: &mut impl Evaluator) -> anyhow::Result<Round> {
        let BatchConfig { size, komi, max_moves, .. } = *self.batch.config();
        let words = PLANES.packed_words(size);
        let mut round = Round { evaluations: self.seats.len() as u64, ..Round::default() };
        for (index, (seat, packed)) in
            self.seats.iter_mut().zip(self.packed.chunks_exact_mut(words)).enumerate()
        {
            while let Need::Chosen(action, value) =
                seat.search.advance(&self.batch.games()[index], packed)
            {
                seat.note_move(action, value, &self.config, &mut self.rng);
                self.batch.step_game(index, action)?;
                round.moves += 1;

                let game = &self.batch.games()[index];
                if game.move_count() >= max_moves || Search::is_finished(game, packed) {
                    round.finished.push(seat.finish(game, &Ending::of(game, komi)));
                    self.batch.reset_game(index);
                }
                seat.start_search(&self.config);
            }
        }
        evaluator.evaluate(size, &self.packed, &mut self.evaluations);
        for ((seat, packed), evaluation) in
            self.seats.iter_mut().zip(self.packed.chunks_exact(words)).zip(&self.evaluations)
        {
            seat.search.answer(packed, evaluation, &mut self.rng);
        }
        Ok(round)
    }
}

impl Seat {
    fn is_decided(&self) -> bool {
        self.lopsided_moves >= DECIDED_AFTER
    }

    fn start_search(&mut self, config: &SelfPlayConfig) {
        let simulations =
            if self.is_decided() { config.decided_simulations } else { config.simulations };
        self.search.start(Budget { simulations, candidates: config.candidates, explore: true });
    }

    fn note_move(&mut self, action: u16, value: Value, config: &SelfPlayConfig, rng: &mut Random) {
        if !self.is_decided() || rng.random_bool(config.decided_kept) {
            let likely =
                self.search.policy().filter(|&(_, probability)| probability >= LEAST_PROBABILITY);
            let (packed_moves, probabilities) =
                likely.map(|(action, probability)| (u32::from(action), probability)).unzip();
            let move_index = self.record.packed_moves.len() as u32;
            self.record.targets.push(SearchTarget {
                move_index,
                packed_moves,
                probabilities,
                value: value.win,
            });
        }
        self.record.packed_moves.push(action.into());
        let is_lopsided = f64::from(value.utility.abs()) > config.decided_value;
        self.lopsided_moves = if is_lopsided { self.lopsided_moves + 1 } else { 0 };
    }

    fn finish(&mut self, game: &Game, ending: &Ending) -> SelfPlayGame {
        let mut owners = vec![0; game.size().points()];
        for (code, color) in (1..).zip(Color::BOTH) {
            ending.area[color].indices().for_each(|point| owners[point] = code);
        }
        self.lopsided_moves = 0;
        SelfPlayGame {
            owners,
            black_lead: ending.black_lead.to_f64() as f32,
            ..std::mem::take(&mut self.record)
        }
    }
}
