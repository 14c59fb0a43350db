//! Another Go program, spoken to over GTP.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, bail, ensure};
use tianyuan_rules::{Color, Move, Points, Size};

pub struct Program {
    name: String,
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Program {
    /// The command is split into words as a shell would, but no shell runs it.
    pub fn start(command: &str) -> anyhow::Result<Program> {
        let words = shlex::split(command)
            .with_context(|| format!("the command {command:?} has an open quote"))?;
        let (name, arguments) = words.split_first().context("the GTP command is empty")?;
        let started =
            Command::new(name).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.with_context(|| format!("cannot start {name}"))?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).context("both are piped")?;
        Ok(Program { name: name.clone(), child, input, output: BufReader::new(output) })
    }

    pub fn ask(&mut self, command: &str) -> anyhow::Result<String> {
        let gone = || format!("{} ended before it answered {command:?}", self.name);
        self.input.write_all(format!("{command}\n").as_bytes()).with_context(gone)?;
        let mut reply = String::new();
        loop {
            let mut line = String::new();
            ensure!(self.output.read_line(&mut line)? > 0, gone());
            match (line.trim().is_empty(), reply.is_empty()) {
                (true, false) => break,
                (true, true) => {}
                (false, _) => reply += &line,
            }
        }
        match reply.strip_prefix('=') {
            Some(answer) => Ok(answer.trim().into()),
            None => bail!("{} answered {command:?} with {:?}", self.name, reply.trim()),
        }
    }

    pub fn new_game(&mut self, size: Size, komi: Points) -> anyhow::Result<()> {
        let height = if size.width() == size.height() {
            String::new()
        } else {
            format!(" {}", size.height())
        };
        let commands = [
            format!("boardsize {}{height}", size.width()),
            "clear_board".into(),
            format!("komi {komi}"),
        ];
        commands.iter().try_for_each(|command| self.ask(command).map(drop))
    }

    pub fn tell(&mut self, color: Color, mv: Move) -> anyhow::Result<()> {
        self.ask(&format!("play {} {mv}", color.letter())).map(drop)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
