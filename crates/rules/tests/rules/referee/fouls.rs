//! The rows of the table of fouls that need no person to see them.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{Chinese, NewZealand};
use tianyuan_rules::referee::{Act, Ending, Foul, Phase};

use super::table::{Table, illegal, settings};
use super::{EYE, KO};
use crate::diagram::{at, position};

#[test]
fn a_move_on_a_forbidden_point_is_void_and_loses_the_turn() {
    let mut table = Table::tournament_at(EYE);
    let number = table.next();
    table.play("A3");
    assert_eq!((table.game().position(), table.to_move()), (position(EYE), White));
    let foul = Act::Foul { color: Black, number, mv: at("A3"), foul: Foul::ForbiddenPoint };
    assert_eq!(table.minutes()[0].act, foul);
    assert_eq!((table.warnings()[Black], table.result()), (0, None));
}

#[test]
fn retaking_a_ko_at_once_is_void_and_loses_the_turn() {
    let mut table = Table::tournament_at(KO);
    table.play("C2");
    let (board, number) = (table.game().position(), table.next());
    table.play("B2");
    assert_eq!((table.game().position(), table.to_move()), (board, Black));
    assert_eq!(table.foul(White, number), Some((at("B2"), Foul::Ko)));
}

#[test]
fn two_moves_in_a_row_lose_the_game() {
    let mut table = Table::tournament();
    table.play("E5");
    table.try_move(Black, "C3").unwrap();
    table.assert_ended("W+F", Ending::Foul);
    assert_eq!((table.moves().len(), table.foul(Black, 2)), (1, Some((at("C3"), Foul::TwoInARow))));
}

#[test]
fn two_moves_in_a_row_are_no_foul_when_the_opponent_has_passed() {
    let mut table = Table::tournament();
    table.play("E5 pass C3");
    assert!(table.minutes().is_empty());
}

#[test]
fn a_double_click_is_no_foul() {
    let mut table = Table::tournament();
    table.play("E5");
    assert_eq!(table.by(Black, Act::Move { number: 1, mv: at("E5") }), Ok(()));
    assert_eq!(illegal(table.try_move(Black, "E5")), "out-of-turn");
    table.play("pass");
    assert_eq!(illegal(table.try_move(White, "pass")), "out-of-turn");
    assert!(table.minutes().is_empty());
}

#[test]
fn nor_is_a_double_click_on_a_stone_that_came_off_by_suicide() {
    let mut settings = settings(NewZealand);
    settings.tournament = true;
    let mut table = Table::arranged(settings, "X . O .\nO O O .");
    table.play("B2");
    assert_eq!(illegal(table.try_move(Black, "B2")), "out-of-turn");
}

#[test]
fn a_repeated_foul_loses_only_one_turn() {
    let mut table = Table::tournament_at(EYE);
    let foul = Act::Move { number: table.next(), mv: at("A3") };
    table.by(Black, foul.clone()).unwrap();
    table.play("D1");
    assert_eq!(table.by(Black, foul), Ok(()));
    assert_eq!((table.minutes().len(), table.to_move()), (1, Black));
}

#[test]
fn a_stone_on_a_stone_or_off_the_board_is_only_refused() {
    let mut table = Table::tournament_at(EYE);
    assert_eq!(illegal(table.try_move(Black, "B3")), "occupied");
    assert_eq!(illegal(table.try_move(Black, "J9")), "off-board");
}

#[test]
fn the_stones_of_a_free_handicap_are_not_moves_in_a_row() {
    let mut settings = settings(Chinese);
    (settings.tournament, settings.handicap) = (true, 3);
    let mut table = Table::seated(settings);
    table.play("C3 G7 E5");
    assert_eq!((table.to_move(), table.result()), (White, None));
}

#[test]
fn a_lost_turn_is_not_a_pass_towards_ending_play() {
    for moves in ["A3 pass", "D1 pass A3", "D1 pass A3 pass"] {
        let mut table = Table::tournament_at(EYE);
        table.play(moves);
        assert_eq!(table.phase(), Phase::Playing, "{moves}");
        assert!(!table.game().legal_points().is_empty(), "{moves}");
    }
    let mut table = Table::tournament_at(EYE);
    table.play("A3 pass pass");
    assert_eq!(table.phase(), Phase::Counting);
}

#[test]
fn after_a_lost_turn_the_opponents_next_move_is_not_a_second_in_a_row() {
    let mut table = Table::tournament_at(KO);
    table.play("C2 B2");
    table.try_move(Black, "B2").unwrap();
    assert_eq!((table.moves().last(), table.result()), (Some(&(Black, at("B2"))), None));
}
