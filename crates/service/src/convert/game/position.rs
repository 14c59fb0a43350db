//! A request's position, as rows or as lists of stones.

use tianyuan_rules::{ByColor, Color, MAX_MOVES, Point, Position, Record, Size};

use crate::convert::known;
use crate::{InvalidField, proto};

/// Reads an entry of a list of points, which must be on the board.
pub(crate) fn point_on(
    size: Size,
    list: &str,
    index: usize,
    text: &str,
) -> Result<Point, InvalidField> {
    let invalid = |message: String| InvalidField::new(format!("{list}[{index}]"), message);
    match text.parse::<Point>() {
        Ok(point) if size.index(point).is_some() => Ok(point),
        Ok(point) => Err(invalid(format!("{point} is off the {size} board"))),
        Err(error) => Err(invalid(error.to_string())),
    }
}

pub(crate) fn read_position(
    given: &proto::Position,
    size: Option<Size>,
    has_handicap: bool,
) -> Result<Record, InvalidField> {
    let mut position = match given.rows.is_empty() {
        true => Position::new(size.unwrap_or(Size::STANDARD)),
        false => {
            Position::from_rows(&given.rows).map_err(|error| InvalidField::new("rows", error))?
        }
    };
    if let Some(size) = size.filter(|&size| size != position.size()) {
        return Err(InvalidField::new(
            "rows",
            format!("they make a {} board, not {size}", position.size()),
        ));
    }
    for (list, color, points) in
        [("black", Color::Black, &given.black), ("white", Color::White, &given.white)]
    {
        for (index, text) in points.iter().enumerate() {
            let point = point_on(position.size(), list, index, text)?;
            if position.get(point) == Some(color.opponent()) {
                return Err(InvalidField::new(
                    format!("{list}[{index}]"),
                    format!("{point} is given to both sides"),
                ));
            }
            position.set(point, Some(color)).map_err(|error| InvalidField::new(list, error))?;
        }
    }
    let airless = position.without_liberties();
    if let Some(stone) = airless.iter().next() {
        let list = match position.get(stone) {
            _ if !given.rows.is_empty() => "rows",
            Some(Color::Black) => "black",
            _ => "white",
        };
        return Err(InvalidField::new(list, format!("these stones have no liberty: {airless}")));
    }

    let mut record = Record::new(position);
    record.first = match known("to_move", given.to_move)? {
        proto::Color::White => Color::White,
        proto::Color::Unspecified if has_handicap => Color::White,
        proto::Color::Black | proto::Color::Unspecified => Color::Black,
    };
    let proto::Tally { black, white } = given.captured_by.unwrap_or_default();
    if black.max(white) as usize > MAX_MOVES {
        return Err(InvalidField::new(
            "captured_by",
            format!("more prisoners than the move limit of {MAX_MOVES}"),
        ));
    }
    record.captured_by = ByColor::new(black as usize, white as usize);
    Ok(record)
}
