//! Any text as a point, size, komi, result, rule set or diagram: it is refused, or it reads back from
//! the way that it prints.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use tianyuan_rules::{Color, Move, Outcome, Points, Position, Rules, Size};

fn reads_back<T: FromStr + Display + Debug + PartialEq>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse::<T>().ok(), Some(value));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    reads_back::<Color>(text);
    reads_back::<Move>(text);
    reads_back::<Size>(text);
    reads_back::<Points>(text);
    reads_back::<Outcome>(text);
    if let Ok(rules) = text.parse::<Rules>() {
        assert!(rules.name() == "custom" || rules.name().parse::<Rules>().is_ok());
    }
    if let Ok(position) = text.parse::<Position>() {
        assert_eq!(Position::from_rows(&position.rows()), Ok(position));
    }
});
