//! A quick match between two nets. Neither searches, which makes a hundred games cost about a second.

use std::cell::Cell;
use std::time::Instant;

use rand::SeedableRng;
use tianyuan_rules::{Color, Game, Move, Outcome};

use super::{Driver, Players, Rating, Searching, Start, Turn, opening};
use crate::eval::LoadedNet;
use crate::search::{Budget, Ending, Scoring, Search, SearchConfig, is_finished};
use crate::{Random, Terms};

/// On a device. On a CPU there is one, so that the deadline is kept closely.
pub const RATING_GAMES_AT_ONCE: usize = 64;
const MOST_OPENINGS: u64 = 1000;

/// Rates the first net against the second under the first one's terms. It plays each opening with both
/// colours, and begins new ones until the deadline. On a device the games that are under way by then can
/// take long, so there is no rating if it `is_stopped` first.
pub fn rate(
    nets: &[LoadedNet; 2],
    deadline: Instant,
    is_stopped: impl Fn() -> bool,
) -> anyhow::Result<Option<Rating>> {
    let (terms, openings) = (nets[0].model().terms, Cell::new(0));
    let empty = Game::new(terms.size, terms.rules);
    let table = |_| RatingGames {
        terms,
        deadline,
        openings: &openings,
        seed: 0,
        first: Color::White,
        search: Search::new(SearchConfig::default(), &empty, Scoring::default(), 0),
        has_searched: false,
    };
    let at_once = if nets[0].is_queued() { RATING_GAMES_AT_ONCE } else { 1 };
    let mut driver = Driver::new((0..at_once).map(table).collect(), nets, 0);
    let mut results = Vec::new();
    while !driver.is_done() {
        if at_once > 1 && is_stopped() {
            return Ok(None);
        }
        results.extend(driver.round()?.finished);
    }
    Ok(Some(Rating::of_results(&results)))
}

struct RatingGames<'a> {
    terms: Terms,
    deadline: Instant,
    /// Those that all tables have begun.
    openings: &'a Cell<u64>,
    seed: u64,
    /// The first net's colour.
    first: Color,
    search: Search,
    has_searched: bool,
}

impl Players for RatingGames<'_> {
    /// Whether the first net won, unless it was a draw.
    type Finished = Option<bool>;

    fn start(&mut self) -> anyhow::Result<Option<Start>> {
        self.first = self.first.opponent();
        if self.first == Color::Black {
            self.seed = self.openings.replace(self.openings.get() + 1);
            if self.seed >= MOST_OPENINGS || self.seed > 0 && Instant::now() >= self.deadline {
                return Ok(None);
            }
        }
        let opening = opening::varied(self.terms.size, 2, &mut Random::seed_from_u64(self.seed));
        let game = Game::new(self.terms.size, self.terms.rules);
        let (scoring, move_limit) =
            (Scoring::of(&game, self.terms.komi, 0), 2 * game.size().points());
        self.search.reset(&game, scoring, &[]);
        Ok(Some(Start { game, resumes: scoring.charges_stones, opening, move_limit }))
    }

    fn turn(&mut self, game: &Game) -> anyhow::Result<Turn> {
        if std::mem::take(&mut self.has_searched) {
            return Ok(Turn::Play(self.search.choice().0));
        }
        if is_finished(game) {
            return Ok(Turn::Stop);
        }
        self.search.set_budget(Budget::Puct { visits: 1 });
        self.has_searched = true;
        Ok(Turn::Search)
    }

    fn searching(&mut self, color: Color) -> Searching<'_> {
        let net = usize::from(color != self.first);
        Searching { search: &mut self.search, net, seed: self.seed, leaves: 1 }
    }

    fn played(&mut self, _: Color, mv: Move, _: bool) -> anyhow::Result<()> {
        // With one visit, there is no subtree for the other net to take over.
        Ok(self.search.follow(mv)?)
    }

    fn finish(&mut self, game: &Game, _: Option<Outcome>) -> anyhow::Result<Option<bool>> {
        Ok(Ending::of(game, self.search.scoring())
            .outcome
            .winner()
            .map(|winner| winner == self.first))
    }
}
