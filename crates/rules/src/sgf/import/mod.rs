//! The formats of three servers. Each is known by its content, and is translated to SGF.

mod gib;
mod ngf;
mod ugf;

use super::tree::Tree;
use super::write::{add_points, letters};
use super::{SgfError, value};
use crate::text::quote;
use crate::{Color, MAX_MOVES, Move, Points, Size};

/// A line without its outer spacing, and its number from 1.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    number: usize,
}

/// A game in translation.
pub(super) struct Import {
    pub tree: Tree,
    pub warnings: Vec<String>,
    size: Size,
    /// The node of each move of the main line, after the root.
    main_line: Vec<usize>,
}

/// `None` if the text is in none of these formats.
pub(super) fn translate(text: &str) -> Option<Result<Import, SgfError>> {
    let text = text.trim_start_matches('\u{feff}');
    // No format starts as SGF does, which is all that most files need to be asked.
    if text.trim_start().strip_prefix('(').is_some_and(|rest| rest.trim_start().starts_with(';')) {
        return None;
    }
    let read = [
        (gib::is_it as fn(&str) -> bool, gib::read as Reader),
        (ugf::is_it, ugf::read),
        (ngf::is_it, ngf::read),
    ]
    .into_iter()
    .find_map(|(is_it, read)| is_it(text).then_some(read))?;
    let mut game = Import {
        tree: Tree::new(),
        warnings: Vec::new(),
        size: Size::STANDARD,
        main_line: vec![0],
    };
    Some(read(text, &mut game).map(|()| game))
}

type Reader = fn(&str, &mut Import) -> Result<(), SgfError>;

/// The lines, whatever ends them.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let is_padding =
        |c: char| c.is_whitespace() || ['\0', '\u{1a}', '\u{feff}', '\u{200b}'].contains(&c);
    lines.zip(1..).map(move |(text, number)| Line { text: text.trim_matches(is_padding), number })
}

/// The first lines that are not blank, which say what format a file has.
fn head(text: &str) -> impl Iterator<Item = &str> {
    lines(&text[..text.floor_char_boundary(1 << 14)])
        .map(|line| line.text)
        .filter(|line| !line.is_empty())
        .take(30)
}

impl<'a> Line<'a> {
    fn error(self, cause: impl ToString) -> SgfError {
        SgfError { line: self.number, cause: cause.to_string() }
    }

    fn expected(self, what: &str) -> SgfError {
        self.error(format!("expected {what}, not {}", quote(self.text)))
    }

    /// A field of this line.
    fn with(self, text: &'a str) -> Line<'a> {
        Line { text: text.trim(), ..self }
    }

    fn whole(self, what: &str) -> Result<usize, SgfError> {
        value::word(self.text).parse().map_err(|_| self.expected(what))
    }

    fn amount(self, what: &str) -> Result<f64, SgfError> {
        let amount = value::amount(&value::word(self.text)).filter(|(_, unit)| unit.is_empty());
        amount.map(|(number, _)| number).ok_or_else(|| self.expected(what))
    }
}

impl Import {
    fn describe(&mut self, name: &str, text: &str) {
        self.tree.root().set(name, Some(text.trim()).filter(|text| !text.is_empty()));
    }

    fn set_size(&mut self, line: Line<'_>) -> Result<(), SgfError> {
        self.size = Size::square(line.whole("a board size")?).map_err(|error| line.error(error))?;
        self.describe("SZ", &self.size.width().to_string());
        Ok(())
    }

    fn set_komi(&mut self, line: Line<'_>, points: f64) -> Result<(), SgfError> {
        // Quarters are stones, which SGF's reader knows.
        let is_stones = Points::try_from(2.0 * points).is_ok() && points.abs() < 10.0;
        if Points::try_from(points).is_err() && !is_stones {
            return Err(line.expected("a komi in whole or half points"));
        }
        self.describe("KM", &points.to_string());
        Ok(())
    }

    /// Both Korean servers put the stones where GTP does.
    fn place_handicap(&mut self, line: Line<'_>) -> Result<(), SgfError> {
        let stones = line.whole("a number of handicap stones")?;
        self.tree.root().remove(&["AB"]);
        if stones > 1 {
            let points = self.size.fixed_handicap(stones).map_err(|error| line.error(error))?;
            add_points(self.tree.root(), "AB", self.size, points.into_iter());
        }
        self.tree.root().set("HA", Some(stones).filter(|&stones| stones > 0));
        Ok(())
    }

    fn set_player(&mut self, color: Color, name: &str, rank: &str) {
        self.describe(&format!("P{}", color.letter()), name);
        self.describe(&format!("{}R", color.letter()), rank);
    }

    /// Takes the year, month and day from the first digits of a text.
    fn set_date(&mut self, text: &str) {
        let mut numbers =
            text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let date = match (numbers.next(), numbers.next(), numbers.next()) {
            (Some(all), ..) if all.len() == 8 => {
                format!("{}-{}-{}", &all[..4], &all[4..6], &all[6..])
            }
            (Some(year), Some(month), Some(day)) if year.len() == 4 => {
                format!("{year}-{month:0>2}-{day:0>2}")
            }
            _ => text.into(),
        };
        self.describe("DT", &date);
    }

    /// A column and a row from the top left as SGF's letters. Off the board they stay off it.
    fn letters(&self, (column, row): (usize, usize)) -> String {
        letters(
            self.size,
            Move::Play(self.size.point_from_top(column.min(Size::MAX), row.min(Size::MAX))),
        )
    }

    fn branch(&mut self, parent: usize, color: Color, point: Option<(usize, usize)>) -> usize {
        let (node, letters) = (self.tree.grow(parent), point.map(|point| self.letters(point)));
        self.tree.nodes[node].add(&color.letter().to_string(), letters.unwrap_or_default());
        node
    }

    fn play(
        &mut self,
        line: Line<'_>,
        color: Color,
        point: Option<(usize, usize)>,
    ) -> Result<(), SgfError> {
        if self.moves() == MAX_MOVES {
            return Err(line.error(format!("the game is past the move limit of {MAX_MOVES}")));
        }
        let node = self.branch(self.main_line[self.moves()], color, point);
        self.main_line.push(node);
        Ok(())
    }

    fn moves(&self) -> usize {
        self.main_line.len() - 1
    }

    /// Lines that were lost, doubled or put in another order would otherwise go unseen.
    fn check_number(&self, line: Line<'_>, number: usize) -> Result<(), SgfError> {
        match self.moves() + 1 {
            next if next == number => Ok(()),
            next => {
                Err(line.error(format!("move {next} should come next, but this is move {number}")))
            }
        }
    }

    /// Adds a line to a node's comment.
    fn comment(&mut self, node: usize, text: &str) {
        self.tree.nodes[node].add("C", text);
    }
}
