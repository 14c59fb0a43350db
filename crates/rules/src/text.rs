//! Errors about text that a user wrote.

/// Text that is not the size, point, colour, komi, result or rule set it should be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{quoted} is not {expected}")]
pub struct ParseError {
    quoted: String,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(text: &str, expected: &'static str) -> Self {
        ParseError { quoted: quote(text), expected }
    }
}

/// Quotes a user's text for a message: short, and with control characters escaped.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
