//! Points, sizes, komi, results and diagrams as text.

use std::fmt::Display;
use std::str::FromStr;

use tianyuan_rules::{Color, Move, Outcome, Point, Points, Position, PositionError, Size};

use crate::diagram::{point, position, size};

/// Each text must be read, and then be written as the one beside it.
#[track_caller]
fn assert_reads<T: FromStr + Display>(pairs: &[(&str, &str)]) {
    for &(text, written) in pairs {
        let read = text.parse::<T>().ok().map(|value| value.to_string());
        assert_eq!(read.as_deref(), Some(written), "{text:?}");
    }
}

#[track_caller]
fn assert_refuses<T: FromStr>(texts: &[&str]) {
    for text in texts {
        assert!(text.parse::<T>().is_err(), "{text:?} was accepted");
    }
}

#[test]
fn columns_are_lettered_without_an_i_and_rows_count_from_the_bottom() {
    assert_eq!(point("A1"), Point::new(0, 0));
    assert_eq!([point("H8"), point("J9")], [Point::new(7, 7), Point::new(8, 8)]);
    assert_eq!(point("Z25"), Point::new(24, 24));
    assert_reads::<Move>(&[("d4", "D4"), (" q16 ", "Q16"), ("PASS", "pass")]);
    assert_refuses::<Point>(&["", "I5", "A0", "A", "4", "4D", "A100", "A-1", "AA1", "é1", "pass"]);
}

#[test]
fn actions_run_in_reading_order_and_end_with_the_pass() {
    let board = size("3x2");
    let moves: Vec<Move> = (0..99).filter_map(|action| board.decode(action)).collect();
    let names: Vec<String> = moves.iter().map(Move::to_string).collect();
    assert_eq!(names, ["A2", "B2", "C2", "A1", "B1", "C1", "pass"]);
    assert!(moves.iter().enumerate().all(|(action, &mv)| board.action(mv) == Some(action)));
    for outside in [point("D1"), point("A3"), Point::new(-1, 0), Point::new(0, -1)] {
        assert_eq!(board.index(outside), None);
    }
}

#[test]
fn a_board_is_from_2_to_25_points_each_way() {
    assert_reads::<Size>(&[("19", "19x19"), ("2x25", "2x25"), ("9:13", "9x13"), ("3 × 2", "3x2")]);
    assert_refuses::<Size>(&["", "1", "26", "9x1", "26x9", "-9", "9x", "9x9x9", "265", "nine"]);
    assert!(Size::new(9, 265).unwrap_err().to_string().contains("board limit"));
}

#[test]
fn komi_is_a_whole_or_half_number() {
    assert_reads::<Points>(&[("6.5", "6.5"), ("6,5", "6.5"), ("7.00", "7"), ("-0.5", "-0.5")]);
    assert_refuses::<Points>(&["", "6.25", "0.1", "NaN", "inf", "1001", "six"]);
    assert_eq!(Points::from_halves(13).to_f64(), 6.5);
}

#[test]
fn a_colour_is_a_word_or_its_first_letter() {
    assert_reads::<Color>(&[("b", "Black"), ("WHITE", "White")]);
    assert_refuses::<Color>(&["", "x", "grey"]);
}

#[test]
fn results_are_written_as_in_sgf() {
    assert_reads::<Outcome>(&[
        ("B+3.5", "B+3.5"),
        ("w+12.0", "W+12"),
        ("W+Resign", "W+R"),
        ("B+Time", "B+T"),
        ("W+Forfeit", "W+F"),
        ("B+", "B+"),
        ("0", "0"),
        ("Draw", "0"),
        ("void", "Void"),
    ]);
    assert_refuses::<Outcome>(&["", "?", "B", "+3", "X+3", "B+-3", "B+0.3", "B+soon"]);
}

#[test]
fn an_error_quotes_its_text_shortly_and_on_one_line() {
    let message = "a\n".repeat(1000).parse::<Point>().unwrap_err().to_string();
    assert!(message.len() < 200 && !message.contains('\n'), "{message}");
}

#[test]
fn a_diagram_may_use_either_pair_of_letters() {
    assert_eq!(position("X . o \n + x O"), position("B.W/.BW"));
    assert_eq!(position("X . o \n + x O").rows(), ["B.W", ".BW"]);
}

#[test]
fn a_bad_diagram_says_what_is_wrong() {
    assert_eq!("... / .. / ...".parse::<Position>(), Err(PositionError::Ragged(2)));
    assert_eq!(".. / .?".parse::<Position>(), Err(PositionError::Symbol('?')));
    assert!(matches!("...".parse::<Position>(), Err(PositionError::Size(_))));
    let outside = PositionError::OffBoard(point("C1"), size("2"));
    assert_eq!(position(".. / ..").set(point("C1"), None), Err(outside));
}
