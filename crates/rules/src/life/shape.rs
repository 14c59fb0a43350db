//! The shapes of small eye spaces.

use crate::board::{Bits, Grid};

fn degree<const W: usize>(grid: &Grid, point: usize, shape: Bits<W>) -> usize {
    grid.neighbors(point).filter(|&neighbor| shape.contains(neighbor)).count()
}

/// Whether one move inside an eye space of this shape leaves it a single eye: up to three points,
/// the square and the pyramid, the bulky and the crossed five, and the rabbity six.
pub(super) fn is_killing<const W: usize>(grid: &Grid, shape: Bits<W>) -> bool {
    shape.len() <= 6
        && shape.iter().any(|centre| {
            let arms = grid.touching(Bits::single(centre)) & shape;
            let rest = shape - arms - Bits::single(centre);
            rest.len() <= 1 && rest.iter().all(|corner| degree(grid, corner, arms) == 2)
        })
}

/// Into how many parts a stone would divide its neighbours in a space, judging by the eight points
/// around it. An eye space is too small to join them a longer way round.
pub(super) fn parts_around<const W: usize>(grid: &Grid, point: usize, space: Bits<W>) -> usize {
    let [up, left, right, down] = grid.around(point);
    let is_joined = |&(a, b): &(usize, usize)| {
        space.contains(a) && space.contains(b) && space.contains(a + b - point)
    };
    let joins = [(up, left), (up, right), (down, left), (down, right)]
        .into_iter()
        .filter(is_joined)
        .count();
    (degree(grid, point, space) - joins).max(1)
}

/// The empty points that do most to divide an eye space, for whoever plays there first.
pub(super) fn vital_points<const W: usize>(grid: &Grid, space: Bits<W>, empty: Bits<W>) -> Bits<W> {
    let (mut best, mut vital) = ((1, 3), Bits::EMPTY);
    for point in (space & empty).iter() {
        let degree = degree(grid, point, space);
        if degree < 2 {
            continue;
        }
        let worth = (parts_around(grid, point, space), degree);
        if worth > best {
            (best, vital) = (worth, Bits::EMPTY);
        }
        vital.insert_if(worth == best, point);
    }
    vital
}
