//! The files and folders that a command writes outside a run. Each error names its path.

use std::fs;
use std::path::Path;

use anyhow::Context;

pub fn make_folder(path: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))
}

pub fn write(path: &Path, text: String) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
