//! `tinytwin completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin completions bash > ~/.local/share/bash-completion/completions/tinytwin
  tinytwin completions zsh > \"${fpath[1]}/_tinytwin\"
  tinytwin completions fish > ~/.config/fish/completions/tinytwin.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    // `generate` panics if a write fails, so it is not given standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tinytwin", &mut script);
    Ok(io::stdout().lock().write_all(&script)?)
}
