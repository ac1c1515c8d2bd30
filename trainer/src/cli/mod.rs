//! The commands, and how their failures become exit statuses.

mod adapt;
mod audit;
mod check;
mod completions;
mod demo;
pub mod destination;
mod draft;
mod eval;
mod export;
mod input;
mod inspect;
pub mod json;
pub mod keywords;
pub mod kind;
pub mod operations;
mod outcome;
mod output;
mod predict;
mod record;
mod send;
mod text;
mod train;
mod verify;

use std::ffi::OsString;
use std::io::{self, ErrorKind};

use clap::{Parser, Subcommand};

use self::output::note;
use crate::diagnostic::text::printable;
use crate::diagnostic::{Message, SettingError};
use crate::error::Error;

/// Turns labelled sensor data into a classifier of a few kilobytes for a microcontroller
#[derive(Parser)]
#[command(name = "tinytwin", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    threads: Threads,
}

#[derive(clap::Args)]
struct Threads {
    /// Threads to use; the result is the same for any number [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// 0 is one a core, as rayon has it.
    fn count(&self) -> usize {
        self.threads.unwrap_or(0).into()
    }
}

const EXAMPLES: &str = "Examples:
  tinytwin demo
  tinytwin train log.csv --budget 4KB -o pump.model
  tinytwin eval pump.model another-day.csv
  tinytwin export pump.model --format c -o pump.h";

#[derive(Subcommand)]
enum Command {
    /// Train and evaluate a model on built-in data
    Demo(demo::Args),
    /// Save what a board prints as a file to train on
    Record(record::Args),
    /// Say what is in some data, list its spoilt recordings, and plot it for labelling
    Check(check::Args),
    /// Train a model on labelled data
    Train(Box<train::Args>),
    /// Print a model's answer for each row
    Predict(predict::Args),
    /// Measure a model on labelled data
    Eval(eval::Args),
    /// Teach a model a few examples, as a device would learn them
    Adapt(adapt::Args),
    /// Show what is in a model, and what it needs on a device
    Inspect(inspect::Args),
    /// Write a model as Rust, as C, or as an image for a flash slot
    Export(export::Args),
    /// List the rows whose labels are probably wrong
    Audit(audit::Args),
    /// Check that firmware answers as this computer does, bit for bit
    Verify(verify::Args),
    /// Replace the model on a running device, over its serial port
    Send(send::Args),
    /// Print a script that lets a shell complete these commands
    Completions(completions::Args),
}

fn run(cli: Cli) -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(cli.threads.count()).build_global()?;
    match cli.command {
        Command::Demo(args) => demo::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Train(args) => train::run(&args),
        Command::Predict(args) => predict::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Adapt(args) => adapt::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Send(args) => send::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}

/// A mistake in the command line that clap cannot see. It exits with 2, as clap's own do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(Message);

/// clap quotes the argument that it refuses, which may be a file's name, so the message comes from
/// a second try with printable ones.
fn parse(words: &[OsString]) -> Cli {
    Cli::try_parse_from(words).unwrap_or_else(|error| {
        let shown = words.iter().map(|word| printable(&word.to_string_lossy()).into_owned());
        Cli::try_parse_from(shown).err().unwrap_or(error).exit()
    })
}

/// Runs a command line, which starts with the program's name, and returns the exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let Err(error) = run(parse(&words)) else { return 0 };
    // Whoever closed the pipe, such as `head`, has all that they wanted.
    if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) {
        return 0;
    }
    note(format_args!("error: {error:#}"));
    let usage = error.is::<Usage>()
        || error.is::<SettingError>()
        || matches!(error.downcast_ref(), Some(Error::Setting(_)));
    if usage { 2 } else { 1 }
}
