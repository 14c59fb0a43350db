//! Tygem's GIB: a header of `\[KEY=value\]` lines, then a line for each move between `\GS` and `\GE`.

use std::collections::HashMap;

use super::{Import, Line, SgfError, head, lines};
use crate::Color;

pub(super) fn is_it(text: &str) -> bool {
    head(text)
        .take(5)
        .any(|line| line.eq_ignore_ascii_case("\\HS") || line.starts_with("\\[GIBOKIND="))
}

pub(super) fn read(text: &str, game: &mut Import) -> Result<(), SgfError> {
    let (mut lines, mut header) =
        (lines(text).filter(|line| !line.text.is_empty()), HashMap::new());
    let mut last = Line { text: "", number: 1 };
    for line in lines
        .by_ref()
        .inspect(|&line| last = line)
        .take_while(|line| !line.text.eq_ignore_ascii_case("\\GS"))
    {
        let Some((key, value)) = line.text.strip_prefix("\\[").and_then(|it| it.split_once('='))
        else {
            continue;
        };
        let (key, value) =
            (key.trim().to_ascii_uppercase(), value.strip_suffix("\\]").unwrap_or(value));
        // The server's own summary is in every language's files, and outranks the lines for people.
        if key == "GAMEINFOMAIN" || key == "GAMEINFOSUB" {
            let fields = value.split(',').filter_map(|field| field.split_once(':'));
            header.extend(
                fields.map(|(key, value)| (key.trim().to_ascii_uppercase(), line.with(value))),
            );
        }
        header.insert(key, line.with(value));
    }
    describe(game, &header)?;

    let mut mover = Color::Black;
    while let Some(line) = lines.next() {
        last = line;
        let mut fields = line.text.split_whitespace().map(|field| line.with(field));
        let [kind, _, number, third, column, row] =
            std::array::from_fn(|_| fields.next().unwrap_or(line.with("")));
        match kind.text.to_ascii_uppercase().as_str() {
            "\\GE" => {
                let second = lines.find(|line| line.text.eq_ignore_ascii_case("\\GS"));
                return second.map_or(Ok(()), |line| {
                    Err(line.error("a second game starts: a GIB file holds one"))
                });
            }
            "INI" if game.moves() == 0 => {
                game.place_handicap(third)?;
                mover = if game.tree.root().has(&["AB"]) { Color::White } else { Color::Black };
            }
            "STO" => {
                number.whole("a move's number")?;
                mover = match third.text {
                    "1" => Color::Black,
                    "2" => Color::White,
                    _ => return Err(third.expected("1 for Black or 2 for White")),
                };
                game.play(line, mover, Some((column.whole("a column")?, row.whole("a row")?)))?;
                mover = mover.opponent();
            }
            "SKI" => {
                game.play(line, mover, None)?;
                mover = mover.opponent();
            }
            // The first two lines are counters.
            _ if game.moves() == 0 && line.text.starts_with(|c: char| c.is_ascii_digit()) => {}
            other if other.len() == 3 && other.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                if game.warnings.len() < 2 {
                    game.warnings.push(format!(
                        "line {}: {other} is no known GIB record, and was skipped",
                        line.number
                    ));
                }
            }
            _ => return Err(line.expected("a move such as STO 0 2 1 16 3")),
        }
    }
    Err(last.error("the file ends inside a game: its \\GE is missing"))
}

fn describe(game: &mut Import, header: &HashMap<String, Line<'_>>) -> Result<(), SgfError> {
    let get = |keys: &[&str]| {
        keys.iter().filter_map(|&key| header.get(key).copied()).find(|it| !it.text.is_empty())
    };
    let text = |keys: &[&str]| get(keys).map_or("", |line| line.text);
    if let Some(size) = get(&["LINE"]) {
        game.set_size(size)?;
    }
    if let Some(tenths) = get(&["GONGJE", "GAMEGONGJE"]) {
        game.set_komi(tenths, tenths.amount("a komi in tenths of a point")? / 10.0)?;
    }
    if let Some(points) = get(&["DUM", "GAMEDUM"]).filter(|points| points.text != "0") {
        game.warnings.push(format!("line {}: the extra komi in DUM is not counted", points.number));
    }
    for (color, key) in [(Color::Black, "GAMEBLACKNAME"), (Color::White, "GAMEWHITENAME")] {
        let player = text(&[key]);
        let (name, rank) =
            player.strip_suffix(')').and_then(|it| it.rsplit_once('(')).unwrap_or((player, ""));
        game.set_player(color, name, rank);
    }
    let margin = get(&["ZIPSU", "GAMEZIPSU"])
        .and_then(|tenths| tenths.amount("").ok())
        .filter(|&tenths| tenths > 0.0);
    let margin = margin.map(|tenths| (tenths / 10.0).to_string()).unwrap_or_default();
    let result = match text(&["GRLT"]) {
        "0" => format!("B+{margin}"),
        "1" => format!("W+{margin}"),
        "3" => "B+R".into(),
        "4" => "W+R".into(),
        "7" => "B+T".into(),
        "8" => "W+T".into(),
        _ => text(&["GAMERESULT"]).into(),
    };
    game.describe("RE", &result);
    game.set_date(text(&["GDATE", "GAMEDATE"]));
    for (name, key) in
        [("EV", "GAMENAME"), ("PC", "GAMEPLACE"), ("GC", "GAMECOMMENT"), ("OT", "GAMETIME")]
    {
        game.describe(name, text(&[key]));
    }
    game.describe("SO", "Tygem");
    Ok(())
}
