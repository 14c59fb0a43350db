//! Reads SGF as servers and programs really save it, and writes plain FF\[4\].
//!
//! Only each game's main line is read. What had to be guessed is in [`Record::warnings`]; what is
//! ambiguous or broken is an [`SgfError`] with its line.

mod encoding;
mod game_info;
mod handicap;
mod komi;
mod main_line;
mod property;
mod scan;
mod value;
mod write;

pub use write::write;

use std::borrow::Cow;

use crate::Record;
use main_line::MainLine;
use scan::Scanner;

/// Why a file or one of its games cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SgfError {
    line: usize,
    cause: String,
}

impl SgfError {
    /// The line on which the fault was found, from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

/// A fault at a byte of the decoded text.
struct Fault {
    offset: usize,
    cause: String,
}

impl Fault {
    fn at(offset: usize, cause: impl ToString) -> Fault {
        Fault { offset, cause: cause.to_string() }
    }
}

/// Reads the games of a file one by one. There is always at least one item, and one bad game does
/// not hide those after it unless the file's structure is broken.
///
/// ```
/// let games: Vec<_> = tianyuan_rules::sgf::read(b"(;SZ[9];B[ee]) (;SZ[99])").collect();
/// assert!(games[0].is_ok() && games[1].is_err());
/// ```
pub fn read(bytes: &[u8]) -> impl Iterator<Item = Result<Record, SgfError>> {
    let (text, guess) = encoding::decode(bytes);
    Games::new(text, guess)
}

/// Reads a file that holds exactly one game.
pub fn read_one(bytes: &[u8]) -> Result<Record, SgfError> {
    only_game(read(bytes))
}

/// Reads exactly one game from text, which is decoded already, whatever its `CA` property says.
pub fn read_text(text: &str) -> Result<Record, SgfError> {
    only_game(Games::new(text.into(), None))
}

fn only_game(
    mut games: impl Iterator<Item = Result<Record, SgfError>>,
) -> Result<Record, SgfError> {
    let first = games.next().expect("reading gives a game or an error")?;
    match games.next() {
        None => Ok(first),
        Some(Ok(_)) => {
            Err(SgfError { line: 1, cause: "this is a collection, not one game".into() })
        }
        Some(Err(error)) => Err(error),
    }
}

struct Games<'a> {
    text: Cow<'a, str>,
    /// A warning about the encoding.
    guess: Option<String>,
    /// Where to look for the next game.
    next: Option<usize>,
    /// An offset and its line, so that many errors do not each count from the top.
    counted: (usize, usize),
}

impl<'a> Games<'a> {
    fn new(text: Cow<'a, str>, guess: Option<String>) -> Games<'a> {
        Games { text, guess, next: Some(0), counted: (0, 1) }
    }

    fn read_next(&mut self) -> Option<Result<Record, Fault>> {
        let from = self.next.take()?;
        let mut scanner = Scanner::new(&self.text, from);
        if !scanner.find_game() {
            return (from == 0)
                .then(|| Err(Fault::at(0, "no SGF game here: one starts with \"(;\"")));
        }
        let mut line = MainLine::default();
        if let Err(fault) = scanner.read_game(&mut line) {
            return Some(Err(fault));
        }
        let stray = scanner.stray_move();
        self.next = Some(scanner.offset());
        Some(stray.and_then(|()| line.finish()).map(|mut record| {
            record.warnings.extend(self.guess.clone());
            record
        }))
    }

    fn line_of(&mut self, offset: usize) -> usize {
        let (from, line) = if offset < self.counted.0 { (0, 1) } else { self.counted };
        let bytes = self.text.as_bytes();
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
        };
        self.counted = (offset, line + (from..offset).filter(ends_line).count());
        self.counted.1
    }
}

impl Iterator for Games<'_> {
    type Item = Result<Record, SgfError>;

    fn next(&mut self) -> Option<Self::Item> {
        let game = self.read_next()?;
        Some(
            game.map_err(|fault| SgfError { line: self.line_of(fault.offset), cause: fault.cause }),
        )
    }
}
