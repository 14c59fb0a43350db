//! Star points and fixed handicap placement.

use crate::{Point, Size};

/// A number of handicap stones that the board has no places for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {size} board has no places for {stones} handicap stones")]
pub struct HandicapError {
    pub(crate) size: Size,
    pub(crate) stones: usize,
}

/// The near, middle and far star lines along a side.
fn star_lines(side: usize) -> [i8; 3] {
    let near = if side < 12 { 2 } else { 3 };
    [near, side as i8 / 2, side as i8 - 1 - near]
}

impl Size {
    /// The most stones that [`Size::fixed_handicap`] can place: 0, 4 or 9.
    pub fn max_fixed_handicap(self) -> usize {
        let most = |side| match side {
            ..7 => 0,
            9.. if side % 2 == 1 => 9,
            _ => 4,
        };
        most(self.width()).min(most(self.height()))
    }

    /// The places of a fixed handicap of two or more stones, as GTP 2 lays them out.
    pub fn fixed_handicap(self, stones: usize) -> Result<Vec<Point>, HandicapError> {
        if !(2..=self.max_fixed_handicap()).contains(&stones) {
            return Err(HandicapError { size: self, stones });
        }
        let (columns, rows) = (star_lines(self.width()), star_lines(self.height()));
        let outer = [(0, 0), (2, 2), (0, 2), (2, 0), (0, 1), (2, 1), (1, 0), (1, 2)];
        let centre = (stones >= 5 && stones % 2 == 1).then_some((1, 1));
        let places = outer.into_iter().take(stones - usize::from(centre.is_some())).chain(centre);
        Ok(places.map(|(column, row)| Point::new(columns[column], rows[row])).collect())
    }

    /// The points that a drawn board marks.
    pub fn star_points(self) -> Vec<Point> {
        let stars = match self.max_fixed_handicap() {
            9 if self.width().min(self.height()) < 15 => 5,
            most => most,
        };
        self.fixed_handicap(stars).unwrap_or_default()
    }
}
