//! Pandanet's UGF and UGI: sections such as `[Header]` and `[Data]`, whose moves are like `QP,B1,1,0`.

use std::collections::HashMap;

use super::{Import, Line, SgfError, head, lines};
use crate::{Color, Rules};

const SECTIONS: [&str; 10] = [
    "Header",
    "Remote",
    "Files",
    "Data",
    "Figure",
    "Comment",
    "MessageLine",
    "ReviewNode",
    "ReviewComment",
    "End",
];

pub(super) fn is_it(text: &str) -> bool {
    head(text).take(10).any(|line| line.eq_ignore_ascii_case("[Header]"))
}

struct Ugf<'a> {
    game: &'a mut Import,
    /// With `CoordinateType=IGS` the rows count from the bottom.
    is_flipped: bool,
    /// The tree's node for each of a review's numbers.
    reviewed: HashMap<usize, usize>,
}

pub(super) fn read(text: &str, game: &mut Import) -> Result<(), SgfError> {
    let mut sections = HashMap::<&str, Vec<Line<'_>>>::new();
    let (mut section, mut last) = ("", Line { text: "", number: 1 });
    for line in lines(text).filter(|line| !line.text.is_empty()) {
        let name =
            line.text.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or_default();
        match SECTIONS.into_iter().find(|known| known.eq_ignore_ascii_case(name.trim())) {
            Some(known @ ("Header" | "Data")) if sections.contains_key(known) => {
                return Err(line.error("a second game starts: a UGF file holds one"));
            }
            Some(known) => (section, _) = (known, sections.entry(known).or_default()),
            None => sections.entry(section).or_default().push(line),
        }
        last = line;
    }
    let get = |name| sections.get(name).map_or(&[][..], Vec::as_slice);
    if !sections.contains_key("Data") {
        return Err(last.error("the file ends before its [Data] section"));
    }
    let mut ugf = Ugf { game, is_flipped: false, reviewed: HashMap::new() };
    ugf.describe(get("Header"))?;
    get("Data").iter().try_for_each(|&line| ugf.play(line))?;
    ugf.add_variations(get("ReviewNode"))?;
    ugf.add_figures(get("Figure"));
    ugf.add_review(get("ReviewComment"));
    Ok(())
}

/// The first fields of a line, and empty ones after its last.
fn fields<const N: usize>(line: Line<'_>) -> [Line<'_>; N] {
    let mut fields = line.text.split(',');
    std::array::from_fn(|_| line.with(fields.next().unwrap_or_default()))
}

impl Ugf<'_> {
    fn describe(&mut self, header: &[Line<'_>]) -> Result<(), SgfError> {
        let game = &mut *self.game;
        for &line in header {
            let Some((key, value)) =
                line.text.split_once('=').filter(|(_, value)| !value.trim().is_empty())
            else {
                continue;
            };
            let ([first, second, third], value) = (fields(line.with(value)), value.trim());
            match key.trim().to_ascii_lowercase().as_str() {
                "size" => game.set_size(first)?,
                "hdcp" => {
                    game.describe("HA", &first.whole("a number of handicap stones")?.to_string());
                    // A decimal comma makes a third field.
                    let komi = [second.text, third.text].join(".");
                    let komi = line.with(komi.trim_end_matches('.'));
                    if !komi.text.is_empty() {
                        game.set_komi(komi, komi.amount("a komi")?)?;
                    }
                }
                "winner" => {
                    let margin = match second.text {
                        "C" => "R".into(),
                        "T" | "F" => second.text.into(),
                        _ => second.amount("").map(|points| points.to_string()).unwrap_or_default(),
                    };
                    match first.text {
                        "B" | "W" => game.describe("RE", &format!("{}+{margin}", first.text)),
                        "D" => game.describe("RE", "0"),
                        _ => {}
                    }
                }
                "rule" | "rules" => {
                    let rules =
                        value.parse::<Rules>().map(|rules| crate::sgf::rule_set::name(&rules));
                    game.describe("RU", rules.as_deref().unwrap_or(value));
                }
                "coordinatetype" => self.is_flipped = value.eq_ignore_ascii_case("IGS"),
                "playerb" | "bmemb1" => game.set_player(Color::Black, first.text, second.text),
                "playerw" | "wmemb1" => game.set_player(Color::White, first.text, second.text),
                "date" => game.set_date(first.text),
                "title" => game.describe("EV", value.trim_matches(',')),
                "place" => game.describe("PC", value),
                "copyright" => game.describe("CP", value),
                "comment" => game.describe("GC", value),
                _ => {}
            }
        }
        game.describe("SO", "Pandanet");
        Ok(())
    }

    /// A column and a row from 0, as the file counts them, if they are on the board.
    fn point(&self, column: usize, row: usize) -> Option<(usize, usize)> {
        let side = self.game.size.width();
        (column < side && row < side)
            .then(|| (column, if self.is_flipped { side - 1 - row } else { row }))
    }

    fn play(&mut self, line: Line<'_>) -> Result<(), SgfError> {
        if line.text.starts_with(['.', '#']) {
            return Ok(());
        }
        let [letters, player, number] = fields(line);
        let (letters, player) =
            (letters.text.to_ascii_uppercase(), player.text.to_ascii_uppercase());
        let (&[column @ b'A'..=b'Z', row @ b'A'..=b'Z'], &[color, ..]) =
            (letters.as_bytes(), player.as_bytes())
        else {
            return Err(line.expected("a move such as QP,B1,1,0"));
        };
        let (point, number) = (
            self.point((column - b'A').into(), (row - b'A').into()),
            number.whole("a move's number")?,
        );
        let color = match color {
            b'B' => Color::Black,
            b'W' => Color::White,
            // A mark that ends the game takes a move's place.
            b'M' if point.is_none() => return Ok(()),
            _ => return Err(line.expected("a move by B or W")),
        };
        // A pass starts with Y or Z.
        if point.is_none() && (column < b'Y' || number == 0) {
            return Err(line.error(format!("{letters} is off the {} board", self.game.size)));
        }
        if let (0, Some(point)) = (number, point) {
            let letters = self.game.letters(point);
            self.game.tree.root().add(&format!("A{}", color.letter()), letters);
            return Ok(());
        }
        self.game.check_number(line, number)?;
        self.game.play(line, color, point)
    }

    /// A review lists the main line again, with each variation after the node that it branches from.
    fn add_variations(&mut self, lines: &[Line<'_>]) -> Result<(), SgfError> {
        let (mut on_main_line, mut node, mut branches) = (0, 0, Vec::new());
        for &line in lines {
            let [kind, number, color, column, row] = fields(line);
            match kind.text {
                "VARIATION" => branches.push(node),
                "VARIATIONEND" => node = branches.pop().unwrap_or(node),
                "NODE" => {
                    if branches.is_empty() {
                        node = self.game.main_line[on_main_line.min(self.game.moves())];
                        on_main_line += 1;
                    } else if let Some(color) = crate::sgf::value::color(color.text) {
                        let point = self.numbered(column, row);
                        // Its parent's first child must stay the main line, even at that line's end.
                        if node == self.game.main_line[self.game.moves()]
                            && self.game.tree.nodes[node].children.is_empty()
                        {
                            self.game.tree.grow(node);
                        }
                        node = self.game.branch(node, color, point);
                    }
                    self.reviewed.insert(number.whole("a node's number")?, node);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A point given as two numbers from 1.
    fn numbered(&self, column: Line<'_>, row: Line<'_>) -> Option<(usize, usize)> {
        let from_one = |field: Line<'_>| field.whole("").ok()?.checked_sub(1);
        self.point(from_one(column)?, from_one(row)?)
    }

    fn add_figures(&mut self, lines: &[Line<'_>]) {
        let (mut node, mut is_diagram, mut has_diagrams) = (None, false, false);
        for &line in lines {
            let [kind, first, second, label] = fields(line);
            match (kind.text, node) {
                (".Fig", _) => (is_diagram, has_diagrams) = (true, true),
                (".EndFig", _) => is_diagram = false,
                (".Text", _) if !is_diagram => {
                    node = first.whole("").ok().and_then(|at| self.game.main_line.get(at).copied())
                }
                (".EndText", _) => node = None,
                (".#", Some(node)) => {
                    if let Some(point) = self.numbered(first, second) {
                        let label = format!("{}:{}", self.game.letters(point), label.text);
                        self.game.tree.nodes[node].add("LB", label);
                    }
                }
                (_, Some(node)) => self.game.comment(node, line.text),
                _ => {}
            }
        }
        if has_diagrams {
            self.game.warnings.push("the file's separate diagrams (.Fig) were left out".into());
        }
    }

    fn add_review(&mut self, lines: &[Line<'_>]) {
        let mut node = 0;
        for &line in lines {
            match fields(line) {
                [kind, number] if kind.text == ".Comment" => {
                    node = number
                        .whole("")
                        .ok()
                        .and_then(|number| self.reviewed.get(&number).copied())
                        .unwrap_or(0);
                }
                _ => self.game.comment(node, line.text),
            }
        }
    }
}
