//! A file's whole tree, and annotations in it.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::sgf::{self, Annotations, Variations};

use super::{moves, read, stones};
use crate::diagram::at;

const TREE: &str = "(;SZ[5]EV[A \\] cup]C[Two\r\nlines];B[cc]LB[aa:x:y]TR[ab:bb](;W[dd];B[])(;W[bb]C[No](;AB[ee];B[ab])(;B[ba])))";

fn line_to(file: &str, node: usize) -> Option<tianyuan_rules::Record> {
    Variations::of(&read(file)).unwrap().line_to(node).map(Result::unwrap)
}

#[test]
fn every_node_is_there_with_its_parent_comment_and_marks() {
    let tree = Variations::of(&read(TREE)).unwrap();
    let nodes = tree.nodes().unwrap();
    assert_eq!(
        Vec::from_iter(nodes[1..].iter().map(|it| it.parent.unwrap())),
        [0, 1, 2, 1, 4, 5, 4]
    );
    assert_eq!((&nodes[0].comment[..], &tree.info()["EV"][..]), ("Two\nlines", "A ] cup"));
    assert_eq!((nodes[3].mv, nodes[5].mv), (Some((Black, at("pass"))), None));
    let marks = nodes[1].marks.iter().map(|(point, text)| format!("{point} {text}"));
    assert_eq!(Vec::from_iter(marks), ["A5 x:y", "A4 △", "B4 △"]);
}

#[test]
fn a_line_ends_at_its_node_and_has_no_later_stones() {
    assert_eq!(moves(&line_to(TREE, 7).unwrap()), "B C3, W B4, B B5");
    let black = |node| line_to(TREE, node).unwrap().replay().game.position().stones(Black).len();
    assert_eq!([0, 4, 5, 6].map(black), [0, 1, 2, 3]);
    assert_eq!(line_to(TREE, 8), None);
    assert_eq!(stones(&line_to("(;SZ[9]HA[2];B[aa];B[bb];W[cc])", 0).unwrap(), Black), "");
}

#[test]
fn a_tree_past_its_limits_is_refused() {
    let nodes = Variations::of(&read(format!("(;SZ[5]{})", ";".repeat(50_000))));
    assert!(nodes.is_err_and(|error| error.to_string().contains("50000 nodes")));
    let marks = Variations::of(&read(format!("(;SZ[19]{})", ";TR[aa:ss]".repeat(600)))).unwrap();
    assert!(marks.nodes().is_err_and(|error| error.to_string().contains("marks")));
}

#[test]
fn annotations_keep_what_the_file_had_and_are_not_added_twice() {
    let mut annotations = Annotations::default();
    let second = annotations.after(2);
    (second.comments, second.verdict) = (vec!["Slow".into()], Some(("BM", "1")));
    second.properties = vec![("XY", "a".into()), ("XY", "b".into())];
    second.variation = Some((vec![(White, at("A1")), (Black, at("B1"))], "Better".into()));
    let once = sgf::write_annotated(&read("(;SZ[5];B[cc];W[dd]C[Mine]XY[old]TE[1])"), &annotations);
    assert!(
        once.ends_with(";B[cc]\n(;W[dd]C[Mine\nSlow]TE[1]XY[a][b])\n(;W[ae]C[Better]\n;B[be]))\n"),
        "{once}"
    );
    assert_eq!(sgf::write_annotated(&read(&once), &annotations), once);
}
