//! The rows of the table of fouls on which the referee rules, and appeals.

use tianyuan_rules::Color::{self, Black, White};
use tianyuan_rules::referee::Decision::{
    self, Draw, Leave, Loss, Pardon, Replay, Restore, TakeBack, Warning,
};
use tianyuan_rules::referee::Incident::{
    self, Appeal, BoardUpset, DisplacedStone, DroppedStone, MovedStone, Other, RemovedStones,
};
use tianyuan_rules::referee::{Act, Colors, Displacement, Ending, Phase, Refusal, Seat};

use super::table::{FIRST, SECOND, Table, WEEK, invalid, settings};
use crate::diagram::point;

fn opened() -> Table {
    let mut table = Table::tournament();
    table.play("E5 C3");
    table
}

fn displaced(from: &str, to: &str) -> Displacement {
    Displacement { from: point(from), to: point(to) }
}

fn stones(table: &Table, color: Color) -> Vec<String> {
    table.game().position().stones(color).iter().map(|stone| stone.to_string()).collect()
}

/// Each decision that is accepted, with the result that it brings.
fn allowed(incident: Incident, against: Option<Color>, on_purpose: bool) -> String {
    let all = [Restore, Leave, TakeBack, Warning, Pardon, Decision::Count, Draw, Replay, Loss];
    let accepted = all.into_iter().filter_map(|decision| {
        let mut table = opened();
        let mut ruling = table.draft(incident, decision, against);
        (ruling.on_purpose, ruling.displacement) = (on_purpose, Some(displaced("E5", "E6")));
        table.give(ruling).ok()?;
        let result = table.result().map(|(outcome, _)| format!(" {outcome}"));
        Some(format!("{decision:?}{}", result.unwrap_or_default()))
    });
    accepted.collect::<Vec<_>>().join(", ")
}

fn appeal(table: &mut Table, color: Color) -> Result<(), Refusal> {
    table.by(color, Act::Appeal { event: table.event_count(), reason: "I did not".into() })
}

#[test]
fn a_stone_moved_after_it_was_played_goes_back_with_a_warning() {
    assert_eq!(allowed(MovedStone, Some(White), false), "Warning");
    let mut table = opened();
    table.rule(MovedStone, Warning, Some(White)).unwrap();
    assert_eq!((table.warnings()[White], table.warnings()[Black]), (1, 0));
    assert_eq!((table.game().position(), table.to_move()), (opened().game().position(), Black));
}

#[test]
fn a_stone_that_was_only_dropped_may_be_played_anywhere() {
    let mut table = opened();
    assert!(table.rule(DroppedStone, TakeBack, Some(Black)).is_err());
    table.rule(DroppedStone, TakeBack, Some(White)).unwrap();
    table.try_move(White, "G7").unwrap();
    assert_eq!((stones(&table, White), table.warnings()[White]), (vec!["G7".into()], 0));
}

#[test]
fn stones_removed_that_were_not_captured_go_back_with_a_warning() {
    assert_eq!(allowed(RemovedStones, Some(Black), false), "Warning");
    let mut table = opened();
    table.rule(RemovedStones, Warning, Some(Black)).unwrap();
    assert_eq!((table.game().position(), table.warnings()[Black]), (opened().game().position(), 1));
}

#[test]
fn a_displaced_stone_is_put_back_or_left_if_both_agree() {
    for (leave, place) in [(false, "E5"), (true, "E6")] {
        let mut table = opened();
        let displacement = displaced("E5", "E6");
        table.by(Black, Act::Agree { displacement, leave }).unwrap();
        table.by(White, Act::Agree { displacement, leave: !leave }).unwrap();
        assert_eq!((stones(&table, Black), table.minutes().len()), (vec!["E5".into()], 0));
        table.by(White, Act::Agree { displacement, leave }).unwrap();
        assert_eq!((stones(&table, Black), table.minutes().len()), (vec![place.into()], 1));
        assert_eq!(table.to_move(), Black);
    }
}

#[test]
fn otherwise_the_referee_rules_it_put_back_left_a_draw_or_a_replay() {
    assert_eq!(allowed(DisplacedStone, None, false), "Restore, Leave, Draw 0, Replay Void");
    let mut table = opened();
    let mut ruling = table.draft(DisplacedStone, Leave, None);
    assert_eq!(invalid(table.give(ruling.clone())), "displacement");
    ruling.displacement = Some(displaced("C3", "D3"));
    table.give(ruling).unwrap();
    assert_eq!(stones(&table, White), ["D3"]);
}

#[test]
fn displacing_a_stone_on_purpose_loses() {
    assert_eq!(allowed(DisplacedStone, Some(Black), true), "Loss W+F");
}

#[test]
fn a_stone_cannot_be_left_where_no_stone_can_stand() {
    let mut table = Table::tournament_at(". O . X\nO . . .");
    for (from, to) in [("D2", "A2"), ("D2", "B2"), ("D2", "J9"), ("C1", "D1"), ("J9", "D1")] {
        let agreement = Act::Agree { displacement: displaced(from, to), leave: true };
        assert_eq!(invalid(table.by(Black, agreement)), "displacement");
    }
}

#[test]
fn an_upset_board_is_restored_or_with_nobody_at_fault_drawn_or_replayed() {
    assert_eq!(allowed(BoardUpset, None, false), "Restore, Draw 0, Replay Void");
}

#[test]
fn who_upsets_a_board_that_cannot_be_restored_loses() {
    assert_eq!(allowed(BoardUpset, Some(White), false), "Restore, Loss B+F");
}

#[test]
fn who_upsets_the_board_on_purpose_always_loses() {
    assert_eq!(allowed(BoardUpset, Some(White), true), "Loss B+F");
}

#[test]
fn a_second_warning_in_one_game_loses() {
    let mut table = opened();
    table.rule(MovedStone, Warning, Some(Black)).unwrap();
    table.rule(MovedStone, Warning, Some(White)).unwrap();
    assert_eq!(table.result(), None);
    table.rule(RemovedStones, Warning, Some(Black)).unwrap();
    table.assert_ended("W+F", Ending::Foul);
}

#[test]
fn a_repeated_request_never_warns_twice() {
    let mut table = opened();
    let mut ruling = table.draft(MovedStone, Warning, Some(Black));
    table.give(ruling.clone()).unwrap();
    assert_eq!(table.give(ruling.clone()), Ok(()));
    ruling.reason = "in other words".into();
    assert!(matches!(table.give(ruling), Err(Refusal::Stale(_))));
    assert_eq!(table.warnings()[Black], 1);
}

#[test]
fn on_anything_else_the_referee_rules_and_gives_a_reason() {
    let mut table = opened();
    let mut ruling = table.draft(Other, Loss, Some(Black));
    ruling.reason = " ".into();
    assert_eq!(invalid(table.give(ruling.clone())), "reason");
    ruling.reason = "consulted a program".into();
    table.give(ruling).unwrap();
    assert_eq!(table.rulings().next().unwrap().reason, "consulted a program");
}

#[test]
fn a_game_ends_by_a_ruling_of_a_loss_or_a_draw() {
    for (decision, outcome) in [(Loss, "B+F"), (Draw, "0")] {
        let mut table = opened();
        table.rule(Other, decision, Some(White)).unwrap();
        table.assert_ended(outcome, Ending::Ruling);
        assert_eq!(table.rule(Other, Warning, Some(White)), Err(Refusal::Phase(Phase::Over)));
    }
}

#[test]
fn a_player_cannot_rule() {
    let mut table = opened();
    let ruling = Act::Rule(Box::new(table.draft(Other, Loss, Some(White))));
    assert_eq!(table.act(FIRST, ruling), Err(Refusal::NotAllowed(FIRST)));
}

#[test]
fn a_player_must_obey_a_ruling_and_may_appeal_it() {
    let mut table = opened();
    table.rule(Other, Loss, Some(White)).unwrap();
    assert!(table.rule(Appeal, Replay, None).is_err());
    appeal(&mut table, White).unwrap();
    table.assert_ended("B+F", Ending::Ruling);
    assert_eq!(table.try_move(Black, "G7"), Err(Refusal::Phase(Phase::Over)));
    table.rule(Appeal, Replay, None).unwrap();
    table.assert_ended("Void", Ending::Replay);
    assert!(table.rule(Appeal, Draw, None).is_err());
}

#[test]
fn a_warning_that_is_withdrawn_on_appeal_no_longer_counts() {
    let mut table = opened();
    assert_eq!(invalid(appeal(&mut table, Black)), "event");
    table.rule(MovedStone, Warning, Some(Black)).unwrap();
    appeal(&mut table, Black).unwrap();
    table.rule(Appeal, Pardon, Some(Black)).unwrap();
    table.rule(MovedStone, Warning, Some(Black)).unwrap();
    assert_eq!(table.result(), None);
}

#[test]
fn a_loss_by_two_warnings_is_void_once_one_is_withdrawn() {
    let mut table = opened();
    table.rule(MovedStone, Warning, Some(Black)).unwrap();
    table.rule(RemovedStones, Warning, Some(Black)).unwrap();
    table.assert_ended("W+F", Ending::Foul);
    appeal(&mut table, Black).unwrap();
    table.rule(Appeal, Pardon, Some(Black)).unwrap();
    table.assert_ended("Void", Ending::Replay);
}

#[test]
fn the_referee_can_forfeit_a_player_who_never_came() {
    for (colors, against, seat, outcome) in [
        (Colors::Black(Seat::First), Some(White), None, "B+F"),
        (Colors::Black(Seat::Second), None, Some(Seat::Second), "W+F"),
        (Colors::Lot, Some(Black), None, "W+F"),
        (Colors::Nigiri, None, Some(Seat::Second), "B+F"),
    ] {
        // Also once the game has been given up as abandoned.
        for wait in [0.0, WEEK] {
            let mut settings = settings(tianyuan_rules::Preset::Chinese);
            settings.colors = colors;
            let mut table = Table::empty(settings, 0);
            table.act(FIRST, Act::Join { name: "Gu".into() }).unwrap();
            table.wait(wait);
            let mut ruling = table.draft(Other, Loss, against);
            ruling.against_seat = seat;
            table.give(ruling).unwrap();
            table.assert_ended(outcome, Ending::Ruling);
            assert_eq!(table.color_of(Seat::First), table.result().unwrap().0.winner());
            assert!(table.act(SECOND, Act::Join { name: "Lee".into() }).is_err());
        }
    }
}

#[test]
fn the_referee_can_correct_a_result_that_nobody_has_appealed() {
    let mut table = opened();
    table.by(White, Act::Resign).unwrap();
    table.rule(Other, Loss, Some(Black)).unwrap();
    table.assert_ended("W+F", Ending::Ruling);
    let mut ruling = table.draft(Other, Decision::Correct, None);
    assert_eq!(invalid(table.give(ruling.clone())), "result");
    ruling.result = "B+3.5".parse().ok();
    table.give(ruling).unwrap();
    table.assert_ended("B+3.5", Ending::Ruling);
}

#[test]
fn every_warning_ruling_and_appeal_is_recorded_with_the_game() {
    let mut table = opened();
    let before = table.event_count();
    table.rule(MovedStone, Warning, Some(Black)).unwrap();
    appeal(&mut table, Black).unwrap();
    table.rule(Appeal, Restore, None).unwrap();
    table.rule(BoardUpset, Draw, None).unwrap();
    assert_eq!((table.minutes(), table.minutes().len()), (&table.events[before..], 5));
}
