//! Where a run is: a folder, or a prefix in S3.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

/// Reads a folder, or a `file://` or `s3://` URL.
pub fn location(text: &str) -> anyhow::Result<PathBuf> {
    ensure!(!text.is_empty(), "it is empty");
    match text.split_once("://") {
        None => Ok(text.into()),
        Some(("file", path)) => Ok(path.into()),
        Some(("s3", path)) if !path.is_empty() && !path.starts_with('/') => Ok(text.into()),
        Some(("s3", _)) => bail!("write s3://BUCKET/PREFIX"),
        Some((scheme, _)) => bail!("a run is a folder or in S3: {scheme}:// is not supported"),
    }
}

/// Whether there is a folder, or it is an S3 URL.
pub fn may_be_run(place: &Path) -> bool {
    place.is_dir() || in_s3(place).is_some()
}

/// The bucket and the prefix of an S3 URL.
pub fn in_s3(place: &Path) -> Option<(&str, &str)> {
    let path = place.to_str()?.strip_prefix("s3://")?;
    Some(path.split_once('/').unwrap_or((path, "")))
}
