//! Writes a record as FF\[4\] in UTF-8.

use super::scan::Scanner;
use super::tree::{Builder, Node, Tree};
use super::{read_text, rule_set, value};
use crate::board::Wide;
use crate::record::SetUp;
use crate::{Color, Move, Outcome, Point, PointSet, Preset, Record, Size, Victory};

/// The record as SGF text, which [`read`](super::read) turns back into the same record. SGF has no place
/// for options of custom rules that KataGo's form cannot name. [`Record::captured_by`] goes into a
/// property of our own, `XPR`.
///
/// A record that was read from a file keeps that file's variations, comments, marks and game
/// information. Where its moves now go another way, the old ones become a variation.
///
/// ```
/// # use tianyuan_rules::{Color, Game, Rules, sgf};
/// let mut game = Game::new("9".parse()?, Rules::default());
/// game.play(Color::Black, "E5".parse()?)?;
/// assert!(sgf::write(&game.record()).contains(";B[ee]"));
///
/// let annotated = sgf::read_text("(;SZ[9](;B[ee]C[The centre])(;B[cc]TR[cc]))")?;
/// assert!(sgf::write(&annotated).ends_with("(;B[ee]C[The centre])\n(;B[cc]TR[cc]))\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(record: &Record) -> String {
    tree_of(record).to_string()
}

pub(super) fn tree_of(record: &Record) -> Tree {
    let (mut tree, read) = match source_of(record) {
        Some((tree, read)) => (tree, Some(read)),
        None => (Tree::new(), None),
    };
    describe(&mut tree, record, read.as_ref());
    let kept = read
        .as_ref()
        .map_or(0, |read| read.moves.iter().zip(&record.moves).take_while(|(a, b)| a == b).count());
    if read.is_none_or(|read| {
        (&read.moves, &read.set_ups, &read.marked_territory)
            != (&record.moves, &record.set_ups, &record.marked_territory)
    }) {
        add_moves(&mut tree, record, kept);
    }
    tree
}

/// The tree that a record was read from, and the record as it was then, unless its start has changed.
fn source_of(record: &Record) -> Option<(Tree, Record)> {
    let text = record.source.text.as_deref()?;
    let read = read_text(text).ok().filter(|read| read.start == record.start)?;
    let mut builder = Builder::new();
    Scanner::new(text, 0).read_game(&mut builder).ok()?;
    builder.tree.nodes.iter_mut().for_each(Node::resolve_set_up);
    Some((builder.tree, read))
}

/// Puts what the rules depend on into the root, each in its standard form.
fn describe(tree: &mut Tree, record: &Record, read: Option<&Record>) {
    let (size, mut root) = (record.start.size(), Node::default());
    let mut replaced = vec!["FF", "GM", "CA", "AP", "SZ", "KM", "HA", "XPR"];
    for (name, text) in [
        ("FF", "4"),
        ("GM", "1"),
        ("CA", "UTF-8"),
        ("AP", concat!("Tianyuan:", env!("CARGO_PKG_VERSION"))),
    ] {
        root.add(name, text);
    }
    root.add(
        "SZ",
        match (size.width(), size.height()) {
            (width, height) if width == height => width.to_string(),
            (width, height) => format!("{width}:{height}"),
        },
    );
    // A file's own name for its rules stays, since it may say more than ours, or name rules that we lack.
    let has_name =
        tree.root().values.iter().any(|(name, raw)| name == "RU" && !raw.trim().is_empty());
    if !has_name || read.is_none_or(|read| read.rules != record.rules) {
        replaced.extend(["RU", "XRU"]);
        root.set("RU", record.rules.as_ref().map(rule_set::name));
        root.set(
            "XRU",
            record
                .rules
                .map(|rules| rules.name())
                .filter(|&name| name == Preset::ChineseTournament.name()),
        );
    }
    if let Some((preset, _)) =
        read.and_then(|read| read.source.inference.as_ref()).filter(|_| !replaced.contains(&"RU"))
    {
        // What pointed to these rules may not outlast the standard forms below.
        replaced.push("XRU");
        root.set("XRU", Some(preset.name()));
    }
    root.set("KM", record.komi);
    root.set("HA", Some(record.handicap).filter(|&stones| stones > 0));
    let [black, white] = Color::BOTH.map(|color| record.captured_by[color]);
    root.set("XPR", (black + white > 0).then(|| format!("{black}:{white}")));
    for (color, name) in [(Color::Black, "PB"), (Color::White, "PW")] {
        replaced.push(name);
        root.set(name, Some(&record.players[color]).filter(|player| !player.is_empty()));
    }
    // So do its words for the result, where they say more than the standard form can.
    let has_remark =
        tree.root().values.iter().any(|(name, raw)| name == "RE" && raw.contains(['(', '{']));
    let is_vague = matches!(record.result, None | Some(Outcome::Win(_, Victory::Unstated)));
    if !(has_remark || is_vague) || read.is_none_or(|read| read.result != record.result) {
        replaced.push("RE");
        root.set("RE", record.result);
    }

    let line = tree.main_line();
    let first_move = line.iter().position(|&node| tree.nodes[node].has_move());
    let opening = &line[..first_move.map_or(line.len(), |at| at + 1)];
    let has_stones = opening.iter().any(|&node| tree.nodes[node].has(&["AB", "AW"]));
    let is_plain =
        record.start.occupied().is_empty() && record.first == Color::Black && record.handicap < 2;
    if !has_stones || read.is_some_and(|read| read.first != record.first) {
        opening.iter().for_each(|&node| {
            tree.nodes[node].remove(if has_stones { &["PL"] } else { &["PL", "AE"] })
        });
        let added = if has_stones { Default::default() } else { record.start.stones };
        let to_move = (!is_plain).then_some(record.first);
        set_up(&mut root, size, &SetUp { after: 0, added, cleared: Wide::EMPTY, to_move });
    }
    for &node in &line {
        let node = &mut tree.nodes[node];
        node.remove(&replaced);
        let is_pass = |raw: &str| raw == "tt" && size.width().min(size.height()) <= 19;
        node.values
            .iter_mut()
            .filter(|(name, raw)| name.len() == 1 && "BW".contains(name.as_str()) && is_pass(raw))
            .for_each(|value| value.1.clear());
        // Standard SGF's KO has no value. One with a value is a Korean server's komi.
        node.values.retain(|(name, raw)| name != "KO" || raw.is_empty());
    }
    // The same servers give two more names their own meaning.
    // An event could give rules to a record that has none.
    let (may_add_event, has_date) =
        (record.rules.is_some() && !tree.root().has(&["EV"]), tree.root().has(&["DT"]));
    for (name, raw) in &mut tree.root().values {
        match name.as_str() {
            "TE" if may_add_event
                && value::amount(raw).is_none_or(|(_, unit)| !unit.is_empty()) =>
            {
                *name = "EV".into()
            }
            "RD" if !has_date => *name = "DT".into(),
            _ => {}
        }
    }
    tree.root().values.splice(..0, root.values);
}

/// Makes the main line the record's, of which the tree has the first moves already.
fn add_moves(tree: &mut Tree, record: &Record, kept: usize) {
    let (size, line) = (record.start.size(), tree.main_line());
    let mut with_moves = (0..line.len()).filter(|&at| tree.nodes[line[at]].has_move());
    let (last, next) =
        (kept.checked_sub(1).and_then(|moves| with_moves.nth(moves)), with_moves.next());
    let end = if kept == 0 { next.unwrap_or(line.len()).max(1) - 1 } else { last.unwrap_or(0) };
    // Nodes after the last move stay on the main line, unless they may change the board.
    let is_quiet = next.is_none()
        && !line[end + 1..].iter().any(|&node| tree.nodes[node].has(&["AB", "AW", "AE", "PL"]));
    let end = if is_quiet { line.len() - 1 } else { end };
    line[..=end].iter().for_each(|&node| tree.nodes[node].remove(&["TB", "TW"]));
    if next == Some(0) {
        tree.root().remove(&["B", "W"]);
    }
    let (fork, mut node) = (line[end], line[end]);
    let old = std::mem::take(&mut tree.nodes[fork].children);

    let mut set_ups = record.set_ups.iter().skip_while(|set_up| set_up.after < kept).peekable();
    for index in kept..=record.moves.len() {
        if let Some(stones) = set_ups.next_if(|set_up| set_up.after == index) {
            node = tree.grow(node);
            set_up(&mut tree.nodes[node], size, stones);
        }
        if let Some(&(color, mv)) = record.moves.get(index) {
            node = tree.grow(node);
            tree.nodes[node].add(&color.letter().to_string(), letters(size, mv));
        }
    }
    if node == fork && !old.is_empty() {
        // An empty node ends the main line before the old moves.
        node = tree.grow(node);
    }
    for (color, name) in [(Color::Black, "TB"), (Color::White, "TW")] {
        add_points(
            &mut tree.nodes[node],
            name,
            size,
            record.marked_territory[color].iter().copied(),
        );
    }
    tree.nodes[fork].children.extend(old);
}

fn set_up(node: &mut Node, size: Size, set_up: &SetUp) {
    let (black, white) = (set_up.added[Color::Black], set_up.added[Color::White]);
    for (name, points) in [("AB", black), ("AW", white), ("AE", set_up.cleared - black - white)] {
        add_points(node, name, size, PointSet::of(size, points).iter());
    }
    set_up.to_move.iter().for_each(|color| node.add("PL", color.letter()));
}

pub(super) fn add_points(
    node: &mut Node,
    name: &str,
    size: Size,
    points: impl Iterator<Item = Point>,
) {
    points.for_each(|point| node.add(name, letters(size, Move::Play(point))));
}

pub(super) fn letters(size: Size, mv: Move) -> String {
    let Move::Play(point) = mv else { return String::new() };
    let row = size.height() as i32 - 1 - i32::from(point.row());
    // What SGF cannot name is off every board, and so is "z".
    let letter = |n: i32| char::from(b'a' + u8::try_from(n).map_or(25, |n| n.min(25)));
    let is_taken_for_pass = (point.column(), row) == (19, 19) && size.index(point).is_none();
    let row = if is_taken_for_pass { 25 } else { row };
    String::from_iter([letter(point.column().into()), letter(row)])
}
