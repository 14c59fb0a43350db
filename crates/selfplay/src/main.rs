//! The `tianyuan-selfplay` command: flags and front ends over the library.

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    keep_freed_memory();
    cli::run().map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Once glibc has seen so large a block freed, it stops handing smaller ones back to the system, which
/// would cost a training step a tenth of its time in page faults.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}
