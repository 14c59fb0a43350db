//! Finds the game records in a folder.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const EXTENSIONS: [&str; 5] = ["sgf", "gib", "ngf", "ugf", "ugi"];

/// In any letter case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The path itself, or the records under it in order of name.
pub fn find(path: &Path) -> Vec<(PathBuf, io::Result<()>)> {
    if path == Path::new("-") || !path.is_dir() {
        return vec![(path.into(), Ok(()))];
    }
    let mut files: Vec<_> = WalkDir::new(path)
        .follow_links(true)
        .into_iter()
        .filter_map(|entry| match entry {
            // macOS leaves a "._" file of metadata beside each file in an archive.
            Ok(entry) if entry.file_name().as_encoded_bytes().starts_with(b"._") => None,
            Ok(entry)
                if entry.file_type().is_file()
                    && EXTENSIONS.iter().any(|it| has_extension(entry.path(), it)) =>
            {
                Some((entry.into_path(), Ok(())))
            }
            Ok(_) => None,
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => Some((error.path().unwrap_or(path).into(), Err(error.into()))),
        })
        .collect();
    files.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    if files.is_empty() {
        files.push((
            path.into(),
            Err(io::Error::other(
                "this folder holds no .sgf file, and no .gib, .ngf, .ugf or .ugi",
            )),
        ));
    }
    files
}
