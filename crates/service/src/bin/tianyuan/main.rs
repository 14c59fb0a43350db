//! The `tianyuan` command.

mod bench;
mod check;
mod convert;
mod database;
mod games;
mod health;
mod output;
mod rule_flags;
mod score;
mod serve;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use tianyuan_rules::{Game, MAX_MOVES, Repetition, Rules, Size};
use tianyuan_service::completions::{Shell, print_completions};

/// A question's moves are hundreds of tiny strings, which this allocates several times as fast.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A Go (weiqi) rules engine: legality and scoring under every common rule set.
#[derive(Parser)]
#[command(name = "tianyuan", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer questions and referee games, over gRPC and JSON and in a browser
    #[command(after_help = "Example:\n  tianyuan serve --listen 127.0.0.1:8080 --db games.db")]
    Serve(Box<serve::Serve>),
    /// Ask a server whether it is serving, and exit with 0 if it is
    #[command(after_help = "Example:\n  tianyuan health 127.0.0.1:50051")]
    Health(health::Health),
    /// Check every stored game and copy it to a new file, even while it is being served
    #[command(after_help = "Example:\n  tianyuan backup games.bak --db tianyuan.db")]
    Backup(database::Backup),
    /// Check a backup and put it in the database's place, once every server has stopped
    #[command(after_help = "Example:\n  tianyuan restore games.bak --db tianyuan.db")]
    Restore(database::Backup),
    /// Replay games and report the first illegal move of each
    #[command(
        after_help = "Exit status: 0 all legal, 1 an illegal move, 2 something unreadable.\n\nExample:\n  tianyuan check --json games/"
    )]
    Check(check::Check),
    /// Count games, after finishing those that stop before the dame
    #[command(
        after_help = "Exit status: 0 all counted, 1 an illegal move, 2 something unreadable.\n\nExample:\n  tianyuan score --rules japanese --dead \"D4 Q16\" game.sgf"
    )]
    Score(score::Score),
    /// Write SGF, GIB, NGF and UGF records as clean SGF in UTF-8, with their variations and comments
    #[command(
        after_help = "Exit status: 0 all written, 2 something unreadable or not written.\n\nExample:\n  tianyuan convert downloads/ --out games"
    )]
    Convert(convert::Convert),
    /// Count the legal move sequences from the empty board
    #[command(after_help = "Example:\n  tianyuan perft --size 3x2 --depth 9 --ko situational")]
    Perft(Perft),
    /// Measure the batched simulator
    #[command(after_help = "Example:\n  tianyuan bench --size 9 --threads 2")]
    Bench(bench::Bench),
    /// Print the script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(tianyuan completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
}

#[derive(Args)]
struct Perft {
    /// The board, such as 9 or 3x2
    #[arg(long)]
    size: Size,
    /// The length of the sequences. A pass is a move, and nothing follows two in a row
    #[arg(long, value_parser = clap::value_parser!(u16).range(..=MAX_MOVES as i64))]
    depth: u16,
    /// The ban on repetition
    #[arg(long, default_value = "positional", value_parser = rule_flags::repetition())]
    ko: Repetition,
    /// Allow the suicide of two or more stones
    #[arg(long)]
    suicide: bool,
}

/// How a command ended, from best to worst. The number is its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    IllegalMove = 1,
    Failure = 2,
}

impl Perft {
    fn run(self) -> anyhow::Result<Exit> {
        let mut rules = Rules::default();
        (rules.repetition, rules.suicide) = (self.ko, self.suicide);
        writeln!(
            io::stdout(),
            "{}",
            tianyuan_rules::perft(&Game::new(self.size, rules), self.depth.into())
        )?;
        Ok(Exit::Success)
    }
}

fn main() -> ExitCode {
    let ended = match Cli::parse().command {
        Command::Serve(command) => command.run(),
        Command::Health(command) => command.run(),
        Command::Backup(command) => command.write(),
        Command::Restore(command) => command.restore(),
        Command::Check(command) => command.run(),
        Command::Score(command) => command.run(),
        Command::Convert(command) => command.run(),
        Command::Perft(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Completions { shell } => {
            print_completions(shell, Cli::command()).map(|()| Exit::Success).map_err(Into::into)
        }
    };
    let exit = ended.unwrap_or_else(|error| {
        // A reader such as `head` that has seen enough needs no message.
        if error
            .downcast_ref::<io::Error>()
            .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            eprintln!("error: {error:#}");
        }
        Exit::Failure
    });
    ExitCode::from(exit as u8)
}
