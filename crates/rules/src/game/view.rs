//! What can be read from a game without changing it.

use super::{Game, with_state};
use crate::board::Bits;
use crate::life::pass_alive;
use crate::{
    ByColor, Color, LongCycle, MAX_MOVES, Move, Outcome, PointSet, Position, Record, Rules, Size,
    Turns, Victory,
};

impl Game {
    /// The size of the board.
    #[inline]
    pub fn size(&self) -> Size {
        with_state!(&self.state, state => state.board.grid.size)
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        with_state!(&self.state, state => &state.rules)
    }

    /// Whose turn it is.
    #[inline]
    pub fn to_move(&self) -> Color {
        with_state!(&self.state, state => state.to_move())
    }

    /// The number of moves so far, passes included.
    #[inline]
    pub fn move_count(&self) -> usize {
        self.before.moves + with_state!(&self.state, state => state.moves())
    }

    /// The moves since the stones were last set up, oldest first.
    pub fn moves(&self) -> impl DoubleEndedIterator<Item = (Color, Move)> + ExactSizeIterator {
        let (size, plies) = (self.size(), with_state!(&self.state, state => &state.history.plies));
        let decode = move |action: u16| size.decode(action.into()).unwrap_or(Move::Pass);
        plies[1..].iter().map(move |ply| (ply.mover, decode(ply.action)))
    }

    /// The game as a record, from where its stones were last set up. It has no komi or handicap.
    pub fn record(&self) -> Record {
        let (start, first) = with_state!(&self.state, state => {
            let stones = state.history.stones_at(0, state.board.stones);
            (Position::of(self.size(), stones), state.history.plies[0].mover.opponent())
        });
        Record {
            first,
            captured_by: ByColor::from_fn(|color| self.before.lost[color.opponent()]),
            moves: self.moves().collect(),
            turns: Turns::Free,
            rules: Some(*self.rules()),
            ..Record::new(start)
        }
    }

    /// The stones on the board.
    pub fn position(&self) -> Position {
        with_state!(&self.state, state => Position::of(self.size(), state.board.stones))
    }

    /// The prisoners that each side has taken. Stones lost by suicide go to the opponent.
    pub fn captured_by(&self) -> ByColor<usize> {
        ByColor::from_fn(|color| self.lost()[color.opponent()])
    }

    /// Whether play has ended, by two passes in a row or a resignation.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.resigned.is_some() || with_state!(&self.state, state => state.passes >= 2)
    }

    /// The result that needs no count: a resignation, or a last move that closed a long cycle under
    /// rules that end the game for it.
    pub fn outcome_without_count(&self) -> Option<Outcome> {
        if let Some(loser) = self.resigned {
            return Some(Outcome::Win(loser.opponent(), Victory::Resignation));
        }
        let outcome = match self.rules().long_cycle {
            LongCycle::Ordinary => return None,
            LongCycle::NoResult => Outcome::Void,
            LongCycle::Draw => Outcome::Draw,
        };
        self.is_in_long_cycle().then_some(outcome)
    }

    pub(crate) fn is_in_long_cycle(&self) -> bool {
        with_state!(&self.state, state => state.is_in_long_cycle())
    }

    /// Exactly the points where [`Game::play`] accepts a stone now. A pass is legal until the game
    /// is over.
    pub fn legal_points(&self) -> PointSet {
        if self.is_over() || self.move_count() >= MAX_MOVES {
            return PointSet::new(self.size());
        }
        with_state!(&self.state, state => PointSet::of(self.size(), state.legal(state.to_move())))
    }

    /// Exactly the moves that [`Game::play`] accepts now: the points in reading order, then the pass.
    ///
    /// ```
    /// # use tianyuan_rules::{Color, Game, Rules};
    /// let game = Game::from_position(&"X . / . .".parse()?, Color::White, Rules::default());
    /// let moves: Vec<String> = game.legal_moves().map(|mv| mv.to_string()).collect();
    /// assert_eq!(moves, ["B2", "A1", "B1", "pass"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn legal_moves(&self) -> impl Iterator<Item = Move> + use<> {
        let pass = self.check(self.to_move(), Move::Pass).ok().map(|_| Move::Pass);
        self.legal_points().iter().map(Move::Play).chain(pass)
    }

    /// Each side's area as the board stands: its stones, and the empty points that reach only those.
    pub fn area(&self) -> ByColor<PointSet> {
        with_state!(&self.state, state => self.sets(state.area(Bits::EMPTY)))
    }

    /// As [`Game::area`], but without the stones that lie in the opponent's pass-alive area.
    pub fn proven_area(&self) -> ByColor<PointSet> {
        with_state!(&self.state, state => {
            let (board, suicide) = (&state.board, state.rules.suicide);
            let dead = |color: Color| board.stones[color] & pass_alive(board, color.opponent(), suicide);
            self.sets(state.area(dead(Color::Black) | dead(Color::White)))
        })
    }

    /// The stones and small regions that each side keeps even if it passes for ever (Benson).
    pub fn pass_alive(&self) -> ByColor<PointSet> {
        with_state!(&self.state, state => {
            self.sets(ByColor::from_fn(|color| pass_alive(&state.board, color, state.rules.suicide)))
        })
    }

    fn sets<const W: usize>(&self, bits: ByColor<Bits<W>>) -> ByColor<PointSet> {
        ByColor::from_fn(|color| PointSet::of(self.size(), bits[color]))
    }

    pub(super) fn lost(&self) -> ByColor<usize> {
        let lost = with_state!(&self.state, state => state.history.now.lost);
        ByColor::from_fn(|color| self.before.lost[color] + usize::from(lost[color]))
    }

    pub(crate) fn pass_count(&self) -> ByColor<usize> {
        let passes = |color| self.moves().filter(|&played| played == (color, Move::Pass)).count();
        ByColor::from_fn(|color| self.before.passes[color] + passes(color))
    }
}
