//! Tygem's GIB, WBaduk's NGF and Pandanet's UGF.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::{Record, sgf};

use super::{moves, read, stones};

const GIB: &str = r"\HS
\[GAMEWHITENAME=mina [a] (2D)\]
\[GAMEBLACKNAME=jun(1K)\]
\[GAMEINFOMAIN=GTYPE:0,GRLT:1,ZIPSU:35,DUM:0,GONGJE:5,TCNT:3\]
\[GAMEINFOSUB=GNAME:Free,GDATE:2021- 3- 7-10-00-00\]
\HE
\GS
2 1 0
5 0 &4
INI 0 1 3 &4
STO 0 2 2 16 15
SKI 0 3
STO 0 4 2 2 5
\GE
";

const NGF: &str = "Rated game
19
mina [a]   2D*
jun        1K
www.cyberoro.com
3
0
0.5
20210307 [10:00]
5
Black loses by 3.5!
3
PMABWRQQR
PMACBAAAA
PMADWDGGD
";

const UGF: &str = "[Header]
Rule=JPN
Size=19
Hdcp=3,0.50
Winner=W,3.50
Date=2021/03/07,10:00:00
CoordinateType=IGS
PlayerB=jun,1k,,
PlayerW=mina [a],2d,,
[Data]
DD,B1,0,0
PP,B1,0,0
DP,B1,0,0
QD,W1,1,0
YA,B1,2,0
CN,W1,3,0
";

fn summary(record: &Record) -> String {
    let (result, komi) = (record.result.unwrap(), record.komi.unwrap());
    let (black, white) = (&record.players[Black], &record.players[White]);
    let (handicap, stones, moves) = (record.handicap, stones(record, Black), moves(record));
    format!("{black} v {white}, {result}, komi {komi}, {handicap} on {stones}: {moves}")
}

#[test]
fn one_game_reads_the_same_from_each_server_however_it_is_saved() {
    let expected = "jun v mina [a], W+3.5, komi 0.5, 3 on D16 Q16 D4: W R4, B pass, W C14";
    for (text, rules) in [(GIB, "korean"), (NGF, "korean"), (UGF, "japanese")] {
        let ends = ["\n", "\r\n", "\r", " \n", "\n\n"].map(|end| text.replace('\n', end));
        for saved in ends.into_iter().chain([format!("\u{feff}\n{text}"), text.trim().into()]) {
            let record = read(&saved);
            assert_eq!(summary(&record), expected, "{saved}");
            assert_eq!(record.rules.unwrap().name(), rules);
            let written = sgf::write(&record);
            assert!(written.contains("DT[2021-03-07]") && written.contains("BR[1"), "{written}");
            assert_eq!(summary(&read(written)), expected);
        }
    }
}

#[test]
fn an_even_game_of_wbaduk_has_half_a_point_more_komi_than_it_says() {
    let record = read(NGF.replace("\n3\n0\n0.5\n", "\n0\n0\n6\n"));
    assert_eq!(record.komi.unwrap().to_string(), "6.5");
}

#[test]
fn an_older_ngf_file_has_another_header_and_comments() {
    let text = "GICup\nGImina 2D\nGIjun 1K\nGI\nGI\nGI2006-9-5\nGI19\nGI0\nGI0\nGI6\nGI1\nPMABBREER\nGI1\nIDB[1] A good start[EndTxt]";
    assert!(sgf::write(&read(text)).contains(";B[qd]C[A good start]"));
}

#[test]
fn ugf_counts_its_rows_from_the_top_unless_it_says_igs() {
    assert_eq!(moves(&read(UGF.replace("=IGS", "=JPN"))), "W R16, B pass, W C6");
}

#[test]
fn ugf_keeps_comments_labels_and_the_variations_of_a_review() {
    let rest = "[Figure]\n.Text,1\nSolid.\n.#,3,3,a\n.EndText\n[ReviewNode]\nNODE,1,0,0,0\nNODE,2,2,17,4\n\
                VARIATION,\nNODE,5,1,3,3\nVARIATIONEND,\nNODE,3,1,20,20\n[ReviewComment]\n.Comment,5\njun [1k]: better";
    let written = sgf::write(&read(format!("{UGF}{rest}")));
    assert!(
        written
            .ends_with(";W[qp]C[Solid.]LB[cq:a]\n(;B[]\n;W[cf])\n(;B[cq]C[jun [1k\\]: better]))\n"),
        "{written}"
    );
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    for (text, line, words) in [
        (GIB.replace("\\GE\n", ""), 13, "ends inside a game"),
        (GIB.replace("2 16 15", "2 16"), 11, "a row"),
        (GIB.replace("0 1 3 &4", "0 1 12 &4"), 10, "handicap"),
        (GIB.replace("GONGJE:5", "GONGJE:63"), 4, "komi"),
        (GIB.repeat(2), 21, "a second game"),
        (NGF.replace("PMADWDGGD\n", ""), 12, "ends after 2"),
        (NGF.replace("PMACBAAAA\n", ""), 14, "move 2 should come next"),
        (NGF.replace("\n19\n", "\n99\n"), 2, "board limit"),
        (NGF.replace("\n5\n", "\n"), 11, "header"),
        (UGF.replace("QD,W1", "QD,X1"), 14, "B or W"),
        (UGF.replace("QD,W1", "VD,W1"), 14, "off the 19x19 board"),
        (UGF.replace("YA,B1,2,0\n", ""), 15, "move 2 should come next"),
        (UGF[..40].into(), 5, "[Data]"),
    ] {
        let error = sgf::read_one(text.as_bytes()).expect_err(&text);
        assert!(error.line() == line && error.to_string().contains(words), "{error}\n{text}");
    }
}
