//! Long cycles, which the referee finds without being asked.

use tianyuan_rules::Color::White;
use tianyuan_rules::Preset::{self, Chinese, ChineseTournament, Japanese, Korean, Stone};
use tianyuan_rules::referee::Decision::{Draw, Loss, Replay};
use tianyuan_rules::referee::Incident::LongCycle;
use tianyuan_rules::referee::{Act, Ending};

use super::table::{Table, illegal, invalid, settings};

const TRIPLE_KO: &str = "
    . X O .
    X O . O
    . X O .
    . X O .
    X . X O
    . X O .
    . X O .
    X O . O
    . X O .";
const ROUND: &str = "C8 B5 C2 B8 C5 B2";

fn after_one_round(preset: Preset) -> Table {
    let mut table = Table::arranged(settings(preset), TRIPLE_KO);
    table.play(ROUND);
    table
}

#[test]
fn a_triple_ko_is_announced_when_it_closes() {
    for preset in [ChineseTournament, Japanese, Stone] {
        let table = after_one_round(preset);
        assert_eq!(table.events.last().unwrap().act, Act::Cycle, "{preset:?}");
        assert_eq!((table.is_in_cycle(), table.result()), (true, None), "{preset:?}");
    }
}

#[test]
fn a_triple_ko_in_which_neither_yields_is_a_draw_or_has_no_result() {
    for (preset, outcome) in
        [(ChineseTournament, "0"), (Japanese, "Void"), (Korean, "Void"), (Stone, "Void")]
    {
        let mut table = after_one_round(preset);
        table.play(ROUND);
        table.assert_ended(outcome, Ending::Cycle);
    }
}

#[test]
fn so_is_a_quadruple_ko() {
    let rows = format!(". X O .\nX . X O\n. X O .{TRIPLE_KO}");
    let mut table = Table::arranged(settings(ChineseTournament), &rows);
    let round = "C8 B11 C2 B5 C11 B8 C5 B2";
    table.play(round);
    assert!(table.is_in_cycle());
    table.play(round);
    table.assert_ended("0", Ending::Cycle);
}

/// Each side in turn gives up two stones.
#[test]
fn so_is_eternal_life() {
    let rows = "
        . . . . . .
        X X X X O O
        X X O O . X";
    let mut table = Table::arranged(settings(ChineseTournament), rows);
    let round = "E1 D1 F1 C1";
    table.play(round);
    assert!(table.is_in_cycle());
    table.play(round);
    table.assert_ended("0", Ending::Cycle);
}

#[test]
fn the_game_goes_on_if_a_player_yields() {
    for preset in [ChineseTournament, Japanese, Stone] {
        let mut table = after_one_round(preset);
        table.play("C8 B5 C2 B8 C5 D1");
        assert_eq!((table.is_in_cycle(), table.result()), (false, None), "{preset:?}");
        assert!(table.rule(LongCycle, Draw, None).is_err());
    }
}

#[test]
fn the_referee_may_rule_a_cycle_a_draw_or_a_replay_and_nothing_else() {
    for (decision, outcome, ending) in
        [(Draw, "0", Ending::Ruling), (Replay, "Void", Ending::Replay)]
    {
        let mut table = after_one_round(ChineseTournament);
        assert_eq!(invalid(table.rule(LongCycle, Loss, Some(White))), "decision");
        table.rule(LongCycle, decision, None).unwrap();
        table.assert_ended(outcome, ending);
    }
}

#[test]
fn a_drawn_cycle_may_still_be_ruled_a_replay() {
    let mut table = after_one_round(ChineseTournament);
    table.play(ROUND);
    table.rule(LongCycle, Replay, None).unwrap();
    table.assert_ended("Void", Ending::Replay);
}

#[test]
fn under_plain_superko_the_cycle_cannot_close_and_trying_is_no_foul() {
    let mut settings = settings(Chinese);
    settings.tournament = true;
    let mut table = Table::arranged(settings, TRIPLE_KO);
    table.play("C8 B5 C2 B8 C5");
    assert_eq!(illegal(table.try_move(White, "B2")), "superko");
}

#[test]
fn sending_two_and_returning_one_does_not_void_a_game() {
    let mut table = Table::arranged(settings(Japanese), ". . . .\nX O O .\n. X . O");
    table.play(&"C1 A1 B1 pass ".repeat(4));
    assert_eq!((table.is_in_cycle(), table.result()), (false, None));
}
