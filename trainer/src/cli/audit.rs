//! `tinytwin audit`

use crate::{Suspect, Task};
use serde_json::json;

use super::bar::Bar;
use super::input::{InputArgs, WindowArgs};
use super::output::{note, print, print_json};
use super::settings::Common;
use super::train::read;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin audit log.csv | head")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (data, _) = read(&args.input, &args.window, args.common.task)?;
    let suspects = crate::audit(&data, &args.common.params(), &Bar::new())?;
    if args.json {
        return Ok(print_json(&json!({ "rows": data.rows(), "suspects": suspects }))?);
    }
    if data.task() == Task::Anomaly {
        note(format_args!("{} of {} rows are far from the rest", suspects.len(), data.rows()));
        for Suspect { file, line, suggested, score, .. } in &suspects {
            print(format_args!("{file}:{line}: {suggested} (score {score:.3})"))?;
        }
        return Ok(());
    }
    note(format_args!("{} of {} rows look wrongly labelled", suspects.len(), data.rows()));
    for suspect in &suspects {
        print(format_args!(
            "{}:{}: labelled {}, probably {} (score {:.3})",
            suspect.file, suspect.line, suspect.given, suspect.suggested, suspect.score
        ))?;
    }
    Ok(())
}
