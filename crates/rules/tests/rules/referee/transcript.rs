//! A refereed game as a whole record.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::Chinese;
use tianyuan_rules::referee::{Act, Decision, Incident, TimeControl, Transcript};
use tianyuan_rules::sgf;

use super::EYE;
use super::table::{Table, secs, settings};

fn written(table: &Table) -> String {
    let transcript = Transcript::of(*table.settings(), &table.events).unwrap();
    let text = sgf::write_annotated(&transcript.record, &transcript.annotations);
    assert_eq!(sgf::read_text(&text).unwrap().moves, table.moves());
    text.replace('\n', "")
}

#[test]
fn each_move_has_its_time_left_and_in_overtime_its_periods_or_stones() {
    let (main, period) = (secs(20), secs(10));
    for (time, root, moves) in [
        (
            TimeControl::Fischer { main, increment: period, most: None },
            "TM[20]OT[10 fischer]",
            "BL[28.5];W[cg]WL[25]",
        ),
        (
            TimeControl::Japanese { main: secs(2), period, periods: 3 },
            "TM[2]OT[3x10 byo-yomi]",
            "BL[0.5];W[cg]WL[10]OW[3]",
        ),
        (
            TimeControl::Canadian { main: secs(2), period, stones: 5 },
            "TM[2]OT[5/10 Canadian]",
            "BL[0.5];W[cg]WL[7]OW[4]",
        ),
    ] {
        let mut table = Table::timed(time);
        table.play_after(1.5, "E5");
        table.play_after(5, "C3");
        assert!(written(&table).ends_with(&format!("{root};B[ee]{moves})")), "{}", written(&table));
    }
}

#[test]
fn two_clocks_are_put_in_words() {
    let mut settings = settings(Chinese);
    settings.second_time = Some(TimeControl::Absolute { main: secs(90) });
    assert!(
        written(&Table::seated(settings))
            .ends_with("GC[Black has no clock. White has 90 seconds.])")
    );
}

#[test]
fn fouls_rulings_and_appeals_stand_at_their_moves_even_if_those_are_taken_back() {
    let mut table = Table::tournament_at(EYE);
    table.try_move(Black, "A3").unwrap();
    table.play("D1");
    table.rule(Incident::DroppedStone, Decision::TakeBack, Some(White)).unwrap();
    table
        .by(White, Act::Appeal { event: table.minutes()[1].number, reason: "a ] b".into() })
        .unwrap();
    let comments = [
        "Foul: Black plays A3, a forbidden point, and loses the turn.",
        "Ruling 1 (dropped stone, White): take back. Reason: seen by the referee",
        "White appeals. Reason: a \\] b",
    ];
    assert!(
        written(&table).ends_with(&format!(";B[]C[{}])", comments.concat())),
        "{}",
        written(&table)
    );
}
