//! Nothing goes on or piles up for ever, and wrong terms are refused.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::MAX_MOVES;
use tianyuan_rules::Preset::{Chinese, Japanese};
use tianyuan_rules::referee::Pause::{Reopen, Suspend};
use tianyuan_rules::referee::{
    Act, Decision, Displacement, Ending, Incident, Phase, Referee, Refusal, Role, Settings,
    TimeControl,
};

use super::EYE;
use super::table::{FIRST, SECOND, Table, WEEK, illegal, invalid, secs, settings};
use crate::diagram::{at, point, size};

fn opened() -> Table {
    let mut table = Table::casual();
    table.play("E5 C3");
    table
}

/// Black's mind about a stone changes until that is refused.
fn use_up_requests(table: &mut Table) {
    let displacement = Displacement { from: point("B3"), to: point("D1") };
    let agreement = |turn| Act::Agree { displacement, leave: turn % 2 == 0 };
    let mut answers = (0..=1000).map(|turn| table.by(Black, agreement(turn)));
    assert_eq!(answers.find_map(Result::err), Some(Refusal::Limit("request", 1000)));
}

#[test]
fn a_player_who_leaves_a_game_without_a_clock_forfeits_it() {
    let mut table = opened();
    table.wait(WEEK - 0.001);
    table.by(Black, Act::Pause(Suspend)).unwrap();
    table.wait(0.001);
    table.assert_ended("W+F", Ending::Abandoned);
}

#[test]
fn an_abandoned_game_that_nobody_holds_up_has_no_result() {
    let (mut unanswered, mut suspended) = (Table::casual(), opened());
    unanswered.play("E5");
    suspended.both(Act::Pause(Suspend));
    for mut table in [Table::empty(settings(Chinese), 0), unanswered, suspended] {
        table.wait(WEEK);
        table.assert_ended("Void", Ending::Abandoned);
    }
}

#[test]
fn a_player_who_will_not_come_back_from_a_suspension_forfeits_after_the_whole_wait() {
    let mut table = opened();
    table.both(Act::Pause(Suspend));
    table.wait(WEEK - 1.0);
    table.by(Black, Act::Pause(Reopen)).unwrap();
    table.wait(WEEK - 1.0);
    table.by(Black, Act::Pause(Reopen)).unwrap();
    table.wait(1);
    table.assert_ended("B+F", Ending::Abandoned);
}

#[test]
fn the_wait_for_an_opponent_starts_when_a_player_sits_down() {
    let mut table = Table::empty(settings(Chinese), 0);
    table.wait(100);
    table.act(FIRST, Act::Join { name: String::new() }).unwrap();
    assert_eq!(table.deadline(), Some(secs(WEEK + 100.0)));
}

#[test]
fn play_resumes_a_second_time_only_after_a_stone_or_on_the_referees_word() {
    let mut table = opened();
    table.end_play("");
    table.resume(Black).unwrap();
    table.end_play("");
    assert!(!table.may_resume(White) && table.resume(White).is_err());
    table.act(Role::Referee, Act::Resume { number: 6 }).unwrap();
}

#[test]
fn a_player_cannot_put_off_the_count_more_than_five_times() {
    let mut table = opened();
    for stone in ["A1", "A2", "A3", "A4", "A5"] {
        table.end_play("");
        table.resume(Black).unwrap();
        table.play(stone);
    }
    table.end_play("");
    assert!(!table.may_resume(Black) && table.may_resume(White));
    assert_eq!(table.resume(Black), Err(Refusal::Limit("resumption", 5)));
    table.resume(White).unwrap();
}

#[test]
fn using_up_ones_requests_excuses_no_foul_and_keeps_no_game_suspended() {
    let mut table = Table::tournament_at(EYE);
    table.both(Act::Pause(Suspend));
    use_up_requests(&mut table);
    table.both(Act::Pause(Reopen));
    table.play("A3");
    assert_eq!((table.minutes().len(), table.to_move()), (1, White));
}

#[test]
fn a_player_cannot_use_up_the_opponents_requests() {
    let mut table = opened();
    while table.by(Black, Act::AskUndo { number: 2 }).is_ok() {
        table.by(White, Act::AnswerUndo { number: 2, consent: false }).unwrap();
    }
    table.end_play("");
    table.mark(White, "E5", true).unwrap();
    table.mark(White, "E5", false).unwrap();
}

#[test]
fn undos_and_displaced_stones_are_limited() {
    let mut table = opened();
    for _ in 0..100 {
        table.by(White, Act::AskUndo { number: 2 }).unwrap();
        table.by(Black, Act::AnswerUndo { number: 2, consent: true }).unwrap();
        table.play("C3");
    }
    assert_eq!(table.by(White, Act::AskUndo { number: 2 }), Err(Refusal::Limit("undo", 100)));

    let displacement = Displacement { from: point("E5"), to: point("E6") };
    let put_back = Act::Agree { displacement, leave: false };
    (0..100).for_each(|_| table.both(put_back.clone()));
    assert_eq!(table.by(Black, put_back), Err(Refusal::Limit("displacement", 100)));
}

#[test]
fn after_a_hundred_fouls_the_next_is_only_refused() {
    let mut table = Table::tournament_at(EYE);
    table.play(&"A3 pass ".repeat(100));
    assert_eq!(illegal(table.try_move(Black, "A3")), "suicide");
}

#[test]
fn rulings_and_appeals_are_limited_but_the_referee_can_always_end_the_game() {
    let mut table = opened();
    (0..100).for_each(|_| table.rule(Incident::Other, Decision::Restore, None).unwrap());
    assert_eq!(
        table.rule(Incident::Other, Decision::Restore, None),
        Err(Refusal::Limit("ruling", 100))
    );
    table.rule(Incident::Other, Decision::Draw, None).unwrap();

    let event = table.event_count();
    let mut appeal =
        |reason: u8| table.by(Black, Act::Appeal { event, reason: reason.to_string() });
    (0..10).chain(0..10).for_each(|reason| appeal(reason).unwrap());
    assert_eq!(appeal(10), Err(Refusal::Limit("appeal", 10)));
}

#[test]
fn a_game_that_reaches_the_move_limit_has_no_result() {
    let table = Table::arranged(settings(Japanese), ". . . .\nX O O .\n. X . O");
    let mut referee = Referee::clone(&table);
    let round = [(FIRST, "C1"), (SECOND, "A1"), (FIRST, "B1"), (SECOND, "pass")];
    for (number, (by, name)) in (table.next()..=MAX_MOVES).zip(round.into_iter().cycle()) {
        referee.submit(secs(0), by, Act::Move { number, mv: at(name) }).unwrap();
    }
    assert_eq!(referee.result(), Some(("Void".parse().unwrap(), Ending::MoveLimit)));
    assert_eq!(referee.phase(), Phase::Over);
}

#[test]
fn a_name_is_one_short_line() {
    let mut table = Table::empty(settings(Chinese), 0);
    for name in ["棋".repeat(65), "two\nlines".into()] {
        assert_eq!(invalid(table.act(FIRST, Act::Join { name })), "name");
    }
    table.act(FIRST, Act::Join { name: "棋".repeat(64) }).unwrap();
}

#[test]
fn terms_under_which_no_game_can_be_played_are_refused() {
    let fault = |change: &dyn Fn(&mut Settings)| {
        let mut settings = settings(Japanese);
        change(&mut settings);
        invalid(Referee::new(settings, secs(0), 0))
    };
    let (none, minute, ages) = (secs(0), secs(60), std::time::Duration::MAX);
    for time in [
        TimeControl::Absolute { main: none },
        TimeControl::Absolute { main: ages },
        TimeControl::Fischer { main: minute, increment: ages, most: None },
        TimeControl::Fischer { main: minute, increment: none, most: Some(secs(59)) },
        TimeControl::Japanese { main: minute, period: none, periods: 3 },
        TimeControl::Japanese { main: minute, period: minute, periods: 0 },
        TimeControl::Canadian { main: minute, period: minute, stones: 0 },
        TimeControl::Chinese { limit: secs(299), period: minute, periods: 5 },
        TimeControl::Chinese { limit: minute, period: ages, periods: u32::MAX },
    ] {
        assert_eq!(fault(&|settings| settings.time = time), "time");
    }
    assert_eq!(fault(&|settings| settings.counting_time = none), "counting_time");
    assert_eq!(fault(&|settings| settings.idle_time = ages), "idle_time");
    assert_eq!(fault(&|settings| settings.handicap = 10), "handicap");
    assert_eq!(fault(&|settings| (settings.size, settings.handicap) = (size("5"), 2)), "handicap");
}

#[test]
fn stored_events_out_of_order_are_refused() {
    let mut referee = Referee::new(settings(Chinese), secs(0), 0).unwrap();
    assert!(referee.apply(&opened().events[1]).is_err());
}
