//! `tinytwin eval`

use std::path::PathBuf;

use crate::assess::Report;
use crate::metrics::Metrics;
use crate::model::Model;
use crate::read::Batches;
use crate::settings::TaskKind;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::{InputArgs, hertz};
use super::json;
use super::kind::Kind;
use super::output::{file_name, notices, print, print_json, print_lines, warn};
use super::summary::{self, percent};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin eval pump.model another-day.csv --json")]
pub struct Args {
    /// The model file
    model: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// For events, the samples in a second, which gives false alarms an hour and delays in seconds
    /// [default: the model's]
    #[arg(long, value_name = "HZ", value_parser = hertz)]
    rate: Option<f64>,

    /// Also write a web page of the results
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    #[command(flatten)]
    overwrite: Overwrite,

    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let inputs = Inputs { model: Some(&args.model), data: &args.input.data };
    let page = |path| Destination::new(path, Kind::Report, args.overwrite, inputs);
    let page = args.report.as_deref().map(page).transpose()?;
    if args.overwrite.force && page.is_none() {
        warn("--force has no effect without --report");
    }
    let model = Model::open(&args.model)?;
    if args.rate.is_some() && model.task() != TaskKind::Events {
        warn("--rate has no effect on a model that does not find events");
    }
    let rate = args.rate.or(model.sample_rate().map(f64::from));
    let mut options = args.input.options();
    options.require_labels = true;
    let mut batches = Batches::open(&args.input.data, &model.expected(), &options)?;
    let (performance, written) = match page {
        None => (model.performance(&mut batches)?, Ok(())),
        Some(page) => {
            let report = Report::of_evaluation(&model, &mut batches)?.with_rate(rate);
            let data: Vec<_> = args.input.data.iter().take(3).map(|path| file_name(path)).collect();
            let more = if args.input.data.len() > data.len() { ", ..." } else { "" };
            let title = format!("{} on {}{more}", file_name(&args.model), data.join(", "));
            (
                report.performance().clone(),
                report
                    .to_html(&title)
                    .map_err(Into::into)
                    .and_then(|html| page.write_report(&html)),
            )
        }
    };
    let (mut remarks, coverage) = (batches.notices(), batches.coverage());
    performance.caveats(model.runtime().classes()).iter().for_each(warn);
    let printed = if args.json {
        notices(&remarks);
        print_json(&json::evaluation(&performance, coverage, rate))
    } else {
        // What the figures leave out is part of the result, so it goes wherever they do.
        let left_out = coverage.and_then(|coverage| coverage.notice());
        remarks.retain(|remark| Some(remark) != left_out.as_ref());
        notices(&remarks);
        tell(&performance, rate).and_then(|()| print_lines(left_out))
    };
    written?;
    Ok(printed?)
}

fn tell(performance: &Metrics, rate: Option<f64>) -> std::io::Result<()> {
    let counted = if matches!(performance, Metrics::Events(_)) { "events" } else { "rows" };
    print(format_args!("{} {counted}: {}", performance.rows(), summary::headline(performance)))?;
    if let Metrics::Events(detections) = performance {
        print_lines(summary::events(detections, rate))?;
    }
    if let Metrics::Classes(confusion) = performance {
        print(format_args!(
            "calibration error {}, unknown {}",
            percent(confusion.calibration_error()),
            percent(confusion.unknown_rate())
        ))?;
        print_lines(summary::classes(confusion, true))?;
    }
    print_lines(summary::groups(performance))
}
