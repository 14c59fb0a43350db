//! The files and folders that a command writes outside a run. Each error names its path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

/// For files named by number. Those of an earlier call would be overwritten, or pass for new ones.
pub fn make_folder(path: &Path, extension: &str) -> anyhow::Result<()> {
    let entries = fs::create_dir_all(path).and_then(|()| fs::read_dir(path));
    let is_ours = |file: &PathBuf| {
        let number = file.file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok());
        number.is_some() && file.extension().is_some_and(|found| found == extension)
    };
    let entries = entries.with_context(|| format!("cannot make {}", path.display()))?;
    match entries.flatten().map(|entry| entry.path()).find(is_ours) {
        Some(file) => bail!("{} is there already: name a new folder", file.display()),
        None => Ok(()),
    }
}

pub fn write(path: &Path, text: String) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
