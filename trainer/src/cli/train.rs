//! `tinytwin train`

use std::path::{Path, PathBuf};

use anyhow::Context;
use itertools::Itertools;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::InputArgs;
use super::kind::Kind;
use super::operations::{self, Page};
use super::output::{Bar, file_name, note, notices, print, print_json, print_lines, quoted};
use super::{json, text};
use crate::budget::Estimate;
use crate::data::Dataset;
use crate::diagnostic::Diagnostic;
use crate::metrics::Summary;
use crate::read::ReadOptions;
use crate::search::{AccuracyEstimate, AdaptationResult, FitResult, SweepPoint};
use crate::settings::{Params, TaskKind, TaskOptions};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin train log.csv -o pump.model
  tinytwin train idle.csv running.csv blocked.csv --budget 2KB -o pump.model
  tinytwin train recordings/ --window 100 --hop 50 -o motion.model
  tinytwin train recordings/ --flash 8KB --ram 2KB --clock 48MHz --cpu 10% --core m0 -o motion.model
  tinytwin train day1.csv day2.csv --task events --background none -o gestures.model
  tinytwin train healthy.csv --task anomaly --window 256 -o fan.model
  tinytwin train calibration.csv --task regression --label celsius -o sensor.model")]
pub struct Args {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Also write a web page about the model and the data. This runs a sweep and an audit too
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    settings: Params,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    task: TaskOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let params = &args.settings;
    params.check()?;
    let inputs = Inputs { model: None, data: &args.input.data };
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
        true => print_json(json::training(&fit)),
        false => print_fit(&fit, params, &args.output).and_then(|()| next_steps(&args.output)),
    };
    written.transpose().context("the model is saved, but its report is not")?;
    printed
}

fn next_steps(output: &Path) -> anyhow::Result<()> {
    let model = quoted(output);
    print(format_args!("Next: tinytwin eval {model} NEW-DATA.csv"))?;
    print(format_args!("  or: tinytwin export {model} --format c -o model.h"))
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

/// Says how a fit went.
pub fn print_fit(fit: &FitResult, params: &Params, output: &Path) -> anyhow::Result<()> {
    let cost @ Estimate { flash_bytes, ram_bytes, .. } = fit.budget.estimate(&fit.model);
    let (core, time) = (fit.budget.core.name(), fit.time());
    let form = if fit.budget.loader { ", with the loader" } else { "" };
    print(format_args!(
        "On a {core}{form}: at most {flash_bytes} bytes of flash and {ram_bytes} of RAM, and about {time}"
    ))?;
    print_lines(text::idle(&cost).map(|line| format!("  {line}")))?;
    if params.sweep && fit.model.task() != TaskKind::Anomaly {
        print("   bytes  validation")?;
        for SweepPoint { bytes, flash_bytes, instructions, metrics, .. } in &fit.sizes {
            let headline = metrics.summary(None).headline;
            print(format_args!(
                "{bytes:>8}  {headline}, {instructions} instructions, {flash_bytes} bytes of flash"
            ))?;
        }
    }
    let choices = fit.choices.iter().map(|(setting, value)| format!("{setting} {value}")).join(" ");
    print(format_args!("Chose {choices}"))?;
    if !fit.augmentations.is_empty() {
        let copies = fit.augmentations.join(", ");
        print(format_args!("Learnt also from copies of the windows: {copies}"))?;
    }
    match &fit.estimate {
        Some(accuracy) => print_validation(
            &fit.validation.summary(fit.model.sample_rate().map(f64::from)),
            accuracy,
        )?,
        None => print("No rows could be held out, so nothing is known of new data")?,
    }
    if let Some(AdaptationResult { before, after, .. }) = fit.adaptation {
        let [before, after] = [before, after].map(|accuracy| (100.0 * accuracy).round());
        print(format_args!(
            "With one example of each class learnt on the device, expect a new group to go from {before}% to {after}%"
        ))?;
    }
    print(format_args!("Wrote {}: {} bytes", output.display(), fit.model.as_bytes().len()))
}

fn print_validation(summary: &Summary, accuracy: &AccuracyEstimate) -> anyhow::Result<()> {
    print_lines(text::tables(summary, None))?;
    let Summary { headline, count, .. } = summary;
    print(format_args!("Validation {headline} on {count} held-out {}", text::counted(summary)))?;
    print(accuracy)?;
    print(format_args!("  Validation held out {}.", accuracy.held_out))?;
    print(format_args!("  {}", accuracy.caveat))?;
    print_lines(accuracy.advice.iter().map(|advice| format!("  {advice}")))
}
