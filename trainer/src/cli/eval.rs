//! `tinytwin eval`

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::InputArgs;
use super::kind::Kind;
use super::operations::{self, BASELINE, EvalSettings, Page};
use super::output::{file_name, note, notices, print_json, print_lines};
use super::{json, text};
use crate::assess::comparison::{Comparison, in_words};
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::read::Batches;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin eval pump.model another-day.csv --report pump.html
  tinytwin eval new.model another-day.csv --baseline old.model --at-least 90%")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Say whether the model is better or worse than this older one, on the same data
    #[arg(long, value_name = "OLD")]
    baseline: Option<PathBuf>,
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
    let models = Vec::from_iter([&*args.model].into_iter().chain(args.baseline.as_deref()));
    let inputs = Inputs { models: &models, data: &args.input.data };
    let destination = |path| Destination::new(path, Kind::Report, args.overwrite, inputs);
    let page = args.report.as_deref().map(destination).transpose()?;
    let page = page.map(|destination| Page { destination, title: title(args) });
    let is_piped = args.input.data.iter().any(|path| path == Path::new("-"));
    BASELINE.refuse_if(
        is_piped && args.baseline.is_some(),
        "reads the data twice, so it needs files and not standard input",
    )?;
    let (model, baseline) =
        (Model::open(&args.model)?, args.baseline.as_ref().map(Model::open).transpose()?);
    let mut options = args.input.options();
    options.require_labels = true;
    let open = |model: &Model| Batches::open(&args.input.data, &model.expected(), &options);
    let mut evaluation =
        operations::evaluate((&model, baseline.as_ref()), open, &args.settings, page.as_ref())?;
    let pointless = [
        (args.overwrite.force && page.is_none(), "--force has no effect without --report"),
        (
            args.settings.rate.is_some() && model.runtime().window().is_none(),
            "--rate has no effect on a model of rows",
        ),
    ];
    evaluation.diagnostics.extend(
        pointless.into_iter().filter(|flag| flag.0).map(|flag| Diagnostic::warning(flag.1)),
    );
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
        let mut lines = text::evaluation(&summary, in_words(&evaluation.intervals));
        lines.extend(left_out.map(|notice| notice.to_string()));
        let compared = evaluation.comparison.iter().flat_map(Comparison::lines).enumerate();
        lines.extend(compared.map(|(at, line)| if at == 0 { line } else { format!("  {line}") }));
        print_lines(lines)
    };
    let passed = evaluation.check();
    evaluation.written?;
    passed?;
    printed
}

fn title(args: &Args) -> String {
    const NAMED_FILES: usize = 3;
    let data = args.input.data.iter().take(NAMED_FILES).map(|path| file_name(path)).join(", ");
    let more = if args.input.data.len() > NAMED_FILES { ", ..." } else { "" };
    format!("{} on {data}{more}", file_name(&args.model))
}
