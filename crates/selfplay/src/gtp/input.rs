//! The controller's lines. A thread reads them, so that an analysis can see that the next has come.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// Far more than a handicap stone on every point needs.
const LINE_LIMIT: u64 = 1 << 16;

pub struct Line {
    /// Without its comment and its control characters, as GTP asks.
    pub text: String,
    pub is_too_long: bool,
}

pub struct Input {
    lines: Receiver<io::Result<Line>>,
    waiting: Option<io::Result<Line>>,
}

impl Input {
    pub fn from_stdin() -> Input {
        let (sender, lines) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_line(&mut io::stdin().lock()).transpose())
                .try_for_each(|line| sender.send(line))
        });
        Input { lines, waiting: None }
    }

    /// Whether a line, or the end, comes within so long.
    pub fn interrupts(&mut self, patience: Duration) -> bool {
        if self.waiting.is_none() {
            match self.lines.recv_timeout(patience) {
                Err(RecvTimeoutError::Timeout) => return false,
                received => self.waiting = received.ok(),
            }
        }
        true
    }
}

impl Iterator for Input {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.waiting.take().or_else(|| self.lines.recv().ok())
    }
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut bytes = Vec::new();
    input.take(LINE_LIMIT).read_until(b'\n', &mut bytes)?;
    let is_too_long = bytes.len() as u64 == LINE_LIMIT && !bytes.ends_with(b"\n");
    if is_too_long {
        input.skip_until(b'\n')?;
    }
    let text = String::from_utf8_lossy(&bytes)
        .chars()
        .take_while(|&c| c != '#')
        .filter(|&c| c == '\t' || !c.is_control() && c != '\u{feff}')
        .collect();
    Ok((!bytes.is_empty()).then_some(Line { text, is_too_long }))
}
