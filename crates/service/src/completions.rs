//! Shell completions, for both binaries.

use std::io::{self, Write};

pub use clap_complete::Shell;

/// Prints the script that completes a command in a shell.
pub fn print_completions(shell: Shell, mut command: clap::Command) -> io::Result<()> {
    // The generator would panic on a closed pipe.
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, &name, &mut script);
    // For bash it spells a hyphen in the program's name in two ways, so no flag would complete.
    let script = String::from_utf8_lossy(&script)
        .replace(&name.replace('-', "__subcmd__"), &name.replace('-', "__"));
    io::stdout().write_all(script.as_bytes())
}
