//! A record's whole tree, for a viewer: its nodes, and the line through any one of them.

use std::collections::BTreeMap;
use std::time::Duration;

use super::main_line::to_move;
use super::property::Property;
use super::scan::{Scanner, Visitor};
use super::tree::{Builder, Node, Tree};
use super::{SgfError, read_text, value, write};
use crate::{Color, Move, Point, Record, Size};

/// The most nodes of a tree, and the most marks in it.
const MOST_NODES: usize = 50_000;
const MOST_MARKS: usize = 200_000;
const SHAPES: [(&str, &str); 4] = [("TR", "△"), ("SQ", "□"), ("CR", "○"), ("MA", "✕")];

/// Every line of the file that a record was read from. Node 0 is the root, and a node comes after its
/// parent. Each node's first child continues its line.
///
/// ```
/// # use tianyuan_rules::sgf;
/// let record = sgf::read_text("(;SZ[9](;B[ee])(;B[cc]C[Also good];W[gg]))")?;
/// let tree = sgf::Variations::of(&record)?;
/// assert_eq!(tree.nodes()?[2].comment, "Also good");
/// assert_eq!(tree.line_to(3).ok_or("it has no such node")??.moves.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Variations {
    tree: Tree,
    size: Size,
}

/// What a viewer shows of one node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeNode {
    /// The root has none.
    pub parent: Option<usize>,
    /// It has not been judged.
    pub mv: Option<(Color, Move)>,
    /// With its line breaks.
    pub comment: String,
    /// Each with a label's own text, or one of △ □ ○ ✕.
    pub marks: Vec<(Point, String)>,
}

fn past_limit(what: &str, most: usize) -> SgfError {
    SgfError { line: 1, cause: format!("the game's tree is past the limit of {most} {what}") }
}

/// Counts nodes without the memory for them.
struct NodeCount(usize);

impl Visitor<'_> for NodeCount {
    fn close(&mut self) {}

    fn node(&mut self) {
        self.0 += 1;
    }

    fn value(&mut self, _: &[u8], _: Property, _: &str, _: usize) {}
}

impl Variations {
    /// A record that is from no file has one line.
    pub fn of(record: &Record) -> Result<Variations, SgfError> {
        let text = record.source.text.clone().unwrap_or_else(|| write(record).into());
        let (mut count, mut builder) = (NodeCount(0), Builder::new());
        // Its faults were found when the record was read.
        drop(Scanner::new(&text, 0).read_game(&mut count));
        if count.0 <= MOST_NODES {
            drop(Scanner::new(&text, 0).read_game(&mut builder));
        }
        if count.0.max(builder.tree.nodes.len()) > MOST_NODES {
            return Err(past_limit("nodes", MOST_NODES));
        }
        Ok(Variations { tree: builder.tree, size: record.start.size() })
    }

    /// The root's game information, by each property's name.
    pub fn info(&self) -> BTreeMap<String, String> {
        let is_info = |name: &str| Property::named(name.as_bytes()).is_game_info() || name == "OT";
        let values = self.tree.nodes[0].values.iter().rev().filter(|(name, _)| is_info(name));
        values.map(|(name, raw)| (name.clone(), value::text(raw))).collect()
    }

    /// The last time that the main line gives for a side up to so many moves, and its periods or stones
    /// if it is in overtime.
    pub(crate) fn time_left(&self, color: Color, moves: usize) -> Option<(Duration, u32)> {
        let [time, count] = if color == Color::Black { ["BL", "OB"] } else { ["WL", "OW"] };
        let mut made = 0;
        let nodes = self.tree.main_line().into_iter().map(|node| &self.tree.nodes[node]);
        let played = nodes.take_while(|node| {
            made += usize::from(node.has_move());
            made <= moves
        });
        let left = played.filter_map(|node| {
            let number = |wanted| {
                let (_, raw) = node.values.iter().find(|(name, _)| name == wanted)?;
                raw.trim().parse::<f64>().ok()
            };
            let time = Duration::try_from_secs_f64(number(time)?.max(0.0)).ok()?;
            Some((time, number(count).unwrap_or(0.0) as u32))
        });
        left.last()
    }

    /// Its nodes, unless they have too many marks.
    pub fn nodes(&self) -> Result<Vec<TreeNode>, SgfError> {
        let mut room = MOST_MARKS;
        let describe = |(node, parent): (&Node, _)| {
            let marks = node.values.iter().flat_map(|(name, raw)| self.marks(name, raw));
            let marks = Vec::from_iter(marks.take(room + 1));
            room = room.checked_sub(marks.len()).ok_or_else(|| past_limit("marks", MOST_MARKS))?;
            let mv =
                node.values.iter().find_map(|(name, raw)| match Property::named(name.as_bytes()) {
                    Property::Move(color) => {
                        Some((color, to_move(self.size, value::coordinates(raw))))
                    }
                    _ => None,
                });
            Ok(TreeNode { parent, mv, comment: node.comment(), marks })
        };
        self.tree.nodes.iter().zip(self.parents()).map(describe).collect()
    }

    /// The record of the line from the root to a node, if there is such a node.
    pub fn line_to(mut self, target: usize) -> Option<Result<Record, SgfError>> {
        let parents = self.parents();
        parents.get(target)?;
        let path = Vec::from_iter(std::iter::successors(Some(target), |&node| parents[node]));
        for pair in path.windows(2) {
            self.tree.nodes[pair[1]].children = vec![pair[0]];
        }
        // The later moves stay for the reader, which tells a handicap by them.
        for node in self.tree.main_line().split_off(path.len()) {
            self.tree.nodes[node].remove(&["AB", "AW", "AE", "PL", "TB", "TW"]);
        }
        let moves = path.iter().filter(|&&node| self.tree.nodes[node].has_move()).count();
        Some(read_text(&self.tree.to_string()).map(|mut record| {
            record.truncate(moves);
            record
        }))
    }

    fn parents(&self) -> Vec<Option<usize>> {
        let mut parents = vec![None; self.tree.nodes.len()];
        for (parent, node) in self.tree.nodes.iter().enumerate() {
            node.children.iter().for_each(|&child| parents[child] = Some(parent));
        }
        parents
    }

    fn marks(&self, name: &str, raw: &str) -> Vec<(Point, String)> {
        let shape = SHAPES.iter().find(|shape| shape.0 == name).map(|shape| (raw, shape.1));
        let label = raw.split_once(':').filter(|_| name == "LB");
        let Some((points, text)) = shape.or(label) else { return Vec::new() };
        let Some([from, to]) = value::rectangle(points) else { return Vec::new() };
        let within =
            |from: u8, to: u8, side: usize| usize::from(from)..side.min(usize::from(to) + 1);
        let (size, text) = (self.size, value::text(text));
        let points = within(from.1, to.1, size.height()).flat_map(|row| {
            within(from.0, to.0, size.width()).map(move |column| size.point_from_top(column, row))
        });
        points.map(|point| (point, text.clone())).collect()
    }
}
