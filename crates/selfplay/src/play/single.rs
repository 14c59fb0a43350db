//! One search of one position, as a game for a driver.

use tianyuan_rules::{Color, Game, Move, Outcome};

use super::{Players, Searching, Start, Turn, capture_of_dead_stones};
use crate::search::Search;

/// It ends with its search, which has spent its budget.
pub struct SingleSearch {
    /// The caller's own number for it.
    place: usize,
    search: Option<Search>,
    seed: u64,
    has_begun: bool,
}

impl SingleSearch {
    /// The search must have its budget. The seed decides the symmetries that a net of ours sees.
    pub fn new(place: usize, search: Search, seed: u64) -> SingleSearch {
        SingleSearch { place, search: Some(search), seed, has_begun: false }
    }
}

/// A search's move where every stone counts as alive: it captures the dead ones before it passes.
pub fn choice_with_cleanup(search: &Search) -> Move {
    match search.choice().0 {
        Move::Pass => capture_of_dead_stones(search.root(), &search.ownership()),
        stone => stone,
    }
}

impl Players for SingleSearch {
    type Finished = (usize, Search);

    fn start(&mut self) -> anyhow::Result<Option<Start>> {
        let game = self.search.as_ref().map(|search| search.root().clone());
        Ok(game.map(|game| Start { game, resumes: false, opening: vec![], move_limit: usize::MAX }))
    }

    fn turn(&mut self, _: &Game) -> anyhow::Result<Turn> {
        Ok(if std::mem::replace(&mut self.has_begun, true) { Turn::Stop } else { Turn::Search })
    }

    fn searching(&mut self, _: Color) -> Searching<'_> {
        let search = self.search.as_mut().expect("it has not finished");
        Searching { search, net: 0, seed: self.seed, leaves: 1 }
    }

    fn played(&mut self, _: Color, _: Move, _: bool) -> anyhow::Result<()> {
        Ok(())
    }

    fn finish(&mut self, _: &Game, _: Option<Outcome>) -> anyhow::Result<(usize, Search)> {
        Ok((self.place, self.search.take().expect("it finishes once")))
    }
}
