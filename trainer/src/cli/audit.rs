//! `tinytwin audit`

use crate::assess::SuspectLabel;
use crate::settings::TaskKind;
use serde_json::json;

use super::bar::Bar;
use super::input::{InputArgs, WindowArgs};
use super::output::{note, print, print_json};
use super::train::read;
use crate::settings::{Common, Params};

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
    let (data, _) = read(&args.input, &args.window)?;
    let suspects = crate::assess::audit(
        &data,
        &Params { common: args.common.clone(), ..Params::default() },
        &Bar::new(),
    )?;
    if args.json {
        return Ok(print_json(&json!({ "rows": data.rows(), "suspects": suspects }))?);
    }
    if data.task() == TaskKind::Anomaly {
        note(format_args!("{} of {} rows are far from the rest", suspects.len(), data.rows()));
        for SuspectLabel { file, line, suggested, score, .. } in &suspects {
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
