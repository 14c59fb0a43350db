//! The values of properties, in each server's way of writing them.

use crate::text::quote;
use crate::{Color, Counting, Outcome, Points, Rules, Victory};

/// A column and a row from the top left.
pub(super) type Coordinates = (u8, u8);

/// Two letters. Capitals would lie past the board limit, so they are read as small letters.
#[inline]
pub(super) fn coordinates(raw: &str) -> Option<Coordinates> {
    let mut letters = raw.bytes().filter(|byte| !byte.is_ascii_whitespace());
    let mut number =
        || Some(letters.next().filter(u8::is_ascii_alphabetic)?.to_ascii_lowercase() - b'a');
    Some((number()?, number()?)).filter(|_| letters.next().is_none())
}

/// A point or a rectangle, as its top left and bottom right corners.
pub(super) fn rectangle(raw: &str) -> Option<[Coordinates; 2]> {
    let (from, to) = raw.split_once(':').unwrap_or((raw, raw));
    let (from, to) = (coordinates(from)?, coordinates(to)?);
    Some([(from.0.min(to.0), from.1.min(to.1)), (from.0.max(to.0), from.1.max(to.1))])
}

/// SGF's SimpleText: escapes undone, and every kind of spacing a space.
pub(super) fn text(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut chars = raw.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = c == '\\';
        let Some(c) = (if escaped { chars.next() } else { Some(c) }) else { break };
        if c == '\n' || c == '\r' {
            chars.next_if_eq(if c == '\n' { &'\r' } else { &'\n' });
            text.extend((!escaped).then_some(' '));
        } else {
            text.push(if c.is_ascii_whitespace() { ' ' } else { c });
        }
    }
    text
}

/// Text for reading as a number or a keyword: trimmed, with full-width forms made ASCII.
pub(super) fn word(raw: &str) -> String {
    let narrow = |c| match c {
        '！'..='～' => char::from((c as u32 - '！' as u32) as u8 + b'!'),
        '−' | '–' => '-',
        _ => c,
    };
    text(raw).trim().chars().map(narrow).collect()
}

/// A number, perhaps with a decimal comma, and the unit after it in lower case.
fn amount(word: &str) -> Option<(f64, String)> {
    let end = word.find(|c: char| !c.is_ascii_digit() && !"+-.,".contains(c)).unwrap_or(word.len());
    Some((word[..end].replacen(',', ".", 1).parse().ok()?, word[end..].trim().to_lowercase()))
}

/// The komi in points, and a warning if it was written in another unit.
pub(super) fn komi(
    word: &str,
    rules: Option<Rules>,
    from_fox: bool,
) -> Result<(Points, Option<String>), String> {
    let error =
        || format!("komi {} is not a whole or half number of points, such as 6.5", quote(word));
    let (number, unit) = amount(word).ok_or_else(error)?;
    let is_quarter = |stones: f64| (stones * 4.0).rem_euclid(2.0) == 1.0;
    let in_hundredths = !word.contains(['.', ','])
        && number % 25.0 == 0.0
        && number.abs() >= if from_fox { 25.0 } else { 225.0 };
    let (points, unit) = match unit.as_str() {
        "目半" | "집반" | "집 반" => (number + 0.5, None),
        "子" => (number * 2.0, Some("stones")),
        "" if in_hundredths => {
            let by_area = rules.is_some_and(|rules| rules.counting == Counting::Area);
            // Nobody gives five stones, so KM[750] is in points under any rules.
            match number / 100.0 {
                stones if is_quarter(stones) || by_area && stones.abs() < 5.0 => {
                    (stones * 2.0, Some("hundredths of a stone"))
                }
                points => (points, Some("hundredths of a point")),
            }
        }
        "" if is_quarter(number) => (number * 2.0, Some("stones")),
        "" | "points" | "point" | "pts" | "moku" | "目" | "点" | "點" | "집" => (number, None),
        _ => return Err(error()),
    };
    let points = Points::try_from(points).map_err(|_| error())?;
    Ok((points, unit.map(|unit| format!("komi {word} was read as {unit}: {points} points"))))
}

/// A result in SGF's form, or in English, Chinese, Japanese or Korean words.
pub(super) fn result(word: &str) -> Option<Outcome> {
    if let Ok(outcome) = word.parse() {
        return Some(outcome);
    }
    let lower = word.to_lowercase();
    let find = |words: &[&str]| words.iter().filter_map(|word| lower.find(word)).min();
    if find(&["和棋", "持碁", "ジゴ", "무승부"]).is_some() {
        return Some(Outcome::Draw);
    }
    if find(&["no result", "無勝負", "无胜负"]).is_some() {
        return Some(Outcome::Void);
    }
    let black =
        find(&["b+", "black win", "black won", "黑", "黒", "흑"]).map(|at| (at, Color::Black));
    let white = find(&["w+", "white win", "white won", "白", "백"]).map(|at| (at, Color::White));
    let ((at, winner), None) = (black.or(white)?, black.and(white)) else { return None };
    // In words, the side named is the winner only if the text says so: "黑认输" is Black's loss.
    find(&["+", "win", "won", "胜", "勝", "승"])?;
    if find(&["负", "負", "패"]).is_some() {
        return None;
    }
    let margin = || {
        let (number, unit) =
            amount(&lower[at + lower[at..].find(|c: char| c.is_ascii_digit())?..])?;
        let half = if unit.starts_with("目半") || unit.starts_with("집반") { 0.5 } else { 0.0 };
        let is_points =
            unit.is_empty() || ["point", "目", "집"].iter().any(|u| unit.starts_with(u));
        let points = if unit.starts_with('子') {
            number * 2.0
        } else {
            is_points.then_some(number + half)?
        };
        // A margin in quarters can only be in stones.
        Points::try_from(points).or(Points::try_from(2.0 * points)).ok()
    };
    let victory = if find(&["resign", "中盘", "中盤", "中押", "불계"]).is_some() {
        Victory::Resignation
    } else if find(&["time", "超时", "時間切れ", "시간"]).is_some() {
        Victory::Time
    } else {
        margin().map_or(Victory::Unstated, Victory::Count)
    };
    Some(Outcome::Win(winner, victory))
}
