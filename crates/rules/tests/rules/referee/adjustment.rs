//! The referee changes a clock.

use tianyuan_rules::Color::{self, Black, White};
use tianyuan_rules::Preset::Chinese;
use tianyuan_rules::referee::ClockChange::{self, Add, Set, Take};
use tianyuan_rules::referee::{
    Act, Adjustment, Decision, Ending, Incident, Phase, Refusal, Role, TimeControl, TimeLeft,
};

use super::table::{FIRST, Table, invalid, left, secs, settings};

fn kinds() -> [TimeControl; 5] {
    let (main, period) = (secs(60), secs(10));
    [
        TimeControl::Absolute { main },
        TimeControl::Fischer { main, increment: period, most: None },
        TimeControl::Japanese { main, period, periods: 3 },
        TimeControl::Canadian { main, period, stones: 5 },
        TimeControl::Chinese { limit: main, period, periods: 3 },
    ]
}

fn adjust(table: &mut Table, color: Color, change: ClockChange) -> Result<(), Refusal> {
    table.act(Role::Referee, Act::Adjust(Box::new(Adjustment::new(color, change))))
}

fn go_on(table: &mut Table, color: Color, seconds: u32) -> Result<(), Refusal> {
    let mut adjustment = Adjustment::new(color, Add(secs(seconds)));
    adjustment.continues = true;
    table.act(Role::Referee, Act::Adjust(Box::new(adjustment)))
}

#[test]
fn time_that_is_added_or_taken_moves_the_deadline_by_exactly_that() {
    for time in kinds() {
        let mut table = Table::timed(time);
        table.play("E5");
        table.wait(7);
        let deadline = table.deadline().unwrap();
        adjust(&mut table, White, Add(secs(30))).unwrap();
        adjust(&mut table, Black, Add(secs(500))).unwrap();
        adjust(&mut table, White, Take(secs(4.5))).unwrap();
        assert_eq!(table.deadline(), Some(deadline + secs(25.5)), "{time:?}");
        assert_eq!(table.minutes().len(), 3);
    }
}

#[test]
fn a_game_that_was_lost_on_time_goes_on_only_if_that_is_asked_for() {
    // Byo-yomi gives the last period back too.
    for (time, seconds) in kinds().into_iter().zip([20, 20, 30, 20, 30]) {
        let mut table = Table::timed(time);
        table.play("E5");
        table.wait(1000);
        assert!(matches!(adjust(&mut table, White, Add(secs(20))), Err(Refusal::Unmet(_))));
        assert_eq!(go_on(&mut table, Black, 20), Err(Refusal::Phase(Phase::Over)));
        go_on(&mut table, White, 20).unwrap();
        table.restart();
        assert_eq!((table.phase(), table.deadline()), (Phase::Playing, Some(secs(1000 + seconds))));
        table.play_after(5, "C3");
        table.wait(1000);
        table.assert_ended("W+T", Ending::Time);
    }
}

#[test]
fn no_other_result_is_withdrawn() {
    let mut resigned = Table::timed(kinds()[0]);
    resigned.by(Black, Act::Resign).unwrap();
    let mut ruled = Table::timed(kinds()[0]);
    ruled.play("E5 C3");
    ruled.wait(100);
    ruled.rule(Incident::Other, Decision::Draw, None).unwrap();
    for mut table in [resigned, ruled] {
        assert_eq!(go_on(&mut table, Black, 20), Err(Refusal::Phase(Phase::Over)));
    }
}

#[test]
fn a_clock_can_be_set_in_the_middle_of_a_period() {
    let mut table = Table::timed(kinds()[2]);
    adjust(&mut table, Black, Set(TimeLeft::new(secs(0), secs(4), 2, 0))).unwrap();
    assert_eq!((left(&table, Black), table.deadline()), ((0.0, 4.0, 2, 0), Some(secs(14))));
    table.play_after(3, "E5");
    assert_eq!(left(&table, Black), (0.0, 10.0, 2, 0));
}

#[test]
fn what_does_not_fit_the_clock_is_refused() {
    let mut table = Table::timed(kinds()[0]);
    assert_eq!(invalid(adjust(&mut table, Black, Take(secs(60)))), "change");
    assert_eq!(invalid(adjust(&mut table, Black, Add(std::time::Duration::MAX))), "change");
    assert_eq!(
        invalid(adjust(&mut table, Black, Set(TimeLeft::new(secs(5), secs(0), 2, 0)))),
        "clock"
    );
    let own = Act::Adjust(Box::new(Adjustment::new(Black, Add(secs(1)))));
    assert_eq!(table.act(FIRST, own), Err(Refusal::NotAllowed(FIRST)));
    assert!(matches!(adjust(&mut Table::casual(), Black, Add(secs(1))), Err(Refusal::Unmet(_))));
}

#[test]
fn a_penalty_does_not_renew_the_allowance_for_lag() {
    let mut settings = settings(Chinese);
    (settings.time, settings.lag) = (kinds()[0], secs(30));
    let mut table = Table::seated(settings);
    table.wait(40);
    adjust(&mut table, Black, Take(secs(10))).unwrap();
    assert_eq!(table.deadline(), Some(secs(80)));
}
