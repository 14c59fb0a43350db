//! Reads SGF as servers and programs really save it, and writes plain FF\[4\]. Tygem's GIB,
//! WBaduk's NGF and Pandanet's UGF are known by their content, and read wherever SGF is.
//!
//! A [`Record`] has a game's main line, and keeps the rest of its tree for [`write()`]. What had to be guessed is in [`Record::warnings`]; what is
//! ambiguous or broken is an [`SgfError`] with its line.

mod annotate;
mod encoding;
mod game_info;
mod handicap;
mod import;
mod komi;
mod main_line;
mod property;
mod rule_set;
mod scan;
mod tree;
mod value;
mod variations;
mod write;

pub use annotate::{Annotation, Annotations, write_annotated};
pub use rule_set::name as rules_name;
pub use variations::{TreeNode, Variations};
pub use write::write;

use crate::Record;
use encoding::Text;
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

/// Reads the games of a file one by one. There is always at least one item, and a broken game hides
/// no other.
///
/// ```
/// let games: Vec<_> = tianyuan_rules::sgf::read(b"(;SZ[9];B[ee]) (;SZ[99])").collect();
/// assert!(games[0].is_ok() && games[1].is_err());
/// ```
pub fn read(bytes: &[u8]) -> impl Iterator<Item = Result<Record, SgfError>> {
    Games::new(encoding::decode(bytes))
}

/// The same for text, which is decoded already, whatever its `CA` property says.
pub fn read_all_text(text: &str) -> impl Iterator<Item = Result<Record, SgfError>> {
    Games::new(Text { text: text.into(), encoding: None, warning: None })
}

/// Reads a file that holds exactly one game.
pub fn read_one(bytes: &[u8]) -> Result<Record, SgfError> {
    only_game(read(bytes))
}

/// Reads exactly one game from text.
pub fn read_text(text: &str) -> Result<Record, SgfError> {
    only_game(read_all_text(text))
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
    file: Text<'a>,
    /// What each game is to say of how the file was read.
    warnings: Vec<String>,
    /// Why a file in another format could not be translated.
    refusal: Option<SgfError>,
    /// Where to look for the next game.
    next: Option<usize>,
    /// A game has run on to the end of the file, so one of them lacks its `)`.
    is_unbalanced: bool,
    /// An offset and its line, so that many errors do not each count from the top.
    counted: (usize, usize),
}

impl<'a> Games<'a> {
    fn new(mut file: Text<'a>) -> Games<'a> {
        let (mut warnings, mut refusal) = (Vec::from_iter(file.warning.take()), None);
        match import::translate(&file.text) {
            Some(Ok(game)) => {
                (file.text, file.encoding) = (game.tree.to_string().into(), None);
                warnings.extend(game.warnings);
            }
            Some(Err(error)) => refusal = Some(error),
            None => {}
        }
        let next = refusal.is_none().then_some(0);
        Games { file, warnings, refusal, next, is_unbalanced: false, counted: (0, 1) }
    }

    fn read_next(&mut self) -> Option<Result<Record, Fault>> {
        let (from, text) = (self.next.take()?, &*self.file.text);
        let mut scanner = Scanner::new(text, from);
        (scanner.is_transcoded, scanner.ends_at_root) =
            (self.file.encoding.is_some(), self.is_unbalanced);
        let in_syntax = |fault: Fault| match self.file.encoding {
            Some(name) => Fault::at(
                fault.offset,
                format!(
                    "{}; the file was read as {name}, and if its encoding is another, save it as UTF-8",
                    fault.cause
                ),
            ),
            None => fault,
        };
        if !scanner.find_game() {
            let cause = "no SGF game here: one starts with \"(;\". Nor is this GIB, NGF or UGF";
            return (from == 0).then(|| Err(in_syntax(Fault::at(0, cause))));
        }
        let (start, mut line) = (scanner.offset(), MainLine::default());
        let scanned = scanner.read_game(&mut line);
        let end = scanner.offset();
        if scanned.is_err() && end == text.len() && !self.is_unbalanced {
            (self.is_unbalanced, self.next) = (true, Some(start));
            return self.read_next();
        }
        let stray = scanner.stray_move();
        self.next = Some(scanner.offset());
        // A fault in the syntax may be one of the encoding, and so may one in a value that is not ASCII.
        let in_value = |fault: Fault| if fault.cause.is_ascii() { fault } else { in_syntax(fault) };
        Some(
            scanned
                .and(stray)
                .map_err(in_syntax)
                .and_then(|()| line.finish().map_err(in_value))
                .map(|mut record| {
                    record.warnings.extend_from_slice(&self.warnings);
                    record.source.text = Some(text[start..end].into());
                    record
                }),
        )
    }

    fn line_of(&mut self, offset: usize) -> usize {
        let (from, line) = if offset < self.counted.0 { (0, 1) } else { self.counted };
        let bytes = self.file.text.as_bytes();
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
        if let Some(refusal) = self.refusal.take() {
            return Some(Err(refusal));
        }
        let game = self.read_next()?;
        Some(
            game.map_err(|fault| SgfError { line: self.line_of(fault.offset), cause: fault.cause }),
        )
    }
}
