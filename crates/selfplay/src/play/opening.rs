//! Random first moves, which keep games between the same players from all being alike.

use rand::seq::IndexedRandom;
use tianyuan_rules::{Move, Point, Size};

use crate::Random;

/// So many different points on or above the third line, or as many as the board has.
pub fn inner(size: Size, moves: usize, rng: &mut Random) -> Vec<Move> {
    within(size, 2, moves, rng)
}

/// As [`inner`], for players without randomness of their own. A board with a side under 7 has too few
/// such points to vary their games, so there the second line is used too.
pub fn varied(size: Size, moves: usize, rng: &mut Random) -> Vec<Move> {
    within(size, if size.width().min(size.height()) < 7 { 1 } else { 2 }, moves, rng)
}

fn within(size: Size, margin: i8, moves: usize, rng: &mut Random) -> Vec<Move> {
    let inner = |at: i8, side: usize| (margin..side as i8 - margin).contains(&at);
    let is_within =
        |point: &Point| inner(point.column(), size.width()) && inner(point.row(), size.height());
    let points: Vec<_> = size.iter().filter(is_within).map(Move::Play).collect();
    points.sample(rng, moves).copied().collect()
}
