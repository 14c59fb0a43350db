//! Reading ladders.

use crate::board::{Bits, Board};
use crate::game::with_state;
use crate::{Color, Game, Point};

/// The most positions that one reading may look at. A plain ladder across the largest board takes
/// about a hundred.
const BUDGET: usize = 4_000;
/// The longest line, which also ends a ko that both sides would retake for ever.
const DEEPEST: usize = 200;

/// What comes of chasing a chain by one atari after another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ladder {
    /// The chain is captured whatever its owner does. The moves are its longest resistance, up to
    /// the capture.
    Captured(Vec<(Color, Point)>),
    /// The chain reaches three liberties, or has them already.
    Escapes,
    /// The chase branches too much to be read out.
    Unknown,
}

impl Game {
    /// Reads the ladder against the chain through a stone, if there is a stone there.
    ///
    /// A chain in atari moves first; against one with two liberties the attacker does. The defender
    /// may extend or capture. A ko may not be retaken at once, and there are no ko threats.
    pub fn ladder(&self, stone: Point) -> Option<Ladder> {
        let (prey, size) = (self.position().get(stone)?, self.size());
        let mut chase = Chase { prey, stone: size.index(stone)?, budget: BUDGET, cut_short: false };
        let line = with_state!(&self.state, state => match chase.liberties(&state.board).len() {
            1 => chase.defend(&state.board, 0),
            _ => chase.attack(&state.board, 0),
        });
        Some(match line {
            Some(line) => Ladder::Captured(
                line.into_iter().rev().map(|(color, at)| (color, size.point(at))).collect(),
            ),
            None if chase.cut_short => Ladder::Unknown,
            None => Ladder::Escapes,
        })
    }
}

/// The moves that capture, last first.
type Line = Vec<(Color, usize)>;

struct Chase {
    prey: Color,
    stone: usize,
    budget: usize,
    cut_short: bool,
}

impl Chase {
    fn liberties<const W: usize>(&self, board: &Board<W>) -> Bits<W> {
        board.liberties(board.chain(self.stone))
    }

    fn attack<const W: usize>(&mut self, board: &Board<W>, depth: usize) -> Option<Line> {
        let (hunter, liberties) = (self.prey.opponent(), self.liberties(board));
        let mut moves = (liberties & board.playable(hunter)).iter();
        match liberties.len() {
            1 => moves.next().map(|capture| vec![(hunter, capture)]),
            2 if self.budget == 0 || depth >= DEEPEST => {
                self.cut_short = true;
                None
            }
            2 => moves.find_map(|atari| {
                let next = self.after(board, hunter, atari);
                let mut line = self.defend(&next, depth + 1)?;
                line.push((hunter, atari));
                Some(line)
            }),
            _ => None,
        }
    }

    fn defend<const W: usize>(&mut self, board: &Board<W>, depth: usize) -> Option<Line> {
        let hunter = self.prey.opponent();
        let liberty = self.liberties(board);
        let hunters =
            board.chains(board.grid.touching(board.chain(self.stone)) & board.stones[hunter]);
        let captures =
            hunters.map(|chain| board.liberties(chain)).filter(|liberties| liberties.len() == 1);
        let moves =
            captures.fold(liberty, |all, capture| all | capture) & board.playable(self.prey);

        let mut longest = vec![(hunter, liberty.first()?)];
        for escape in moves.iter() {
            let next = self.after(board, self.prey, escape);
            let mut line = self.attack(&next, depth + 1)?;
            line.push((self.prey, escape));
            if line.len() > longest.len() {
                longest = line;
            }
        }
        Some(longest)
    }

    /// On the heap, since a line holds a board for each of its moves.
    #[inline(never)]
    fn after<const W: usize>(
        &mut self,
        board: &Board<W>,
        color: Color,
        point: usize,
    ) -> Box<Board<W>> {
        self.budget = self.budget.saturating_sub(1);
        let mut board = Box::new(*board);
        board.play(color, point, |_, _| {});
        board
    }
}
