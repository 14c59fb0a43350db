//! A model that chooses moves in one game at a time, as well as it can.

use rand::SeedableRng;
use tianyuan_rules::{Color, Game, Move, Points};

use crate::Random;
use crate::net::{Backend, Model, NetEvaluator, PLANES};
use crate::search::{Budget, Evaluation, Evaluator, Need, Search};

pub const DEFAULT_VISITS: u32 = 400;

pub struct ModelPlayer {
    evaluator: NetEvaluator,
    trained_komi: Points,
    rng: Random,
}

impl ModelPlayer {
    pub fn new(model: &Model, backend: Backend, seed: u64) -> ModelPlayer {
        let evaluator = NetEvaluator::new(model, backend, seed);
        ModelPlayer { evaluator, trained_komi: model.game.komi, rng: Random::seed_from_u64(seed) }
    }

    /// The move for the side to move. With one visit, that is the net's first choice.
    pub fn choose(&mut self, game: &Game, komi: Points, visits: u32) -> Move {
        let size = game.size();
        let (mut packed, mut evaluation) =
            (vec![0; PLANES.packed_words(size)], [Evaluation::default()]);
        let mut search = Search::new(game, komi);
        let simulations = visits.saturating_sub(1);
        search.start(Budget {
            simulations,
            candidates: (simulations as usize / 4).clamp(2, 16),
            explore: false,
        });
        loop {
            if let Need::Chosen(action, _) = search.advance(game, &mut packed) {
                return size.decode(action.into()).unwrap_or(Move::Pass);
            }
            self.evaluator.evaluate(size, &packed, &mut evaluation);
            // The net knows only the komi that it was trained with.
            let extra_komi = (komi - self.trained_komi).to_f64() as f32;
            evaluation[0].lead +=
                if search.waits_for() == Color::White { extra_komi } else { -extra_komi };
            search.answer(&packed, &evaluation[0], &mut self.rng);
        }
    }
}
