//! Stored data that a later release wrote.

/// A file that is whole, but that only a later release can read. Unlike a damaged file, it is never
/// passed over, replaced or deleted.
#[derive(Debug, thiserror::Error)]
#[error("it has {0}, which needs a newer Tianyuan")]
pub struct NewerFormat(pub(crate) String);

impl NewerFormat {
    pub(crate) fn version(version: impl std::fmt::Display) -> NewerFormat {
        NewerFormat(format!("format version {version}"))
    }
}
