//! Reading out the seconds.

use tianyuan_rules::referee::Call::{self, Count, PeriodLost, Seconds};
use tianyuan_rules::referee::{Pause, TimeControl};

use super::table::{Table, secs};

/// Every call to come if nobody moves, with its second from now.
fn calls(table: &Table) -> Vec<(u64, Call)> {
    let calls = std::iter::successors(table.next_call(table.now), |&(at, _)| table.next_call(at));
    calls.map(|(at, call)| ((at - table.now).as_secs(), call)).collect()
}

fn reserve(main: u32, periods: u32) -> Table {
    Table::timed(TimeControl::Chinese {
        limit: secs(main + 60 * periods),
        period: secs(60),
        periods,
    })
}

#[test]
fn a_reserved_minute_is_called_at_30_40_50_55_58_and_60_seconds() {
    let minute = [
        (130, Seconds(30)),
        (140, Seconds(40)),
        (150, Seconds(50)),
        (155, Seconds(55)),
        (158, Seconds(58)),
        (160, PeriodLost { seconds: 60, left: 4 }),
        (190, Seconds(30)),
    ];
    assert_eq!(calls(&reserve(100, 5))[..7], minute);
}

#[test]
fn each_minute_lost_is_followed_by_how_many_are_left() {
    let lost =
        calls(&reserve(0, 5)).into_iter().filter(|(_, call)| matches!(call, PeriodLost { .. }));
    let said: Vec<_> = lost.map(|(at, call)| format!("{at}, {call}")).collect();
    assert_eq!(
        said,
        [
            "60, 60 seconds: 4 minutes left",
            "120, 60 seconds: 3 minutes left",
            "180, 60 seconds: 2 minutes left",
            "240, 60 seconds: 1 minute left",
        ]
    );
}

#[test]
fn the_last_minute_is_called_at_30_40_and_50_and_then_counted_to_10_which_is_the_loss() {
    let mut last = vec![(30, Seconds(30)), (40, Seconds(40)), (50, Seconds(50))];
    last.extend((1..=10).map(|count| (50 + u64::from(count), Count(count))));
    assert_eq!(calls(&reserve(0, 1)), last);

    let mut table = reserve(0, 5);
    table.wait(240);
    assert_eq!(calls(&table), last);
    table.wait(60);
    assert!(table.result().is_some());
    assert_eq!(calls(&table), []);
}

#[test]
fn a_fast_game_may_use_other_periods() {
    let table =
        Table::timed(TimeControl::Chinese { limit: secs(60), period: secs(30), periods: 2 });
    let mut expected =
        vec![(10, Seconds(10)), (20, Seconds(20)), (25, Seconds(25)), (28, Seconds(28))];
    expected.extend([
        (30, PeriodLost { seconds: 30, left: 1 }),
        (40, Seconds(10)),
        (50, Seconds(20)),
    ]);
    expected.extend((1..=10).map(|count| (50 + u64::from(count), Count(count))));
    assert_eq!(calls(&table), expected);
}

#[test]
fn the_reading_starts_anew_with_each_move() {
    let mut table = reserve(0, 2);
    table.play_after(45, "E5");
    table.play_after(57, "C3");
    assert_eq!(calls(&table), calls(&reserve(0, 2)));
}

#[test]
fn after_a_suspension_the_reading_goes_on_where_it_stopped() {
    let mut table = reserve(0, 2);
    table.wait(45);
    table.order(Pause::Suspend);
    assert_eq!(calls(&table), []);
    table.wait(1000);
    table.order(Pause::Reopen);
    assert_eq!(table.next_call(secs(0)), Some((secs(1050), Seconds(50))));
}

#[test]
fn no_seconds_are_read_without_periods() {
    assert_eq!(calls(&Table::timed(TimeControl::Absolute { main: secs(60) })), []);
    assert_eq!(calls(&Table::casual()), []);
}
