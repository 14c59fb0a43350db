//! A whole game tree, with its variations and every property, in the form of FF\[4\].

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::property::{self, Property};
use super::scan::Visitor;
use super::value;

const NODES_PER_LINE: usize = 12;

/// The root is node 0. Nodes are numbered so that no depth needs recursion.
pub(super) struct Tree {
    pub nodes: Vec<Node>,
}

#[derive(Default)]
pub(super) struct Node {
    /// Each value as it is written, escapes and all. Those of one property may lie apart.
    pub values: Vec<(String, String)>,
    /// The main line comes first.
    pub children: Vec<usize>,
}

/// Text as a value.
pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace(']', "\\]")
}

impl Node {
    pub fn add(&mut self, name: &str, text: impl ToString) {
        self.values.push((name.into(), escape(&text.to_string())));
    }

    /// Gives a property this one value in its old place, or takes it out.
    pub fn set(&mut self, name: &str, text: Option<impl ToString>) {
        let place =
            self.values.iter().position(|value| value.0 == name).unwrap_or(self.values.len());
        self.remove(&[name]);
        self.values.splice(place..place, text.map(|text| (name.into(), escape(&text.to_string()))));
    }

    pub fn remove(&mut self, names: &[&str]) {
        self.values.retain(|value| !names.contains(&value.0.as_str()));
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.values.iter().any(|value| names.contains(&value.0.as_str()))
    }

    pub fn comment(&self) -> String {
        let parts = self.values.iter().filter(|value| value.0 == "C");
        Vec::from_iter(parts.map(|value| value::lines(&value.1))).join("\n")
    }

    pub fn has_move(&self) -> bool {
        self.has(&["B", "W"])
    }

    /// Where set-up properties name the same point, leaves it to the last, as a replay does. Writing
    /// gathers each property's values, which would change that order.
    pub fn resolve_set_up(&mut self) {
        const NAMES: [&str; 3] = ["AB", "AW", "AE"];
        if !self.has(&NAMES) {
            return;
        }
        let (mut last, mut conflicts) = ([[None; 26]; 26], false);
        for (name, raw) in &self.values {
            let kind = NAMES.iter().position(|known| known == name).map(|kind| kind as u8);
            let Some([from, to]) = kind.and_then(|_| value::rectangle(raw)) else { continue };
            for column in &mut last[usize::from(from.0)..=usize::from(to.0)] {
                for point in &mut column[usize::from(from.1)..=usize::from(to.1)] {
                    conflicts |=
                        std::mem::replace(point, kind).is_some_and(|old| Some(old) != kind);
                }
            }
        }
        if conflicts {
            self.remove(&NAMES);
            for (x, column) in ('a'..).zip(last) {
                for (y, kind) in ('a'..).zip(column) {
                    kind.inspect(|&kind| self.add(NAMES[usize::from(kind)], format!("{x}{y}")));
                }
            }
        }
    }
}

impl Tree {
    pub fn new() -> Tree {
        Tree { nodes: vec![Node::default()] }
    }

    pub fn root(&mut self) -> &mut Node {
        &mut self.nodes[0]
    }

    /// Adds a node's last child.
    pub fn grow(&mut self, parent: usize) -> usize {
        let child = self.nodes.len();
        self.nodes.push(Node::default());
        self.nodes[parent].children.push(child);
        child
    }

    pub fn main_line(&self) -> Vec<usize> {
        std::iter::successors(Some(0), |&node| self.nodes[node].children.first().copied()).collect()
    }
}

/// Builds a tree of what the scanner finds.
pub(super) struct Builder {
    pub tree: Tree,
    /// The node being read, once there is one.
    node: Option<usize>,
    /// The node that each open variation branches from.
    branches: Vec<Option<usize>>,
    /// The first of the nodes that one with several moves is split into. Its set-up comes before them all.
    first_part: usize,
    has_move: bool,
    /// The last token was a `(`.
    is_branch_empty: bool,
    /// A parenthesis was the last token, so a property now starts a node whose `;` was left out.
    is_at_branch: bool,
}

impl Builder {
    pub fn new() -> Builder {
        Builder {
            tree: Tree::new(),
            node: None,
            branches: Vec::new(),
            first_part: 0,
            has_move: false,
            is_branch_empty: false,
            is_at_branch: false,
        }
    }
}

impl<'a> Visitor<'a> for Builder {
    fn open(&mut self) {
        self.branches.push(self.node);
        (self.is_at_branch, self.is_branch_empty) = (true, true);
    }

    fn close(&mut self) {
        // Even an empty variation may be the one that ends the main line.
        if self.is_branch_empty {
            self.node();
        }
        self.node = self.branches.pop().flatten().or(Some(0));
        self.is_at_branch = true;
    }

    fn node(&mut self) {
        self.first_part = self.node.map_or(0, |parent| self.tree.grow(parent));
        self.node = Some(self.first_part);
        (self.has_move, self.is_at_branch, self.is_branch_empty) = (false, false, false);
    }

    fn value(&mut self, name: &[u8], property: Property, raw: &'a str, _: usize) {
        let is_move = matches!(property, Property::Move(_));
        if self.is_at_branch {
            self.node();
        } else if is_move && self.has_move {
            self.node = self.node.map(|parent| self.tree.grow(parent));
        }
        self.has_move |= is_move;
        let letters = || raw.split_whitespace().collect::<String>().to_ascii_lowercase();
        let raw = match property {
            Property::Move(_) if raw.trim().eq_ignore_ascii_case("pass") => String::new(),
            _ if property.holds_points()
                && (raw.trim().is_empty() || value::rectangle(raw).is_some()) =>
            {
                letters()
            }
            Property::ToMove => match value::color(raw) {
                Some(color) => color.letter().into(),
                None => return,
            },
            _ => mended(raw),
        };
        let is_set_up = matches!(property, Property::Add(_) | Property::ToMove);
        let node = self.node.filter(|_| !is_set_up).unwrap_or(self.first_part);
        self.tree.nodes[node].values.push((property::standard_name(name), raw));
    }
}

/// A value with every `]` escaped, and every line ended by a line feed.
fn mended(raw: &str) -> String {
    let (mut text, mut is_escaped) = (String::with_capacity(raw.len()), false);
    for c in raw.replace("\r\n", "\n").chars() {
        text.extend((c == ']' && !is_escaped).then_some('\\'));
        text.push(if c == '\r' { '\n' } else { c });
        is_escaped = c == '\\' && !is_escaped;
    }
    text
}

/// A value that ends in `;W[cc` would look as if it had lost its own `]`.
fn with_open_bracket_escaped(raw: &str) -> Cow<'_, str> {
    let is_escaped = |before: &str| (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
    match raw.rsplit_once('[') {
        Some((before, after)) if !after.contains(']') && !is_escaped(before) => {
            format!("{before}\\[{after}").into()
        }
        _ => raw.into(),
    }
}

impl fmt::Display for Node {
    /// Each property stands once, where it first came. A comment in several parts is joined.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut firsts = std::collections::HashMap::new();
        let mut values: Vec<_> = self
            .values
            .iter()
            .enumerate()
            .map(|(at, (name, raw))| (*firsts.entry(name).or_insert(at), name, raw))
            .collect();
        values.sort_by_key(|&(first, ..)| first);
        f.write_char(';')?;
        for same in values.chunk_by(|a, b| a.0 == b.0) {
            let name = same[0].1;
            let between = if matches!(name.as_str(), "C" | "GC") { "\n" } else { "][" };
            write!(
                f,
                "{name}[{}]",
                same.iter()
                    .map(|value| with_open_bracket_escaped(value.2))
                    .collect::<Vec<_>>()
                    .join(between)
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The variations still to be written, and `None` for each `)`.
        let mut pending = vec![Some(0)];
        while let Some(next) = pending.pop() {
            let Some(mut node) = next else {
                f.write_char(')')?;
                continue;
            };
            f.write_str(if node == 0 { "(" } else { "\n(" })?;
            pending.push(None);
            for written in 0.. {
                f.write_str(if written % NODES_PER_LINE == 1 { "\n" } else { "" })?;
                self.nodes[node].fmt(f)?;
                match self.nodes[node].children[..] {
                    [only] => node = only,
                    ref children => {
                        pending.extend(children.iter().rev().copied().map(Some));
                        break;
                    }
                }
            }
        }
        f.write_char('\n')
    }
}
