//! Reading ladders.

use std::marker::PhantomData;

use crate::board::{Bits, Board};
use crate::game::with_state;
use crate::{Color, Game, Point};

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
    ///
    /// ```
    /// # use tianyuan_rules::{Color, Game, Ladder, Rules};
    /// let position = ". . . . . / . . . . . / . X . . . / X O . . . / . X X . .".parse()?;
    /// let game = Game::from_position(&position, Color::White, Rules::default());
    /// assert!(matches!(game.ladder("B2".parse()?), Some(Ladder::Captured(_))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ladder(&self, stone: Point) -> Option<Ladder> {
        let (prey, size) = (self.position().get(stone)?, self.size());
        let mut chase = Chase::<Moves>::new(prey, size.index(stone)?);
        let line = with_state!(&self.state, state => chase.read(&state.board));
        Some(match line {
            Some(line) => Ladder::Captured(
                line.into_iter().rev().map(|(color, at)| (color, size.point(at))).collect(),
            ),
            None if chase.cut_short => Ladder::Unknown,
            None => Ladder::Escapes,
        })
    }
}

/// The first move of the ladder that captures the chain through a stone, if a short reading finds one.
/// It allocates nothing.
pub(crate) fn quick_ladder<const W: usize>(
    board: &Board<W>,
    prey: Color,
    stone: usize,
) -> Option<usize> {
    Chase::<FirstMove>::new(prey, stone).read(board).map(|first| first.0)
}

/// What a reading keeps of the moves that capture, and how far it may go.
trait Line: Default {
    /// The most positions to look at. A plain ladder across the largest board takes about a hundred.
    const BUDGET: usize;
    /// The longest line, which also ends a ko that both sides would retake for ever.
    const DEEPEST: usize;
    /// A line holds a board for each of its moves, which is too much for the stack if it is long.
    const ON_HEAP: bool;

    fn preceded_by(self, color: Color, point: usize) -> Self;
    fn length(&self) -> usize;
}

/// Last first.
type Moves = Vec<(Color, usize)>;

impl Line for Moves {
    const BUDGET: usize = 4_000;
    const DEEPEST: usize = 200;
    const ON_HEAP: bool = true;

    fn preceded_by(mut self, color: Color, point: usize) -> Self {
        self.push((color, point));
        self
    }

    fn length(&self) -> usize {
        self.len()
    }
}

#[derive(Default)]
struct FirstMove(usize);

impl Line for FirstMove {
    const BUDGET: usize = 150;
    const DEEPEST: usize = 72;
    const ON_HEAP: bool = false;

    fn preceded_by(self, _: Color, point: usize) -> Self {
        FirstMove(point)
    }

    fn length(&self) -> usize {
        0
    }
}

struct Chase<L> {
    prey: Color,
    stone: usize,
    budget: usize,
    cut_short: bool,
    line: PhantomData<L>,
}

impl<L: Line> Chase<L> {
    fn new(prey: Color, stone: usize) -> Self {
        Chase { prey, stone, budget: L::BUDGET, cut_short: false, line: PhantomData }
    }

    fn read<const W: usize>(&mut self, board: &Board<W>) -> Option<L> {
        if self.liberties(board).len() == 1 { self.defend(board, 0) } else { self.attack(board, 0) }
    }

    fn liberties<const W: usize>(&self, board: &Board<W>) -> Bits<W> {
        board.liberties(board.chain(self.stone))
    }

    fn attack<const W: usize>(&mut self, board: &Board<W>, depth: usize) -> Option<L> {
        let (hunter, liberties) = (self.prey.opponent(), self.liberties(board));
        let mut moves = (liberties & board.playable(hunter)).iter();
        match liberties.len() {
            1 => moves.next().map(|capture| L::default().preceded_by(hunter, capture)),
            2 if self.budget == 0 || depth >= L::DEEPEST => {
                self.cut_short = true;
                None
            }
            2 => moves.find_map(|atari| self.after(board, hunter, atari, depth)),
            _ => None,
        }
    }

    fn defend<const W: usize>(&mut self, board: &Board<W>, depth: usize) -> Option<L> {
        let hunter = self.prey.opponent();
        let liberty = self.liberties(board);
        let hunters =
            board.chains(board.grid.touching(board.chain(self.stone)) & board.stones[hunter]);
        let captures =
            hunters.map(|chain| board.liberties(chain)).filter(|liberties| liberties.len() == 1);
        let moves =
            captures.fold(liberty, |all, capture| all | capture) & board.playable(self.prey);

        let mut longest = L::default().preceded_by(hunter, liberty.first()?);
        for escape in moves.iter() {
            let line = self.after(board, self.prey, escape, depth)?;
            if line.length() > longest.length() {
                longest = line;
            }
        }
        Some(longest)
    }

    /// The line that starts with this move.
    #[inline(never)]
    fn after<const W: usize>(
        &mut self,
        board: &Board<W>,
        color: Color,
        point: usize,
        depth: usize,
    ) -> Option<L> {
        self.budget = self.budget.saturating_sub(1);
        let mut go_on = |next: &mut Board<W>| {
            next.play(color, point, |_, _| {});
            if color == self.prey {
                self.attack(next, depth + 1)
            } else {
                self.defend(next, depth + 1)
            }
        };
        let line = if L::ON_HEAP { go_on(&mut boxed(board)) } else { go_on(&mut { *board }) };
        line.map(|line| line.preceded_by(color, point))
    }
}

/// Apart, so that the copy does not pass through a frame that recurses.
#[inline(never)]
fn boxed<const W: usize>(board: &Board<W>) -> Box<Board<W>> {
    Box::new(*board)
}
