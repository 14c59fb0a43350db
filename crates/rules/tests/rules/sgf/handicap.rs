//! The ways to write a handicap.

use tianyuan_rules::Color::{Black, White};

use super::{mentions, read, stones};

#[test]
fn handicap_stones_may_be_set_up_or_played_or_only_counted() {
    for opening in [
        "HA[2]AB[dp][pd]",
        "HA[2];AB[dp][pd]",
        "HA[2];B[dp];B[pd]",
        "HA[2];B[dp];W[];B[pd]",
        "HA[2]",
        "HA[2.0]",
        "AB[dp][pd]",
        "HA[0];B[dp];B[pd]",
    ] {
        let record = read(format!("(;{opening};W[dd])"));
        let replay = record.replay();
        assert_eq!((record.handicap, replay.illegal), (2, None), "{opening}");
        assert_eq!(replay.game.position().stones(Black).to_string(), "Q16 D4", "{opening}");
    }
}

#[test]
fn placing_a_handicap_is_not_moving_twice() {
    for opening in ["HA[3];B[dp];B[pd];B[pp]", "HA[3];B[dp];W[];B[pd];W[];B[pp]"] {
        let warnings = read(format!("(;RU[Chinese]KM[0]{opening};W[dd])")).replay().warnings;
        assert!(warnings.is_empty(), "{opening}: {warnings:?}");
    }
}

#[test]
fn white_is_to_move_after_handicap_stones() {
    assert_eq!(read("(;HA[2]AB[dp][pd])").replay().game.to_move(), White);
}

#[test]
fn stones_that_had_to_be_placed_or_recognised_are_a_warning() {
    assert!(mentions(&read("(;HA[2];W[dd])").warnings, "Q16 D4"));
    assert!(mentions(&read("(;AB[dp][pd];W[dd])").warnings, "handicap"));
}

#[test]
fn six_stones_go_on_the_top_and_bottom_if_the_game_needs_the_sides() {
    assert_eq!(stones(&read("(;HA[6];W[jj])"), Black), "D16 Q16 D10 Q10 D4 Q4");
    assert_eq!(stones(&read("(;HA[6];W[dj])"), Black), "D16 K16 Q16 D4 K4 Q4");
}

#[test]
fn a_handicap_of_one_is_the_first_move_without_komi() {
    let record = read("(;HA[1];B[dp];W[dd])");
    assert_eq!((record.handicap, stones(&record, Black).as_str()), (1, ""));
    assert_eq!(record.replay().komi.halves(), 0);
}

#[test]
fn a_count_that_the_stones_do_not_bear_out_gives_way_to_them() {
    for (text, handicap) in [
        ("(;HA[4]AB[dp][pd];W[dd])", 2),
        ("(;HA[2];B[dp];W[dd])", 0),
        ("(;HA[many];B[dp];W[dd])", 0),
    ] {
        let record = read(text);
        assert_eq!(record.handicap, handicap, "{text}");
        assert!(mentions(&record.warnings, "HA"), "{text}");
    }
}

#[test]
fn a_problem_with_stones_of_both_colours_has_no_handicap() {
    assert_eq!(read("(;AB[aa][bb][cc]AW[dd];W[ee])").handicap, 0);
}
