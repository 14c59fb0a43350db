//! Suspension, adjournment and sealed moves.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::Chinese;
use tianyuan_rules::referee::Pause::{Adjourn, Reopen, Suspend};
use tianyuan_rules::referee::{
    Act, Decision, Displacement, Ending, Foul, Incident, Phase, Refusal, TimeControl,
};
use tianyuan_rules::sgf;

use super::EYE;
use super::table::{Table, WEEK, illegal, secs, settings, visible};
use crate::diagram::{at, point};

/// Black has used 10 of 100 seconds, and White, who is to move, 20.
fn under_way() -> Table {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.play_after(10, "E5");
    table.wait(20);
    table
}

fn sealed(name: &str) -> Table {
    let mut table = under_way();
    table.order(Adjourn);
    table.seal(White, name).unwrap();
    table
}

fn seconds_left(table: &Table) -> [u64; 2] {
    [Black, White].map(|color| table.time_left(table.now).unwrap()[color].main.as_secs())
}

#[test]
fn suspension_stops_both_clocks() {
    let mut table = under_way();
    table.order(Suspend);
    table.wait(3600);
    assert_eq!((seconds_left(&table), table.running_clock()), ([90, 80], None));
    assert_eq!(table.try_move(White, "C3"), Err(Refusal::Phase(Phase::Suspended)));
    table.order(Reopen);
    table.wait(5);
    assert_eq!(seconds_left(&table), [90, 75]);
}

#[test]
fn one_player_alone_can_neither_stop_the_clocks_nor_start_them() {
    let mut table = under_way();
    table.by(White, Act::Pause(Suspend)).unwrap();
    assert_eq!((table.wish(White), table.running_clock()), (Some(Suspend), Some(White)));
    table.by(Black, Act::Pause(Suspend)).unwrap();
    table.by(Black, Act::Pause(Reopen)).unwrap();
    assert_eq!(table.phase(), Phase::Suspended);
    table.by(White, Act::Pause(Reopen)).unwrap();
    assert_eq!(table.running_clock(), Some(White));
}

#[test]
fn a_wish_to_suspend_lapses_with_the_next_move() {
    let mut table = under_way();
    table.by(Black, Act::Pause(Suspend)).unwrap();
    table.play("C3");
    table.by(White, Act::Pause(Suspend)).unwrap();
    assert_eq!(table.phase(), Phase::Playing);
}

#[test]
fn the_players_cannot_reopen_what_the_referee_stopped() {
    let mut suspended = under_way();
    suspended.order(Suspend);
    for mut table in [suspended, sealed("C3")] {
        assert!(table.by(Black, Act::Pause(Reopen)).is_err());
    }
}

#[test]
fn at_an_adjournment_the_player_to_move_seals_a_move_on_their_own_time() {
    let mut table = under_way();
    assert_eq!(table.seal(White, "C3"), Err(Refusal::Phase(Phase::Playing)));
    table.both(Act::Pause(Adjourn));
    assert_eq!(table.try_move(White, "C3"), Err(Refusal::Phase(Phase::Sealing)));
    assert_eq!(illegal(table.seal(Black, "C3")), "out-of-turn");
    table.wait(15);
    table.seal(White, "C3").unwrap();
    table.wait(3600);
    assert_eq!((table.phase(), seconds_left(&table)), (Phase::Suspended, [90, 65]));
}

#[test]
fn a_player_who_does_not_seal_loses_on_time() {
    let mut table = under_way();
    table.order(Adjourn);
    table.wait(80);
    table.assert_ended("B+T", Ending::Time);
}

#[test]
fn nobody_can_see_a_sealed_move_or_find_it_out_by_trying() {
    let probe = |name| {
        let mut table = sealed(name);
        let displacement = Displacement { from: point("E5"), to: point("C3") };
        let answers = [
            table.seal(Black, "C3"),
            table.try_move(Black, "C3"),
            table.try_move(White, "C3"),
            table.by(Black, Act::Agree { displacement, leave: true }),
        ];
        let while_sealed = visible(&table, table.now);
        table.by(Black, Act::Resign).unwrap();
        let afterwards = (visible(&table, table.now), sgf::write(&table.record()));
        (answers, while_sealed, afterwards, format!("{:?}", table.events))
    };
    assert_eq!(probe("C3"), probe("G7"));
    assert_eq!(probe("C3"), probe("pass"));
}

#[test]
fn when_play_resumes_the_sealed_move_is_played() {
    let mut table = sealed("C3");
    table.wait(3600);
    table.order(Reopen);
    table.order(Reopen);
    assert_eq!(table.moves(), [(Black, at("E5")), (White, at("C3"))]);
    assert_eq!((table.running_clock(), seconds_left(&table)), (Some(Black), [90, 80]));
    assert!(!table.has_sealed_move());
}

#[test]
fn a_sealed_move_cannot_be_changed_nor_the_board_under_it() {
    let mut table = sealed("C3");
    assert_eq!(table.seal(White, "C3"), Ok(()));
    assert!(table.seal(White, "G7").is_err());
    assert!(table.rule(Incident::DroppedStone, Decision::TakeBack, Some(Black)).is_err());
    table.order(Suspend);
    table.order(Adjourn);
    table.order(Reopen);
    assert_eq!(table.moves()[1], (White, at("C3")));
}

#[test]
fn a_sealed_foul_is_ruled_on_when_it_is_opened() {
    let mut table = Table::tournament_at(EYE);
    let number = table.next();
    table.order(Adjourn);
    table.seal(Black, "A3").unwrap();
    assert_eq!(table.foul(Black, number), None);
    table.order(Reopen);
    assert_eq!(table.foul(Black, number), Some((at("A3"), Foul::ForbiddenPoint)));
}

#[test]
fn a_sealed_pass_can_end_play() {
    let mut table = Table::casual();
    table.play("pass");
    table.order(Adjourn);
    table.seal(White, "pass").unwrap();
    table.order(Reopen);
    assert!(table.needs_proposal());
}

#[test]
fn the_referee_can_keep_stopped_a_game_that_the_players_adjourned() {
    let mut table = under_way();
    for player in [Black, White] {
        table.by(player, Act::Pause(Adjourn)).unwrap();
    }
    table.seal(White, "C3").unwrap();
    table.order(Suspend);
    assert!(matches!(table.by(Black, Act::Pause(Reopen)), Err(Refusal::Unmet(_))));
    table.order(Reopen);
    assert_eq!(table.moves().last(), Some(&(White, at("C3"))));
}

#[test]
fn a_game_that_the_referee_has_stopped_waits_however_long() {
    let (mut suspended, mut unsealed) = (under_way(), Table::casual());
    suspended.order(Suspend);
    unsealed.order(Adjourn);
    for mut table in [suspended, sealed("C3"), unsealed] {
        table.wait(100.0 * WEEK);
        assert_eq!((table.result(), table.waits_for_referee()), (None, true));
        table.order(Reopen);
        assert!(table.deadline() > Some(table.now));
    }
}

#[test]
fn a_player_who_suspends_a_game_against_an_engine_and_stays_away_forfeits_it() {
    let mut settings = settings(Chinese);
    settings.engines = [false, true];
    let mut table = Table::seated(settings);
    table.play("E5 C3");
    table.both(Act::Pause(Suspend));
    table.wait(WEEK);
    table.assert_ended("W+F", Ending::Abandoned);
}
