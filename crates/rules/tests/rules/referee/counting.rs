//! After two passes: marking, accepting, playing on, and the record.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{self, Chinese, Japanese, TrompTaylor};
use tianyuan_rules::referee::{
    Act, Decision, Displacement, Ending, Incident, Pause, Phase, Refusal, Settings,
};
use tianyuan_rules::sgf;

use super::WALLS;
use super::table::{Table, invalid, settings};
use crate::diagram::{point, size};

fn counting(preset: Preset, dead: &str) -> Table {
    let mut table = Table::arranged(settings(preset), WALLS);
    table.end_play(dead);
    table
}

fn agree(table: &mut Table) {
    let first = table.to_move();
    table.accept(first).unwrap();
    table.accept(first.opponent()).unwrap();
}

#[track_caller]
fn assert_reads_back(table: &Table) {
    let text = sgf::write(&table.record());
    let record = sgf::read_one(text.as_bytes()).unwrap();
    let replay = record.replay();
    assert_eq!((replay.illegal, replay.game.position()), (None, table.game().position()), "{text}");
    let count = replay.game.count(replay.komi, record.handicap, &replay.dead).unwrap();
    assert_eq!(count.totals, table.count().unwrap().totals, "{text}");
    assert_eq!(record.result, Some(count.outcome), "{text}");
    assert_eq!([&record.players[Black], &record.players[White]], ["Gu", "Lee"]);
}

#[test]
fn two_passes_end_play_and_the_service_proposes_the_dead_stones() {
    let mut table = Table::arranged(settings(Chinese), WALLS);
    table.play("pass pass");
    assert!(table.needs_proposal() && table.accept(Black).is_err());
    assert_eq!(table.try_move(Black, "B3"), Err(Refusal::Phase(Phase::Counting)));
    table.propose("A3").unwrap();
    assert_eq!(table.count().unwrap().outcome.to_string(), "W+2.5");
    assert!(table.propose("").is_err());
}

#[test]
fn the_record_of_a_count_without_territory_keeps_every_stone_alive() {
    for preset in [Chinese, Japanese] {
        let mut table = Table::arranged(settings(preset), "..X..\n..X..\nO.XO.\n..X..\n..X.O");
        table.end_play("");
        agree(&mut table);
        assert!(table.count().unwrap().territory[Black].is_empty());
        assert_reads_back(&table);
    }
}

#[test]
fn a_game_ends_by_the_count_of_its_rules() {
    for (preset, outcome) in [(Chinese, "W+2.5"), (Japanese, "W+0.5")] {
        let mut table = counting(preset, "A3");
        agree(&mut table);
        assert_eq!(table.accept(White), Ok(()));
        table.assert_ended(outcome, Ending::Count);
    }
}

#[test]
fn an_acceptance_that_comes_before_that_of_the_player_to_move_is_held() {
    for first in [Black, White] {
        let mut table = counting(Chinese, "A3");
        table.accept(first).unwrap();
        table.accept(first).unwrap();
        assert_eq!((table.has_accepted(first), table.result()), (true, None));
        table.accept(first.opponent()).unwrap();
        table.assert_ended("W+2.5", Ending::Count);
    }
}

#[test]
fn under_japanese_rules_the_opponent_of_whoever_resumes_moves_first() {
    for (preset, asker, first) in
        [(Japanese, Black, White), (Japanese, White, Black), (Chinese, Black, Black)]
    {
        let mut table = counting(preset, "A3");
        let number = table.moves().len();
        for _ in 0..2 {
            table.by(asker, Act::Resume { number }).unwrap();
        }
        assert_eq!(table.to_move(), first);
        table.play("pass");
        assert_eq!(table.phase(), Phase::Playing);
        table.play("pass");
        assert_eq!(table.phase(), Phase::Counting);
    }
}

#[test]
fn the_record_of_resumed_play_is_not_over_until_two_more_passes() {
    let mut table = counting(Chinese, "A3");
    table.resume(Black).unwrap();
    for is_over in [false, false, true] {
        assert_eq!(table.record().replay().game.is_over(), is_over);
        let _ = table.try_move(table.to_move(), "pass");
    }
}

#[test]
fn either_player_may_have_the_count_corrected_before_accepting_it() {
    for (color, proposed, dead, outcome) in
        [(Black, "", true, "W+2.5"), (White, "A3", false, "W+13.5")]
    {
        let mut table = counting(Chinese, proposed);
        table.mark(color, "A3", dead).unwrap();
        agree(&mut table);
        assert!(table.mark(color, "A3", !dead).is_err());
        table.assert_ended(outcome, Ending::Count);
    }
}

#[test]
fn a_mark_takes_a_whole_chain_and_needs_a_stone() {
    let mut table = counting(Chinese, "");
    table.mark(Black, "D1", true).unwrap();
    assert_eq!(table.count().unwrap().dead.iter().count(), 5);
    assert_eq!(invalid(table.mark(Black, "E1", true)), "stones");
    assert_eq!(invalid(table.mark(Black, "T19", true)), "stones");
}

#[test]
fn any_change_withdraws_earlier_acceptances() {
    let mut table = counting(Chinese, "A3");
    table.accept(Black).unwrap();
    table.mark(White, "A3", true).unwrap();
    assert!(table.has_accepted(Black));
    table.mark(White, "C1", true).unwrap();
    assert!(!table.has_accepted(Black));
}

#[test]
fn nobody_accepts_a_marking_that_was_changed_at_the_last_moment() {
    let mut table = counting(Chinese, "A3");
    let seen = table.marking();
    table.mark(White, "C1", true).unwrap();
    assert!(matches!(table.by(Black, Act::Accept { marking: seen }), Err(Refusal::Stale(_))));
}

#[test]
fn if_they_cannot_agree_play_resumes_and_needs_two_new_passes() {
    let mut table = counting(Chinese, "");
    table.accept(Black).unwrap();
    table.resume(White).unwrap();
    assert_eq!(table.resume(White), Ok(()));
    assert!(!table.game().legal_points().is_empty());
    table.play("pass");
    assert_eq!((table.phase(), table.count()), (Phase::Playing, None));
    table.play("pass");
    assert!(table.needs_proposal() && !table.has_accepted(Black));
}

#[test]
fn a_proposal_for_an_earlier_count_is_refused() {
    let mut table = Table::arranged(settings(Chinese), WALLS);
    table.play("pass pass");
    let late = Act::Propose { marking: table.marking(), dead: Vec::new() };
    table.resume(Black).unwrap();
    table.play("B3 pass pass");
    assert!(table.act(tianyuan_rules::referee::Role::Service, late).is_err());
}

#[test]
fn suspension_stops_the_counting_timer_too() {
    let mut table = counting(Chinese, "A3");
    table.wait(100);
    table.order(Pause::Suspend);
    table.wait(5000);
    table.order(Pause::Reopen);
    assert_eq!(table.deadline().unwrap().as_secs(), 5300);
}

#[test]
fn the_referee_may_settle_the_count() {
    let mut table = counting(Chinese, "A3");
    table.rule(Incident::Other, Decision::Count, None).unwrap();
    table.assert_ended("W+2.5", Ending::Ruling);
}

#[test]
fn tromp_taylor_counts_the_board_as_it_stands_at_once() {
    let mut table = Table::arranged(settings(TrompTaylor), WALLS);
    table.play("pass pass");
    table.assert_ended("W+13.5", Ending::Count);
    assert_reads_back(&table);
}

#[test]
fn the_record_reads_back_as_sgf_and_counts_the_same() {
    for preset in Preset::all().filter(|preset| preset.rules().remove_dead) {
        for dead in ["A3", ""] {
            let mut table = counting(preset, dead);
            agree(&mut table);
            assert_reads_back(&table);
        }
    }
}

#[test]
fn so_does_one_with_a_handicap_displaced_stones_and_resumed_play() {
    for (preset, opening) in [(Chinese, "C3 G7 E5 D4"), (Japanese, "E5 D4")] {
        let mut table = Table::seated(Settings::new(size("9"), preset.rules(), 2));
        table.play(opening);
        for (from, to) in [("D4", "D5"), ("E5", "D4")] {
            let displacement = Displacement { from: point(from), to: point(to) };
            table.both(Act::Agree { displacement, leave: true });
        }
        table.end_play("");
        table.resume(Black).unwrap();
        table.play("A1");
        table.end_play("A1 D4");
        agree(&mut table);
        assert_reads_back(&table);
    }
}
