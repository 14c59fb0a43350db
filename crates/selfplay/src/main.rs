//! The `tianyuan-selfplay` command.
//!
//! | module | job |
//! |---|---|
//! | [`net`] | the model, its file and its forward passes; start there to change the net |
//! | [`search`] | the tree search, which sees an evaluator and never a tensor |
//! | [`worker`], [`learner`] | games from a net, and a net from games |
//! | [`player`] | a net and a search that play one game as well as they can |
//! | [`config`], [`run`] | a run's settings, and its files |
//! | [`train`] | the commands `train`, `learner` and `worker`: threads, saving and progress |
//! | [`gtp`], [`serve`], [`arena`] | the player over GTP, over gRPC, and in a `match` |
//! | [`report`], [`export`], [`mod@bench`] | the other commands |

mod arena;
mod bench;
mod config;
mod export;
mod gtp;
mod learner;
mod net;
mod opening;
mod output;
mod player;
mod report;
mod run;
mod search;
mod serve;
mod train;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tianyuan_service::completions::{Shell, print_completions};

/// The generator behind every seed. It gives the same numbers on every platform.
type Random = rand::rngs::Xoshiro256PlusPlus;

/// Teaches a net to play Go (weiqi) by self-play, and plays with it.
#[derive(Parser)]
#[command(name = "tianyuan-selfplay", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Train a net by self-play, or go on with a run
    #[command(
        after_help = "Example:\n  tianyuan-selfplay train --run runs/first --minutes 5 --set net.channels=48"
    )]
    Train(train::Train),
    /// Train on the games that workers store in a run, and play none
    #[command(
        after_help = "Example:\n  tianyuan-selfplay learner --run s3://bucket/first --config 19x19-gpu"
    )]
    Learner(train::Train),
    /// Play games for a run's learner. Of the settings, only those of self-play can be changed here
    #[command(
        after_help = "Example:\n  tianyuan-selfplay worker --run s3://bucket/first --threads 8"
    )]
    Worker(train::Train),
    /// Play as a GTP engine on standard input and output
    #[command(after_help = "Example:\n  tianyuan-selfplay gtp --model runs/first --visits 800")]
    Gtp(gtp::Gtp),
    /// Play two players against each other, and rate the first
    #[command(
        after_help = "Example:\n  tianyuan-selfplay match runs/first 'gtp:gnugo --mode gtp --chinese-rules' --games 40"
    )]
    Match(arena::Match),
    /// Draw a run as one HTML page: its rating, losses, speed and some games
    #[command(
        after_help = "Example:\n  tianyuan-selfplay report --run runs/first --out first.html"
    )]
    Report(report::Report),
    /// Write a run's games as SGF, or its training samples as NumPy arrays
    #[command(
        after_help = "Example:\n  tianyuan-selfplay export --run runs/first --sgf games --last 100"
    )]
    Export(export::Export),
    /// Serve a model's moves and analysis over gRPC
    #[command(after_help = "Example:\n  tianyuan-selfplay serve --model runs/first")]
    Serve(Box<serve::Serve>),
    /// Measure the evaluations a second of each kind of inference, on one thread
    #[command(after_help = "Example:\n  tianyuan-selfplay bench --model runs/first")]
    Bench(bench::Bench),
    /// Print the script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(tianyuan-selfplay completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
}

fn main() -> ExitCode {
    net::keep_freed_memory();
    let ended = match Cli::parse().command {
        Command::Train(command) => command.train(),
        Command::Learner(command) => command.learn(),
        Command::Worker(command) => command.work(),
        Command::Gtp(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Completions { shell } => {
            print_completions(shell, Cli::command()).map_err(Into::into)
        }
    };
    ended.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

/// The number of threads to use: those asked for, or one a core.
fn threads(asked: Option<u16>) -> usize {
    asked.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
}
