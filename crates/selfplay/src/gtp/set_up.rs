//! The commands that put stones on the board before play.

use std::path::PathBuf;

use tianyuan_rules::{Color, Move, Point, Position, sgf};

use super::commands::{DONE, Reply, argument};
use super::engine::Engine;

/// For each handicap stone beyond the star points.
const HANDICAP_VISITS: u32 = 16;

/// The board, which must be empty, for placing handicap stones on.
fn empty_board(engine: &Engine) -> Result<Position, String> {
    let position = engine.game().position();
    if position == Position::new(position.size()) {
        Ok(position)
    } else {
        Err("board not empty".into())
    }
}

fn place(engine: &mut Engine, stones: &[Point], is_surely_handicap: bool) -> Reply {
    let mut position = empty_board(engine)?;
    let placed = stones.iter().all(|&point| position.set(point, Some(Color::Black)).is_ok());
    let black = position.stones(Color::Black);
    if !placed
        || black.len() != stones.len()
        || !(2..position.size().points()).contains(&stones.len())
    {
        return Err("bad vertex list".into());
    }
    engine.board.start_from(position, Color::White, is_surely_handicap.then_some(stones.len()));
    Ok(black.to_string())
}

pub fn fixed_handicap(engine: &mut Engine, words: &[&str]) -> Reply {
    let stones = empty_board(engine)?.size().fixed_handicap(argument(words, 0)?);
    place(engine, &stones.map_err(|_| "invalid number of stones")?, true)
}

/// The star points first, then wherever the engine would play. GTP would let it place fewer than
/// asked, but gtp2ogs then resigns.
pub fn place_free_handicap(engine: &mut Engine, words: &[&str]) -> Reply {
    let (size, wanted) = (empty_board(engine)?.size(), argument::<usize>(words, 0)?);
    if !(2..size.points()).contains(&wanted) {
        return Err("invalid number of stones".into());
    }
    let mut stones = size.fixed_handicap(wanted.min(size.max_fixed_handicap())).unwrap_or_default();
    stones.iter().for_each(|&point| _ = engine.board.play(Color::Black, point.into()));
    while stones.len() < wanted {
        engine.look(Color::Black, &[Move::Pass]);
        let point = match engine.search(HANDICAP_VISITS, None)?.lines[0].moves[0] {
            Move::Play(point) => point,
            Move::Pass => size.iter().find(|point| !stones.contains(point)).expect("one is left"),
        };
        engine.board.play(Color::Black, point.into()).map_err(|error| error.to_string())?;
        stones.push(point);
    }
    engine.board.clear(size);
    place(engine, &stones, true)
}

pub fn set_free_handicap(engine: &mut Engine, words: &[&str]) -> Reply {
    let stones = words.iter().map(|word| word.parse()).collect::<Result<Vec<Point>, _>>();
    place(engine, &stones.map_err(|_| "bad vertex list")?, false)?;
    DONE
}

/// KataGo's command: pairs of a colour and a point replace the whole position.
pub fn set_position(engine: &mut Engine, words: &[&str]) -> Reply {
    let mut position = Position::new(engine.game().size());
    for pair in words.chunks(2) {
        let (color, point) = (argument(pair, 0)?, argument(pair, 1)?);
        if position.get(point).is_some() || position.set(point, Some(color)).is_err() {
            return Err("bad vertex list".into());
        }
    }
    if !position.without_liberties().is_empty() {
        return Err("a stone has no liberty".into());
    }
    engine.board.start_from(position, Color::Black, (!words.is_empty()).then_some(0));
    DONE
}

/// Loads a file's first game, up to but not including a move if its number is given.
pub fn loadsgf(engine: &mut Engine, words: &[&str]) -> Reply {
    let failed = |cause: &dyn ToString| format!("cannot load file: {}", cause.to_string());
    let bytes = tianyuan_service::file::read(&argument::<PathBuf>(words, 0)?)
        .map_err(|error| failed(&error))?;
    let mut record =
        sgf::read(&bytes).next().ok_or("cannot load file")?.map_err(|error| failed(&error))?;
    if !engine.takes(record.start.size()) {
        return Err(failed(&"unacceptable size"));
    }
    if words.len() > 1 {
        record.truncate(argument::<usize>(words, 1)?.saturating_sub(1));
    }
    engine.board.load(record).map_err(|error| failed(&error))?;
    DONE
}
