//! Where settings come from: presets, files and `--set`.

use std::path::Path;

use anyhow::Context;
use toml::{Table, Value};

/// The first is the default.
pub(super) const PRESETS: [(&str, &str); 8] = [
    ("9x9", include_str!("../../../presets/9x9.toml")),
    ("13x13", include_str!("../../../presets/13x13.toml")),
    ("19x19", include_str!("../../../presets/19x19.toml")),
    ("9x9-gpu", include_str!("../../../presets/9x9-gpu.toml")),
    ("13x13-gpu", include_str!("../../../presets/13x13-gpu.toml")),
    ("19x19-gpu", include_str!("../../../presets/19x19-gpu.toml")),
    ("mixed", include_str!("../../../presets/mixed.toml")),
    ("alphazero", include_str!("../../../presets/alphazero.toml")),
];

/// The built-in preset of this name, unless a file has that name.
pub(super) fn built_in_preset(name: &Path) -> Option<Table> {
    let (_, text) =
        PRESETS.iter().find(|(known, _)| name == Path::new(known) && !name.is_file())?;
    Some(text.parse().expect("a test reads every preset"))
}

/// Reads assignments that are separated by commas, other than those inside a value's brackets.
pub fn parse_assignments(text: &str) -> anyhow::Result<Table> {
    let (mut all, mut depth) = (Table::new(), 0);
    let is_separator = |c: char| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        c == ',' && depth == 0
    };
    for assignment in text.split(is_separator) {
        overlay(&mut all, parse_assignment(assignment)?);
    }
    Ok(all)
}

/// Reads `KEY=VALUE`. The value is TOML, in which text needs no quotes.
fn parse_assignment(assignment: &str) -> anyhow::Result<Table> {
    let (key, value) =
        assignment.split_once('=').context("write KEY=VALUE, such as net.blocks=4")?;
    let value = value
        .trim()
        .parse()
        .or_else(|_| with_quotes(value).parse())
        .unwrap_or_else(|_| Value::from(value.trim()));
    let mut names = key.rsplit('.').map(|name| name.trim().to_owned());
    let innermost = Table::from_iter(names.next().map(|name| (name, value)));
    Ok(names.fold(innermost, |inner, name| Table::from_iter([(name, inner.into())])))
}

/// A list, with quotes around each word that is no TOML.
fn with_quotes(list: &str) -> String {
    let quoted = |part: &str| {
        let (word, mark) = part.split_at(part.trim_end_matches(['[', ']', ',']).len());
        match word.trim() {
            word if word.is_empty() || word.parse::<Value>().is_ok() => format!("{word}{mark}"),
            word => format!("{}{mark}", Value::from(word)),
        }
    };
    list.split_inclusive(['[', ']', ',']).map(quoted).collect()
}

pub(super) fn overlay(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(section)), Value::Table(changes)) => overlay(section, changes),
            (_, change) => _ = base.insert(key, change),
        }
    }
}

/// The settings whose values differ between two whole configs, each in words.
pub fn changes(old: &Table, new: &Table) -> Vec<String> {
    let changed = |(key, new): (&String, &Value)| match (old.get(key), new) {
        (Some(Value::Table(old)), Value::Table(new)) => {
            changes(old, new).iter().map(|change| format!("{key}.{change}")).collect()
        }
        (Some(old), _) if old != new => vec![format!("{key}: {old} becomes {new}")],
        _ => Vec::new(),
    };
    new.iter().flat_map(changed).collect()
}
