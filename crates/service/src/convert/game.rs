//! A request's game, in any of its three forms, as a [`Record`].

use tianyuan_rules::{
    ByColor, Color, MAX_MOVES, Move, Point, Position, Record, Rules, Size, Turns, sgf,
};

use super::{InvalidField, known};
use crate::proto;

impl TryFrom<&proto::Game> for Record {
    type Error = InvalidField;

    fn try_from(game: &proto::Game) -> Result<Record, InvalidField> {
        read(game, &[])
    }
}

/// Moves that come before `Game.moves`, and have been read already.
type Parsed = [(Option<Color>, Move)];

pub(crate) fn read(game: &proto::Game, parsed: &Parsed) -> Result<Record, InvalidField> {
    let from_file = read_sgf(game, parsed)?;
    let rules = rules(game, from_file.as_ref().and_then(|record| record.rules))?;
    let mut record = match from_file {
        Some(record) => record,
        None => read_fields(game, parsed, rules.unwrap_or_default())?,
    };
    record.rules = rules;
    record.handicap = handicap(game, record.start.size())?.unwrap_or(record.handicap);
    if let Some(komi) = game.komi {
        record.komi = Some(komi.try_into().map_err(|error| InvalidField::new("komi", error))?);
    }
    if let Some(moves) = game.first_moves {
        record.truncate(moves as usize);
    }
    Ok(record)
}

fn read_sgf(game: &proto::Game, parsed: &Parsed) -> Result<Option<Record>, InvalidField> {
    let field = match (game.sgf.is_empty(), game.sgf_bytes.is_empty()) {
        (true, true) => return Ok(None),
        (false, true) => "sgf",
        (true, false) => "sgf_bytes",
        _ => return Err(InvalidField::new("sgf_bytes", "cannot be given with sgf")),
    };
    let others = [
        ("size", game.size.is_some()),
        ("width", game.width.is_some()),
        ("height", game.height.is_some()),
        ("position", game.position.is_some()),
        ("moves", parsed.len() + game.moves.len() > 0),
        ("packed_moves", !game.packed_moves.is_empty()),
    ];
    if let Some((other, _)) = others.into_iter().find(|&(_, given)| given) {
        return Err(InvalidField::new(other, format!("cannot be given with {field}")));
    }
    let record = match game.sgf.is_empty() {
        true => sgf::read_one(&game.sgf_bytes),
        false => sgf::read_text(&game.sgf),
    };
    record.map(Some).map_err(|error| InvalidField::new(field, error))
}

fn rules(game: &proto::Game, from_file: Option<Rules>) -> Result<Option<Rules>, InvalidField> {
    let named = match game.rules.as_str() {
        "" => from_file,
        name => Some(name.parse().map_err(|error| InvalidField::new("rules", error))?),
    };
    let Some(options) = game.options else { return Ok(named) };
    options.applied_to(named.unwrap_or_default()).map(Some).map_err(|error| error.within("options"))
}

fn handicap(game: &proto::Game, size: Size) -> Result<Option<usize>, InvalidField> {
    match game.handicap.map(|stones| stones as usize) {
        Some(stones) if stones >= size.points() => {
            Err(InvalidField::new("handicap", format!("{stones} stones do not fit a {size} board")))
        }
        stones => Ok(stones),
    }
}

pub(super) fn size(
    side: Option<u32>,
    width: Option<u32>,
    height: Option<u32>,
) -> Result<Option<Size>, InvalidField> {
    let (field, width, height) = match (side, width, height) {
        (None, None, None) => return Ok(None),
        (Some(side), None, None) => ("size", side, side),
        (Some(_), ..) => {
            return Err(InvalidField::new("size", "cannot be given with width or height"));
        }
        (None, None, Some(_)) => {
            return Err(InvalidField::new("width", "must be given with height"));
        }
        (None, Some(_), None) => {
            return Err(InvalidField::new("height", "must be given with width"));
        }
        (None, Some(width), Some(height)) => {
            (if Size::square(width as usize).is_ok() { "height" } else { "width" }, width, height)
        }
    };
    Size::new(width as usize, height as usize)
        .map(Some)
        .map_err(|error| InvalidField::new(field, error))
}

fn read_fields(game: &proto::Game, parsed: &Parsed, rules: Rules) -> Result<Record, InvalidField> {
    let given_size = size(game.size, game.width, game.height)?;
    let mut record = match &game.position {
        Some(position) => {
            let has_handicap = game.handicap.is_some_and(|stones| stones > 1);
            read_position(position, given_size, has_handicap)
                .map_err(|error| error.within("position"))?
        }
        None => {
            let size = given_size.unwrap_or(Size::STANDARD);
            match handicap(game, size)? {
                None | Some(..2) => Record::new(Position::new(size)),
                Some(stones) => Record::with_handicap(size, rules, stones)
                    .map_err(|error| InvalidField::new("handicap", error))?,
            }
        }
    };
    record.turns = if game.free_turns { Turns::Free } else { Turns::Strict };
    read_moves(game, parsed, &mut record)?;
    Ok(record)
}

fn read_moves(
    game: &proto::Game,
    parsed: &Parsed,
    record: &mut Record,
) -> Result<(), InvalidField> {
    let (field, count) = match (parsed.len() + game.moves.len(), game.packed_moves.len()) {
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
    for &(color, mv) in parsed {
        record.moves.push((color.unwrap_or_else(|| record.next_color()), mv));
    }
    for (index, text) in (parsed.len()..).zip(&game.moves) {
        let (color, mv) =
            colored_move(text).map_err(|error| InvalidField::new(at(index), error))?;
        record.moves.push((color.unwrap_or_else(|| record.next_color()), mv));
    }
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

/// Reads `D4`, `pass` or `W D4`.
pub(crate) fn colored_move(
    text: &str,
) -> Result<(Option<Color>, Move), tianyuan_rules::ParseError> {
    match text.trim().split_once(' ') {
        Some((color, mv)) => Ok((Some(color.parse()?), mv.parse()?)),
        None => Ok((None, text.parse()?)),
    }
}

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

fn read_position(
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
