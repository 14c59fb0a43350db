//! Between the messages and the rules' types. Wrong values are refused here, once.

mod count;
pub(crate) mod game;
#[cfg(feature = "games")]
pub(crate) mod referee;
mod rules;
mod verdict;

#[cfg(feature = "server")]
pub(crate) use game::{moves::colored_move, position::point_on};

use tianyuan_rules::{ByColor, Color, Point};

use crate::proto;

/// A field of a message that is malformed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {message}")]
pub struct InvalidField {
    field: String,
    message: String,
}

impl InvalidField {
    pub(crate) fn new(field: impl Into<String>, message: impl ToString) -> Self {
        InvalidField { field: field.into(), message: message.to_string() }
    }

    /// The field's path, such as `game.moves[3]`.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// What is wrong with it.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The same fault, seen from the message that holds this one as `parent`.
    pub(crate) fn within(self, parent: &str) -> Self {
        InvalidField { field: format!("{parent}.{}", self.field), ..self }
    }
}

/// An enum's value, which on the wire may be any number.
pub(crate) fn known<E: TryFrom<i32>>(field: &str, number: i32) -> Result<E, InvalidField> {
    E::try_from(number)
        .map_err(|_| InvalidField::new(field, format!("{number} is not one of its values")))
}

pub(crate) fn names(points: impl IntoIterator<Item = Point>) -> Vec<String> {
    points.into_iter().map(|point| point.to_string()).collect()
}

pub(crate) fn move_names(moves: &[(Color, impl std::fmt::Display)]) -> Vec<String> {
    moves.iter().map(|(color, mv)| format!("{} {mv}", color.letter())).collect()
}

impl From<Color> for proto::Color {
    fn from(color: Color) -> Self {
        match color {
            Color::Black => proto::Color::Black,
            Color::White => proto::Color::White,
        }
    }
}

impl From<ByColor<usize>> for proto::Tally {
    fn from(tally: ByColor<usize>) -> Self {
        proto::Tally { black: tally[Color::Black] as u32, white: tally[Color::White] as u32 }
    }
}
