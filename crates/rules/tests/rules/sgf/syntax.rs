//! The many ways to write down the same game.

use tianyuan_rules::Color::Black;
use tianyuan_rules::{Record, sgf};

use super::{mentions, moves, read, stones};
use crate::diagram::{amount, size};

const PLAIN: &str = "(;GM[1]SZ[9]KM[6.5]RU[Japanese]AB[aa]AW[ia]\n;B[cg]\n;W[gc]C[good]\n;B[])";

#[test]
fn coordinates_count_from_the_top_left() {
    let record = read(PLAIN);
    assert_eq!(moves(&record), "B C3, W G7, B pass");
    assert_eq!(stones(&record, Black), "A9");
    assert_eq!((record.start.size(), record.komi), (size("9"), Some(amount(6.5))));
    assert!(record.warnings.is_empty(), "{:?}", record.warnings);
}

#[test]
fn the_board_is_19x19_unless_it_says_otherwise_and_may_be_a_rectangle() {
    assert_eq!(moves(&read("(;B[dd])")), "B D16");
    assert_eq!(moves(&read("(;SZ[5:3];B[ea];W[ac])")), "B E3, W A1");
}

#[test]
fn line_ends_spacing_and_letter_case_do_not_matter() {
    for text in [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace('\n', ""),
        PLAIN.replace('[', " \t[").replace(']', "]\n ").replace(';', " ; "),
        PLAIN.replace('[', "[ ").replace(']', " ]"),
        PLAIN.replace(';', "\u{a0};\u{3000}"),
        PLAIN.replace("cg", "c\ng"),
        PLAIN.to_lowercase(),
        PLAIN.to_uppercase(),
    ] {
        assert_eq!(read(&text), read(PLAIN), "{text}");
    }
}

#[test]
fn the_long_names_of_ff1_are_understood() {
    let old = "(;GaMe[1]SiZe[9]KoMi[6.5]RUles[Japanese]AddBlack[aa]AddWhite[ia]BlackRank[2d]
               ;Black[cg]BlackLeft[30];White[gc]Comment[good];Black[tt])";
    assert_eq!(read(old), read(PLAIN));
}

#[test]
fn properties_may_come_in_any_order_and_unknown_ones_are_skipped() {
    let text = "(;AW[ia]AB[aa]XX[1][2]RU[Japanese]KM[6.5]SZ[9];BL[9]B[cg];LB[aa:1]W[gc];B[])";
    assert_eq!(read(text), read(PLAIN));
}

#[test]
fn the_root_may_lack_its_semicolon() {
    assert_eq!(read(PLAIN.replacen(';', "", 1)), read(PLAIN));
}

#[test]
fn text_around_the_game_is_skipped() {
    let mail = format!("Subject: our game (see[1]) :-)\n\n{PLAIN}\n\nThanks (again); bye\n\u{1a}");
    assert_eq!(read(mail), read(PLAIN));
}

#[test]
fn a_pass_is_empty_or_tt_where_tt_is_not_a_point() {
    assert_eq!(moves(&read("(;SZ[19];B[];W[tt])")), "B pass, W pass");
    assert_eq!(moves(&read("(;SZ[21];B[];W[tt])")), "B pass, W U2");
}

#[test]
fn a_comment_may_hold_what_looks_like_sgf() {
    let record = read(r"(;SZ[9]C[try (;B[aa\]) or \\];B[cg]C[;W[bb\])])");
    assert_eq!(moves(&record), "B C3");
}

#[test]
fn a_bracket_left_unescaped_in_a_comment_is_a_warning() {
    let record = read("(;SZ[9];B[cg]C[ann [3d]: hello];W[gc])");
    assert_eq!(moves(&record), "B C3, W G7");
    assert!(mentions(&record.warnings, "not escaped"));
}

#[test]
fn the_main_line_takes_the_first_branch_everywhere() {
    let record =
        read("(;SZ[9];B[aa](;W[bb](;B[cc];W[dd])(;B[ee]AB[ff]))(;W[gg]KM[9](;B[nonsense])))");
    assert_eq!(moves(&record), "B A9, W B8, B C7, W D6");
    assert_eq!(record.komi, None);
}

#[test]
fn every_move_of_the_longest_game_may_be_nested() {
    let record = read(format!("(;SZ[9]{}{}", "(;B[](;W[]".repeat(10_000), ")".repeat(20_001)));
    let replay = record.replay();
    assert_eq!((replay.game.move_count(), replay.illegal), (20_000, None));
}

#[test]
fn a_collection_gives_each_game_in_turn() {
    let text = "(;SZ[9];B[aa](;W[bb])(;W[cc]))\nround two\n(;SZ[5];B[aa])(;)";
    let games: Vec<Record> = sgf::read(text.as_bytes()).map(Result::unwrap).collect();
    assert_eq!(Vec::from_iter(games.iter().map(moves)), ["B A9, W B8", "B A5", ""]);
}

#[test]
fn in_a_file_a_move_after_two_passes_resumes_play() {
    let replay = read("(;SZ[9];B[cg];W[];B[];W[gc])").replay();
    assert_eq!((replay.illegal, replay.game.is_over()), (None, false));
}

#[test]
fn an_illegal_move_is_read_and_only_the_replay_stops_at_it() {
    for (last, reason) in [("W[cg]", "occupied"), ("W[jj]", "off-board"), ("W[zz]", "off-board")] {
        let record = read(format!("(;SZ[9];B[cg];{last};B[aa])"));
        let replay = record.replay();
        let offense = replay.illegal.unwrap();
        assert_eq!((offense.number, offense.cause.reason()), (2, reason));
        assert_eq!((record.moves.len(), replay.game.move_count()), (3, 1));
    }
}
