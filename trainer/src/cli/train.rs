//! `tinytwin train`

use std::path::PathBuf;

use anyhow::Context;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::InputArgs;
use super::kind::Kind;
use super::operations::{self, Page};
use super::output::{Bar, file_name, note, notices, print_json, print_lines, quoted};
use super::{json, outcome};
use crate::data::Dataset;
use crate::diagnostic::Diagnostic;
use crate::read::ReadOptions;
use crate::search::FitResult;
use crate::settings::{Params, TaskOptions};

/// The flags that `-h` shows. `--help` has them all.
const EVERYDAY: [&str; 14] = [
    "DATA", "output", "task", "label", "group", "window", "rate", "flash", "ram", "clock", "cpu",
    "core", "report", "verbose",
];

fn unless_everyday(flag: clap::Arg) -> clap::Arg {
    let is_everyday = EVERYDAY.contains(&flag.get_long().unwrap_or("DATA"));
    flag.hide_short_help(!is_everyday)
}

#[derive(clap::Args)]
#[command(mut_args = unless_everyday, after_help = "Examples:
  tinytwin train log.csv -o pump.model
  tinytwin train recordings/ --flash 8KB --ram 2KB --clock 48MHz --cpu 10% --core m0 -o motion.model
  tinytwin train gestures/ --task events -o gestures.model
  tinytwin train healthy/ --task anomaly -o fan.model
  tinytwin train calibration.csv --task regression --label celsius -o sensor.model")]
pub struct Args {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Also write a web page about the model and the data. This runs a sweep and an audit too
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also print each class, each group and the settings that were chosen
    #[arg(short, long)]
    verbose: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    task: TaskOptions,
    #[command(flatten)]
    settings: Params,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let params = &args.settings;
    params.check()?;
    let inputs = Inputs { models: &[], data: &args.input.data };
    let output = Destination::new(&args.output, Kind::Model, args.overwrite, inputs)?;
    let destination = |path| output.beside(path, Kind::Report, inputs);
    let page = args.report.as_deref().map(destination).transpose()?;
    let page = page.map(|destination| Page { destination, title: file_name(&args.output).into() });
    let (data, mut diagnostics) = read(&args.input, &args.task, params, false)?;
    let fit = fit(&data, params, &output, page.as_ref())?;
    let written = page.map(|page| {
        let noted = diagnostics.len();
        operations::report_training(&fit, &data, params, &mut diagnostics, &page, &Bar::new())?;
        notices(&diagnostics[noted..]);
        note(format_args!("Wrote the report {}", page.destination.path.display()));
        anyhow::Ok(())
    });
    let printed = match args.json {
        true => print_json(json::training(&fit, &diagnostics)),
        false => {
            let mut lines = outcome::lines(&fit, params, &args.output, args.verbose);
            let finds_events = fit.model.runtime().background().is_some();
            let data = if finds_events { "NEW-UNCUT-RECORDING" } else { "NEW-DATA" };
            lines.push(format!("Next: tinytwin eval {} {data}", quoted(&args.output)));
            print_lines(lines)
        }
    };
    written.transpose().context("the model is saved, but its report is not")?;
    printed
}

/// Reads labelled data, and says what it found.
pub fn read(
    input: &InputArgs,
    task: &TaskOptions,
    params: &Params,
    keep_glitches: bool,
) -> anyhow::Result<(Dataset, Vec<Diagnostic>)> {
    let mut options = ReadOptions { keep_glitches, ..input.options() };
    task.apply(&mut options)?;
    let (data, diagnostics) = params.read(&input.data, &options, &Bar::new())?;
    note_read(&data);
    notices(&diagnostics);
    Ok((data, diagnostics))
}

pub fn note_read(data: &Dataset) {
    format!("Read {}", data.summary()).lines().for_each(note);
}

/// Fits and saves a model.
pub fn fit(
    data: &Dataset,
    params: &Params,
    output: &Destination,
    page: Option<&Page>,
) -> anyhow::Result<FitResult> {
    let fit = operations::train(data, params, page, &Bar::new())?;
    output.write(fit.model.as_bytes())?;
    notices(&fit.warnings);
    Ok(fit)
}
