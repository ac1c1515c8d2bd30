//! `tinytwin audit`

use serde_json::json;

use super::input::InputArgs;
use super::output::{Bar, note, print_json, print_lines};
use super::train::read;
use crate::search::objective::SuspectLabel;
use crate::settings::{Common, Params, TaskKind, TaskOptions};
use crate::task::audit;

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
    task: TaskOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let params = Params { common: args.common.clone(), allow_problems: true, ..Params::default() };
    // In normal data, glitches are among what is looked for.
    let (data, _) = read(&args.input, &args.task, &params, args.task.task == TaskKind::Anomaly)?;
    let (rows, suspects) = (data.rows(), audit(&data, &params, &Bar::new())?);
    if args.json {
        return print_json(json!({ "rows": rows, "suspects": suspects }));
    }
    let is_anomaly = data.task() == TaskKind::Anomaly;
    let finding = if is_anomaly { "are far from the rest" } else { "look wrongly labelled" };
    note(format_args!("{} of {rows} rows {finding}", suspects.len()));
    print_lines(suspects.iter().map(
        |SuspectLabel { file, line, given, suggested, score, .. }| {
            let label =
                if is_anomaly { String::new() } else { format!("labelled {given}, probably ") };
            format!("{file}:{line}: {label}{suggested} (score {score:.3})")
        },
    ))
}
