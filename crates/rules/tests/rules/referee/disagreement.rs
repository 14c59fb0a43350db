//! A count that the players do not agree on in time.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{self, Chinese, Japanese, Stone};
use tianyuan_rules::referee::{
    Act, Decision, Ending, Incident, Phase, Role, Settings, TimeControl,
};
use tianyuan_rules::{Dead, Size};

use super::WALLS;
use super::table::{Table, WEEK, secs, settings};
use crate::diagram::{amount, points, size};

/// With A3 dead Black wins by 4.5, and with A3 alive White by 6.5.
fn walls(dead: &str, doubtful: &str) -> Table {
    let mut settings = settings(Chinese);
    settings.komi = amount(0.5);
    let mut table = Table::arranged(settings, WALLS);
    table.end_play_in_doubt(dead, doubtful);
    table
}

fn estimated(settings: Settings, moves: &str) -> Table {
    let mut table = Table::seated(settings);
    table.play(moves);
    table.act(Role::Service, table.estimate()).unwrap();
    table
}

fn seven_by_five(moves: &str) -> Table {
    let mut settings = Settings::new(size("7x5"), Chinese.rules(), 0);
    settings.komi = amount(0.5);
    estimated(settings, moves)
}

fn opening(preset: Preset, tournament: bool) -> Table {
    let mut settings = Settings::new(Size::STANDARD, preset.rules(), 0);
    settings.tournament = tournament;
    estimated(settings, "Q16 D4 Q4 pass pass")
}

fn rule(table: &mut Table, stones: &str, dead: bool) {
    table.act(Role::Referee, Act::Mark { stones: points(stones), dead }).unwrap();
}

#[track_caller]
fn assert_times_out_as(mut table: Table, outcome: &str) {
    table.wait(300);
    table.assert_ended(outcome, Ending::CountingTime);
}

#[test]
fn a_false_marking_gains_nothing() {
    let mut table = walls("A3", "");
    table.mark(White, "A3", false).unwrap();
    table.mark(White, "C1", true).unwrap();
    table.accept(White).unwrap();
    assert_times_out_as(table, "B+4.5");
}

#[test]
fn the_referees_marks_stand() {
    let mut table = seven_by_five("D5 B5 D4 E5 A3 E4 B3 E3 C3 F3 D3 G3 D2 E2 D1 E1 pass pass");
    rule(&mut table, "B5", false);
    table.mark(Black, "B5", true).unwrap();
    assert_times_out_as(table, "W+2.5");
}

#[test]
fn they_stand_in_a_ruling_and_in_a_later_count_unless_the_chain_has_been_played_at() {
    let mut ruled = walls("A3", "");
    rule(&mut ruled, "A3", false);
    ruled.mark(Black, "A3", true).unwrap();
    let resumed = ruled.clone();
    ruled.rule(Incident::Other, Decision::Count, None).unwrap();
    ruled.assert_ended("W+6.5", Ending::Ruling);

    let mut again = resumed.clone();
    again.resume(Black).unwrap();
    again.end_play_in_doubt("A3", "");
    assert_times_out_as(again, "W+6.5");

    let mut attacked = resumed;
    attacked.resume(Black).unwrap();
    attacked.play("B3");
    attacked.end_play_in_doubt("A3", "");
    assert_times_out_as(attacked, "B+4.5");
}

#[test]
fn the_referee_ends_a_doubt_by_confirming_what_is_marked() {
    let mut table = walls("A3", "A3");
    table.accept(Black).unwrap();
    rule(&mut table, "A3", true);
    assert!(table.has_accepted(Black) && table.count().unwrap().is_settled());
    assert_times_out_as(table, "B+4.5");
}

#[test]
fn a_correction_that_a_player_made_or_accepted_against_their_interest_stands() {
    let (mut made, mut accepted) = (walls("A3", ""), walls("A3", ""));
    made.mark(Black, "A3", false).unwrap();
    accepted.mark(White, "A3", false).unwrap();
    accepted.accept(Black).unwrap();
    // It withdraws the acceptance, and not what was conceded by it.
    accepted.mark(White, "C1", true).unwrap();
    for table in [made, accepted] {
        assert_times_out_as(table, "W+6.5");
    }
}

#[test]
fn a_slip_of_the_finger_can_be_taken_back() {
    let mut table = walls("A3", "");
    table.mark(Black, "C1", true).unwrap();
    table.mark(Black, "C1", false).unwrap();
    assert_times_out_as(table, "B+4.5");
}

#[test]
fn giving_up_a_stone_to_save_its_group_tax_is_no_concession() {
    let mut settings = settings(Stone);
    settings.komi = amount(20.5);
    let mut table = Table::arranged(settings, ". X . . . O .\n. X . X . O .\n. X . . . O .");
    table.end_play_in_doubt("", "");
    let proposed = table.count().unwrap().outcome;
    table.mark(Black, "D2", true).unwrap();
    assert_ne!(table.count().unwrap().outcome, proposed);
    assert_times_out_as(table, &proposed.to_string());
}

#[test]
fn a_doubt_that_cannot_change_the_winner_does_not_matter() {
    let mut settings = settings(Chinese);
    settings.komi = amount(30.5);
    let mut table = Table::arranged(settings, WALLS);
    table.end_play_in_doubt("A3", "A3");
    assert_times_out_as(table, "W+25.5");
}

#[test]
fn one_that_can_makes_play_resume() {
    let mut plainly_proposed = Table::seated(Settings::new(Size::STANDARD, Chinese.rules(), 0));
    plainly_proposed.play("Q16 D4 Q4");
    plainly_proposed.end_play("");
    for mut table in [walls("A3", "A3"), opening(Chinese, false), plainly_proposed] {
        table.wait(300);
        assert_eq!((table.phase(), table.result()), (Phase::Playing, None));
    }
}

#[test]
fn under_japanese_rules_a_player_who_held_out_alone_does_not_get_the_first_move() {
    let mut table = opening(Japanese, false);
    table.accept(Black).unwrap();
    table.mark(White, "Q16", true).unwrap();
    table.accept(White).unwrap();
    table.wait(300);
    assert_eq!(table.to_move(), Black);
}

#[test]
fn where_play_cannot_resume_a_tournament_game_waits_for_its_referee_and_another_is_void() {
    let [casual, mut strict] = [false, true].map(|tournament| {
        let mut table = opening(Chinese, tournament);
        table.play_after(300, "pass pass");
        table.act(Role::Service, table.estimate()).unwrap();
        table
    });
    assert_times_out_as(casual, "Void");
    strict.wait(100.0 * WEEK);
    assert_eq!((strict.phase(), strict.waits_for_referee()), (Phase::Counting, true));
    strict.rule(Incident::Other, Decision::Count, None).unwrap();
    strict.assert_ended("W+6.5", Ending::Ruling);
}

#[test]
fn the_proposal_is_as_unsettled_as_the_estimate() {
    let table = seven_by_five("D5 E5 D4 E4 D3 E3 D2 E2 D1 E1 pass B3 pass pass");
    let estimate = table.game().count(amount(0.5), 0, &Dead::Auto).unwrap();
    assert!(!estimate.is_settled());
    assert_eq!(table.count(), Some(estimate));
}

#[test]
fn the_time_to_agree_fits_the_clock() {
    let (day, none) = (secs(24 * 3600), secs(0));
    for (time, wanted) in [
        (TimeControl::None, secs(300)),
        (TimeControl::Absolute { main: secs(600) }, secs(300)),
        (TimeControl::Absolute { main: 7 * day }, secs(42 * 3600)),
        (TimeControl::Fischer { main: 4 * day, increment: day, most: None }, 2 * day),
        (TimeControl::Japanese { main: none, period: 3 * day, periods: 1 }, 3 * day),
        (TimeControl::Canadian { main: none, period: 10 * day, stones: 5 }, 2 * day),
    ] {
        let mut table = Table::timed(time);
        table.end_play("");
        assert_eq!(table.deadline(), Some(wanted), "{time:?}");
    }
}
