//! Shell completions, for both binaries.

use std::io::{self, Write};

pub use clap_complete::Shell;

/// Prints the script that completes a command in a shell.
pub fn print_completions(shell: Shell, mut command: clap::Command) -> io::Result<()> {
    // The generator would panic on a closed pipe.
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    io::stdout().write_all(&script)
}
