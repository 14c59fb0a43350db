//! Benson's unconditional life, step by step as it is defined.

use tianyuan_rules::Color;

use super::Grid;

/// The chains that cannot be captured, and the small regions that only those chains border.
pub fn pass_alive(grid: &Grid, color: Color, suicide: bool) -> Vec<usize> {
    // By suicide the opponent can empty the points that its own stones stand on.
    let can_be_empty = |at: usize| suicide || grid.stones[at].is_none();
    let lies_along = |region: &[usize], stones: &[usize]| {
        let touches = |at: usize| grid.neighbors(at).any(|n| stones.binary_search(&n).is_ok());
        region.iter().all(|&at| !can_be_empty(at) || touches(at))
    };

    let own = grid.holding(Some(color));
    let mut chains = grid.parts(|stone| stone == Some(color));
    let mut regions = grid.parts(|stone| stone != Some(color));
    regions.retain(|region| lies_along(region, &own));
    loop {
        let before = chains.len();
        chains
            .retain(|chain| regions.iter().filter(|region| lies_along(region, chain)).count() > 1);
        let standing = chains.concat();
        regions.retain(|region| {
            grid.beside(region, Some(color)).iter().all(|stone| standing.contains(stone))
        });
        if chains.len() == before {
            let mut alive = [standing, regions.concat()].concat();
            alive.sort_unstable();
            return alive;
        }
    }
}
