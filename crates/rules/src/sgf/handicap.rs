//! Works out a record's handicap. It may be written as set-up stones, as Black moves in a row, or as
//! `HA` alone, and `HA` may be missing or wrong.

use super::Fault;
use crate::text::quote;
use crate::{Color, Move, Point, Position, Record};

/// Sets the handicap and the first player, and places the stones of a bare `HA`.
pub(super) fn settle(
    record: &mut Record,
    written: Option<(String, usize)>,
    first: Option<Color>,
) -> Result<(), Fault> {
    let (stated, offset) = match written {
        Some((word, offset)) => (stated(record, &word), offset),
        None => (None, 0),
    };
    let set_up = record.start.stones(Color::Black).len();
    let only_black = record.start.stones(Color::White).is_empty();
    record.handicap = match stated {
        Some(stones @ 2..) if set_up == 0 && only_black && first != Some(Color::Black) => {
            record.first = Color::White;
            place_fixed(record, stones).map_err(|cause| Fault::at(offset, cause))?;
            stones
        }
        // A position from the middle of a handicap game.
        Some(stones @ 2..) if !only_black => stones,
        Some(stones @ 2..) => match set_up + opening_black_stones(record, true) {
            found if found == stones || set_up == stones => stones,
            // The record stops while the stones are being placed.
            found if set_up == 0 && found < stones && found == record.moves.len() => stones,
            found @ ..2 => {
                record
                    .warnings
                    .push(format!("HA is {stones}, but Black starts with {found}: an even game"));
                0
            }
            found => {
                let used = found.min(stones);
                record
                    .warnings
                    .push(format!("HA is {stones}, but Black starts with {found}: {used} used"));
                used
            }
        },
        _ => match set_up + opening_black_stones(record, false) {
            found @ 2..
                if only_black
                    && record.moves.iter().any(|&(color, _)| color == Color::White)
                    && (set_up == 0 || set_up == found) =>
            {
                record
                    .warnings
                    .push(format!("Black starts with {found} stones: read as a handicap"));
                found
            }
            _ => usize::from(stated == Some(1)),
        },
    };
    let has_stones =
        record.handicap > 1 && only_black && !record.start.stones(Color::Black).is_empty();
    record.first = first.unwrap_or(if has_stones { Color::White } else { Color::Black });
    Ok(())
}

fn stated(record: &mut Record, word: &str) -> Option<usize> {
    let whole =
        word.split_once(['.', ',']).filter(|(_, zeros)| zeros.bytes().all(|digit| digit == b'0'));
    let stones = whole.map_or(word, |(whole, _)| whole).parse().ok();
    let stones = stones.filter(|&stones| stones < record.start.size().points());
    if stones.is_none() {
        record
            .warnings
            .push(format!("HA {} is not a number of stones, and was ignored", quote(word)));
    }
    stones
}

/// The stones that Black plays before White's first move, or before White's first stone.
fn opening_black_stones(record: &Record, over_passes: bool) -> usize {
    let opening = record
        .moves
        .iter()
        .take_while(|&&(color, mv)| color == Color::Black || over_passes && mv == Move::Pass);
    opening.filter(|&&(_, mv)| mv != Move::Pass).count()
}

/// Puts the stones on GTP's points, unless only the other usual layout lets the game be played.
fn place_fixed(record: &mut Record, stones: usize) -> Result<(), String> {
    let size = record.start.size();
    let gtp = size.fixed_handicap(stones).map_err(|error| format!("HA without stones: {error}"))?;
    let mirrored = gtp.iter().map(|point| Point::new(point.row(), point.column())).collect();
    let mut fits = |points: &Vec<Point>| {
        record.start = Position::new(size);
        points.iter().all(|&point| record.start.set(point, Some(Color::Black)).is_ok())
            && record.replay().illegal.is_none()
    };
    let placed = fits(&gtp) || size.width() == size.height() && fits(&mirrored);
    if !placed {
        fits(&gtp);
    }
    let placed = record.start.stones(Color::Black);
    record.warnings.push(format!("HA is {stones} but no stones are given: placed on {placed}"));
    Ok(())
}
