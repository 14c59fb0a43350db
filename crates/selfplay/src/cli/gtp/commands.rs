//! Each GTP command. The failures that the standard names are worded as it words them.

use std::path::PathBuf;
use std::str::FromStr;

use tianyuan_rules::{Color, Move, Point, Points, Position, Size, Status, sgf};

use super::analysis;
use super::clock::Clock;
use super::engine::Engine;

type Reply = Result<String, String>;
type Handler = fn(&mut Engine, &[&str]) -> Reply;

const DONE: Reply = Ok(String::new());
const COMMANDS: [(&str, Handler); 22] = [
    ("protocol_version", |_, _| Ok("2".into())),
    ("name", |_, _| Ok("Tianyuan".into())),
    ("version", |_, _| Ok(env!("CARGO_PKG_VERSION").into())),
    ("known_command", known_command),
    ("list_commands", |_, _| Ok(names().collect::<Vec<_>>().join("\n"))),
    ("quit", |_, _| DONE),
    ("boardsize", boardsize),
    ("clear_board", clear_board),
    ("komi", komi),
    ("play", play),
    ("genmove", genmove),
    ("reg_genmove", |engine, words| Ok(engine.think(argument(words, 0)?, &[])?.choice.to_string())),
    ("undo", |engine, _| if engine.undo() { DONE } else { Err("cannot undo".into()) }),
    ("fixed_handicap", fixed_handicap),
    ("place_free_handicap", place_free_handicap),
    ("set_free_handicap", set_free_handicap),
    ("time_settings", time_settings),
    ("time_left", time_left),
    ("final_score", |engine, _| Ok(engine.count().outcome.to_string().replace("Void", "0"))),
    ("final_status_list", final_status_list),
    ("loadsgf", loadsgf),
    ("showboard", |engine, _| Ok(format!("\n{}", engine.game().position()))),
];

pub fn run(engine: &mut Engine, name: &str, words: &[&str]) -> Reply {
    handler(name).ok_or("unknown command")?(engine, words)
}

fn handler(name: &str) -> Option<Handler> {
    COMMANDS.iter().find(|(known, _)| *known == name).map(|&(_, handler)| handler)
}

fn names() -> impl Iterator<Item = &'static str> {
    COMMANDS.map(|(name, _)| name).into_iter().chain(analysis::COMMANDS)
}

fn known_command(_: &mut Engine, words: &[&str]) -> Reply {
    let asked = argument::<String>(words, 0)?;
    Ok(names().any(|name| name == asked).to_string())
}

fn argument<T: FromStr>(words: &[&str], index: usize) -> Result<T, String> {
    words.get(index).and_then(|word| word.parse().ok()).ok_or_else(|| "syntax error".into())
}

fn boardsize(engine: &mut Engine, words: &[&str]) -> Reply {
    let width = argument(words, 0)?;
    let height = if words.len() > 1 { argument(words, 1)? } else { width };
    engine.clear(Size::new(width, height).map_err(|_| "unacceptable size")?);
    DONE
}

fn clear_board(engine: &mut Engine, _: &[&str]) -> Reply {
    engine.clear(engine.game().size());
    DONE
}

/// GTP has an engine accept any number. One between two whole points decides games as the half does.
fn komi(engine: &mut Engine, words: &[&str]) -> Reply {
    let komi = argument::<f64>(words, 0)?.clamp(-1000.0, 1000.0);
    let komi = Points::try_from((komi.floor() + komi.ceil()) / 2.0);
    engine.komi = komi.map_err(|_| "syntax error")?;
    DONE
}

fn play(engine: &mut Engine, words: &[&str]) -> Reply {
    engine.play(argument(words, 0)?, argument(words, 1)?).map_err(|_| "illegal move")?;
    DONE
}

fn genmove(engine: &mut Engine, words: &[&str]) -> Reply {
    let color = argument(words, 0)?;
    let thought = engine.think(color, &[])?;
    engine.act(color, &thought).map_err(|error| error.to_string())
}

/// The board, which must be empty, for placing handicap stones on.
fn empty_board(engine: &Engine) -> Result<Position, String> {
    let position = engine.game().position();
    if position == Position::new(position.size()) {
        Ok(position)
    } else {
        Err("board not empty".into())
    }
}

fn place(engine: &mut Engine, stones: &[Point]) -> Reply {
    let mut position = empty_board(engine)?;
    let placed = stones.iter().all(|&point| position.set(point, Some(Color::Black)).is_ok());
    let black = position.stones(Color::Black);
    if !placed
        || black.len() != stones.len()
        || !(2..position.size().points()).contains(&stones.len())
    {
        return Err("bad vertex list".into());
    }
    engine.start_from(position);
    Ok(black.to_string())
}

fn fixed_handicap(engine: &mut Engine, words: &[&str]) -> Reply {
    let stones = empty_board(engine)?.size().fixed_handicap(argument(words, 0)?);
    place(engine, &stones.map_err(|_| "invalid number of stones")?)
}

/// The star points first, then wherever the engine would play. GTP lets it place fewer than asked.
fn place_free_handicap(engine: &mut Engine, words: &[&str]) -> Reply {
    let (size, wanted) = (empty_board(engine)?.size(), argument::<usize>(words, 0)?);
    if !(2..size.points()).contains(&wanted) {
        return Err("invalid number of stones".into());
    }
    let mut stones = size.fixed_handicap(wanted.min(size.max_fixed_handicap())).unwrap_or_default();
    stones.iter().for_each(|&point| _ = engine.play(Color::Black, point.into()));
    while stones.len() < wanted
        && let Move::Play(point) = engine.think(Color::Black, &[])?.choice
        && engine.play(Color::Black, point.into()).is_ok()
    {
        stones.push(point);
    }
    engine.clear(size);
    place(engine, &stones)
}

fn set_free_handicap(engine: &mut Engine, words: &[&str]) -> Reply {
    let stones = words.iter().map(|word| word.parse()).collect::<Result<Vec<Point>, _>>();
    place(engine, &stones.map_err(|_| "bad vertex list")?)?;
    DONE
}

fn time_settings(engine: &mut Engine, words: &[&str]) -> Reply {
    engine.clock = Clock::new(argument(words, 0)?, argument(words, 1)?, argument(words, 2)?);
    DONE
}

fn time_left(engine: &mut Engine, words: &[&str]) -> Reply {
    let (color, seconds, stones) = (argument(words, 0)?, argument(words, 1)?, argument(words, 2)?);
    engine.clock.iter_mut().for_each(|clock| clock.set_left(color, seconds, stones));
    DONE
}

fn final_status_list(engine: &mut Engine, words: &[&str]) -> Reply {
    let wanted = match argument::<String>(words, 0)?.as_str() {
        "alive" => Status::Alive,
        "seki" => Status::Seki,
        "dead" => Status::Dead,
        _ => return Err("syntax error".into()),
    };
    let chains = engine.count().chains.into_iter().filter(|verdict| verdict.status == wanted);
    Ok(chains.map(|verdict| verdict.chain.stones.to_string()).collect::<Vec<_>>().join("\n"))
}

/// Loads a file's first game, up to but not including a move if its number is given.
fn loadsgf(engine: &mut Engine, words: &[&str]) -> Reply {
    let failed = |cause: &dyn ToString| format!("cannot load file: {}", cause.to_string());
    let bytes = tianyuan_service::file::read(&argument::<PathBuf>(words, 0)?)
        .map_err(|error| failed(&error))?;
    let mut record =
        sgf::read(&bytes).next().ok_or("cannot load file")?.map_err(|error| failed(&error))?;
    if words.len() > 1 {
        record.truncate(argument::<usize>(words, 1)?.saturating_sub(1));
    }
    engine.load(record).map_err(|error| failed(&error))?;
    DONE
}
