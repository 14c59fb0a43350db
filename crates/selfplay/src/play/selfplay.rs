//! A net that plays both sides, and keeps what a learner needs of each game.

use anyhow::Context;
use rand::{Rng, RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use tianyuan_rules::{Color, Game, Move, Outcome, Rules, Size};
use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

use super::starts::{Beginning, Starts};
use super::{Driver, Players, Records, Searching, Start, Turn};
use crate::eval::LoadedNet;
use crate::search::{Budget, Ending, Scoring, Search, SearchConfig, Value, is_finished};
use crate::stored_game::{late_moves, pack_owners};
use crate::{MixedTerms, Random, StoredGame};

/// Moves in a row with a lopsided value after which a game counts as decided.
const DECIDED_AFTER: u32 = 4;
/// Smaller probabilities are left out of a stored target.
const LEAST_PROBABILITY: f32 = 1e-3;

/// A run's `[selfplay]`. The default preset, `9x9.toml`, explains each setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct SelfPlayConfig {
    pub parallel_games: usize,
    pub root: Root,
    pub simulations: u32,
    pub candidates: usize,
    pub decided_value: f64,
    pub decided_simulations: u32,
    pub decided_kept: f64,
    pub cheap_share: f64,
    pub cheap_visits: u32,
    pub restart_share: f64,
    pub record_share: f64,
    pub record_kept: f64,
    pub record_cheap_share: f64,
    pub random_moves: usize,
    pub komi_spread: u32,
    pub keep_subtrees: bool,
    pub cache: usize,
    pub refresh_seconds: f64,
}

/// How the root is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Root {
    /// Gumbel search with sequential halving.
    Gumbel,
    /// PUCT with Dirichlet noise.
    Puct,
}

/// The search that the move in hand has had.
#[derive(Clone, Copy, PartialEq)]
enum Searched {
    Not,
    Cheaply,
    Fully,
}

/// One self-play game after another, without end.
pub struct SelfPlay {
    /// A change applies from the next move.
    pub config: SelfPlayConfig,
    starts: Starts,
    search: Search,
    searched: Searched,
    /// That of the move that has just been chosen.
    value: Value,
    lopsided_moves: u32,
    record: SelfPlayGame,
    /// The length of the game's opening, if that is a record, whose moves are learnt as they were played.
    record_moves: Option<usize>,
    /// The games of a driver see a position under one symmetry, so that they can share the cache.
    symmetry_seed: u64,
    rng: Random,
}

impl SelfPlay {
    /// One thread's games.
    pub fn driver(
        config: SelfPlayConfig,
        search: SearchConfig,
        starts: (&MixedTerms, &Records),
        net: &LoadedNet,
        seed: u64,
    ) -> Driver<SelfPlay> {
        let tables = SelfPlay::tables(config, search, starts, seed);
        Driver::new(tables, std::slice::from_ref(net), config.cache)
    }

    /// The games that are played at once. Each draws its own terms, and may begin as one of the `records`.
    pub fn tables(
        config: SelfPlayConfig,
        search: SearchConfig,
        (terms, records): (&MixedTerms, &Records),
        seed: u64,
    ) -> Vec<SelfPlay> {
        let (mut rng, empty) =
            (Random::seed_from_u64(seed), Game::new(Size::STANDARD, Rules::default()));
        let table = |_| SelfPlay {
            config,
            starts: Starts::new(terms.clone(), records.clone()),
            search: Search::new(search, &empty, Scoring::default(), rng.next_u64()),
            searched: Searched::Not,
            value: Value::default(),
            lopsided_moves: 0,
            record: SelfPlayGame::default(),
            record_moves: None,
            symmetry_seed: seed,
            rng: Random::seed_from_u64(rng.next_u64()),
        };
        (0..config.parallel_games).map(table).collect()
    }

    fn is_decided(&self) -> bool {
        self.lopsided_moves >= DECIDED_AFTER
    }

    fn draws(&mut self, share: f64) -> bool {
        share > 0.0 && self.rng.random_bool(share)
    }

    /// A few moves each of many records teach more than every move of a few. The last ones also teach
    /// the lead, so more of those are kept.
    fn keeps_record_move(&mut self) -> bool {
        let Some(moves) = self.record_moves else { return false };
        let to_come = moves - self.record.packed_moves.len();
        let times = if to_come <= late_moves(self.search.root().size()) { 3.0 } else { 1.0 };
        self.draws((times * self.config.record_kept).min(1.0))
    }

    fn search_fully(&mut self, game: &Game) -> Turn {
        let SelfPlayConfig { simulations, decided_simulations, candidates, .. } = self.config;
        let simulations = if self.is_decided() { decided_simulations } else { simulations };
        // AlphaZero draws the first thirty moves of 19×19.
        let samples = 12 * game.move_count() < game.size().points();
        self.search.set_budget(match self.config.root {
            Root::Gumbel => Budget::Gumbel { simulations, candidates },
            Root::Puct => Budget::NoisyPuct { simulations, samples },
        });
        self.searched = Searched::Fully;
        Turn::Search
    }

    fn note_search(&mut self) {
        let (mut target, priors) = (SearchTarget::default(), self.search.priors());
        for ((action, share), (_, prior)) in self.search.policy().zip(priors) {
            if share >= LEAST_PROBABILITY {
                target.packed_moves.push(action.into());
                target.probabilities.push(share);
                target.surprise += share * (share / prior).ln();
            }
        }
        // Even a search that agrees with the net must not look like one whose surprise is not known.
        self.note(SearchTarget { surprise: target.surprise.max(LEAST_PROBABILITY), ..target });
    }

    fn note(&mut self, target: SearchTarget) {
        let move_index = self.record.packed_moves.len() as u32;
        self.record.targets.push(SearchTarget { move_index, ..target });
    }
}

impl Players for SelfPlay {
    type Finished = SelfPlayGame;

    fn start(&mut self) -> anyhow::Result<Option<Start>> {
        let Beginning { record, opening, is_from_record } =
            self.starts.draw(&self.config, &mut self.rng)?;
        let (game, scoring) = record.start()?;
        self.search.reset(&game, scoring, &[]);
        (self.record, self.lopsided_moves) = (record, 0);
        self.record_moves = is_from_record.then_some(opening.len());
        let move_limit = 2 * game.size().points();
        Ok(Some(Start { game, resumes: scoring.charges_stones, opening, move_limit }))
    }

    fn turn(&mut self, game: &Game) -> anyhow::Result<Turn> {
        let (config, searched) =
            (self.config, std::mem::replace(&mut self.searched, Searched::Not));
        if searched != Searched::Not {
            let (mv, value) = self.search.choice();
            // A pass that comes too soon would spoil the whole game's targets.
            if searched == Searched::Cheaply && mv == Move::Pass {
                return Ok(self.search_fully(game));
            }
            if searched == Searched::Fully
                && (!self.is_decided() || self.draws(config.decided_kept))
            {
                self.note_search();
            }
            self.value = value;
            return Ok(Turn::Play(mv));
        }
        if is_finished(game) {
            return Ok(Turn::Stop);
        }
        if !config.keep_subtrees {
            self.search.forget();
        }
        if !self.draws(if self.record_moves.is_some() {
            config.record_cheap_share
        } else {
            config.cheap_share
        }) {
            return Ok(self.search_fully(game));
        }
        self.search.set_budget(Budget::Puct { visits: config.cheap_visits });
        self.searched = Searched::Cheaply;
        Ok(Turn::Search)
    }

    fn searching(&mut self, _: Color) -> Searching<'_> {
        Searching { search: &mut self.search, net: 0, seed: self.symmetry_seed, leaves: 1 }
    }

    fn played(&mut self, _: Color, mv: Move, is_opening: bool) -> anyhow::Result<()> {
        let value = std::mem::take(&mut self.value);
        let action =
            self.search.root().size().action(mv).context("a move is off the board")? as u32;
        if is_opening && self.keeps_record_move() {
            let (packed_moves, probabilities) = (vec![action], vec![1.0]);
            self.note(SearchTarget { packed_moves, probabilities, ..SearchTarget::default() });
        }
        self.record.packed_moves.push(action);
        self.record.values.push(value.win);
        self.record.leads.push(value.lead);
        let is_lopsided = f64::from(value.utility.abs()) > self.config.decided_value;
        self.lopsided_moves = if is_lopsided { self.lopsided_moves + 1 } else { 0 };
        Ok(self.search.follow(mv)?)
    }

    fn finish(&mut self, game: &Game, _: Option<Outcome>) -> anyhow::Result<SelfPlayGame> {
        let ending = Ending::of(game, self.search.scoring());
        let is_counted = ending.outcome == game.rules().outcome(ending.black_lead);
        if self.draws(self.config.restart_share) {
            self.starts.restart(&self.record)?;
        }
        Ok(SelfPlayGame {
            owners: pack_owners(game.size(), &ending.area),
            black_lead: ending.black_lead.to_f64() as f32,
            result: if is_counted { String::new() } else { ending.outcome.to_string() },
            ..std::mem::take(&mut self.record)
        })
    }
}
