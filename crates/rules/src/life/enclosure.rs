//! The part of the board in which a chain's life is decided.

use crate::Color;
use crate::board::{Bits, Board};

/// A chain with so few liberties outside the enclosure may be captured, so they become part of it.
const WEAK_WALL: usize = 2;
/// A chain with so few may be in a capturing race, so all its room becomes part of it, if that fits.
const RACE: usize = 5;

/// A chain, and the points on which either side may play for its life. A stone that has a liberty
/// outside them cannot be captured.
#[derive(Clone, Copy)]
pub(crate) struct Enclosure<const W: usize> {
    pub defender: Color,
    /// A stone of the chain.
    pub stone: usize,
    /// The empty points, and the chains that have all their liberties among them.
    pub zone: Bits<W>,
    /// The chains around it.
    pub walls: Bits<W>,
}

impl<const W: usize> Enclosure<W> {
    /// The enclosure around a stone, if it has at most `most` empty points and the group has no way
    /// out but to `safe` stones, which are known to live.
    pub fn around(board: &Board<W>, stone: usize, safe: Bits<W>, most: usize) -> Option<Self> {
        let defender = if board.holds(Color::Black, stone) { Color::Black } else { Color::White };
        let grid = board.grid;
        let room_of = |chain| grid.flood(board.liberties(chain), board.empty());
        let (mut zone, mut walls) = (board.chain(stone), Bits::EMPTY);
        let mut empty = room_of(zone);
        // Beyond these points lies open ground, so the chains there are not looked at.
        let mut fringe = Bits::EMPTY;
        while empty.len() <= most {
            zone |= empty;
            let beside = (grid.touching(zone) & board.occupied()) - zone - walls;
            let Some(chain) =
                board.chains(beside).min_by_key(|&chain| (room_of(chain) - empty).len())
            else {
                let loose = walls
                    .filter(|stone| board.liberties(board.chain(stone)).is_within(zone | fringe));
                let zone = zone | fringe | (loose - safe);
                return Some(Enclosure { defender, stone, zone, walls });
            };
            let (room, outside) = (room_of(chain) - empty, board.liberties(chain) - empty);
            let is_friend = chain.meets(board.stones[defender])
                && board.liberties(chain).meets(room_of(zone & board.stones[defender]));
            let is_safe = chain.meets(safe) && !outside.is_empty();
            if !is_safe && (is_friend || outside.len() <= RACE && room.len() + empty.len() <= most)
            {
                (zone, empty) = (zone | chain, empty | room);
            } else {
                walls |= chain;
                if !is_safe && outside.len() <= WEAK_WALL {
                    fringe |= outside;
                }
            }
        }
        None
    }
}
