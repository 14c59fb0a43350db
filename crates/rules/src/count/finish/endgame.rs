//! A position near its end, in which it is known which stones live.

use crate::board::{Bits, Board};
use crate::count::area;
use crate::{ByColor, Color};

const MOST_MOVES: i32 = 120;

#[derive(Clone, Copy)]
pub(super) struct Endgame<const W: usize> {
    pub board: Board<W>,
    pub dead: Bits<W>,
    /// The stones that each side has played since the record stopped.
    played: ByColor<i32>,
}

impl<const W: usize> Endgame<W> {
    pub fn new(board: Board<W>, dead: Bits<W>) -> Self {
        Endgame { board, dead, played: ByColor::default() }
    }

    pub fn living(&self) -> ByColor<Bits<W>> {
        ByColor::from_fn(|color| self.board.stones[color] - self.dead)
    }

    pub fn area(&self) -> ByColor<Bits<W>> {
        area(self.board.grid, self.living())
    }

    /// The points that both sides reach.
    pub fn neutral(&self) -> Bits<W> {
        let area = self.area();
        self.board.grid.all() - area[Color::Black] - area[Color::White]
    }

    /// A side's lead in territory, up to a constant: a stone that it plays is area, but no point.
    pub fn lead(&self, color: Color) -> i32 {
        let area = self.area();
        let points = |side: Color| area[side].len() as i32 - self.played[side];
        points(color) - points(color.opponent())
    }

    /// Where a side can play without capturing living stones, or joining dead ones.
    pub fn harmless(&self, color: Color) -> Bits<W> {
        let board = &self.board;
        let in_atari = self.living()[color.opponent()].filter(|stone| board.is_in_atari(stone));
        board.playable(color) - board.grid.touching(in_atari | (board.stones[color] & self.dead))
    }

    /// The stones that a move has given new strength: its own, or its whole chain while that is short.
    pub fn changed_by(&self, stone: usize) -> Bits<W> {
        let chain = self.board.chain(stone);
        if chain.len() <= 6 && self.board.liberties(chain).len() <= 3 {
            chain
        } else {
            Bits::single(stone)
        }
    }

    pub fn play(&mut self, color: Color, point: usize) {
        self.board.play(color, point, |_, removed| self.dead.remove(removed));
        self.board.lift_ko();
        self.played[color] += 1;
    }

    /// A game that needs more is not near its end, and a search that deep would not fit the stack.
    pub fn is_at_move_limit(&self) -> bool {
        self.played[Color::Black] + self.played[Color::White] >= MOST_MOVES
    }

    /// Apart, so that the copy does not pass through a frame that recurses.
    #[inline(never)]
    pub fn boxed_after(&self, color: Color, points: &[usize]) -> Box<Self> {
        Box::new(self.after_all(color, points))
    }

    pub fn after(self, color: Color, point: usize) -> Self {
        self.after_all(color, &[point])
    }

    pub fn after_all(mut self, color: Color, points: &[usize]) -> Self {
        for &point in points {
            self.play(color, point);
        }
        self
    }

    /// Whether it makes no difference who fills a dame: it joins no chains, and opens no other point.
    pub fn is_plain(&self, dame: usize) -> bool {
        let (board, beside) = (&self.board, self.board.grid.touching(Bits::single(dame)));
        let is_one_chain = |color: Color| board.chains(beside & board.stones[color]).count() == 1;
        !beside.meets(board.empty() | self.dead) && Color::BOTH.into_iter().all(is_one_chain)
    }

    /// A guess at what filling a point is worth: the points that it brings nearer to the mover than to
    /// the opponent, then the chains that it joins or keeps apart.
    pub fn worth(&self, mover: Color, point: usize) -> (i32, usize) {
        let (grid, living, single) = (self.board.grid, self.living(), Bits::single(point));
        let room =
            grid.flood(single, grid.all() - living[Color::Black] - living[Color::White]) - single;
        let lead_after = |taker: Option<Color>| {
            let mut stones = living;
            taker.inspect(|&color| stones[color] |= single);
            let nearer = grid.nearer(stones, if taker.is_some() { room } else { room | single });
            let points =
                |side: Color| (nearer[side].len() + (nearer[side] & self.dead).len()) as i32;
            points(mover) - points(mover.opponent())
        };
        let beside = ByColor::from_fn(|color| grid.touching(single) & living[color]);
        let rival = Some(mover.opponent()).filter(|&rival| !beside[rival].is_empty());
        let joins = Color::BOTH.map(|color| self.board.chains(beside[color]).skip(1).count());
        (lead_after(Some(mover)) - lead_after(rival), joins[0] + joins[1])
    }

    /// The dame, in clusters that have little bearing on each other. Dame belong together if they
    /// touch, or are liberties of chains that filling them would leave short.
    pub fn clusters(&self) -> Vec<Bits<W>> {
        let (board, neutral) = (&self.board, self.neutral());
        let mut links = neutral;
        for chain in board.chains(board.grid.touching(neutral) & (board.occupied() - self.dead)) {
            let inside = board.liberties(chain) - neutral;
            let is_racing = board.grid.touching(chain).meets(self.dead);
            if inside.len() <= if is_racing { 3 } else { 1 } {
                links |= chain | inside;
            }
        }
        let parts = board.grid.parts(neutral).map(|part| {
            let mut cluster = part;
            loop {
                let mut grown = cluster;
                for color in Color::BOTH {
                    let own = links & (board.stones[color] | (board.empty() & self.area()[color]));
                    grown |= board.grid.flood(board.grid.touching(cluster & neutral) & own, own);
                }
                grown = board.grid.flood(grown, neutral);
                if grown == cluster {
                    return cluster & neutral;
                }
                cluster = grown;
            }
        });
        let mut clusters: Vec<Bits<W>> = Vec::new();
        for cluster in parts {
            if !clusters.contains(&cluster) {
                clusters.push(cluster);
            }
        }
        clusters
    }
}
