//! Why the referee turns a request down.

use super::{Phase, Role};
use crate::Offense;

/// A request that was turned down. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The rules of play forbid the move.
    #[error(transparent)]
    Illegal(#[from] Offense),
    /// Somebody else would have to ask.
    #[error("{0} may not do that")]
    NotAllowed(Role),
    /// The game is in another phase.
    #[error("not now: {0}")]
    Phase(Phase),
    /// Something else must happen first, or the game's terms exclude it.
    #[error("{0}")]
    Unmet(&'static str),
    /// The request was made for a state that the game has left, or not reached.
    #[error("{0}")]
    Stale(String),
    /// The game has had as many of something as it may.
    #[error("the game is at its {0} limit of {1}")]
    Limit(&'static str, usize),
    /// A value in the request is wrong, whatever the state of the game.
    #[error("{field}: {message}")]
    Invalid {
        /// Its name.
        field: &'static str,
        /// What is wrong with it.
        message: String,
    },
}

impl Refusal {
    pub(super) fn invalid(field: &'static str, message: impl ToString) -> Refusal {
        Refusal::Invalid { field, message: message.to_string() }
    }
}

/// Checks a line of text that goes on record.
pub(super) fn check_text(field: &'static str, text: &str, longest: usize) -> Result<(), Refusal> {
    if text.chars().nth(longest).is_some() {
        return Err(Refusal::invalid(field, format!("is past the limit of {longest} characters")));
    }
    match text.contains(char::is_control) {
        true => Err(Refusal::invalid(field, "has a line break or another control character")),
        false => Ok(()),
    }
}
