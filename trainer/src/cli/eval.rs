//! `tinytwin eval`

use std::path::PathBuf;

use itertools::Itertools;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::InputArgs;
use super::kind::Kind;
use super::operations::{self, EvalSettings, Page};
use super::output::{file_name, note, notices, print_json, print_lines, warn};
use super::{json, text};
use crate::model::Model;
use crate::read::Batches;
use crate::settings::TaskKind;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin eval pump.model another-day.csv --json")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: EvalSettings,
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
    let destination = |path| Destination::new(path, Kind::Report, args.overwrite, inputs);
    let page = args.report.as_deref().map(destination).transpose()?;
    let page = page.map(|destination| Page { destination, title: title(args) });
    if args.overwrite.force && page.is_none() {
        warn("--force has no effect without --report");
    }
    let model = Model::open(&args.model)?;
    if args.settings.rate.is_some() && model.task() != TaskKind::Events {
        warn("--rate has no effect on a model that does not find events");
    }
    let mut options = args.input.options();
    options.require_labels = true;
    let batches = Batches::open(&args.input.data, &model.expected(), &options)?;
    let mut evaluation = operations::evaluate(&model, batches, &args.settings, page.as_ref())?;
    if let Some(page) = page.filter(|_| evaluation.written.is_ok()) {
        note(format_args!("Wrote the report {}", page.destination.path.display()));
    }
    let printed = if args.json {
        notices(&evaluation.diagnostics);
        print_json(json::evaluation(&evaluation))
    } else {
        // What the figures leave out is part of the result, so it goes wherever they do.
        let left_out = evaluation.coverage.and_then(|coverage| coverage.notice());
        evaluation.diagnostics.retain(|diagnostic| Some(diagnostic) != left_out.as_ref());
        notices(&evaluation.diagnostics);
        let summary = evaluation.metrics.summary(evaluation.rate);
        print_lines(text::evaluation(&summary)).and_then(|()| print_lines(left_out))
    };
    let in_range = evaluation.check_range();
    evaluation.written?;
    in_range?;
    printed
}

fn title(args: &Args) -> String {
    const NAMED_FILES: usize = 3;
    let data = args.input.data.iter().take(NAMED_FILES).map(|path| file_name(path)).join(", ");
    let more = if args.input.data.len() > NAMED_FILES { ", ..." } else { "" };
    format!("{} on {data}{more}", file_name(&args.model))
}
