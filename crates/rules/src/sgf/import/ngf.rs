//! WBaduk's NGF: a header whose lines are known by their places, then a line such as `PMABBREER` for
//! each move: its number in two letters, its colour, and its column and row from `B`.

use super::{Import, Line, SgfError, head, lines};
use crate::Color;

/// The place of each fact among the header's lines.
struct Layout {
    lines: usize,
    size: usize,
    white: usize,
    black: usize,
    place: usize,
    handicap: usize,
    komi: usize,
    date: usize,
    result: Option<usize>,
}

const USUAL: Layout = Layout {
    lines: 12,
    size: 1,
    white: 2,
    black: 3,
    place: 4,
    handicap: 5,
    komi: 7,
    date: 8,
    result: Some(10),
};
/// In older files each line of the header starts with `GI`.
const OLDER: Layout = Layout {
    lines: 11,
    size: 6,
    white: 1,
    black: 2,
    place: 3,
    handicap: 7,
    komi: 9,
    date: 5,
    result: None,
};

fn is_move(line: &str) -> bool {
    matches!(line.as_bytes(), [b'P', b'M', _, _, b'B' | b'W', _, _, ..])
        && line.len() <= 9
        && line.bytes().all(|byte| byte.is_ascii_uppercase())
}

pub(super) fn is_it(text: &str) -> bool {
    let is_number = |line: &&str| line.parse::<u16>().is_ok();
    let has_no_moves = || {
        head(text).skip(1).take(1).all(|line| is_number(&line))
            && head(text).filter(is_number).count() >= 5
    };
    head(text).any(is_move) || !text.contains('(') && has_no_moves()
}

pub(super) fn read(text: &str, game: &mut Import) -> Result<(), SgfError> {
    let mut lines = lines(text).peekable();
    let mut header = Vec::new();
    while let Some(line) = lines.next_if(|line| !is_move(line.text) && header.len() < 64) {
        header.push(line);
    }
    let stated = describe(game, header)?;

    let mut comment = None;
    for line in lines.filter(|line| !line.text.is_empty()) {
        let mut words = line.text;
        if let Some((number, rest)) = words.strip_prefix("IDB[").and_then(|it| it.split_once(']')) {
            let number = line.with(number).whole("a move's number")?;
            (comment, words) = (Some(game.main_line[number.min(game.moves())]), rest);
        }
        if let Some(node) = comment {
            comment = comment.filter(|_| !words.ends_with("[EndTxt]"));
            game.comment(node, words.trim_end_matches("[EndTxt]").trim());
        } else if is_move(words) {
            let [_, _, high, low, color, column, row] =
                std::array::from_fn(|at| words.as_bytes()[at]);
            // Two letters count to 675, and then start again.
            let (number, next) =
                (26 * usize::from(high - b'A') + usize::from(low - b'A'), game.moves() + 1);
            game.check_number(line, number + next / 676 * 676)?;
            let from_b = |letter: u8| usize::from(letter).checked_sub(b'B'.into());
            game.play(
                line,
                if color == b'B' { Color::Black } else { Color::White },
                from_b(column).zip(from_b(row)),
            )?;
        } else if words.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("PM")) {
            return Err(line.expected("a move such as PMABBREER"));
        }
    }
    match stated.whole("the number of moves")? {
        moves if moves > game.moves() => Err(stated.error(format!(
            "the game has {moves} moves, but the file ends after {}",
            game.moves()
        ))),
        _ => Ok(()),
    }
}

/// Returns the line that states the number of moves.
fn describe<'a>(game: &mut Import, mut header: Vec<Line<'a>>) -> Result<Line<'a>, SgfError> {
    while header.pop_if(|line| line.text.is_empty()).is_some() {}
    let is_older = header.last().is_some_and(|line| line.text.starts_with("GI"));
    let layout = if is_older { OLDER } else { USUAL };
    if header.len() > layout.lines
        && header.iter().filter(|line| !line.text.is_empty()).count() >= layout.lines
    {
        header.retain(|line| !line.text.is_empty());
    }
    let Some(start) = header.len().checked_sub(layout.lines) else {
        let cause =
            format!("an NGF header has {} lines, but this has {}", layout.lines, header.len());
        return Err(SgfError { line: header.last().map_or(1, |line| line.number), cause });
    };
    let get = |at: usize| {
        let line = header[start + at];
        line.with(line.text.strip_prefix("GI").filter(|_| is_older).unwrap_or(line.text))
    };
    game.set_size(get(layout.size))?;
    game.place_handicap(get(layout.handicap))?;
    // The half point of an even game is not written.
    let komi = get(layout.komi).amount("a komi")?;
    let is_cut = komi.fract() == 0.0 && !game.tree.root().has(&["HA"]);
    game.set_komi(get(layout.komi), if is_cut { komi + 0.5f64.copysign(komi) } else { komi })?;
    for (color, at) in [(Color::Black, layout.black), (Color::White, layout.white)] {
        let player = get(at).text;
        let is_rank = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_digit())
                || word.ends_with(['段', '级', '級', '단', '급'])
        };
        let (name, rank) = player
            .rsplit_once(char::is_whitespace)
            .filter(|&(_, rank)| is_rank(rank))
            .unwrap_or((player, ""));
        game.set_player(color, name, rank);
    }
    if let Some(at) = layout.result {
        let words = get(at).text.to_lowercase().replace(char::is_whitespace, " ");
        let won = words.replace("white los", "black win").replace("black los", "white win");
        game.describe("RE", if won == words { get(at).text } else { &won });
    }
    game.set_date(get(layout.date).text);
    game.describe("EV", get(0).text);
    game.describe("PC", get(layout.place).text);
    game.describe("SO", "WBaduk");
    Ok(get(layout.lines - 1))
}
