//! Writes a record with more than its moves: game information, comments and variations.

use super::tree::{Node, Tree};
use super::write::{letters, tree_of};
use crate::{Color, Move, Record};

/// What [`write_annotated`] adds to a record. Each property is its name in SGF, with a value as plain text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Annotations {
    /// The root's properties, such as `DT`.
    pub info: Vec<(&'static str, String)>,
    /// The first is for the start, and each other for the move of its number.
    pub moves: Vec<Annotation>,
}

/// What is said of one move.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Annotation {
    /// They replace any that the file had under their names. A name that comes again makes a list.
    pub properties: Vec<(&'static str, String)>,
    /// Lines that follow any comment which the file had.
    pub comments: Vec<String>,
    /// One of `BM`, `DO`, `IT` and `TE`, with its value. SGF allows a move only one, so the file's own stays.
    pub verdict: Option<(&'static str, &'static str)>,
    /// A line that could have been played instead, with the comment for its first move.
    pub variation: Option<(Vec<(Color, Move)>, String)>,
}

impl Annotations {
    /// That of the move with this number, or for 0 of the start.
    pub fn after(&mut self, number: usize) -> &mut Annotation {
        self.moves.resize_with(self.moves.len().max(number + 1), Annotation::default);
        &mut self.moves[number]
    }
}

/// As [`write`](super::write()), with annotations. A comment or a variation that is there already is not
/// added again.
///
/// ```
/// # use tianyuan_rules::sgf;
/// let mut annotations = sgf::Annotations::default();
/// annotations.after(1).comments.push("The centre".into());
/// let record = sgf::read_text("(;SZ[9];B[ee])")?;
/// assert!(sgf::write_annotated(&record, &annotations).contains("B[ee]C[The centre]"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_annotated(record: &Record, annotations: &Annotations) -> String {
    let (mut tree, size) = (tree_of(record), record.start.size());
    replace(tree.root(), &annotations.info);
    let line = tree.main_line();
    let moves = Vec::from_iter((0..line.len()).filter(|&at| tree.nodes[line[at]].has_move()));
    let start = moves.first().map_or(line.len(), |&at| at.max(1)) - 1;
    for (at, annotation) in [start].into_iter().chain(moves).zip(&annotations.moves) {
        let node = &mut tree.nodes[line[at]];
        replace(node, &annotation.properties);
        if let Some((name, value)) =
            annotation.verdict.filter(|_| !node.has(&["BM", "DO", "IT", "TE"]))
        {
            node.add(name, value);
        }
        let known = node.comment();
        let is_new = |comment: &&String| !known.lines().any(|line| line == comment.as_str());
        annotation.comments.iter().filter(is_new).for_each(|comment| node.add("C", comment));
        if let (Some((moves, comment)), 1..) = (&annotation.variation, at) {
            let values =
                moves.iter().map(|&(color, mv)| (color.letter().into(), letters(size, mv)));
            add_variation(&mut tree, line[at - 1], values.collect(), comment);
        }
    }
    tree.to_string()
}

fn replace(node: &mut Node, properties: &[(&str, String)]) {
    node.remove(&Vec::from_iter(properties.iter().map(|property| property.0)));
    properties.iter().for_each(|(name, text)| node.add(name, text));
}

fn add_variation(tree: &mut Tree, fork: usize, moves: Vec<(String, String)>, comment: &str) {
    let Some(first) = moves.first() else { return };
    if tree.nodes[fork].children.iter().any(|&child| tree.nodes[child].values.contains(first)) {
        return;
    }
    let mut node = fork;
    for mv in moves {
        let is_first = node == fork;
        node = tree.grow(node);
        tree.nodes[node].values.push(mv);
        if is_first && !comment.is_empty() {
            tree.nodes[node].add("C", comment);
        }
    }
}
