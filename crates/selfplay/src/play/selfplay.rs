//! A net that plays both sides, and keeps what a learner needs of each game.

use rand::{Rng, RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use tianyuan_rules::{Color, Game, Move, Outcome, Points, Rules, Size};
use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

use super::{Driver, Players, Searching, Start, Turn, opening};
use crate::eval::LoadedNet;
use crate::search::{Budget, Ending, Scoring, Search, SearchConfig, Value, is_finished};
use crate::stored_game::pack_owners;
use crate::{MixedTerms, Random, StoredGame, Terms};

/// Moves in a row with a lopsided value after which a game counts as decided.
const DECIDED_AFTER: u32 = 4;
/// The games whose komi strays five times as far, so that the net can judge uneven ones.
const WIDE_KOMI_SHARE: f64 = 0.1;
/// What a handicap stone after the first is worth, in points.
const STONE_VALUE: usize = 14;
/// Smaller probabilities are left out of a stored target.
const LEAST_PROBABILITY: f32 = 1e-3;

/// A run's `[selfplay]`. The default preset, `9x9.toml`, explains each setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct SelfPlayConfig {
    pub parallel_games: usize,
    pub simulations: u32,
    pub candidates: usize,
    pub decided_value: f64,
    pub decided_simulations: u32,
    pub decided_kept: f64,
    pub random_moves: usize,
    pub komi_spread: u32,
    pub keep_subtrees: bool,
    pub cache: usize,
    pub refresh_seconds: f64,
}

/// One self-play game after another, without end.
pub struct SelfPlay {
    /// A change applies from the next move.
    pub config: SelfPlayConfig,
    terms: MixedTerms,
    search: Search,
    has_searched: bool,
    /// That of the move that has just been chosen.
    value: Value,
    lopsided_moves: u32,
    record: SelfPlayGame,
    /// The games of a driver see a position under one symmetry, so that they can share the cache.
    symmetry_seed: u64,
    rng: Random,
}

impl SelfPlay {
    /// One thread's games. Each draws its own terms.
    pub fn driver(
        config: SelfPlayConfig,
        search: SearchConfig,
        terms: &MixedTerms,
        net: &LoadedNet,
        seed: u64,
    ) -> Driver<SelfPlay> {
        let (mut rng, empty) =
            (Random::seed_from_u64(seed), Game::new(Size::STANDARD, Rules::default()));
        let table = |_| SelfPlay {
            config,
            terms: terms.clone(),
            search: Search::new(search, &empty, Scoring::default(), rng.next_u64()),
            has_searched: false,
            value: Value::default(),
            lopsided_moves: 0,
            record: SelfPlayGame::default(),
            symmetry_seed: seed,
            rng: Random::seed_from_u64(rng.next_u64()),
        };
        let tables = (0..config.parallel_games).map(table).collect();
        Driver::new(tables, std::slice::from_ref(net), config.cache)
    }

    /// Varies the komi, so that the net can judge uneven games. With a handicap, it is anywhere from
    /// that of an even game to what would make up for the stones.
    fn draw_terms(&mut self) -> SelfPlayGame {
        let (MixedTerms { size, rules, komi, handicap }, rng) = (&self.terms, &mut self.rng);
        let (size, rules) = (size.draw(rng), rules.draw(rng));
        let stones = size
            .fixed_handicap(handicap.draw(rng).min(size.max_fixed_handicap()))
            .unwrap_or_default();
        let widening = if rng.random_bool(WIDE_KOMI_SHARE) { 5 } else { 1 };
        // The difference of two draws favours small changes.
        let mut draw = || rng.random_range(0..=widening * self.config.komi_spread) as i16;
        let change = draw() - draw();
        let amends = rng.random_range(0..=STONE_VALUE * stones.len().saturating_sub(1)) as i16;
        let komi = komi.draw(rng) + Points::from_halves(2 * (change + amends));
        let handicap_stones =
            stones.iter().filter_map(|&stone| Some(size.index(stone)? as u32)).collect();
        SelfPlayGame { handicap_stones, ..SelfPlayGame::under(Terms { size, rules, komi }) }
    }

    fn is_decided(&self) -> bool {
        self.lopsided_moves >= DECIDED_AFTER
    }

    fn note_target(&mut self) {
        let likely = self.search.policy().filter(|&(_, share)| share >= LEAST_PROBABILITY);
        let (packed_moves, probabilities) =
            likely.map(|(action, share)| (u32::from(action), share)).unzip();
        let move_index = self.record.packed_moves.len() as u32;
        self.record.targets.push(SearchTarget { move_index, packed_moves, probabilities });
    }
}

impl Players for SelfPlay {
    type Finished = SelfPlayGame;

    /// Draws the game's terms and its first moves, so that the net meets more than its own habits.
    fn start(&mut self) -> anyhow::Result<Option<Start>> {
        self.record = self.draw_terms();
        let ((game, scoring), rng) = (self.record.start()?, &mut self.rng);
        let opening =
            opening::inner(game.size(), rng.random_range(0..=self.config.random_moves), rng);
        self.search.reset(&game, scoring, &[]);
        self.lopsided_moves = 0;
        let move_limit = 2 * game.size().points();
        Ok(Some(Start { game, resumes: scoring.charges_stones, opening, move_limit }))
    }

    fn turn(&mut self, game: &Game) -> anyhow::Result<Turn> {
        let config = self.config;
        if std::mem::take(&mut self.has_searched) {
            if !self.is_decided() || self.rng.random_bool(config.decided_kept) {
                self.note_target();
            }
            let (mv, value) = self.search.choice();
            self.value = value;
            return Ok(Turn::Play(mv));
        }
        if is_finished(game) {
            return Ok(Turn::Stop);
        }
        if !config.keep_subtrees {
            self.search.forget();
        }
        let simulations =
            if self.is_decided() { config.decided_simulations } else { config.simulations };
        self.search.set_budget(Budget::Gumbel { simulations, candidates: config.candidates });
        self.has_searched = true;
        Ok(Turn::Search)
    }

    fn searching(&mut self, _: Color) -> Searching<'_> {
        Searching { search: &mut self.search, net: 0, seed: self.symmetry_seed, leaves: 1 }
    }

    fn played(&mut self, _: Color, mv: Move, _: bool) -> anyhow::Result<()> {
        let value = std::mem::take(&mut self.value);
        self.record
            .packed_moves
            .extend(self.search.root().size().action(mv).map(|action| action as u32));
        self.record.values.push(value.win);
        self.record.leads.push(value.lead);
        let is_lopsided = f64::from(value.utility.abs()) > self.config.decided_value;
        self.lopsided_moves = if is_lopsided { self.lopsided_moves + 1 } else { 0 };
        Ok(self.search.follow(mv)?)
    }

    fn finish(&mut self, game: &Game, _: Option<Outcome>) -> anyhow::Result<SelfPlayGame> {
        let ending = Ending::of(game, self.search.scoring());
        let is_counted = ending.outcome == game.rules().outcome(ending.black_lead);
        Ok(SelfPlayGame {
            owners: pack_owners(game.size(), &ending.area),
            black_lead: ending.black_lead.to_f64() as f32,
            result: if is_counted { String::new() } else { ending.outcome.to_string() },
            ..std::mem::take(&mut self.record)
        })
    }
}
