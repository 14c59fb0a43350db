//! Chains, liberties, captures and suicide.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{Chinese, NewZealand};
use tianyuan_rules::{ByColor, IllegalMove, Position, Preset};

use crate::diagram::{at, diagram, play, point, points, position, size};

#[test]
fn stones_join_along_lines_and_never_diagonally() {
    let board = position(
        "
        X X .
        . O X
        . . .",
    );
    let chain = board.chain(point("A3")).unwrap();
    assert_eq!((chain.color, chain.stones.to_string()), (Black, "A3 B3".to_string()));
    assert_eq!(chain.liberties.to_string(), "C3 A2");
    assert_eq!(board.chains().count(), 3);
    assert_eq!(board.chain(point("A1")), None);
}

#[test]
fn filling_the_last_liberty_captures_the_whole_chain() {
    let mut game = diagram(
        Chinese,
        "
        . X X .
        X O O .
        . X X .",
    );
    assert_eq!(game.play(Black, at("D2")).unwrap().captured, points("B2 C2"));
    assert_eq!(game.position(), position(". X X . / X . . X / . X X ."));
    assert_eq!(game.captured_by(), ByColor::new(2, 0));
}

#[test]
fn a_capturing_move_is_not_suicide() {
    let mut game = diagram(
        Chinese,
        "
        . O X
        O X .
        X . .",
    );
    assert_eq!(game.play(Black, at("A3")).unwrap().captured, points("B3 A2"));
}

#[test]
fn the_left_and_right_edges_do_not_touch() {
    let mut game = diagram(
        Chinese,
        "
        . X O
        . . .
        . . .",
    );
    assert_eq!(game.play(Black, at("C2")).unwrap().captured, points("C3"));
}

#[test]
fn asking_what_a_move_would_capture_changes_nothing() {
    let game = diagram(
        Chinese,
        "
        O X
        . .",
    );
    assert_eq!(game.check(Black, at("A1")).unwrap().captured, points("A2"));
    assert_eq!((game.position(), game.move_count()), (position("O X / . ."), 0));
}

#[test]
fn a_snapback_is_not_a_ko() {
    let mut game = diagram(
        Chinese,
        "
        . . O X .
        O O O X .
        X X X X .",
    );
    play(&mut game, "B3");
    assert_eq!(game.play(White, at("A3")).unwrap().captured, points("B3"));
    assert_eq!(game.play(Black, at("B3")).unwrap().captured, points("A3 C3 A2 B2 C2"));
}

#[test]
fn a_stone_needs_an_empty_point_on_the_board() {
    let mut game = diagram(
        Chinese,
        "
        O . .
        . . X",
    );
    assert_eq!(game.play(Black, at("A2")), Err(IllegalMove::Occupied { by: White }));
    assert_eq!(game.play(Black, at("C1")), Err(IllegalMove::Occupied { by: Black }));
    assert_eq!(game.play(Black, at("D1")), Err(IllegalMove::OffBoard));
    assert_eq!(game.play(Black, at("A3")), Err(IllegalMove::OffBoard));
    assert_eq!((game.to_move(), game.move_count()), (Black, 0));
}

const LAST_LIBERTY: &str = "
    X . O .
    O O O .
    . . . .";

#[test]
fn a_chain_may_not_fill_its_own_last_liberty() {
    let mut game = diagram(Chinese, LAST_LIBERTY);
    assert!(!game.legal_points().contains(point("B3")));
    assert_eq!(game.play(Black, at("B3")), Err(IllegalMove::Suicide { stones: points("A3 B3") }));
    assert_eq!(game.position(), position(LAST_LIBERTY));
}

#[test]
fn where_suicide_is_allowed_the_chain_comes_off_and_goes_to_the_opponent() {
    let mut game = diagram(NewZealand, LAST_LIBERTY);
    let effect = game.play(Black, at("B3")).unwrap();
    assert_eq!((effect.captured, effect.self_captured), (points(""), points("A3 B3")));
    assert_eq!(game.position(), position(". . O . / O O O . / . . . ."));
    assert_eq!(game.captured_by(), ByColor::new(0, 2));
}

#[test]
fn a_one_stone_suicide_is_never_legal() {
    for preset in Preset::all() {
        let game = diagram(
            preset,
            "
            . O .
            O . .",
        );
        assert_eq!(game.check(Black, at("A2")), Err(IllegalMove::Suicide { stones: points("A2") }));
    }
}

#[test]
fn one_move_can_capture_all_of_the_largest_board() {
    let mut board = Position::new(size("25"));
    for stone in size("25").iter().filter(|&stone| stone != point("Z1")) {
        board.set(stone, Some(White)).unwrap();
    }
    let mut game = diagram(Chinese, &board.rows().join("/"));
    assert_eq!(game.play(Black, at("Z1")).unwrap().captured.len(), 624);
    assert_eq!(game.legal_points().len(), 624);
}

#[test]
fn a_set_up_can_leave_stones_without_a_liberty() {
    let board = position(
        "
        X O .
        O . .",
    );
    assert_eq!(board.without_liberties().to_string(), "A2");
}
