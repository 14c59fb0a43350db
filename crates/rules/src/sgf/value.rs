//! The values of properties, in each server's way of writing them.

use crate::{Color, Outcome, Points, Victory};

/// A value, and where it stands.
pub(super) type Located<'a> = (&'a str, usize);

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

/// A colour by its name, its letter or its number.
pub(super) fn color(raw: &str) -> Option<Color> {
    match raw.trim() {
        "1" => Some(Color::Black),
        "2" => Some(Color::White),
        name => name.parse().ok(),
    }
}

/// SGF's SimpleText: escapes undone, and every kind of spacing a space.
pub(super) fn text(raw: &str) -> String {
    unescaped(raw, ' ')
}

/// SGF's Text, which keeps its line breaks.
pub(super) fn lines(raw: &str) -> String {
    unescaped(raw, '\n')
}

fn unescaped(raw: &str, line_break: char) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut chars = raw.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = c == '\\';
        let Some(c) = (if escaped { chars.next() } else { Some(c) }) else { break };
        if c == '\n' || c == '\r' {
            chars.next_if_eq(if c == '\n' { &'\r' } else { &'\n' });
            text.extend((!escaped).then_some(line_break));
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

/// A number, perhaps with a decimal comma or a fraction, and the unit after it in lower case.
pub(super) fn amount(word: &str) -> Option<(f64, String)> {
    const FRACTIONS: [(&str, &str, f64); 3] =
        [("¼", "1/4", 0.25), ("½", "1/2", 0.5), ("¾", "3/4", 0.75)];
    let fraction = |text| {
        FRACTIONS.iter().find_map(|&(sign, slashed, value)| {
            Some((value, str::strip_prefix(text, sign).or(str::strip_prefix(text, slashed))?))
        })
    };
    let (number, unit) = fraction(word).or_else(|| {
        let end =
            word.find(|c: char| !c.is_ascii_digit() && !"+-.,".contains(c)).unwrap_or(word.len());
        let whole: f64 = word[..end].replacen(',', ".", 1).parse().ok()?;
        let (part, unit) =
            fraction(word[end..].trim_start_matches([' ', '又'])).unwrap_or((0.0, &word[end..]));
        Some((whole + part.copysign(whole), unit))
    })?;
    Some((number, unit.trim().to_lowercase()))
}

/// A result in SGF's form, or in English, Chinese, Japanese or Korean words.
pub(super) fn result(word: &str) -> Option<Outcome> {
    let before_remark = word.split(['(', '{']).next().unwrap_or(word);
    if let Ok(outcome) = before_remark.parse() {
        return Some(outcome);
    }
    let lower = word.to_lowercase().replace(char::is_whitespace, " ");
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
        let is_points = unit.trim_end_matches('!').is_empty()
            || ["point", "目", "집"].iter().any(|u| unit.starts_with(u));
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
