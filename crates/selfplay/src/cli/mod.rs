//! One module for each command.

mod bench;
mod contest;
mod engine;
mod export;
mod flags;
mod gtp;
mod import;
mod r#match;
mod output;
mod report;
mod review;
mod serve;
mod tournament;
mod train;

use clap::{CommandFactory, Parser, Subcommand};
use tianyuan_service::completions::{Shell, print_completions};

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
    Learner(train::Learn),
    /// Play games for a run's learner. Of the settings, only those of self-play can be changed here
    #[command(
        after_help = "Example:\n  tianyuan-selfplay worker --run s3://bucket/first --threads 8"
    )]
    Worker(train::Train),
    /// Add game records, or another run's games, to a run as training data
    #[command(after_help = "Example:\n  tianyuan-selfplay import professional/ --run runs/first")]
    Import(import::Import),
    /// Play as a GTP engine on standard input and output
    #[command(after_help = "Example:\n  tianyuan-selfplay gtp --model runs/first --visits 800")]
    Gtp(gtp::Gtp),
    /// Show where a game was won and lost
    #[command(after_help = "Example:\n  tianyuan-selfplay review game.sgf --sgf reviewed.sgf")]
    Review(review::Review),
    /// Play two players against each other, and rate the first
    #[command(
        after_help = "Example:\n  tianyuan-selfplay match runs/first 'gtp:gnugo --mode gtp --chinese-rules' --games 40"
    )]
    Match(r#match::Match),
    /// Play each of many players against every other, and rate them all together
    #[command(
        after_help = "Example:\n  tianyuan-selfplay tournament runs/a-1 runs/a-2 runs/b-1 runs/b-2 --visits 16"
    )]
    Tournament(tournament::Tournament),
    /// Draw a run, or several together, as one HTML page: ratings, losses and speeds
    #[command(
        after_help = "Example:\n  tianyuan-selfplay report runs/first runs/second --out both.html"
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
    /// Measure the net, self-play and the learner, and show where the time goes
    #[command(after_help = "Example:\n  tianyuan-selfplay bench --model runs/first")]
    Bench(bench::Bench),
    /// Print the script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(tianyuan-selfplay completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
}

pub fn run() -> anyhow::Result<()> {
    match Cli::parse().command {
        Command::Train(command) => command.train(),
        Command::Learner(command) => command.run(),
        Command::Worker(command) => command.work(),
        Command::Import(command) => command.run(),
        Command::Gtp(command) => command.run(),
        Command::Review(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Tournament(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Completions { shell } => Ok(print_completions(shell, Cli::command())?),
    }
}
