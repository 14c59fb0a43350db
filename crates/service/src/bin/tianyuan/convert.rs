//! `tianyuan convert`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tianyuan_rules::sgf;
use tianyuan_service::file;

use crate::Exit;
use crate::output::Source;

#[derive(clap::Args)]
pub struct Convert {
    /// SGF, GIB, NGF or UGF files, folders to search for them, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The folder to write into. No file in it is ever replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Convert {
    pub fn run(self) -> anyhow::Result<Exit> {
        // All are found first, so that nothing written is read again.
        let inputs: Vec<_> = self
            .paths
            .iter()
            .flat_map(|given| {
                file::find(given).into_iter().map(move |(path, found)| (given, path, found))
            })
            .collect();
        let (mut taken, mut worst) = (HashSet::new(), Exit::Success);
        for (given, path, found) in inputs {
            let target = self.target(given, &path, &mut taken);
            worst =
                worst.max(match found.map_err(Into::into).and_then(|()| convert(&path, &target)) {
                    Ok((exit, 0)) => exit,
                    Ok((exit, _)) => {
                        writeln!(io::stdout(), "{}", target.display()).map(|()| exit)?
                    }
                    Err(error) => {
                        eprintln!("error: {}: {error:#}", path.display());
                        Exit::Failure
                    }
                });
        }
        Ok(worst)
    }

    /// A folder's files keep their places under it. Those that would share a name are numbered.
    fn target(&self, given: &Path, path: &Path, taken: &mut HashSet<PathBuf>) -> PathBuf {
        let within = path.strip_prefix(given).ok().filter(|rest| !rest.as_os_str().is_empty());
        let name =
            within.map(Path::as_os_str).or(path.file_name()).filter(|_| path != Path::new("-"));
        let stem = self.out.join(name.unwrap_or("stdin".as_ref())).with_extension("");
        let numbered = (1..).map(|number| {
            let mut name = stem.clone().into_os_string();
            name.push(if number == 1 { ".sgf".into() } else { format!("-{number}.sgf") });
            PathBuf::from(name)
        });
        numbered
            .into_iter()
            .find(|name| taken.insert(name.clone()))
            .expect("numbers do not run out")
    }
}

/// Writes every game that can be read, and returns how many those are.
fn convert(path: &Path, target: &Path) -> anyhow::Result<(Exit, usize)> {
    let (bytes, file) = (file::read_or_stdin(path)?, &path.to_string_lossy());
    let (mut text, mut exit, mut written) = (String::new(), Exit::Success, 0);
    let mut games = sgf::read(&bytes).zip(1..).peekable();
    while let Some((read, game)) = games.next() {
        let source = Source { file, game, is_alone: game == 1 && games.peek().is_none() };
        match read {
            Ok(record) => {
                record
                    .warnings
                    .iter()
                    .for_each(|warning| eprintln!("warning: {source}: {warning}"));
                (text, written) = (text + &sgf::write(&record), written + 1);
            }
            Err(error) => {
                eprintln!("error: {source}: {error}");
                exit = Exit::Failure;
            }
        }
    }
    if written > 0 {
        create(target, &text).with_context(|| format!("cannot write {}", target.display()))?;
    }
    Ok((exit, written))
}

fn create(target: &Path, text: &str) -> anyhow::Result<()> {
    if target.exists() {
        ensure!(fs::read(target)? == text.as_bytes(), "another file has that name");
        return Ok(());
    }
    target.parent().map(fs::create_dir_all).transpose()?;
    let written = File::create_new(target)?.write_all(text.as_bytes());
    Ok(written.inspect_err(|_| drop(fs::remove_file(target)))?)
}
