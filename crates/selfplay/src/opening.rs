//! Random first moves, which keep games between the same players from all being alike.

use rand::seq::IndexedRandom;
use tianyuan_rules::{Point, Size};

use crate::Random;

/// Whether a point is on or above the third line.
pub fn is_inner(size: Size, point: Point) -> bool {
    let inner = |at: i8, side: usize| (2..side as i8 - 2).contains(&at);
    inner(point.column(), size.width()) && inner(point.row(), size.height())
}

/// So many different inner points, or as many as the board has.
pub fn random(size: Size, moves: usize, rng: &mut Random) -> Vec<Point> {
    let points: Vec<_> = size.iter().filter(|&point| is_inner(size, point)).collect();
    points.sample(rng, moves).copied().collect()
}
