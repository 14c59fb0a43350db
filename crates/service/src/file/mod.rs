//! Reads the files that a user names.

#[cfg(feature = "server")]
mod records;

#[cfg(feature = "server")]
pub use records::{find, has_extension};

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const LIMIT: u64 = 256 << 20;

/// A whole file, unless it is past the file limit.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read_expecting(file, length)
}

/// The same, where `-` is standard input.
pub fn read_or_stdin(path: &Path) -> io::Result<Vec<u8>> {
    if path == Path::new("-") { read_expecting(io::stdin(), 0) } else { read(path) }
}

fn read_expecting(source: impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if length <= LIMIT {
        bytes.reserve(length as usize + 1);
        source.take(LIMIT + 1).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > LIMIT {
        return Err(io::Error::other(format!("it is past the file limit of {} MiB", LIMIT >> 20)));
    }
    Ok(bytes)
}
