//! A game's state in the fewest words that hold its board.

use super::{Game, State};
use crate::board::Grid;
use crate::{Color, Position, Rules};

#[derive(Clone)]
pub(crate) enum AnyState {
    Small(Box<State<2>>),
    Medium(Box<State<6>>),
    Large(Box<State<10>>),
}

/// Evaluates `$body` with `$state` bound to the game's state, whatever its width.
macro_rules! with_state {
    ($any:expr, $state:ident => $body:expr) => {
        match $any {
            $crate::game::AnyState::Small($state) => $body,
            $crate::game::AnyState::Medium($state) => $body,
            $crate::game::AnyState::Large($state) => $body,
        }
    };
}
pub(crate) use with_state;

/// For code that knows the width of a game's state, and so need not ask at every move.
pub(crate) trait Width {
    fn of(game: &Game) -> &Self;
    fn of_mut(game: &mut Game) -> &mut Self;
}

macro_rules! width {
    ($words:literal, $variant:ident) => {
        impl Width for State<$words> {
            #[inline(always)]
            fn of(game: &Game) -> &Self {
                let AnyState::$variant(state) = &game.state else { unreachable!("another width") };
                state
            }

            #[inline(always)]
            fn of_mut(game: &mut Game) -> &mut Self {
                let AnyState::$variant(state) = &mut game.state else {
                    unreachable!("another width")
                };
                state
            }
        }
    };
}
width!(2, Small);
width!(6, Medium);
width!(10, Large);

impl AnyState {
    pub fn new(position: &Position, to_move: Color, rules: Rules) -> AnyState {
        fn boxed<const W: usize>(
            position: &Position,
            to_move: Color,
            rules: Rules,
        ) -> Box<State<W>> {
            Box::new(State::new(Grid::of(position.size()), position.narrow(), to_move, rules))
        }
        match crate::board::with_words!(position.size(), W => W) {
            2 => AnyState::Small(boxed(position, to_move, rules)),
            6 => AnyState::Medium(boxed(position, to_move, rules)),
            _ => AnyState::Large(boxed(position, to_move, rules)),
        }
    }
}
