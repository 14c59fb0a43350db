//! A request's moves, as text or packed.

use tianyuan_rules::{Color, MAX_MOVES, Move, Point, Record};

use crate::{InvalidField, proto};

pub(super) fn read_moves(game: &proto::Game, record: &mut Record) -> Result<(), InvalidField> {
    let (field, count) = match (game.moves.len(), game.packed_moves.len()) {
        (count, 0) => ("moves", count),
        (0, count) => ("packed_moves", count),
        _ => return Err(InvalidField::new("packed_moves", "cannot be given with moves")),
    };
    if count > MAX_MOVES {
        return Err(InvalidField::new(
            field,
            format!("{count} moves are past the move limit of {MAX_MOVES}"),
        ));
    }
    let (size, at) = (record.start.size(), |index| format!("{field}[{index}]"));
    record.moves.reserve(count);
    add_moves("moves", &game.moves, record)?;
    for (index, &action) in game.packed_moves.iter().enumerate() {
        let beyond = || {
            InvalidField::new(
                at(index),
                format!("{action} is past the pass, which is {}", size.points()),
            )
        };
        record.moves.push((record.next_color(), size.decode(action as usize).ok_or_else(beyond)?));
    }
    Ok(())
}

/// Puts the moves of a field after those of a record.
pub(crate) fn add_moves(
    field: &str,
    texts: &[String],
    record: &mut Record,
) -> Result<(), InvalidField> {
    for (index, text) in texts.iter().enumerate() {
        let (color, mv) = colored_move(text)
            .map_err(|error| InvalidField::new(format!("{field}[{index}]"), error))?;
        record.moves.push((color.unwrap_or_else(|| record.next_color()), mv));
    }
    Ok(())
}

/// Reads `D4`, `pass` or `W D4`.
pub(crate) fn colored_move(
    text: &str,
) -> Result<(Option<Color>, Move), tianyuan_rules::ParseError> {
    // Nearly every move is a bare point, and the general way costs as much as playing it.
    if let Some(point) = Point::from_ascii(text.as_bytes()) {
        return Ok((None, Move::Play(point)));
    }
    match text.trim().split_once(' ') {
        Some((color, mv)) => Ok((Some(color.parse()?), mv.parse()?)),
        None => Ok((None, text.parse()?)),
    }
}
