//! Moves in a casual game: repeats, races, refusals and undo.

use tianyuan_rules::Color::{self, Black, White};
use tianyuan_rules::Preset::Chinese;
use tianyuan_rules::referee::{Act, Refusal, TimeControl};

use super::table::{Table, illegal, invalid, secs, settings};
use super::{EYE, KO};
use crate::diagram::{at, position};

fn ask(table: &mut Table, color: Color) -> Result<(), Refusal> {
    table.by(color, Act::AskUndo { number: table.moves().len() })
}

fn answer(table: &mut Table, color: Color, consent: bool) -> Result<(), Refusal> {
    table.by(color, Act::AnswerUndo { number: table.moves().len(), consent })
}

#[test]
fn a_casual_game_refuses_an_illegal_move_and_lets_the_player_try_again() {
    let mut table = Table::arranged(settings(Chinese), EYE);
    for (name, reason) in [("A3", "suicide"), ("B3", "occupied"), ("J9", "off-board")] {
        assert_eq!(illegal(table.try_move(Black, name)), reason);
    }
    table.play("D1");
    assert_eq!(illegal(table.try_move(Black, "D2")), "out-of-turn");

    let mut table = Table::arranged(settings(Chinese), KO);
    table.play("C2");
    assert_eq!(illegal(table.try_move(White, "B2")), "ko");
    assert_eq!((table.to_move(), table.minutes()), (White, &[][..]));
}

#[test]
fn a_repeated_request_never_plays_twice() {
    let mut table = Table::casual();
    table.play("E5 pass C3");
    let events = table.event_count();
    for (color, number, name) in [(Black, 1, "E5"), (White, 2, "pass"), (Black, 3, "C3")] {
        assert_eq!(table.by(color, Act::Move { number, mv: at(name) }), Ok(()));
    }
    assert_eq!(table.event_count(), events);
}

#[test]
fn of_two_racing_moves_one_wins_and_the_other_is_told_so() {
    let mut table = Table::tournament();
    table.play("E5");
    let refusal = table.by(Black, Act::Move { number: 1, mv: at("C3") }).unwrap_err();
    assert!(matches!(&refusal, Refusal::Stale(why) if why.contains("E5")), "{refusal}");
    assert!(table.by(White, Act::Move { number: 1, mv: at("E5") }).is_err());
    assert_eq!((table.moves(), table.result()), (&[(Black, at("E5"))][..], None));
}

#[test]
fn a_move_must_name_the_next_number() {
    let mut table = Table::casual();
    assert_eq!(invalid(table.by(Black, Act::Move { number: 0, mv: at("E5") })), "move_number");
    for number in [2, usize::MAX] {
        assert!(matches!(
            table.by(Black, Act::Move { number, mv: at("E5") }),
            Err(Refusal::Stale(_))
        ));
    }
}

#[test]
fn an_undo_by_consent_brings_back_the_captured_stones() {
    let mut table = Table::arranged(settings(Chinese), KO);
    table.play("C2");
    ask(&mut table, Black).unwrap();
    assert_eq!((table.undo_asked_by(), table.to_move()), (Some(Black), White));
    answer(&mut table, White, true).unwrap();
    assert_eq!((table.game().position(), table.to_move()), (position(KO), Black));
    assert_eq!(table.game().captured_by()[Black], 0);
    table.play("C2");
}

#[test]
fn an_undo_takes_back_the_reply_too_and_only_once() {
    let mut table = Table::casual();
    table.play("E5 C3 G7 G3");
    ask(&mut table, Black).unwrap();
    answer(&mut table, White, true).unwrap();
    assert!(table.by(White, Act::AnswerUndo { number: 4, consent: true }).is_err());
    assert_eq!(table.moves(), [(Black, at("E5")), (White, at("C3"))]);
}

#[test]
fn without_the_opponents_consent_the_move_stands() {
    let mut table = Table::casual();
    table.play("E5");
    assert!(ask(&mut table, White).is_err());
    assert!(answer(&mut table, White, true).is_err());
    ask(&mut table, Black).unwrap();
    assert!(answer(&mut table, Black, true).is_err());
    answer(&mut table, White, false).unwrap();
    assert_eq!((table.moves().len(), table.undo_asked_by()), (1, None));
}

#[test]
fn a_move_turns_down_a_request_to_undo() {
    let mut table = Table::casual();
    table.play("E5");
    ask(&mut table, Black).unwrap();
    table.play("C3");
    assert!(answer(&mut table, White, true).is_err());
}

#[test]
fn an_undo_stops_no_clock_and_gives_no_time_back() {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.play_after(10, "E5");
    ask(&mut table, Black).unwrap();
    table.wait(20);
    answer(&mut table, White, true).unwrap();
    let left = table.time_left(table.now).unwrap();
    assert_eq!((left[Black].main, left[White].main), (secs(90), secs(80)));
}

#[test]
fn a_tournament_game_has_no_undo() {
    let mut table = Table::tournament();
    table.play("E5");
    assert!(ask(&mut table, Black).is_err());
}
