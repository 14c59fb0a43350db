//! Unconditional life.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{Chinese, NewZealand};

use crate::diagram::{diagram, point};

#[test]
fn two_true_eyes_live_however_often_their_owner_passes() {
    let game = diagram(
        Chinese,
        "
        . X . X .
        X X X X .
        . . . . .
        . . . . .",
    );
    assert_eq!(game.pass_alive()[Black].to_string(), "A4 B4 C4 D4 A3 B3 C3 D3");
    assert!(game.pass_alive()[White].is_empty());
}

#[test]
fn one_true_eye_and_a_false_one_do_not() {
    let game = diagram(
        Chinese,
        "
        . X . X O
        X X X O O
        . . . . .
        . . . . .",
    );
    assert!(game.pass_alive()[Black].is_empty());
}

/// Where suicide is allowed, White can clear the corner at B3 and fill it again around A4.
const FILLED_EYE: &str = "
    O O X . X .
    O . X X X .
    X X X . . .
    . . . . . .";

#[test]
fn stones_inside_the_eye_of_a_living_group_are_proven_dead() {
    let game = diagram(Chinese, FILLED_EYE);
    assert!(game.area()[White].contains(point("A4")));
    assert!(game.proven_area()[White].is_empty());
    assert_eq!(game.proven_area()[Black].len(), 24);
}

#[test]
fn suicide_can_undo_that_proof() {
    assert!(diagram(Chinese, FILLED_EYE).pass_alive()[Black].contains(point("C4")));
    assert!(diagram(NewZealand, FILLED_EYE).pass_alive()[Black].is_empty());
}
