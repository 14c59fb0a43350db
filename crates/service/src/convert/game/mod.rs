//! A request's game, in any of its three forms, as a [`Record`].

pub(crate) mod moves;
pub(crate) mod position;

use tianyuan_rules::{MAX_MOVES, Record, Rules, Size, Turns, sgf};

use crate::{InvalidField, proto};
use moves::{add_moves, read_moves};
use position::read_position;

impl TryFrom<&proto::Game> for Record {
    type Error = InvalidField;

    fn try_from(game: &proto::Game) -> Result<Record, InvalidField> {
        read(game).map(|(record, _)| record)
    }
}

/// The record, and the number of games in the file that it is from.
pub(crate) fn read(game: &proto::Game) -> Result<(Record, usize), InvalidField> {
    let (from_file, games) = read_sgf(game)?.unzip();
    let rules = rules(game, from_file.as_ref().and_then(|record| record.rules))?;
    let mut record = match from_file {
        Some(record) => record,
        None => read_fields(game, rules.unwrap_or_default())?,
    };
    record.rules = rules;
    record.handicap = handicap(game, record.start.size())?.unwrap_or(record.handicap);
    if let Some(komi) = game.komi {
        record.komi = Some(komi.try_into().map_err(|error| InvalidField::new("komi", error))?);
    }
    record.resumed_after = game.resumed_after.map(|moves| moves as usize);
    if record.resumed_after > Some(record.moves.len()) {
        return Err(InvalidField::new("resumed_after", "is past the last move"));
    }
    if let Some(moves) = game.first_moves {
        record.truncate(moves as usize);
    }
    if !game.more_moves.is_empty() {
        if record.moves.len() + game.more_moves.len() > MAX_MOVES {
            let past = format!("they are past the move limit of {MAX_MOVES}");
            return Err(InvalidField::new("more_moves", past));
        }
        // What the file says of its end is of another position.
        (record.marked_territory, record.result) = Default::default();
        add_moves("more_moves", &game.more_moves, &mut record)?;
    }
    Ok((record, games.unwrap_or(0)))
}

fn line_to(node: u32, record: &Record) -> Result<Record, InvalidField> {
    let invalid = |message: &dyn ToString| InvalidField::new("sgf_node", message.to_string());
    let line = sgf::Variations::of(record).map_err(|error| invalid(&error))?.line_to(node as usize);
    line.ok_or_else(|| invalid(&format!("the game has no node {node}")))?
        .map_err(|error| invalid(&error))
}

fn read_sgf(game: &proto::Game) -> Result<Option<(Record, usize)>, InvalidField> {
    let (field, games): (_, &mut dyn Iterator<Item = _>) =
        match (game.sgf.is_empty(), game.sgf_bytes.is_empty()) {
            (true, true) if game.sgf_game.is_some() => {
                return Err(InvalidField::new("sgf_game", "needs sgf or sgf_bytes"));
            }
            (true, true) if game.sgf_node.is_some() => {
                return Err(InvalidField::new("sgf_node", "needs sgf or sgf_bytes"));
            }
            (true, true) => return Ok(None),
            (false, true) => ("sgf", &mut sgf::read_all_text(&game.sgf)),
            (true, false) => ("sgf_bytes", &mut sgf::read(&game.sgf_bytes)),
            _ => return Err(InvalidField::new("sgf_bytes", "cannot be given with sgf")),
        };
    let others = [
        ("size", game.size.is_some()),
        ("width", game.width.is_some()),
        ("height", game.height.is_some()),
        ("position", game.position.is_some()),
        ("moves", !game.moves.is_empty()),
        ("packed_moves", !game.packed_moves.is_empty()),
    ];
    if let Some((other, _)) = others.into_iter().find(|&(_, given)| given) {
        return Err(InvalidField::new(other, format!("cannot be given with {field}")));
    }
    let (wanted, mut chosen, mut count) = (game.sgf_game.unwrap_or(1) as usize, None, 0);
    for read in games {
        count += 1;
        chosen = chosen.or((count == wanted).then_some(read));
    }
    let missing = || {
        InvalidField::new(
            "sgf_game",
            format!("{wanted} is not from 1 to {count}, the games in the file"),
        )
    };
    let mut record = chosen.ok_or_else(missing)?.map_err(|error| match count {
        1 => InvalidField::new(field, error),
        _ => InvalidField::new(field, format!("game {wanted} of {count}: {error}")),
    })?;
    if let Some(node) = game.sgf_node {
        record = line_to(node, &record)?;
    }
    if count > 1 && game.sgf_game.is_none() {
        record.warnings.push(format!("the file holds {count} games: this is the first"));
    }
    Ok(Some((record, count)))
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

fn read_fields(game: &proto::Game, rules: Rules) -> Result<Record, InvalidField> {
    let given_size = size(game.size, game.width, game.height)?;
    let mut record = match &game.position {
        Some(position) => {
            let has_handicap = game.handicap.is_some_and(|stones| stones > 1);
            read_position(position, given_size, has_handicap)
                .map_err(|error| error.within("position"))?
        }
        None => {
            let size = given_size.unwrap_or(Size::STANDARD);
            Record::with_handicap(size, rules, handicap(game, size)?.unwrap_or(0))
                .map_err(|error| InvalidField::new("handicap", error))?
        }
    };
    record.turns = if game.free_turns { Turns::Free } else { Turns::Strict };
    read_moves(game, &mut record)?;
    Ok(record)
}
