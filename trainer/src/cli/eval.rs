//! `tinytwin eval`

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use tinytwin::data::Batches;
use tinytwin::{Evaluation, Model, Report};

use super::input::InputArgs;
use super::output::{check_destination, file_name, notices, print, write_report};
use super::summary::{self, percent};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin eval pump.model another-day.csv --json")]
pub struct Args {
    /// The model file
    model: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Also write a web page of the results
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(report) = &args.report {
        check_destination(report, args.input.data.iter().chain([&args.model]))?;
    }
    let model = Model::open(&args.model)?;
    let mut options = args.input.options();
    options.require_labels = true;
    let mut batches = Batches::open(&args.input.data, &model.expected(), &options)?;
    let (evaluation, written) = match &args.report {
        None => (model.evaluate(&mut batches)?, Ok(())),
        Some(path) => {
            let report = Report::of_evaluation(&model, &mut batches)?;
            let data: Vec<_> = args.input.data.iter().take(3).map(|path| file_name(path)).collect();
            let more = if args.input.data.len() > data.len() { ", ..." } else { "" };
            let title = format!("{} on {}{more}", file_name(&args.model), data.join(", "));
            (report.evaluation().clone(), write_report(&report, &title, path))
        }
    };
    notices(&batches.notices());
    let printed = if args.json { print(to_json(&evaluation)) } else { tell(&evaluation) };
    written?;
    Ok(printed?)
}

fn tell(evaluation: &Evaluation) -> std::io::Result<()> {
    print(format_args!("{} rows: {}", evaluation.rows(), summary::headline(evaluation)))?;
    if let Evaluation::Classes(confusion) = evaluation {
        print(format_args!(
            "calibration error {}, unknown {}",
            percent(confusion.calibration_error()),
            percent(confusion.unknown_rate())
        ))?;
        print(summary::classes(confusion, true))?;
    }
    Ok(())
}

fn to_json(evaluation: &Evaluation) -> Value {
    match evaluation {
        Evaluation::Classes(confusion) => {
            let recalls = confusion
                .classes()
                .iter()
                .enumerate()
                .map(|(class, name)| (name.clone(), json!(confusion.recall(class))));
            json!({
                "rows": confusion.rows(),
                "accuracy": confusion.accuracy(),
                "balanced_accuracy": confusion.balanced_accuracy(),
                "majority_rate": confusion.majority_rate(),
                "calibration_error": confusion.calibration_error(),
                "unknown_rate": confusion.unknown_rate(),
                "classes": confusion.classes(),
                "recall": recalls.collect::<Map<_, _>>(),
                "confusion": confusion.counts(),
            })
        }
        Evaluation::Values(residuals) => json!({
            "rows": residuals.rows(),
            "rmse": residuals.rmse(),
            "mae": residuals.mae(),
            "baseline_rmse": residuals.baseline_rmse(),
        }),
    }
}
