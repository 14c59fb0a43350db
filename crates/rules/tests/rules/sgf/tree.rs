//! What a record has no field for is written back whole.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::sgf;

use super::{mentions, moves, read};
use crate::diagram::at;

const ROOT: &str =
    concat!("(;FF[4]GM[1]CA[UTF-8]AP[Tianyuan:", env!("CARGO_PKG_VERSION"), "]SZ[9]");
const ANNOTATED: &str = r"(;SZ[9]EV[Cup]XY[own];B[ee]C[a \] b\\]LB[aa:x\:y][bb:z]
    (;W[cc]TR[cc];B[gg](;W[gc])(;W[cg]N[Or]))(;W[dd]BM[2]))";

fn rewritten(text: &str) -> String {
    sgf::write(&read(text)).replace('\n', "").strip_prefix(ROOT).unwrap().into()
}

#[test]
fn variations_comments_marks_and_game_information_are_kept() {
    let expected = r"EV[Cup]XY[own];B[ee]C[a \] b\\]LB[aa:x\:y][bb:z](;W[cc]TR[cc];B[gg](;W[gc])(;W[cg]N[Or]))(;W[dd]BM[2]))";
    assert_eq!(rewritten(ANNOTATED), expected);
    let once = sgf::write(&read(ANNOTATED));
    assert_eq!(sgf::write(&read(&once)), once);
}

#[test]
fn old_and_careless_forms_come_out_as_standard_ones() {
    assert_eq!(
        rewritten("(SiZe[9]KO[6.5]RE[白3目半勝ち]PL[X];Black[EE]W[tt]Comment[me [3d]: hi])"),
        r"RU[Korean]KM[6.5]RE[W+3.5];B[ee];W[]C[me [3d\]: hi])"
    );
    assert_eq!(rewritten("(;SZ[9]HA[2];W[ee])"), "HA[2]AB[gc][cg]PL[W];W[ee])");
}

#[test]
fn moves_that_go_another_way_leave_the_old_ones_as_a_variation() {
    let mut record = read(ANNOTATED);
    record.truncate(2);
    let cut = sgf::write(&record);
    record.moves.extend([(Black, at("A1")), (White, at("A2"))]);
    for (written, line) in [(cut, "B E5, W C7"), (sgf::write(&record), "B E5, W C7, B A1, W A2")] {
        assert_eq!(moves(&read(&written)), line);
        assert!(written.contains("(;B[gg]") && written.contains("N[Or]"), "{written}");
    }
}

#[test]
fn a_hundred_thousand_nested_variations_are_written_without_recursion() {
    let text = format!("(;SZ[9]{}{})", "(;)(;".repeat(100_000), ")".repeat(100_000));
    assert_eq!(sgf::write(&read(text)).matches('(').count(), 200_001);
}

#[test]
fn a_bracket_in_any_text_refuses_nothing() {
    for property in ["US", "PC", "SO", "AN", "BT", "RO", "N", "OWN", "RE", "DT"] {
        for text in ["a[2k]", "[a] (b)", "x (a [b])", "a]b", "[a]; [b] c", "a [b] see[1]"] {
            let record = read(format!("(;SZ[9]{property}[{text}]KM[3];B[aa]{property}[{text}])"));
            assert_eq!(
                (moves(&record), record.komi.unwrap().to_string()),
                ("B A9".into(), "3".into()),
                "{text}"
            );
        }
    }
}

#[test]
fn a_player_to_move_who_is_no_colour_is_ignored() {
    let record = read("(;SZ[9]PL[red];B[aa])");
    assert!(mentions(&record.warnings, "PL") && moves(&record) == "B A9");
}

#[test]
fn game_information_that_says_more_than_we_read_is_kept() {
    for facts in [
        "RU[Tibetan]",
        "RE[B+3.5 (moves after 200 lost)]",
        "RE[B+ by dispute]",
        "DT[1998]RD[x]EV[Cup]TE[y]",
    ] {
        assert_eq!(rewritten(&format!("(;SZ[9]{facts})")), format!("{facts})"));
    }
    assert_eq!(read("(;RE[B+3.5 (moves after 200 lost)])").result, "B+3.5".parse().ok());
    assert_eq!(read("(;RE[Black\u{a0}wins\u{a0}by\u{a0}2.5])").result, "B+2.5".parse().ok());
    assert_eq!(rewritten("(;SZ[9]C[[a][b] c])"), r"C[[a\][b\] c])");
}

#[test]
fn a_comment_may_end_in_a_quotation_of_sgf() {
    for comment in ["see (;GM[1", "then ;W[cc", "or ;B[cc"] {
        let record = read(format!("(;SZ[9];B[aa]C[{comment}];W[bb])"));
        assert!(
            moves(&record) == "B A9, W B8" && mentions(&record.warnings, "missing"),
            "{comment}"
        );
    }
    assert_eq!(rewritten("(;SZ[9]C[then ;W[cc])"), r"C[then ;W\[cc])");
    assert!(sgf::read_text("(;SZ[9];B[aa]C[good ;W[cc];B[bb])").is_err());
}

#[test]
fn a_broken_game_hides_none_whose_root_starts_with_a_comment() {
    let games = sgf::read(b"(;SZ[9];B[aa] (;C[hello]SZ[5];B[aa]) (;SZ[7])");
    assert_eq!(Vec::from_iter(games.map(|game| game.is_ok())), [false, true, true]);
}

#[test]
fn writing_a_record_neither_gives_it_rules_nor_changes_those_that_were_inferred() {
    for text in ["(;TE[韓国棋院])", "(;RU[Tibetan]KO[6.5])", "(;RU[?]KM[6.5]RE[黑胜1又3/4子])"]
    {
        let name = |text: &str| read(text).rules.map(|rules| rules.name());
        assert_eq!(name(&sgf::write(&read(text))), name(text), "{text}");
    }
}

#[test]
fn a_point_that_is_set_up_twice_in_a_node_is_written_as_it_was_read() {
    let record = read("(;SZ[9]AB[aa]AW[ba:ca]AE[da]AB[ba][da];W[ee])");
    assert_eq!(read(sgf::write(&record)).start, record.start);
    assert_eq!(record.start.stones(White).len(), 1);
}

#[test]
fn a_node_of_two_moves_and_an_empty_variation_are_written_as_they_were_read() {
    for text in ["(;SZ[9];B[aa]W[bb]AW[cc])", "(;SZ[9];B[aa]();W[bb])", "(;SZ[9]()B[aa])"] {
        let (record, again) = (read(text), read(sgf::write(&read(text))));
        assert_eq!((again.start, again.moves), (record.start, record.moves), "{text}");
    }
}
