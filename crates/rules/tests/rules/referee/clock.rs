//! Every kind of clock, to the millisecond.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::Chinese;
use tianyuan_rules::referee::{Colors, Ending, Pause, Phase, Refusal, Seat, TimeControl};

use super::table::{Table, WEEK, left, secs, settings};

/// Ten minutes, of which so many are the reserve.
fn reserve(minutes: u32) -> Table {
    Table::timed(TimeControl::Chinese { limit: secs(600), period: secs(60), periods: minutes })
}

#[track_caller]
fn assert_black_has(mut table: Table, seconds: f64) {
    table.wait(seconds - 0.001);
    assert_eq!(table.result(), None);
    table.wait(0.001);
    match table.moves() {
        [] => table.assert_ended("Void", Ending::Abandoned),
        _ => table.assert_ended("W+T", Ending::Time),
    }
}

#[test]
fn a_game_in_which_nobody_has_moved_is_not_lost_on_time() {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.wait(100);
    table.assert_ended("Void", Ending::Abandoned);
}

#[test]
fn an_untimed_seat_neither_loses_on_time_nor_forfeits() {
    let mut settings = settings(Chinese);
    settings.time = TimeControl::Fischer { main: secs(60), increment: secs(5), most: None };
    settings.untimed = Some(Seat::Second);
    let mut table = Table::seated(settings);
    table.play("E5");
    table.play_after(3600, "C3");
    assert_eq!((left(&table, White).0, table.running_clock()), (60.0, Some(Black)));
    table.play_after(10, "G7");
    table.wait(WEEK);
    table.assert_ended("Void", Ending::Abandoned);
}

#[test]
fn each_side_has_a_time_limit_that_runs_only_on_its_turn() {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.play_after(30, "E5");
    table.play_after(45, "C3");
    assert_eq!((left(&table, Black).0, left(&table, White).0), (70.0, 55.0));
    assert_black_has(table, 70.0);
}

#[test]
fn the_reserve_is_the_last_minutes_of_the_limit() {
    for (minutes, main) in [(5, 300.0), (1, 540.0)] {
        assert_eq!(left(&reserve(minutes), Black), (main, 60.0, minutes, 0));
        assert_black_has(reserve(minutes), 600.0);
    }
}

#[test]
fn in_the_reserve_a_move_made_in_under_a_minute_costs_nothing() {
    let mut table = reserve(5);
    table.play_after(300, "A1 A9");
    for moves in ["B1 B9", "C1 C9", "D1 D9", "E1 E9", "F1 F9", "G1 G9"] {
        table.play_after(59.999, moves);
        assert_eq!(left(&table, Black), (0.0, 60.0, 5, 0));
    }
}

#[test]
fn each_full_minute_costs_one_reserved_minute() {
    for (seconds, minutes) in [(60.0, 4), (119.999, 4), (120.0, 3), (299.999, 1)] {
        let mut table = reserve(5);
        table.play_after(300.0 + seconds, "E5");
        assert_eq!(left(&table, Black), (0.0, 60.0, minutes, 0), "{seconds}");
    }
}

#[test]
fn using_up_the_last_minute_loses_on_time() {
    let mut table = reserve(5);
    table.play_after(300 + 4 * 60, "E5 C3");
    assert_black_has(table, 60.0);
}

#[test]
fn a_player_can_ask_for_the_time_left_at_any_moment() {
    let mut table = reserve(5);
    table.wait(12.5);
    assert_eq!(left(&table, Black), (287.5, 60.0, 5, 0));
    table.wait(360);
    assert_eq!(left(&table, Black), (0.0, 47.5, 4, 0));
    assert_eq!(left(&table, White), (300.0, 60.0, 5, 0));
    table.wait(3600);
    assert_eq!(left(&table, Black), (0.0, 0.0, 0, 0));
}

#[test]
fn byo_yomi_comes_after_the_main_time() {
    let time = TimeControl::Japanese { main: secs(100), period: secs(30), periods: 3 };
    assert_black_has(Table::timed(time), 190.0);
    let mut table = Table::timed(time);
    table.play_after(129.999, "A1 A9");
    assert_eq!(left(&table, Black), (0.0, 30.0, 3, 0));
    table.play_after(30, "B1 B9");
    assert_eq!(left(&table, Black), (0.0, 30.0, 2, 0));
    assert_black_has(table, 60.0);
}

#[test]
fn a_canadian_period_must_do_for_its_stones_and_then_starts_anew() {
    let mut table =
        Table::timed(TimeControl::Canadian { main: secs(10), period: secs(60), stones: 3 });
    table.play_after(4, "A1 A9");
    assert_eq!(left(&table, Black), (6.0, 60.0, 0, 3));
    table.play_after(26, "B1 B9");
    table.play_after(25, "C1 C9");
    assert_eq!(left(&table, Black), (0.0, 15.0, 0, 1));
    assert_black_has(table.clone(), 15.0);
    table.play_after(14.999, "D1 D9");
    assert_eq!(left(&table, Black), (0.0, 60.0, 0, 3));
}

#[test]
fn a_fischer_clock_gains_with_each_move_up_to_its_most() {
    let time = TimeControl::Fischer { main: secs(60), increment: secs(10), most: Some(secs(65)) };
    let mut table = Table::timed(time);
    table.play_after(25, "A1");
    table.play_after(1, "A9");
    assert_eq!((left(&table, Black).0, left(&table, White).0), (45.0, 65.0));
    assert_black_has(table, 45.0);
}

#[test]
fn without_a_clock_a_move_may_take_days() {
    let mut table = Table::casual();
    table.play_after(6 * 24 * 3600, "E5");
    assert_eq!(
        (table.time_left(table.now), table.running_clock(), table.result()),
        (None, None, None)
    );
}

#[test]
fn no_clock_runs_before_both_players_sit() {
    let mut settings = settings(Chinese);
    settings.time = TimeControl::Absolute { main: secs(100) };
    let mut table = Table::empty(settings, 0);
    table.wait(3600);
    assert_black_has(table.with_players(), 100.0);
}

#[test]
fn a_game_is_lost_on_time_with_nobody_acting_and_as_of_that_moment() {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.play_after(3, "E5");
    assert_eq!(table.deadline(), Some(secs(103)));
    table.wait(9999);
    table.assert_ended("B+T", Ending::Time);
    assert_eq!(table.events.last().unwrap().at, secs(103));
}

#[test]
fn a_move_at_the_instant_when_time_is_up_comes_too_late() {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.play("D4 C3");
    table.now = secs(100);
    assert_eq!(table.try_move(Black, "E5"), Err(Refusal::Phase(Phase::Over)));
    table.assert_ended("W+T", Ending::Time);
}

#[test]
fn a_time_that_steps_back_gives_nobody_more() {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.play_after(50, "E5");
    table.now = secs(20);
    table.play("C3");
    assert_eq!((table.deadline(), left(&table, White).0), (Some(secs(100)), 100.0));
}

#[test]
fn the_clocks_stand_during_the_count_and_run_when_play_resumes() {
    let mut table = Table::timed(TimeControl::Absolute { main: secs(100) });
    table.end_play("");
    table.wait(200);
    table.resume(White).unwrap();
    assert_black_has(table, 100.0);
}

#[test]
fn the_start_of_each_turn_is_free_by_the_allowance_for_lag_and_a_pause_does_not_renew_it() {
    let mut settings = settings(Chinese);
    (settings.time, settings.lag) = (TimeControl::Absolute { main: secs(100) }, secs(2));
    let mut table = Table::seated(settings);
    table.play_after(1.5, "E5");
    table.play_after(5, "C3");
    assert_eq!((left(&table, Black).0, left(&table, White).0), (100.0, 97.0));
    table.wait(1.5);
    table.order(Pause::Suspend);
    table.order(Pause::Reopen);
    assert_eq!(table.lag_left(table.now), secs(0.5));
    assert_black_has(table, 100.5);
}

#[test]
fn each_seat_keeps_its_own_clock_whichever_colour_it_gets() {
    let mut settings = settings(Chinese);
    settings.time = TimeControl::Fischer { main: secs(60), increment: secs(5), most: None };
    settings.second_time =
        Some(TimeControl::Japanese { main: secs(0), period: secs(10), periods: 2 });
    settings.colors = Colors::Black(Seat::Second);
    let table = Table::empty(settings, 0);
    assert_eq!(table.clock_of(Seat::Second, table.now).unwrap().periods, 2);
    let mut table = table.with_players();
    table.play_after(11, "E5");
    table.play_after(1, "C3");
    assert_eq!((left(&table, Black), left(&table, White)), ((0.0, 10.0, 1, 0), (64.0, 0.0, 0, 0)));
    assert_black_has(table, 10.0);
}

#[test]
fn one_seat_may_have_no_clock() {
    let mut settings = settings(Chinese);
    settings.second_time = Some(TimeControl::Absolute { main: secs(10) });
    let mut table = Table::seated(settings);
    table.play_after(3600, "E5");
    assert_eq!(
        (table.clock_of(Seat::First, table.now), table.running_clock()),
        (None, Some(White))
    );
    table.wait(10);
    table.assert_ended("B+T", Ending::Time);
}
