//! Gaps in a wall that the opponent cannot walk through.

use super::Ending;
use crate::board::Wide;
use crate::{Color, Symmetry};

/// Offsets from an empty point, right and down.
struct Shape {
    /// Living stones of the wall.
    stones: &'static [(isize, isize)],
    /// Points with no living enemy stone, and no dead friendly one.
    clear: &'static [(isize, isize)],
    /// Whether the edge must lie just below.
    on_edge: bool,
}

const SHAPES: [Shape; 6] = [
    // A one-point jump with a shoulder, a bare one, and a tiger's mouth one step further out.
    Shape { stones: &[(0, -1), (1, -1), (0, 1)], clear: &[(1, 0), (1, 1)], on_edge: false },
    Shape {
        stones: &[(0, -1), (0, 1)],
        clear: &[(-1, -1), (-1, 0), (-1, 1), (1, 0)],
        on_edge: false,
    },
    Shape {
        stones: &[(-1, -1), (-1, 1), (1, 0)],
        clear: &[(0, -1), (1, -1), (-1, 0), (0, 1), (1, 1)],
        on_edge: false,
    },
    // A jump along the first line, and the point under one or two stones on the second.
    Shape { stones: &[(-1, 0), (1, 0)], clear: &[(0, -1)], on_edge: true },
    Shape { stones: &[(0, -1), (1, -1)], clear: &[(1, 0)], on_edge: true },
    Shape { stones: &[(0, -1)], clear: &[(-1, -1), (-1, 0), (1, 0)], on_edge: true },
];

/// The empty points that `color` as good as holds: the opponent can reach them, but get no further.
pub(super) fn seals(ending: &Ending, color: Color) -> Wide {
    let (grid, living) = (ending.grid, ending.living(color));
    let clear = ending.empty | living | (ending.stones[color.opponent()] & ending.dead);
    (ending.empty & grid.touching(living)).filter(|point| {
        Symmetry::ALL.iter().any(|symmetry| {
            let at = |&(across, down): &(isize, isize)| {
                let (across, down) = symmetry.turn(across, down);
                grid.offset(point, across, down)
            };
            let all_in = |offsets: &[_], set: Wide| {
                offsets.iter().all(|offset| at(offset).is_some_and(|p| set.contains(p)))
            };
            SHAPES.iter().any(|shape| {
                (!shape.on_edge || at(&(0, 1)).is_none())
                    && all_in(shape.stones, living)
                    && all_in(shape.clear, clear)
            })
        })
    })
}
