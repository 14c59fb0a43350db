//! Random first moves, which keep games between the same players from all being alike.

use rand::seq::IndexedRandom;
use tianyuan_rules::{Point, Size};

use crate::Random;

/// Whether a point is on or above the third line.
pub fn is_inner(size: Size, point: Point) -> bool {
    is_within(size, 2, point)
}

fn is_within(size: Size, margin: i8, point: Point) -> bool {
    let inner = |at: i8, side: usize| (margin..side as i8 - margin).contains(&at);
    inner(point.column(), size.width()) && inner(point.row(), size.height())
}

/// So many different inner points, or as many as the board has. A board with a side under 7 has too
/// few to vary its games, so there the second line is used too.
pub fn random(size: Size, moves: usize, rng: &mut Random) -> Vec<Point> {
    let margin = if size.width().min(size.height()) < 7 { 1 } else { 2 };
    let points: Vec<_> = size.iter().filter(|&point| is_within(size, margin, point)).collect();
    points.sample(rng, moves).copied().collect()
}
