//! How each game of self-play begins: its terms, and the moves that are made for it.

use std::collections::HashMap;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use tianyuan_rules::{Move, Points, Size};
use tianyuan_service::proto::SelfPlayGame;

use super::{SelfPlayConfig, opening};
use crate::{MixedTerms, Random, StoredGame, Terms};

/// The games whose komi strays five times as far, so that the net can judge uneven ones.
const WIDE_KOMI_SHARE: f64 = 0.1;
/// What a handicap stone after the first is worth, in points.
const STONE_VALUE: usize = 14;
/// A position is misjudged by how far its value is from that of so many moves later.
const HINDSIGHT: usize = 4;

/// The moves of some even games, by board. Its clones share them.
#[derive(Clone, Default)]
pub struct Records(Arc<HashMap<Size, Vec<Box<[u16]>>>>);

impl Records {
    /// It passes over games with a handicap.
    pub fn of(games: impl IntoIterator<Item = SelfPlayGame>) -> anyhow::Result<Records> {
        let mut boards = HashMap::<Size, Vec<_>>::new();
        for game in games.into_iter().filter(|game| game.handicap_stones.is_empty()) {
            let moves = game.packed_moves.iter().map(|&action| action as u16).collect();
            boards.entry(game.terms()?.size).or_default().push(moves);
        }
        Ok(Records(Arc::new(boards)))
    }

    /// The number of those on this board.
    pub fn count(&self, size: Size) -> usize {
        self.0.get(&size).map_or(0, Vec::len)
    }
}

pub struct Beginning {
    /// It has no moves yet.
    pub record: SelfPlayGame,
    pub opening: Vec<Move>,
    pub is_from_record: bool,
}

pub struct Starts {
    terms: MixedTerms,
    records: Records,
    restart: Option<Beginning>,
}

impl Starts {
    pub fn new(terms: MixedTerms, records: Records) -> Starts {
        Starts { terms, records, restart: None }
    }

    /// Unless it is a record or a restart, it opens at random, so that the net meets more than its
    /// own habits.
    pub fn draw(&mut self, config: &SelfPlayConfig, rng: &mut Random) -> anyhow::Result<Beginning> {
        if let Some(restart) = self.restart.take() {
            return Ok(restart);
        }
        let record = self.draw_terms(config.komi_spread, rng);
        let size = record.terms()?.size;
        let games = self.records.0.get(&size).filter(|_| record.handicap_stones.is_empty());
        let games = games.filter(|_| rng.random_bool(config.record_share));
        let (opening, is_from_record) = match games.and_then(|games| games.choose(rng)) {
            Some(moves) => (playable(&record, moves.iter().map(|&it| it.into()))?, true),
            None => (opening::inner(size, rng.random_range(0..=config.random_moves), rng), false),
        };
        Ok(Beginning { record, opening, is_from_record })
    }

    /// Makes the next game start where the net most misjudged this one.
    pub fn restart(&mut self, game: &SelfPlayGame) -> anyhow::Result<()> {
        let judged = (0..).zip(game.values.windows(HINDSIGHT + 1)).filter(|it| it.1[0] != 0.0);
        let errors = judged.map(|(at, values)| (at, (values[0] - values[HINDSIGHT]).abs()));
        let Some((moves, _)) = errors.max_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(()) };
        let handicap_stones = game.handicap_stones.clone();
        let record = SelfPlayGame { handicap_stones, ..SelfPlayGame::under(game.terms()?) };
        let opening = playable(&record, game.packed_moves[..moves].iter().copied())?;
        self.restart = Some(Beginning { record, opening, is_from_record: false });
        Ok(())
    }

    /// Varies the komi, so that the net can judge uneven games. With a handicap, it is anywhere from
    /// that of an even game to what would make up for the stones.
    fn draw_terms(&self, komi_spread: u32, rng: &mut Random) -> SelfPlayGame {
        let MixedTerms { size, rules, komi, handicap } = &self.terms;
        let (size, rules) = (size.draw(rng), rules.draw(rng));
        let stones = size
            .fixed_handicap(handicap.draw(rng).min(size.max_fixed_handicap()))
            .unwrap_or_default();
        let widening = if rng.random_bool(WIDE_KOMI_SHARE) { 5 } else { 1 };
        // The difference of two draws favours small changes.
        let mut draw = || rng.random_range(0..=widening * komi_spread) as i16;
        let change = draw() - draw();
        let amends = rng.random_range(0..=STONE_VALUE * stones.len().saturating_sub(1)) as i16;
        let komi = komi.draw(rng) + Points::from_halves(2 * (change + amends));
        let handicap_stones =
            stones.iter().filter_map(|&stone| Some(size.index(stone)? as u32)).collect();
        SelfPlayGame { handicap_stones, ..SelfPlayGame::under(Terms { size, rules, komi }) }
    }
}

/// The moves up to the first pass, or to the first that this game's rules forbid.
fn playable(
    record: &SelfPlayGame,
    actions: impl Iterator<Item = u32>,
) -> anyhow::Result<Vec<Move>> {
    let (mut game, _) = record.start()?;
    let size = game.size();
    let moves = actions.map_while(|action| size.decode(action as usize));
    Ok(moves.take_while(|&mv| mv != Move::Pass && game.play(game.to_move(), mv).is_ok()).collect())
}
