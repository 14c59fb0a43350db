//! Each GTP command. The failures that the standard names are worded as it words them.

use std::str::FromStr;

use tianyuan_rules::{Points, Size, Status};

use super::clock::{Clock, Overtime};
use super::engine::Engine;
use super::{analysis, rules, set_up};

pub type Reply = Result<String, String>;
type Handler = fn(&mut Engine, &[&str]) -> Reply;

pub const DONE: Reply = Ok(String::new());
const COMMANDS: [(&str, Handler); 33] = [
    ("protocol_version", |_, _| Ok("2".into())),
    ("name", |engine, _| Ok(engine.options.name.clone())),
    ("version", |engine, _| Ok(engine.options.version.clone())),
    ("known_command", known_command),
    ("list_commands", |_, _| Ok(names().collect::<Vec<_>>().join("\n"))),
    ("quit", |_, _| DONE),
    ("boardsize", boardsize),
    ("clear_board", clear_board),
    ("komi", komi),
    ("play", play),
    ("genmove", genmove),
    ("reg_genmove", |engine, words| Ok(engine.think(argument(words, 0)?, &[])?.choice.to_string())),
    ("undo", |engine, _| if engine.board.undo() { DONE } else { Err("cannot undo".into()) }),
    ("fixed_handicap", set_up::fixed_handicap),
    ("place_free_handicap", set_up::place_free_handicap),
    ("set_free_handicap", set_up::set_free_handicap),
    ("time_settings", time_settings),
    ("time_left", time_left),
    ("final_score", |engine, _| Ok(engine.board.count().outcome.to_string().replace("Void", "0"))),
    ("final_status_list", final_status_list),
    ("loadsgf", set_up::loadsgf),
    ("showboard", |engine, _| Ok(format!("\n{}", engine.game().position()))),
    ("get_komi", |engine, _| Ok(engine.board.komi.to_string())),
    ("set_position", set_up::set_position),
    ("kata-get-rules", |engine, _| {
        Ok(serde_json::json!(tianyuan_service::server::katago_rules(engine.game().rules()))
            .to_string())
    }),
    ("kata-set-rules", set_rules),
    ("kata-set-rule", set_rule),
    ("kata-time_settings", named_time_settings),
    ("kata-list_time_settings", |_, _| Ok("none absolute byoyomi canadian fischer".into())),
    ("kgs-rules", set_rules),
    ("kgs-time_settings", named_time_settings),
    ("kgs-genmove_cleanup", kgs_genmove_cleanup),
    ("kgs-game_over", |_, _| DONE),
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

pub fn argument<T: FromStr>(words: &[&str], index: usize) -> Result<T, String> {
    words.get(index).and_then(|word| word.parse().ok()).ok_or_else(|| "syntax error".into())
}

fn boardsize(engine: &mut Engine, words: &[&str]) -> Reply {
    let width = argument(words, 0)?;
    let height = if words.len() > 1 { argument(words, 1)? } else { width };
    let size = Size::new(width, height).ok().filter(|&size| engine.takes(size));
    engine.clear(size.ok_or("unacceptable size")?);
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
    engine.board.komi = komi.map_err(|_| "syntax error")?;
    DONE
}

fn play(engine: &mut Engine, words: &[&str]) -> Reply {
    engine.board.play(argument(words, 0)?, argument(words, 1)?).map_err(|_| "illegal move")?;
    DONE
}

fn genmove(engine: &mut Engine, words: &[&str]) -> Reply {
    let color = argument(words, 0)?;
    let thought = engine.think(color, &[])?;
    engine.act(color, &thought).map_err(|error| error.to_string())
}

fn kgs_genmove_cleanup(engine: &mut Engine, words: &[&str]) -> Reply {
    let color = argument(words, 0)?;
    let thought = engine.clean_up(color)?;
    engine.act(color, &thought).map_err(|error| error.to_string())
}

fn set_rules(engine: &mut Engine, words: &[&str]) -> Reply {
    let rules = rules::read(&words.join(" "), engine.game().rules())?;
    engine.board.set_rules(rules);
    DONE
}

fn set_rule(engine: &mut Engine, words: &[&str]) -> Reply {
    let change = (argument(words, 0)?, argument::<String>(words, 1)?.into());
    let rules = rules::changed(engine.game().rules(), [change].into_iter().collect())?;
    engine.board.set_rules(rules);
    DONE
}

fn seconds(words: &[&str], index: usize) -> Result<f64, String> {
    Some(argument(words, index)?)
        .filter(|seconds| (0.0..1e12).contains(seconds))
        .ok_or("syntax error".into())
}

fn time_settings(engine: &mut Engine, words: &[&str]) -> Reply {
    engine.clock =
        Clock::new(seconds(words, 0)?, Overtime::Canadian(seconds(words, 1)?, argument(words, 2)?));
    DONE
}

/// KGS's and KataGo's form, in which the kind of clock comes first.
fn named_time_settings(engine: &mut Engine, words: &[&str]) -> Reply {
    let overtime = match argument::<String>(words, 0)?.to_lowercase().as_str() {
        "none" => None,
        "absolute" => Some(Overtime::None),
        "canadian" => return time_settings(engine, &words[1..]),
        "byoyomi" | "byo-yomi" => match (seconds(words, 2)?, argument::<u32>(words, 3)?) {
            (_, 0) => Some(Overtime::None),
            (period, _) => Some(Overtime::Byoyomi(period)),
        },
        "fischer" => Some(Overtime::Fischer(seconds(words, 2)?)),
        _ => return Err("unknown kind of clock".into()),
    };
    engine.clock = match overtime {
        Some(overtime) => Clock::new(seconds(words, 1)?, overtime),
        None => None,
    };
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
    let chains = engine.board.count().chains.into_iter().filter(|verdict| verdict.status == wanted);
    Ok(chains.map(|verdict| verdict.chain.stones.to_string()).collect::<Vec<_>>().join("\n"))
}
