//! Files that are not plain UTF-8.

use encoding_rs::{BIG5, EUC_KR, Encoding, GB18030, SHIFT_JIS, WINDOWS_1252};
use tianyuan_rules::Color::Black;
use tianyuan_rules::Record;

use super::{mentions, moves, read};

/// An encoding, its name in `CA`, a player and a comment.
fn languages() -> [(&'static Encoding, &'static str, &'static str, &'static str); 5] {
    [
        (GB18030, "gb2312", "王小明", "这盘棋黑方在中盘的时候下出了好手，白方只好认输。"),
        (BIG5, "Big5", "陳大文", "這盤棋黑方在中盤的時候下出了好手，白方只好認輸。"),
        (
            SHIFT_JIS,
            "Shift_JIS",
            "山田太郎",
            "この碁は黒が中盤で良い手を打ったので、白は投了しました。",
        ),
        (
            EUC_KR,
            "EUC-KR",
            "김철수",
            "이 바둑은 흑이 중반에 좋은 수를 두어서 백이 돌을 거두었습니다.",
        ),
        (WINDOWS_1252, "ISO-8859-1", "René Müller", "Une très belle partie, gagnée à la fin."),
    ]
}

fn game(root: &str, player: &str, comment: &str) -> String {
    format!("(;{root}SZ[9]PB[{player}];B[cg]C[{comment}];W[gc])")
}

fn encode(encoding: &'static Encoding, text: &str) -> Vec<u8> {
    let (bytes, _, unmappable) = encoding.encode(text);
    assert!(!unmappable, "{text} is not all in {}", encoding.name());
    bytes.into_owned()
}

#[track_caller]
fn assert_whole(record: &Record, player: &str) {
    assert_eq!(record.players[Black], player, "{:?}", record.warnings);
    assert_eq!(moves(record), "B C3, W G7", "{player}");
}

#[test]
fn a_declared_encoding_needs_no_guess() {
    for (encoding, label, player, comment) in languages() {
        let record = read(encode(encoding, &game(&format!("CA[{label}]"), player, comment)));
        assert_whole(&record, player);
        assert!(record.warnings.is_empty(), "{:?}", record.warnings);
    }
}

#[test]
fn a_missing_or_unknown_declaration_is_made_up_for_with_a_warning() {
    for (encoding, _, player, comment) in languages() {
        for root in ["", "CA[no such thing]"] {
            let record = read(encode(encoding, &game(root, player, comment)));
            assert_whole(&record, player);
            assert!(mentions(&record.warnings, "guessed"), "{root} {:?}", record.warnings);
        }
    }
}

#[test]
fn a_file_converted_to_utf8_may_keep_its_old_declaration() {
    for (_, label, player, comment) in languages() {
        assert_whole(&read(game(&format!("CA[{label}]"), player, comment)), player);
    }
}

#[test]
fn the_second_byte_of_a_character_may_be_a_backslash_or_a_bracket() {
    let [chinese, traditional, japanese, ..] = languages();
    for ((encoding, label, player, comment), endings) in
        [(chinese, "誟誠誡"), (traditional, "加功包"), (japanese, "ー能江")]
    {
        for (ending, trail) in endings.chars().zip(*br"[\]") {
            let player = format!("{player}{ending}");
            assert_eq!(encode(encoding, &player).last(), Some(&trail));
            for root in [format!("CA[{label}]"), String::new()] {
                let text = game(&root, &player, &format!("{comment}{ending}"));
                assert_whole(&read(encode(encoding, &text)), &player);
            }
        }
    }
}

#[test]
fn valid_utf8_is_never_read_as_anything_else() {
    assert_whole(&read(game("CA[GBK]", "José", "")), "José");
}

#[test]
fn a_file_that_its_encoding_breaks_is_refused_by_that_name() {
    // In Shift-JIS this comment ends with the byte of a backslash, which would swallow a move.
    let mislabelled = encode(SHIFT_JIS, &game("CA[UTF-8]", "", "可能"));
    let unmarked = game("", "", "").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [mislabelled, unmarked] {
        let error = tianyuan_rules::sgf::read_one(&bytes).unwrap_err().to_string();
        assert!(error.contains("read as UTF-8") && error.contains("encoding"), "{error}");
    }
}

#[test]
fn a_declared_encoding_holds_where_another_would_swallow_an_opening_bracket() {
    let bytes = encode(WINDOWS_1252, &game("CA[ISO-8859-1]", r"René[3d\]", ""));
    assert_whole(&read(bytes), "René[3d]");
}

#[test]
fn a_byte_order_mark_outranks_the_declaration() {
    let record = read(format!("\u{feff}{}", game("CA[Big5]", "王小明", "")));
    assert_whole(&record, "王小明");
    assert!(record.warnings.is_empty(), "{:?}", record.warnings);
}

#[test]
fn utf16_is_read_in_either_byte_order() {
    let text = format!("\u{feff}{}", game("", "王小明", "𠮷"));
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_whole(&read(Vec::from_iter(text.encode_utf16().flat_map(bytes))), "王小明");
    }
}

#[test]
fn a_character_cut_in_half_costs_only_itself() {
    let cut = &"好".as_bytes()[..2];
    let bytes = ["(;CA[UTF-8]SZ[9]PB[王小明];B[cg]C[很".as_bytes(), cut, "];W[gc])".as_bytes()];
    let record = read(bytes.concat());
    assert_whole(&record, "王小明");
    assert!(mentions(&record.warnings, "not valid UTF-8"), "{:?}", record.warnings);
}

#[test]
fn text_is_not_decoded_a_second_time() {
    for mark in ["", "\u{feff}"] {
        let record = tianyuan_rules::sgf::read_text(&format!("{mark}(;CA[GB2312]PB[José])"));
        assert_eq!(record.unwrap().players[Black], "José");
    }
}
