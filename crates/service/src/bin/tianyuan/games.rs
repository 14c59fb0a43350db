//! Finds and reads the games that `check` and `score` are given.

use std::io;
use std::path::{Path, PathBuf};

use tianyuan_rules::{Record, sgf};
use tianyuan_service::file;
use walkdir::WalkDir;

use crate::Exit;
use crate::output::{Format, Output, Source};
use crate::rule_flags::RuleFlags;

#[derive(clap::Args)]
pub struct Games {
    /// SGF files, folders to search for them, or - for standard input
    #[arg(value_name = "PATH", required_unless_present = "svg")]
    paths: Vec<PathBuf>,
    /// Print one line of JSON for each game
    #[arg(long)]
    json: bool,
    /// Draw each game as SVG, on standard output or into FILE.svg, FILE-2.svg and so on
    #[arg(long, value_name = "FILE.svg")]
    svg: Option<Option<PathBuf>>,
    #[command(flatten)]
    rules: RuleFlags,
}

impl Games {
    /// Hands each game to `judge`, reports what cannot be read, and returns the worst outcome.
    pub fn judge_each(
        mut self,
        mut judge: impl FnMut(&mut Output, Source<'_>, Record) -> io::Result<Exit>,
    ) -> anyhow::Result<Exit> {
        // In `--svg game.sgf` the name is an input, not the picture's.
        let input =
            self.svg.as_mut().and_then(|file| file.take_if(|file| !has_extension(file, "svg")));
        self.paths.splice(..0, input);
        anyhow::ensure!(!self.paths.is_empty(), "no PATH to read was given");
        let (format, pictures) = match (self.json, self.svg) {
            (true, Some(None)) => {
                anyhow::bail!("with --json, --svg needs a file to write: --svg FILE.svg")
            }
            (false, Some(None)) => (Format::Svg, None),
            (json, file) => (if json { Format::Json } else { Format::Text }, file.flatten()),
        };

        let (mut output, mut worst) = (Output::new(format, pictures), Exit::Success);
        for (path, found) in self.paths.iter().flat_map(|path| files(path)) {
            let file = &path.to_string_lossy();
            let bytes = match found.and_then(|()| read(&path)) {
                Ok(bytes) => bytes,
                Err(error) => {
                    worst = output.unreadable(file, None, &error)?;
                    continue;
                }
            };
            let mut games = sgf::read(&bytes).zip(1..).peekable();
            while let Some((read, game)) = games.next() {
                let is_alone = game == 1 && games.peek().is_none();
                worst = worst.max(match read {
                    Ok(mut record) => {
                        self.rules.apply(&mut record);
                        judge(&mut output, Source { file, game, is_alone }, record)?
                    }
                    Err(error) => output.unreadable(file, (!is_alone).then_some(game), &error)?,
                });
            }
        }
        output.finish()?;
        Ok(worst)
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The path itself, or the SGF files under it in order of name.
fn files(path: &Path) -> Vec<(PathBuf, io::Result<()>)> {
    if path == Path::new("-") || !path.is_dir() {
        return vec![(path.into(), Ok(()))];
    }
    let mut files: Vec<_> = WalkDir::new(path)
        .follow_links(true)
        .into_iter()
        .filter_map(|entry| match entry {
            // macOS leaves a "._" file of metadata beside each file in an archive.
            Ok(entry) if entry.file_name().as_encoded_bytes().starts_with(b"._") => None,
            Ok(entry) if entry.file_type().is_file() && has_extension(entry.path(), "sgf") => {
                Some((entry.into_path(), Ok(())))
            }
            Ok(_) => None,
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => Some((error.path().unwrap_or(path).into(), Err(error.into()))),
        })
        .collect();
    files.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    if files.is_empty() {
        files.push((path.into(), Err(io::Error::other("this folder holds no .sgf file"))));
    }
    files
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path == Path::new("-") { file::read_stdin() } else { file::read(path) }
}
