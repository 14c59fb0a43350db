//! Komi, in each unit that servers write it in.

use super::value::amount;
use crate::text::quote;
use crate::{Counting, Points, Rules};

/// From so many points on, a komi is more likely a mistake or another unit.
const UNUSUAL: f64 = 50.0;

/// The program that wrote a file, as far as that decides what its komi means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writer {
    /// Writes hundredths.
    Fox,
    /// Writes points, however many.
    Tianyuan,
    Other,
}

impl Writer {
    pub fn named(application: &str) -> Writer {
        let starts = |name: &str| {
            application.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
        };
        match () {
            () if starts("fox") => Writer::Fox,
            () if starts("tianyuan") => Writer::Tianyuan,
            () => Writer::Other,
        }
    }
}

#[derive(Default)]
pub(super) struct Komi {
    pub points: Option<Points>,
    pub is_in_stones: bool,
    pub warning: Option<String>,
}

pub(super) fn read(word: &str, rules: Option<Rules>, writer: Writer) -> Result<Komi, String> {
    if ["?", "-", "null", "unknown"].iter().any(|nothing| word.eq_ignore_ascii_case(nothing)) {
        return Ok(Komi::default());
    }
    let error =
        || format!("komi {} is not a whole or half number of points, such as 6.5", quote(word));
    let (number, unit) = amount(word).ok_or_else(error)?;
    let is_quarter = |stones: f64| (stones * 4.0).rem_euclid(2.0) == 1.0;
    let in_hundredths = number % 25.0 == 0.0
        && match writer {
            Writer::Fox => number != 0.0,
            Writer::Tianyuan => false,
            Writer::Other => number.abs() >= 225.0,
        };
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
    let is_in_stones = unit.is_some_and(|unit| unit.contains("stone"));
    let warning = match unit {
        Some(unit) => Some(format!("komi {number} was read as {unit}: {points} points")),
        None if points.abs() >= UNUSUAL && writer != Writer::Tianyuan => {
            Some(format!("komi {points} is unusually large, but was read as points"))
        }
        None => None,
    };
    Ok(Komi { points: Some(points.try_into().map_err(|_| error())?), is_in_stones, warning })
}

/// Tygem's `KO`, which starts with who gives the komi. In standard SGF, `KO` is something else.
pub(super) fn read_tygem(word: &str, rules: Option<Rules>) -> Komi {
    let amount = word.trim_start_matches(['黒', '黑', '흑']);
    // An encoding without that letter leaves a mark in its place.
    let guessed = amount.trim_start_matches(['?', char::REPLACEMENT_CHARACTER]);
    let mut komi = read(guessed, rules, Writer::Other).unwrap_or_default();
    if komi.points.is_none() && word.contains(|letter: char| letter.is_ascii_digit()) {
        komi.warning = Some(format!("KO {} is no known komi, and was ignored", quote(word)));
    } else if komi.points.is_some() && guessed != amount {
        komi.warning = Some(format!("KO {} was read as given by Black", quote(word)));
    }
    komi
}
