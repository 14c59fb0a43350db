//! SGF as it is really saved.

mod encoding;
mod handicap;
mod import;
mod mutation;
mod refusal;
mod round_trip;
mod rule_set;
mod set_up;
mod syntax;
mod tree;
mod value;
mod variations;

use tianyuan_rules::{Color, Record, sgf};

#[track_caller]
fn read(file: impl AsRef<[u8]>) -> Record {
    let bytes = file.as_ref();
    match sgf::read_one(bytes) {
        Ok(record) => record,
        Err(error) => panic!("{error}\nin {:.300}", String::from_utf8_lossy(bytes)),
    }
}

/// The main line, as in `B D4, W pass`.
fn moves(record: &Record) -> String {
    let names = record.moves.iter().map(|(color, mv)| format!("{} {mv}", color.letter()));
    Vec::from_iter(names).join(", ")
}

/// One side's stones before the first move.
fn stones(record: &Record, color: Color) -> String {
    record.start.stones(color).to_string()
}

fn mentions(warnings: &[String], words: &str) -> bool {
    warnings.iter().any(|warning| warning.contains(words))
}
