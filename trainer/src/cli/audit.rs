//! `tinytwin audit`

use crate::search::objective::SuspectLabel;
use crate::settings::TaskKind;
use crate::task::audit;
use serde::Serialize;

use super::bar::Bar;
use super::input::InputArgs;
use super::output::{note, print, print_json};
use super::train::read;
use crate::settings::{Common, Params, TaskOptions};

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
    window: TaskOptions,
}

#[derive(Serialize)]
struct Audited {
    rows: usize,
    suspects: Vec<SuspectLabel>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (data, _) = read(&args.input, &args.window)?;
    let params = Params { common: args.common.clone(), ..Params::default() };
    let (rows, suspects) = (data.rows(), audit(&data, &params, &Bar::new())?);
    if args.json {
        return Ok(print_json(&Audited { rows, suspects })?);
    }
    if data.task() == TaskKind::Anomaly {
        note(format_args!("{} of {rows} rows are far from the rest", suspects.len()));
        for SuspectLabel { file, line, suggested, score, .. } in &suspects {
            print(format_args!("{file}:{line}: {suggested} (score {score:.3})"))?;
        }
        return Ok(());
    }
    note(format_args!("{} of {rows} rows look wrongly labelled", suspects.len()));
    for SuspectLabel { file, line, given, suggested, score, .. } in &suspects {
        print(format_args!(
            "{file}:{line}: labelled {given}, probably {suggested} (score {score:.3})"
        ))?;
    }
    Ok(())
}
