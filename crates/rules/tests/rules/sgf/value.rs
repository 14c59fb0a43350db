//! Each server's way of writing rules, komi, results and names.

use tianyuan_rules::Color::{Black, White};

use super::{mentions, read};
use crate::diagram::amount;

#[test]
fn komi_in_points_needs_no_warning() {
    for (written, komi) in [
        ("6.5", 6.5),
        ("6.50", 6.5),
        ("6,5", 6.5),
        ("0", 0.0),
        ("-5", -5.0),
        ("6½", 6.5),
        ("6 1/2", 6.5),
        ("６．５", 6.5),
        ("6目半", 6.5),
        ("7.5 points", 7.5),
    ] {
        let record = read(format!("(;KM[{written}])"));
        assert_eq!(record.komi, Some(amount(komi)), "{written}");
        assert!(record.warnings.is_empty(), "{:?}", record.warnings);
    }
}

#[test]
fn komi_that_may_be_in_another_unit_comes_with_a_warning() {
    for (root, komi) in [
        ("RU[Chinese]KM[3.75]", 7.5),
        ("RU[Chinese]KM[2.75子]", 5.5),
        ("RU[Chinese]KM[375]", 7.5),
        ("KM[375]", 7.5),
        ("KM[375.00]", 7.5),
        ("KM[3¾]", 7.5),
        ("KM[3又3/4子]", 7.5),
        ("KM[100]", 100.0),
        ("AP[foxwq]RU[Chinese]KM[350]", 7.0),
        ("AP[foxwq]RU[Chinese]KM[750]", 7.5),
        ("RU[Japanese]KM[650]", 6.5),
        ("AP[GNU Go:3.8]RU[Japanese]KM[50]AP[foxwq]", 0.5),
    ] {
        let record = read(format!("(;{root})"));
        assert_eq!(record.komi, Some(amount(komi)), "{root}");
        assert!(mentions(&record.warnings, "komi"), "{root}");
    }
}

#[test]
fn a_default_that_stands_in_is_said_aloud() {
    for (root, rules, komi, warnings) in [
        ("RU[jp]KM[0]", "japanese", 0.0, 0),
        ("RU[jp]", "japanese", 6.5, 1),
        ("RU[nz]KM[]", "new-zealand", 7.0, 1),
        ("RU[cn]HA[2]AB[dp][pd]", "chinese", 0.0, 1),
        ("RU[us]HA[2]AB[dp][pd]", "aga", 0.5, 1),
        ("KM[2.5]", "chinese", 2.5, 1),
        ("", "chinese", 7.5, 2),
    ] {
        let replay = read(format!("(;{root})")).replay();
        assert_eq!((replay.game.rules().name(), replay.komi), (rules, amount(komi)), "{root}");
        assert_eq!(replay.warnings.len(), warnings, "{:?}", replay.warnings);
    }
}

#[test]
fn unknown_rules_are_a_warning() {
    let record = read("(;RU[house])");
    assert_eq!(record.rules, None);
    assert!(mentions(&record.warnings, "house"));
}

#[test]
fn of_two_komis_the_first_is_used() {
    let record = read("(;KM[6.5];KM[7.5])");
    assert_eq!(record.komi, Some(amount(6.5)));
    assert!(mentions(&record.warnings, "twice"));
    assert!(read("(;KM[6.5];KM[6.5])").warnings.is_empty());
}

fn result(written: &str) -> Option<String> {
    read(format!("(;RE[{written}])")).result.map(|outcome| outcome.to_string())
}

#[test]
fn a_result_may_be_in_words() {
    for (written, meaning) in [
        ("B+3.50", "B+3.5"),
        ("W+Resign", "W+R"),
        ("Jigo", "0"),
        ("Void", "Void"),
        ("White wins by 2.5 points", "W+2.5"),
        ("Black won on time", "B+T"),
        ("黑中盘胜", "B+R"),
        ("白胜0.25子", "W+0.5"),
        ("和棋", "0"),
        ("白3目半勝ち", "W+3.5"),
        ("黒中押し勝ち", "B+R"),
        ("無勝負", "Void"),
        ("백 불계승", "W+R"),
        ("흑 2집반승", "B+2.5"),
    ] {
        assert_eq!(result(written).as_deref(), Some(meaning), "{written}");
    }
}

#[test]
fn a_result_that_names_no_winner_is_left_out() {
    for written in ["", "?", "adjourned"] {
        assert_eq!(result(written), None, "{written}");
    }
}

#[test]
fn a_result_that_names_the_loser_does_not_make_it_the_winner() {
    // Black lost; Black resigned; Black ran out of time; Black resigned.
    for written in ["黑中盘负", "黑认输", "黑超时", "黒投了"] {
        assert!(!result(written).unwrap_or_default().starts_with('B'), "{written}");
    }
}

#[test]
fn a_name_loses_its_escapes_and_line_breaks() {
    let record = read("(;PB[a\\]b\\\\c\\:d]PW[one\\\r\nword\r\nand\ttwo])");
    assert_eq!(record.players[Black], r"a]b\c:d");
    assert_eq!(record.players[White], "oneword and two");
}

#[test]
fn a_server_may_have_its_own_way_to_give_rules_and_komi() {
    let record = read("(;US[Brought to you by IGS PANDANET]KM[?];B[aa])");
    assert_eq!((record.rules.unwrap().name(), record.komi), ("japanese", None));
    assert_eq!(read("(KO[黒6目半];B[aa])").komi, Some(amount(6.5)));
}

#[test]
fn a_tygem_komi_that_is_guessed_or_ignored_warns() {
    let lost_letter = read("(KO[?6目半];B[aa])");
    assert!(lost_letter.komi == Some(amount(6.5)) && mentions(&lost_letter.warnings, "by Black"));
    let reversed = read("(KO[白6目半];B[aa])");
    assert!(reversed.komi.is_none() && mentions(&reversed.warnings, "ignored"));
}

#[test]
fn an_option_of_katagos_that_is_not_counted_leaves_the_others_in_force() {
    for options in ["taxNONEsui1button1", "taxSEKIsui1"] {
        let record = read(format!("(;RU[koSIMPLEscoreAREA{options}])"));
        assert!(record.rules.unwrap().suicide && mentions(&record.warnings, "not counted"));
    }
}

#[test]
fn a_stale_encoding_swallows_no_property_of_a_file_saved_again_as_utf8() {
    let record = read("(;CA[Shift_JIS]PB[Weiß]KM[6.5])");
    assert_eq!((record.players[Black].as_str(), record.komi), ("Weiß", Some(amount(6.5))));
}
