//! Puts exact readings in the place of the playouts' opinion, where a group is enclosed.

use super::enclosure::Enclosure;
use super::estimate::Prospects;
use super::fate::Problem;
use super::shape::is_killing;
use super::solve::TooLarge;
use crate::board::{Bits, Board};

/// The most empty points in an enclosure, and the positions for one chain and for all of them.
const ROOM: usize = 12;
const BUDGET: usize = 20_000;
const BUDGET_IN_ALL: usize = 60_000;
/// A chain that did this well in the playouts is a wall that can be relied on.
const RELIABLE: f32 = 0.9;
/// Smaller chains are often sacrificed, so their capture says little about who owns their points.
const FEWEST_STONES: usize = 4;

/// Returns the stones whose fate is now known.
pub(super) fn read_enclosed<const W: usize>(
    board: &Board<W>,
    chains: &mut [Prospects],
    open: Bits<W>,
) -> Bits<W> {
    let stones_where = |test: &dyn Fn(&Prospects) -> bool| -> Bits<W> {
        chains
            .iter()
            .filter(|chain| test(chain))
            .fold(Bits::EMPTY, |all, chain| all | chain.stones.resize())
    };
    let safe = stones_where(&|chain| chain.at_large >= RELIABLE);
    let weak = stones_where(&|chain| chain.at_large < 0.5);
    let mut order: Vec<usize> = (0..chains.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(chains[at].stones.len()));
    let (mut left, mut read) = (BUDGET_IN_ALL, Bits::EMPTY);
    for at in order {
        let stones: Bits<W> = chains[at].stones.resize();
        // Playouts never start a fight from a standoff, so they cannot tell a seki from bent four.
        let (liberties, enemy) =
            (board.liberties(stones), board.stones[chains[at].color.opponent()]);
        let is_standoff = liberties.len() <= 3 && liberties.is_within(board.grid.touching(enemy));
        if stones.len() < FEWEST_STONES || stones.meets(safe) && !is_standoff || !stones.meets(open)
        {
            continue;
        }
        let enclosure =
            stones.first().and_then(|stone| Enclosure::around(board, stone, safe - stones, ROOM));
        let Some(enclosure) = enclosure.filter(|it| !it.walls.meets(weak)) else { continue };
        let budget = left.min(BUDGET);
        let mut problem = Problem::new(board, enclosure, budget);
        let found = problem.survives();
        let is_ko =
            matches!(found, Ok(Some(false))) && !matches!(problem.dies_with_threats(), Ok(true));
        left -= budget - problem.budget;
        let share = match found {
            Ok(Some(true)) => 1.0,
            // The capture of a dead eye shape may leave the captor with one eye.
            Ok(Some(false)) if !is_killing(board.grid, stones) => -1.0,
            Ok(_) | Err(TooLarge) => continue,
        };
        read |= stones;
        chains[at] = Prospects {
            is_ko,
            at_large: share,
            moving_first: share,
            moving_second: share,
            ..chains[at]
        };
    }
    read
}
