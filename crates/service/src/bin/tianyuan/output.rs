//! Where the verdicts of `check` and `score` go, and the JSON that both share.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use tianyuan_rules::{ByColor, Color, Offense, Points};

use crate::Exit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Svg,
}

/// Which game a verdict is about.
#[derive(Clone, Copy, Serialize)]
pub struct Source<'a> {
    pub file: &'a str,
    pub game: usize,
    #[serde(skip)]
    pub is_alone: bool,
}

impl Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file)?;
        if self.is_alone { Ok(()) } else { write!(f, ", game {}", self.game) }
    }
}

/// One game's verdict, in each format.
pub trait Verdict {
    fn json(&self) -> impl Serialize;
    fn text(&self) -> String;
    fn svg(&self) -> String;
    fn warnings(&self) -> &[String];
}

pub struct Output {
    out: BufWriter<StdoutLock<'static>>,
    is_terminal: bool,
    format: Format,
    pictures: Option<PathBuf>,
    written: usize,
}

impl Output {
    pub fn new(format: Format, pictures: Option<PathBuf>) -> Output {
        let stdout = io::stdout().lock();
        Output {
            is_terminal: stdout.is_terminal(),
            out: BufWriter::with_capacity(1 << 16, stdout),
            format,
            pictures,
            written: 0,
        }
    }

    pub fn write(&mut self, verdict: &impl Verdict) -> io::Result<()> {
        self.written += 1;
        match self.format {
            Format::Json => self.json_line(&verdict.json())?,
            Format::Svg => self.out.write_all(verdict.svg().as_bytes())?,
            Format::Text => {
                let gap = if self.written > 1 { "\n" } else { "" };
                writeln!(self.out, "{gap}{}", verdict.text())?;
                verdict
                    .warnings()
                    .iter()
                    .try_for_each(|warning| writeln!(self.out, "warning: {warning}"))?;
            }
        }
        if let Some(first) = &self.pictures {
            let stem = first.file_stem().unwrap_or_default().to_string_lossy();
            let path = if self.written == 1 {
                first.clone()
            } else {
                first.with_file_name(format!("{stem}-{}.svg", self.written))
            };
            std::fs::write(&path, verdict.svg()).map_err(|error| {
                io::Error::other(format!("cannot write {}: {error}", path.display()))
            })?;
        }
        if self.is_terminal { self.out.flush() } else { Ok(()) }
    }

    pub fn unreadable(
        &mut self,
        file: &str,
        game: Option<usize>,
        error: &dyn Display,
    ) -> io::Result<Exit> {
        #[derive(Serialize)]
        struct Unreadable<'a> {
            file: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            game: Option<usize>,
            error: String,
        }
        if self.format == Format::Json {
            self.json_line(&Unreadable { file, game, error: error.to_string() })?;
        } else {
            self.out.flush()?;
            let source = Source { file, game: game.unwrap_or(1), is_alone: game.is_none() };
            writeln!(io::stderr(), "error: {source}: {error}")?;
        }
        Ok(Exit::Failure)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, value)?;
        self.out.write_all(b"\n")
    }
}

#[derive(Serialize)]
pub struct Sides<T> {
    black: T,
    white: T,
}

impl<T> Sides<T> {
    pub fn of(mut value: impl FnMut(Color) -> T) -> Sides<T> {
        Sides { black: value(Color::Black), white: value(Color::White) }
    }
}

impl From<ByColor<usize>> for Sides<usize> {
    fn from(values: ByColor<usize>) -> Self {
        Sides::of(|color| values[color])
    }
}

/// Points as a JSON number: `7`, `6.5`.
pub struct Number(pub Points);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.halves() {
            halves if halves % 2 == 0 => serializer.serialize_i32(halves / 2),
            _ => serializer.serialize_f64(self.0.to_f64()),
        }
    }
}

#[derive(Serialize)]
pub struct Illegal {
    r#move: usize,
    point: String,
    reason: &'static str,
}

impl From<&Offense> for Illegal {
    fn from(offense: &Offense) -> Illegal {
        Illegal {
            r#move: offense.number,
            point: offense.mv.to_string(),
            reason: offense.cause.reason(),
        }
    }
}
