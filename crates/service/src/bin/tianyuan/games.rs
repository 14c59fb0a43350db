//! Hands `check` and `score` each game of the files that they are given.

use std::io;
use std::path::PathBuf;

use tianyuan_rules::{Record, sgf};
use tianyuan_service::file::{self, has_extension};

use crate::Exit;
use crate::output::{Format, Output, Source};
use crate::rule_flags::RuleFlags;

#[derive(clap::Args)]
pub struct Games {
    /// SGF, GIB, NGF or UGF files, folders to search for them, or - for standard input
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
        for (path, found) in self.paths.iter().flat_map(|path| file::find(path)) {
            let file = &path.to_string_lossy();
            let bytes = match found.and_then(|()| file::read_or_stdin(&path)) {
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
