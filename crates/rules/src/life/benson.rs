//! Unconditional life (Benson 1976).

use crate::Color;
use crate::board::{Bits, Board};

/// The chains that cannot be captured even if `color` passes for ever, and the regions between
/// them in which the opponent cannot live.
///
/// A region is *vital* to a chain if the opponent cannot fill it without touching that chain on
/// every move. Chains with fewer than two vital regions are dropped, then the regions that they
/// border, and so on until nothing changes.
#[inline(always)]
pub(crate) fn pass_alive<const W: usize>(board: &Board<W>, color: Color, suicide: bool) -> Bits<W> {
    pass_alive_within(board, color, suicide, board.grid.all())
}

/// The same, counting only the regions that lie wholly within a zone.
#[inline(always)]
pub(super) fn pass_alive_within<const W: usize>(
    board: &Board<W>,
    color: Color,
    suicide: bool,
    zone: Bits<W>,
) -> Bits<W> {
    let (grid, own) = (board.grid, board.stones[color]);
    let (others, beyond) = (zone - own, grid.all() - own - zone);
    // Where suicide is allowed, the opponent can clear the points that its stones stand on.
    let playable = if suicide { others } else { board.empty() };
    let mut regions = others
        - grid.flood(((playable - grid.touching(own)) | grid.touching(beyond)) & others, others);
    let mut alive = own;
    while !regions.is_empty() {
        let (mut once, mut twice) = (Bits::EMPTY, Bits::EMPTY);
        for region in grid.parts(regions) {
            let needed = region & playable;
            let Some(any) = needed.first() else { continue };
            for chain in board.chains(grid.touching(Bits::single(any)) & alive) {
                if needed.is_within(grid.touching(chain)) {
                    twice |= once & chain;
                    once |= chain;
                }
            }
        }
        if twice.is_empty() {
            break;
        }
        let spoiled = grid.flood(grid.touching(alive - twice) & regions, regions);
        if spoiled.is_empty() {
            return twice | regions;
        }
        (alive, regions) = (twice, regions - spoiled);
    }
    Bits::EMPTY
}
