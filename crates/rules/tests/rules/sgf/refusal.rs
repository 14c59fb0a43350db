//! What is broken or ambiguous is an error with its line.

use tianyuan_rules::sgf;

#[track_caller]
fn assert_refused(text: &str, line: usize, words: &str) {
    let error = sgf::read_one(text.as_bytes()).expect_err(text);
    let message = error.to_string();
    assert_eq!(error.line(), line, "{message}");
    assert!(message.starts_with(&format!("line {line}: ")) && message.contains(words), "{message}");
}

#[test]
fn a_file_without_a_game_is_refused() {
    for text in ["", " \n ", "dear sir (or madam)", "<html>not found</html>"] {
        assert_refused(text, 1, "no SGF game");
    }
}

#[test]
fn broken_structure_is_refused_where_it_breaks() {
    assert_refused("(;SZ[9]\n;B[aa]\n;W[bb]\n\n", 3, "missing");
    assert_refused("(;SZ[9]\n;B[aa]C[cut\noff", 2, "never closed");
    assert_refused("(;SZ[9]\n;B[aa]\n;W bb)", 3, "expected a property");
    assert_refused("(;SZ[9]\n;B[aa])\n;W[bb])", 3, "too many");
}

#[test]
fn a_value_that_cannot_be_meant_is_refused_with_its_line() {
    for (property, words) in [
        ("B[a]", "two letters"),
        ("B[D4]", "two letters"),
        ("B[abc]", "two letters"),
        ("AB[a1]", "not a point"),
        ("AB[aa:jj]", "off the 9x9 board"),
        ("KM[6.3]", "komi"),
        ("KM[lots]", "komi"),
        ("SZ[13]", "two board sizes"),
        ("GM[3]", "not a game of Go"),
        ("HA[10]", "10 handicap stones"),
    ] {
        assert_refused(&format!("(;SZ[9]\n{property}\n)"), 2, words);
    }
}

#[test]
fn lines_are_counted_whatever_ends_them() {
    for end in ["\n", "\r\n", "\r"] {
        assert_refused(&"(;C[one\ntwo]\n\n;B[?])".replace('\n', end), 4, "two letters");
    }
}

#[test]
fn a_limit_is_refused_by_name() {
    for size in ["1", "26", "52", "19:26"] {
        assert_refused(&format!("(;SZ[{size}])"), 1, "board limit");
    }
    assert_refused(&format!("(;{}\n;B[])", ";B[];W[]".repeat(10_000)), 2, "move limit");
}

#[test]
fn endless_nesting_is_an_error_and_not_a_stack_overflow() {
    assert_refused(&"(;".repeat(200_000), 1, "missing");
}

#[test]
fn one_bad_game_does_not_hide_the_others() {
    let text = "(;SZ[9])\n(;SZ[99])\n(;SZ[5])\n(;B[?])";
    let widths = sgf::read(text.as_bytes())
        .map(|game| game.map(|record| record.start.size().width()).map_err(|error| error.line()));
    assert_eq!(Vec::from_iter(widths), [Ok(9), Err(2), Ok(5), Err(4)]);
}

#[test]
fn a_game_with_broken_structure_hides_no_other() {
    for broken in [
        "(;SZ[9];B[aa]",
        "(;SZ[9];B[aa](;W[bb])(;W[cc]",
        "(;SZ[9];B[aa]C[cut off",
        "(;SZ[9];B[a",
        "(;SZ[9];B aa;W[bb](;B[cc])(;B[dd]))",
        "(;SZ[9];B[aa]);W[bb](;B[cc])(;B[dd]))",
        "(;SZ[9]C[ends in \\];B[aa])",
    ] {
        let text =
            ["(;SZ[5];B[aa])", broken, "(;SZ[7];B[aa])", broken, "(;GM[1]SZ[13])"].join("\n");
        let widths = sgf::read(text.as_bytes()).map(|game| Some(game.ok()?.start.size().width()));
        assert_eq!(Vec::from_iter(widths), [Some(5), None, Some(7), None, Some(13)], "{broken}");
    }
}

#[test]
fn a_collection_is_not_one_game() {
    assert_refused("(;SZ[9])(;SZ[9])", 1, "collection");
}
