//! What an undo does to the clocks, and to requests that arrive after it.

use std::time::Duration;

use tianyuan_rules::Color::{self, Black, White};
use tianyuan_rules::referee::{
    Act, Decision, Ending, Incident, Pause, Phase, Referee, Refusal, Role, TimeControl,
};

use super::table::{FIRST, SECOND, Table, secs};
use crate::diagram::at;

fn undo(table: &mut Table, asker: Color) -> Result<(), Refusal> {
    let number = table.moves().len();
    table.by(asker, Act::AskUndo { number })?;
    table.by(asker.opponent(), Act::AnswerUndo { number, consent: true })
}

fn fischer(most: Option<Duration>) -> Table {
    Table::timed(TimeControl::Fischer { main: secs(60), increment: secs(30), most })
}

fn seconds(game: &Referee, now: Duration) -> [u64; 2] {
    [Black, White].map(|color| game.time_left(now).unwrap()[color].main.as_secs())
}

#[test]
fn a_move_that_is_taken_back_loses_its_increment() {
    for most in [None, Some(secs(70))] {
        let mut table = fischer(most);
        for _ in 0..3 {
            table.play_after(1, "E5");
            table.play_after(2, "C3");
            table.wait(4);
            undo(&mut table, Black).unwrap();
        }
        assert_eq!(seconds(&table, table.now), [45, 54]);
    }
}

#[test]
fn so_does_a_dropped_stone() {
    let mut table = fischer(None);
    table.play_after(10, "E5");
    table.rule(Incident::DroppedStone, Decision::TakeBack, Some(Black)).unwrap();
    assert_eq!(seconds(&table, table.now), [50, 60]);
}

#[test]
fn a_move_whose_increment_has_been_used_stands() {
    let mut table = fischer(None);
    table.play_after(50, "E5 C3");
    table.wait(10);
    assert!(matches!(undo(&mut table, Black), Err(Refusal::Unmet(_))));
}

#[test]
fn a_canadian_move_that_is_taken_back_is_owed_again_in_the_same_period() {
    let time = TimeControl::Canadian { main: secs(0), period: secs(60), stones: 2 };
    let mut table = Table::timed(time);
    table.play_after(10, "E5 C3");
    table.play_after(20, "G7");
    for (period, stones) in [(30, 1), (30, 2)] {
        undo(&mut table, Black).unwrap();
        let left = table.time_left(table.now).unwrap()[Black];
        assert_eq!((left.period, left.stones), (secs(period), stones));
    }
}

#[test]
fn an_undo_that_was_stored_without_new_clocks_keeps_its_meaning() {
    let mut table = fischer(None);
    table.play("E5");
    undo(&mut table, Black).unwrap();
    let mut stored = Referee::new(*table.settings(), secs(0), 0).unwrap();
    let events = table.events.iter().take_while(|it| !matches!(it.act, Act::SetClock { .. }));
    events.for_each(|event| stored.apply(event).unwrap());
    assert_eq!(seconds(&stored, table.now), [90, 60]);
}

#[test]
fn taking_back_the_only_move_does_not_make_a_loss_on_time_void() {
    let mut table = fischer(None);
    table.play("E5");
    undo(&mut table, Black).unwrap();
    table.wait(60);
    table.assert_ended("W+T", Ending::Time);
}

#[test]
fn a_request_that_arrives_again_after_an_undo_does_nothing() {
    let mut table = Table::casual();
    let play = Act::Move { number: 1, mv: at("E5") };
    let consent = Act::AnswerUndo { number: 1, consent: true };
    table.act_once(FIRST, play.clone(), 7).unwrap();
    table.by(Black, Act::AskUndo { number: 1 }).unwrap();
    table.act_once(SECOND, consent.clone(), 7).unwrap();
    table.restart();
    assert_eq!((table.act_once(FIRST, play.clone(), 7), table.moves().len()), (Ok(()), 0));

    table.act_once(FIRST, play, 8).unwrap();
    table.by(Black, Act::AskUndo { number: 1 }).unwrap();
    assert_eq!((table.act_once(SECOND, consent, 7), table.moves().len()), (Ok(()), 1));
}

#[test]
fn a_request_that_changed_nothing_does_not_take_effect_when_it_arrives_again() {
    let (mut table, reopen) = (Table::casual(), Act::Pause(Pause::Reopen));
    table.act_once(Role::Referee, reopen.clone(), 1).unwrap();
    table.order(Pause::Suspend);
    table.act_once(Role::Referee, reopen, 1).unwrap();
    assert_eq!(table.phase(), Phase::Suspended);
}
