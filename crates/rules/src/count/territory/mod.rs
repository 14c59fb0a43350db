//! Territory without the eyes of groups in seki, and without false eyes that must be filled.
//!
//! Seki is not told by dame, since players leave those unfilled, but by eyes: a group that is not
//! dead and has fewer than two eyes can only be alive in seki. The method and its thresholds are
//! those of David J Wu's goscorer.

mod eye_value;
mod group;
mod seal;

pub(crate) use group::groups;

use crate::board::{Grid, Wide};
use crate::{ByColor, Color, Position};

/// A final position, with its dead stones known.
pub(crate) struct Ending {
    grid: &'static Grid,
    stones: ByColor<Wide>,
    dead: Wide,
    empty: Wide,
}

impl Ending {
    pub fn new(position: &Position, dead: Wide) -> Ending {
        let grid = Grid::of(position.size());
        Ending { grid, stones: position.stones, dead, empty: grid.all() - position.occupied() }
    }

    fn living(&self, color: Color) -> Wide {
        self.stones[color] - self.dead
    }

    /// How many of a point's neighbours are in a set.
    fn degree(&self, point: usize, set: Wide) -> usize {
        self.grid.neighbors(point).filter(|&neighbor| set.contains(neighbor)).count()
    }
}

pub(super) fn outside_seki(position: &Position, dead: Wide) -> ByColor<Wide> {
    let ending = Ending::new(position, dead);
    let area = super::area(ending.grid, ByColor::from_fn(|color| ending.living(color)));
    let mut territory = ByColor::<Wide>::default();
    for group in groups(&ending).iter().filter(|group| group.eyes >= 2) {
        // A stone thrown in on a false eye costs the points beside it as well: it must be captured.
        let thrown_in = group.to_be_filled & ending.stones[group.color.opponent()];
        let lost = group.to_be_filled | ending.grid.touching(thrown_in);
        territory[group.color] |=
            (group.points & area[group.color]) - ending.living(group.color) - lost;
    }
    territory
}
