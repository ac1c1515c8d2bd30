//! `tinytwin train`

use std::path::{Path, PathBuf};

use crate::assess::Report;
use crate::budget::{Estimate, estimate};
use crate::data::Dataset;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::metrics::Metrics;
use crate::progress::Progress;
use crate::read;
use crate::search::{AccuracyEstimate, AdaptationResult, FitResult, SweepPoint};
use crate::settings::Params;
use anyhow::Context;

use super::bar::Bar;
use super::destination::{Destination, Inputs, Overwrite};
use super::input::{InputArgs, WindowArgs};
use super::kind::Kind;
use super::output::{file_name, note, notices, print, print_json, print_lines, quoted, warn};
use super::{json, summary};
use crate::settings::TaskKind;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin train log.csv -o pump.model
  tinytwin train idle.csv running.csv blocked.csv --budget 2KB -o pump.model
  tinytwin train recordings/ --window 100 --hop 50 -o motion.model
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
    window: WindowArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let params = &args.settings;
    params.check().map_err(Error::from)?;
    let inputs = Inputs { model: None, data: &args.input.data };
    let output = Destination::new(&args.output, Kind::Model, args.overwrite, inputs)?;
    let page = |path| Destination::beside(&output, path, Kind::Report, inputs);
    let page = args.report.as_deref().map(page).transpose()?;
    let (data, mut remarks) = read(&args.input, &args.window)?;
    let fit = fit(&data, &swept(params, data.task(), page.is_some()), &output)?;
    let written = page.map(|page| {
        let (title, told) = (file_name(&args.output), remarks.len());
        let html = self::page(&fit, (&data, &mut remarks), params, &title, &Bar::new())?;
        notices(&remarks[told..]);
        page.write_report(&html)
    });
    let told = match args.json {
        true => print_json(&json::fit(&fit)),
        false => tell(&fit, params, &args.output).and_then(|()| next_steps(&args.output)),
    };
    written.transpose().context("the model is saved, but its report is not")?;
    Ok(told?)
}

/// A report draws accuracy against bytes, if these settings can measure it.
pub fn swept(params: &Params, task: TaskKind, has_report: bool) -> Params {
    let sweep = params.sweep || has_report && task != TaskKind::Anomaly;
    Some(Params { sweep, ..params.clone() })
        .filter(|swept| swept.check().is_ok())
        .unwrap_or(params.clone())
}

/// The report on a fit, with an audit. If that fails, a notice says why.
pub fn page(
    fit: &FitResult,
    (data, notices): (&Dataset, &mut Vec<Diagnostic>),
    params: &Params,
    title: &str,
    progress: &dyn Progress,
) -> Result<String, Error> {
    let report = Report::of_training(fit, data).with_notices(notices);
    match crate::assess::audit(data, params, progress) {
        Ok(suspects) => report.with_suspects(&suspects).to_html(title),
        Err(error) => {
            notices.push(Diagnostic::note(format!("the report lists no suspect rows: {error}")));
            report.to_html(title)
        }
    }
}

fn next_steps(output: &Path) -> std::io::Result<()> {
    let model = quoted(output);
    print(format_args!("Next: tinytwin eval {model} NEW-DATA.csv"))?;
    print(format_args!("  or: tinytwin export {model} --format c -o model.h"))
}

/// Reads labelled data, and says what it found.
pub fn read(input: &InputArgs, window: &WindowArgs) -> anyhow::Result<(Dataset, Vec<Diagnostic>)> {
    let mut options = input.options();
    window.apply(&mut options)?;
    let (data, remarks) = read::read(&input.data, &options)?;
    tell_read(&data);
    notices(&remarks);
    Ok((data, remarks))
}

pub fn tell_read(data: &Dataset) {
    format!("Read {}", data.summary()).lines().for_each(note);
}

/// Fits and saves a model.
pub fn fit(data: &Dataset, params: &Params, output: &Destination) -> anyhow::Result<FitResult> {
    let fit = params.fit_with_progress(data, &Bar::new())?;
    output.write(fit.model.as_bytes())?;
    fit.warnings.iter().for_each(warn);
    Ok(fit)
}

/// Says how a fit went.
pub fn tell(fit: &FitResult, params: &Params, output: &Path) -> std::io::Result<()> {
    if params.sweep && fit.model.task() != TaskKind::Anomaly {
        print("   bytes  validation")?;
        for SweepPoint { bytes, instructions, performance, .. } in &fit.sizes {
            print(format_args!(
                "{bytes:>8}  {}, {instructions} instructions",
                summary::headline(performance)
            ))?;
        }
    }
    let choices: Vec<String> =
        fit.choices.iter().map(|(flag, value)| format!("{flag} {value}")).collect();
    print(format_args!("Chose {}", choices.join(" ")))?;
    if !fit.augmentations.is_empty() {
        print(format_args!(
            "Learnt also from copies of the windows: {}",
            fit.augmentations.join(", ")
        ))?;
    }
    match &fit.estimate {
        Some(outlook) => tell_validation(&fit.validation, outlook)?,
        None => print("No rows could be held out, so nothing is known of new data")?,
    }
    if let Some(AdaptationResult { before, after, .. }) = fit.adaptation {
        let [before, after] = [before, after].map(|accuracy| (100.0 * accuracy).round());
        print(format_args!(
            "With one example of each class learnt on the device, expect a new group to go from {before}% to {after}%"
        ))?;
    }
    if fit.model.runtime().window().is_some()
        || params.budget.instructions.is_some()
        || params.budget.ram.is_some()
    {
        let cost @ Estimate { instructions, ram_bytes, .. } = estimate(&fit.model, fit.core);
        let core = fit.core.name();
        print(format_args!(
            "On a {core}: about {instructions} instructions an answer, and {ram_bytes} bytes of RAM"
        ))?;
        print_lines(summary::idle(&cost).map(|line| format!("  {line}")))?;
    }
    print(format_args!("Wrote {}: {} bytes", output.display(), fit.model.as_bytes().len()))
}

fn tell_validation(performance: &Metrics, outlook: &AccuracyEstimate) -> std::io::Result<()> {
    let counted = match performance {
        Metrics::Classes(confusion) => {
            print_lines(summary::classes(confusion, false)).map(|()| "rows")
        }
        Metrics::Events(detections) => {
            print_lines(summary::events(detections, None)).map(|()| "events")
        }
        _ => Ok("rows"),
    }?;
    print_lines(summary::groups(performance))?;
    print(format_args!(
        "Validation {} on {} held-out {counted}",
        summary::headline(performance),
        performance.rows()
    ))?;
    print(outlook)?;
    print(format_args!("  Validation held out {}.", outlook.held_out))?;
    print(format_args!("  {}", outlook.caveat))?;
    print_lines(outlook.advice.iter().map(|advice| format!("  {advice}")))
}
