//! Self-play: many games in the batched simulator, each with its own search, feeding one net.

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use tianyuan_rules::{Batch, BatchConfig, Color, Game, Points, Reset};
use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

use crate::Random;
use crate::config::{Config, SelfPlayConfig};
use crate::net::input_words;
use crate::search::{Budget, Cache, Ending, Evaluation, Evaluator, Need, Search, Value};

/// Moves in a row with a lopsided value after which a game counts as decided.
const DECIDED_AFTER: u32 = 4;
/// The games whose komi strays five times as far, so that the net can judge uneven ones.
const WIDE_KOMI_SHARE: f64 = 0.1;
/// Smaller probabilities are left out of a stored target.
const LEAST_PROBABILITY: f32 = 1e-3;

pub struct Worker {
    pub config: SelfPlayConfig,
    pub cache: Cache,
    batch: Batch,
    seats: Vec<Seat>,
    /// The position that each search waits on.
    inputs: Vec<u64>,
    evaluations: Vec<Evaluation>,
    rng: Random,
}

/// What goes with one game of the batch.
struct Seat {
    search: Search,
    komi: Points,
    record: SelfPlayGame,
    lopsided_moves: u32,
}

/// What one round has done.
#[derive(Default)]
pub struct Round {
    pub evaluations: u64,
    pub cache_hits: u64,
    pub moves: u64,
    pub finished: Vec<SelfPlayGame>,
}

impl Worker {
    pub fn new(config: &Config, seed: u64) -> anyhow::Result<Worker> {
        let (game, games) = (config.game, config.selfplay.parallel_games);
        let mut settings = BatchConfig::new(games, game.size, game.rules);
        (settings.komi, settings.reset, settings.threads) = (game.komi, Reset::NextStep, 1);
        let batch = Batch::new(settings)?;
        let seat = |start: &Game| Seat {
            search: Search::new(start, game.komi),
            komi: game.komi,
            record: SelfPlayGame::default(),
            lopsided_moves: 0,
        };
        let mut worker = Worker {
            config: config.selfplay,
            cache: Cache::new(config.selfplay.cache),
            seats: batch.games().iter().map(seat).collect(),
            batch,
            inputs: vec![0; games * input_words(game.size)],
            evaluations: vec![Evaluation::default(); games],
            rng: Random::seed_from_u64(seed),
        };
        (0..games).try_for_each(|index| worker.start_game(index))?;
        Ok(worker)
    }

    /// Takes every game as far as its next evaluation, and makes those in one batch. A game does not
    /// wait for the others to move, so the batch is always full.
    pub fn round(&mut self, evaluator: &mut impl Evaluator) -> anyhow::Result<Round> {
        let size = self.batch.config().size;
        let mut round = Round { evaluations: self.seats.len() as u64, ..Round::default() };
        for index in 0..self.seats.len() {
            self.advance(index, &mut round)?;
        }
        evaluator.evaluate(size, &self.inputs, &mut self.evaluations);
        let inputs = self.inputs.chunks_exact(input_words(size));
        for ((seat, input), evaluation) in
            self.seats.iter_mut().zip(inputs).zip(&mut self.evaluations)
        {
            seat.search.answer(input, evaluation);
            self.cache.keep(input, evaluation);
        }
        Ok(round)
    }

    /// Plays one game on until it needs the net.
    fn advance(&mut self, index: usize, round: &mut Round) -> anyhow::Result<()> {
        let BatchConfig { size, max_moves, .. } = *self.batch.config();
        let words = input_words(size);
        // On a tiny board the cache may know every position, and the round must still end.
        let mut may_recall = true;
        loop {
            let (seat, input) =
                (&mut self.seats[index], &mut self.inputs[index * words..][..words]);
            let Need::Chosen(action, value) =
                seat.search.advance(&self.batch.games()[index], input, &mut self.rng)
            else {
                let Some(known) = self.cache.get(input).filter(|_| may_recall) else {
                    return Ok(());
                };
                seat.search.answer(input, known);
                round.cache_hits += 1;
                continue;
            };
            seat.note_target(&self.config, &mut self.rng);
            seat.note_move(action, value, &self.config);
            self.batch.step_game(index, action)?;
            round.moves += 1;

            let game = &self.batch.games()[index];
            if game.move_count() >= max_moves || Search::is_finished(game, seat.komi, input) {
                round.finished.push(seat.finish(game));
                self.start_game(index)?;
                may_recall = false;
            }
        }
    }

    /// Draws the game's komi and its first moves, so that the net meets more than its own habits.
    fn start_game(&mut self, index: usize) -> anyhow::Result<()> {
        let (seat, rng) = (&mut self.seats[index], &mut self.rng);
        let BatchConfig { size, komi, .. } = *self.batch.config();
        let widening = if rng.random_bool(WIDE_KOMI_SHARE) { 5 } else { 1 };
        // The difference of two draws favours small changes.
        let mut draw = || rng.random_range(0..=widening * self.config.komi_spread) as i16;
        seat.komi = komi + Points::from_halves(2 * (draw() - draw()));
        seat.lopsided_moves = 0;
        seat.search.clear(seat.komi);
        seat.search.set_budget(seat.budget(&self.config));
        self.batch.reset_game(index);

        for _ in 0..rng.random_range(0..=self.config.random_moves) {
            let legal = self.batch.games()[index].legal_points();
            let inner = legal.iter().filter(|&point| crate::opening::is_inner(size, point));
            let Some(action) = inner.choose(rng).and_then(|point| size.index(point)) else { break };
            seat.note_move(action as u16, Value::default(), &self.config);
            self.batch.step_game(index, action as u16)?;
        }
        Ok(())
    }
}

impl Seat {
    fn is_decided(&self) -> bool {
        self.lopsided_moves >= DECIDED_AFTER
    }

    fn budget(&self, config: &SelfPlayConfig) -> Budget {
        let simulations =
            if self.is_decided() { config.decided_simulations } else { config.simulations };
        Budget::Sampled { simulations, candidates: config.candidates }
    }

    fn note_target(&mut self, config: &SelfPlayConfig, rng: &mut Random) {
        if !self.is_decided() || rng.random_bool(config.decided_kept) {
            let likely =
                self.search.policy().filter(|&(_, probability)| probability >= LEAST_PROBABILITY);
            let (packed_moves, probabilities) =
                likely.map(|(action, probability)| (u32::from(action), probability)).unzip();
            let move_index = self.record.packed_moves.len() as u32;
            self.record.targets.push(SearchTarget { move_index, packed_moves, probabilities });
        }
    }

    fn note_move(&mut self, action: u16, value: Value, config: &SelfPlayConfig) {
        self.record.packed_moves.push(action.into());
        self.record.values.push(value.win);
        self.record.leads.push(value.lead);
        let is_lopsided = f64::from(value.utility.abs()) > config.decided_value;
        self.lopsided_moves = if is_lopsided { self.lopsided_moves + 1 } else { 0 };
        if config.keep_subtrees {
            self.search.follow(action);
        } else {
            self.search.clear(self.komi);
        }
        self.search.set_budget(self.budget(config));
    }

    fn finish(&mut self, game: &Game) -> SelfPlayGame {
        let ending = Ending::of(game, self.komi);
        let mut owners = vec![0; game.size().points()];
        for (code, color) in (1..).zip(Color::BOTH) {
            ending.area[color].indices().for_each(|point| owners[point] = code);
        }
        SelfPlayGame {
            owners,
            black_lead: ending.black_lead.to_f64() as f32,
            komi: self.komi.to_f64() as f32,
            ..std::mem::take(&mut self.record)
        }
    }
}
