//! A game in progress.

mod history;
mod illegal;
mod perft;
mod state;
mod view;
mod width;

pub use illegal::IllegalMove;
pub use perft::perft;
pub(crate) use state::State;
pub(crate) use width::{AnyState, Width, with_state};

use crate::{ByColor, Color, Move, Point, PointSet, Position, Rules, Size};
use state::Ban;

/// The most moves that a game may have.
pub const MAX_MOVES: usize = 20_000;

/// A game: its board, its history and its rules.
///
/// ```
/// use tianyuan_rules::{Color, Game, IllegalMove, Rules, Size};
///
/// let mut game = Game::new(Size::square(9)?, Rules::default());
/// game.play(Color::Black, "E5".parse()?)?;
/// let refusal = game.play(Color::White, "E5".parse()?).unwrap_err();
/// assert_eq!(refusal, IllegalMove::Occupied { by: Color::Black });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`Clone::clone_from`] reuses the target's memory, so a search can copy a game cheaply.
pub struct Game {
    pub(crate) state: AnyState,
    resigned: Option<Color>,
    before: BeforeSetUp,
}

/// What happened before the stones were last rearranged, which the history no longer holds.
#[derive(Clone, Copy, Default)]
struct BeforeSetUp {
    moves: usize,
    lost: ByColor<usize>,
    passes: ByColor<usize>,
}

/// The stones that a move takes off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// The opponent's, in reading order.
    pub captured: Vec<Point>,
    /// The mover's own, with the new stone, where suicide is allowed.
    pub self_captured: Vec<Point>,
}

impl Game {
    /// An empty board, with Black to move.
    pub fn new(size: Size, rules: Rules) -> Game {
        Game::from_position(&Position::new(size), Color::Black, rules)
    }

    /// A game that starts from set-up or handicap stones. That position counts for superko.
    pub fn from_position(position: &Position, to_move: Color, rules: Rules) -> Game {
        let state = AnyState::new(position, to_move, rules);
        Game { state, resigned: None, before: BeforeSetUp::default() }
    }

    /// Says whether a move may be played now, and what it would take off.
    pub fn check(&self, color: Color, mv: Move) -> Result<Effect, IllegalMove> {
        self.check_turn(color)?;
        self.check_freely(color, mv)
    }

    /// As [`Game::check`], for [`Game::play_freely`].
    pub fn check_freely(&self, color: Color, mv: Move) -> Result<Effect, IllegalMove> {
        let action = self.legal_action(color, mv)?;
        if mv == Move::Pass {
            return Ok(Effect::default());
        }
        let removed = self.removed_by(color, action);
        let points = |color: Color| removed[color].iter().collect();
        Ok(Effect { captured: points(color.opponent()), self_captured: points(color) })
    }

    /// Plays a move. A refused move changes nothing.
    pub fn play(&mut self, color: Color, mv: Move) -> Result<Effect, IllegalMove> {
        let effect = self.check(color, mv)?;
        self.play_freely(color, mv).map(|()| effect)
    }

    /// Plays a move as game records and GTP do: either colour may move at any time, and a move
    /// after two passes resumes play. Every other rule applies.
    #[inline(always)]
    pub fn play_freely(&mut self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        let action = self.legal_action(color, mv)?;
        with_state!(&mut self.state, state => state.apply(color, action));
        Ok(())
    }

    /// Ends the game by a resignation, which needs no turn and may also come after two passes.
    pub fn resign(&mut self, color: Color) -> Result<(), IllegalMove> {
        if self.resigned.is_some() {
            return Err(IllegalMove::GameOver);
        }
        self.resigned = Some(color);
        Ok(())
    }

    /// Goes on after two passes, when the players do not agree on the dead stones.
    pub fn resume(&mut self) {
        with_state!(&mut self.state, state => state.passes = 0);
    }

    /// Rearranges the stones, as a later set-up node of a record does. Prisoners, the move number
    /// and a single pass carry over; earlier positions are forgotten.
    pub(crate) fn set_up(&mut self, position: &Position, to_move: Color) {
        self.before =
            BeforeSetUp { moves: self.move_count(), lost: self.lost(), passes: self.pass_count() };
        let has_passed = with_state!(&self.state, state => state.passes == 1);
        self.state = AnyState::new(position, to_move, *self.rules());
        with_state!(&mut self.state, state => state.passes = has_passed.into());
    }

    /// Goes back to when so many moves had been made, unless the stones were rearranged after that.
    /// It is many times as quick as a replay, since it judges no move again.
    pub(crate) fn go_back(&mut self, moves: usize) -> bool {
        let Some(kept) = moves.checked_sub(self.before.moves) else { return false };
        let (played, size) = (self.record(), self.size());
        self.state = AnyState::new(&played.start, played.first, *self.rules());
        for &(color, mv) in played.moves.iter().take(kept) {
            let action = size.action(mv).expect("it was played on this board");
            with_state!(&mut self.state, state => state.apply(color, action));
        }
        true
    }

    /// Counts prisoners taken before the starting position.
    pub(crate) fn add_prisoners(&mut self, captured_by: ByColor<usize>) {
        for color in Color::BOTH {
            self.before.lost[color.opponent()] += captured_by[color].min(MAX_MOVES);
        }
    }

    /// Makes room, so that so many more moves allocate nothing.
    pub(crate) fn reserve(&mut self, moves: usize) {
        with_state!(&mut self.state, state => state.history.reserve(moves));
    }

    pub(crate) fn check_turn(&self, color: Color) -> Result<(), IllegalMove> {
        match self.to_move() {
            _ if self.is_over() => Err(IllegalMove::GameOver),
            to_move if to_move != color => Err(IllegalMove::OutOfTurn { to_move }),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn legal_action(&self, color: Color, mv: Move) -> Result<usize, IllegalMove> {
        if self.resigned.is_some() {
            return Err(IllegalMove::GameOver);
        }
        if self.move_count() >= MAX_MOVES {
            return Err(IllegalMove::MoveLimit);
        }
        let Move::Play(point) = mv else { return Ok(self.size().points()) };
        let Some(point) = self.size().index(point) else { return Err(IllegalMove::OffBoard) };
        match with_state!(&self.state, state => state.ban(color, point)) {
            None => Ok(point),
            Some(ban) => Err(self.explain(ban, color, point)),
        }
    }

    #[cold]
    fn explain(&self, ban: Ban, color: Color, point: usize) -> IllegalMove {
        match ban {
            Ban::Occupied => {
                let own = with_state!(&self.state, state => state.board.holds(color, point));
                IllegalMove::Occupied { by: if own { color } else { color.opponent() } }
            }
            Ban::Suicide => IllegalMove::Suicide {
                stones: self.removed_by(color, point)[color].iter().collect(),
            },
            Ban::Ko => {
                let mut moves = self.moves().rev().enumerate();
                let taken = moves.find_map(|(since, (_, mv))| match mv {
                    Move::Play(stone) => Some((since, stone)),
                    Move::Pass => None,
                });
                let (since, stone) = taken.expect("a ko follows a capture");
                IllegalMove::Ko { stone, repeats: self.move_count() - since - 1 }
            }
            Ban::Superko(ply) => IllegalMove::Superko { repeats: self.before.moves + ply },
        }
    }

    fn removed_by(&self, color: Color, point: usize) -> ByColor<PointSet> {
        with_state!(&self.state, state => {
            let removed = state.board.removed_by(color, point);
            ByColor::from_fn(|side| PointSet::of(self.size(), removed[side]))
        })
    }
}

impl Clone for Game {
    fn clone(&self) -> Game {
        Game { state: self.state.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Game) {
        (self.resigned, self.before) = (source.resigned, source.before);
        match (&mut self.state, &source.state) {
            (AnyState::Small(to), AnyState::Small(from)) => to.clone_from(from),
            (AnyState::Medium(to), AnyState::Medium(from)) => to.clone_from(from),
            (AnyState::Large(to), AnyState::Large(from)) => to.clone_from(from),
            (to, from) => *to = from.clone(),
        }
    }
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "move {}, {} to play\n{}", self.move_count(), self.to_move(), self.position())
    }
}
