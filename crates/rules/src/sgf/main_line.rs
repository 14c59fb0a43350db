//! Gathers the properties of a game's main line into a [`Record`].
//!
//! The board's size may come after stones, so points are kept as coordinates until the end.

use super::game_info::GameInfo;
use super::property::{Info, Property};
use super::scan::Visitor;
use super::value::{self, Coordinates, Located};
use super::{Fault, handicap};
use crate::board::Wide;
use crate::record::SetUp;
use crate::text::quote;
use crate::{ByColor, Color, MAX_MOVES, Move, PointSet, Position, Record, Size, Turns};

#[derive(Default)]
pub(super) struct MainLine<'a> {
    info: GameInfo<'a>,
    moves: Vec<(Color, Option<Coordinates>)>,
    moves_before_node: usize,
    /// These sets, and the territory, are numbered as on the largest board.
    set_ups: Vec<SetUp>,
    /// The last `PL`, and the number of moves before it.
    turn: Option<(usize, Color)>,
    /// The set-up values that reach furthest right and furthest down.
    furthest: [Option<(u8, Located<'a>)>; 2],
    territory: ByColor<Wide>,
    /// The number of moves up to the end of the last node that marks territory.
    marked_after: usize,
    node_has_marks: bool,
    has_ended: bool,
    warnings: Vec<String>,
    fault: Option<Fault>,
}

impl<'a> Visitor<'a> for MainLine<'a> {
    /// The main line takes the first branch everywhere, so it ends at the first `)`.
    fn close(&mut self) {
        self.has_ended = true;
    }

    fn node(&mut self) {
        if !self.has_ended {
            self.start_node();
        }
    }

    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }

    /// After a fault the rest of the game is only skipped.
    #[inline]
    fn value(&mut self, _: &[u8], property: Property, raw: &'a str, offset: usize) {
        if self.has_ended || self.fault.is_some() {
            return;
        }
        let taken = match property {
            Property::Move(color) => self.take_move(color, raw),
            Property::Add(color) => self.take_stones(color, (raw, offset)),
            Property::Territory(color) => self.take_territory(color, raw),
            Property::ToMove => self.take_turn(raw),
            Property::Info(info) => self.take_info(info, (raw, offset)),
            Property::Origin => {
                self.info.take_origin(raw);
                Ok(())
            }
            Property::Comment | Property::Header | Property::Other => Ok(()),
        };
        self.fault = taken.err().map(|cause| Fault::at(offset, cause));
    }
}

impl<'a> MainLine<'a> {
    fn start_node(&mut self) {
        self.moves_before_node = self.moves.len();
        self.node_has_marks = false;
    }

    #[inline]
    fn take_move(&mut self, color: Color, raw: &str) -> Result<(), String> {
        let point = value::coordinates(raw);
        if point.is_none() && !raw.trim().is_empty() && !raw.trim().eq_ignore_ascii_case("pass") {
            return Err(format!("the move {} is not two letters, such as dd", quote(raw)));
        }
        if self.moves.len() == MAX_MOVES {
            return Err(format!("the game is past the move limit of {MAX_MOVES}"));
        }
        if self.moves.len() > self.moves_before_node {
            self.warn("a node holds more than one move: they were played in the order written");
        }
        self.moves.push((color, point));
        self.marked_after += usize::from(self.node_has_marks);
        Ok(())
    }

    fn take_stones(&mut self, color: Option<Color>, value: Located<'a>) -> Result<(), String> {
        let Some((points, (right, bottom))) = points(value.0)? else { return Ok(()) };
        for (furthest, reach) in self.furthest.iter_mut().zip([right, bottom]) {
            if furthest.is_none_or(|(known, _)| reach > known) {
                *furthest = Some((reach, value));
            }
        }
        let set_up = self.set_up();
        set_up.cleared |= points;
        for side in Color::BOTH {
            set_up.added[side] -= points;
        }
        if let Some(color) = color {
            set_up.added[color] |= points;
        }
        Ok(())
    }

    fn take_territory(&mut self, color: Color, raw: &str) -> Result<(), String> {
        if !self.node_has_marks && self.marked_after != self.moves.len() {
            self.territory = ByColor::default();
        }
        (self.node_has_marks, self.marked_after) = (true, self.moves.len());
        if let Some((points, _)) = points(raw)? {
            self.territory[color] |= points;
        }
        Ok(())
    }

    fn take_turn(&mut self, raw: &str) -> Result<(), String> {
        match value::color(raw) {
            Some(color) => self.turn = Some((self.moves_before_node, color)),
            None if raw.trim().is_empty() => {}
            None => self.warn("a PL that names no colour was ignored"),
        }
        Ok(())
    }

    fn take_info(&mut self, info: Info, value: Located<'a>) -> Result<(), String> {
        self.info.take(info, value)?.into_iter().for_each(|warning| self.warn(warning));
        Ok(())
    }

    /// The set-up that comes before this node's move.
    fn set_up(&mut self) -> &mut SetUp {
        let after = self.moves_before_node;
        if self.set_ups.last().is_none_or(|last| last.after != after) {
            self.set_ups.push(SetUp { after, ..SetUp::default() });
        }
        self.set_ups.last_mut().expect("one was just pushed")
    }

    pub fn finish(mut self) -> Result<Record, Fault> {
        self.info.check_is_go()?;
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        self.keep_last_turn();
        let size = self.size()?;
        let mut record = Record::new(Position::new(size));
        record.turns = Turns::Free;
        record.warnings = std::mem::take(&mut self.warnings);
        record.moves =
            self.moves.iter().map(|&(color, point)| (color, to_move(size, point))).collect();
        self.info.describe(&mut record)?;

        // Marks describe the end only if no stone is played in a later node.
        if record.moves.iter().skip(self.marked_after).all(|&(_, mv)| mv == Move::Pass) {
            let marks =
                |color| PointSet::of(size, renumber(self.territory[color], size)).iter().collect();
            record.marked_territory = ByColor::from_fn(marks);
        }
        let mut stated_first = None;
        for mut set_up in std::mem::take(&mut self.set_ups) {
            set_up.added = ByColor::from_fn(|color| renumber(set_up.added[color], size));
            set_up.cleared = renumber(set_up.cleared, size);
            if set_up.after == 0 {
                set_up.apply(&mut record.start);
                stated_first = set_up.to_move;
            } else {
                record.set_ups.push(set_up);
            }
        }
        let airless = record.start.without_liberties();
        if !airless.is_empty() {
            record
                .warnings
                .push(format!("set-up stones without a liberty were left on: {airless}"));
        }
        let first = record.moves.first().map(|&(color, _)| color).or(stated_first);
        handicap::settle(&mut record, self.info.word(Info::Handicap), first)?;
        Ok(record)
    }

    /// A move shows whose turn it was, so `PL` matters only where none follows.
    fn keep_last_turn(&mut self) {
        let Some((after, color)) = self.turn.filter(|&(after, _)| after == self.moves.len()) else {
            return;
        };
        let has_stones = self.set_ups.last().is_some_and(|last| last.after == after);
        let moves_again = matches!(self.moves.last(), Some(&(last, Some(_))) if last == color);
        if after == 0 || has_stones || moves_again {
            self.start_node();
            self.set_up().to_move = Some(color);
        }
    }

    fn size(&self) -> Result<Size, Fault> {
        let size = self.info.size()?;
        for (furthest, side) in self.furthest.into_iter().zip([size.width(), size.height()]) {
            if let Some((_, (raw, offset))) =
                furthest.filter(|&(reach, _)| usize::from(reach) >= side)
            {
                return Err(Fault::at(
                    offset,
                    format!("set-up stone {} is off the {size} board", quote(raw)),
                ));
            }
        }
        Ok(size)
    }
}

/// The points of a value as on the largest board, and its bottom right corner.
fn points(raw: &str) -> Result<Option<(Wide, Coordinates)>, String> {
    if raw.trim().is_empty() {
        return Ok(None);
    }
    let [(left, top), (right, bottom)] = value::rectangle(raw).ok_or_else(|| {
        format!("{} is not a point such as dd, or a rectangle such as aa:cc", quote(raw))
    })?;
    let within = |from: u8, to: u8| usize::from(from)..Size::MAX.min(usize::from(to) + 1);
    let rows = within(top, bottom)
        .flat_map(|row| within(left, right).map(move |column| row * Size::MAX + column));
    Ok(Some((rows.collect(), (right, bottom))))
}

/// From the largest board's numbering to this one's, dropping what lies outside it.
fn renumber(points: Wide, size: Size) -> Wide {
    points
        .iter()
        .filter_map(|at| size.index(size.point_from_top(at % Size::MAX, at / Size::MAX)))
        .collect()
}

#[inline]
pub(super) fn to_move(size: Size, point: Option<Coordinates>) -> Move {
    match point {
        None => Move::Pass,
        Some((19, 19)) if size.width() <= 19 || size.height() <= 19 => Move::Pass,
        Some((column, row)) => Move::Play(size.point_from_top(column.into(), row.into())),
    }
}
