//! `tinytwin check`

use std::path::PathBuf;

use anyhow::ensure;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::InputArgs;
use super::json;
use super::kind::Kind;
use super::operations::{self, Page};
use super::output::{note, notices, print_json, print_lines};
use crate::check::{Findings, Problem};
use crate::diagnostic::text::{counted, listed};
use crate::read::rate::rounded;
use crate::settings::TaskOptions;

/// The names that a line of the summary shows.
const MOST_NAMES: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin check recordings/
  tinytwin check capture.csv --report capture.html")]
pub struct Args {
    /// Also write a web page that plots every recording, and on which you can label them
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    task: TaskOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut options = args.input.options();
    args.task.apply(&mut options)?;
    let inputs = Inputs { models: &[], data: &args.input.data };
    let destination = |path| Destination::new(path, Kind::Report, args.overwrite, inputs);
    let destination = args.report.as_deref().map(destination).transpose()?;
    let findings = Findings::of_files(&args.input.data, &options)?;
    notices(&findings.diagnostics);
    if let Some(destination) = destination {
        let page = Page { title: destination.stem(), destination };
        operations::report_findings(&findings, &page)?;
        note(format_args!("Wrote the report {}", page.destination.path.display()));
    }
    let problems = &findings.problems;
    if args.json {
        print_json(json::findings(&findings))?;
    } else {
        print_lines(summary(&findings))?;
        print_lines(problems.iter().map(|Problem { kind, message, .. }| {
            format!("{:<9}{message}", format!("{kind:?}").to_lowercase())
        }))?;
        print_lines(problems.is_empty().then_some("No problems found"))?;
    }
    let stopping = problems.iter().filter(|problem| problem.stops_training).count();
    ensure!(
        problems.is_empty(),
        "found {}; training would stop for {stopping}",
        counted(problems.len(), "problem")
    );
    Ok(())
}

/// What was read.
fn summary(findings: &Findings) -> Vec<String> {
    let (survey, chunk) = (&findings.survey, &findings.survey.chunk);
    let line = |noun: &str, names: Vec<String>| {
        format!("{}: {}", counted(names.len(), noun), listed(names, MOST_NAMES))
    };
    let (files, rows): (Vec<_>, Vec<_>) = findings.files().into_iter().unzip();
    let rows = counted(
        rows.iter().map(|rows| rows.len()).sum(),
        if survey.are_samples { "sample" } else { "row" },
    );
    let rate = survey
        .rate()
        .map_or(", at no stated rate".into(), |rate| format!(" at {} Hz", rounded(rate)));
    let files = files.iter().map(|&file| chunk.origins.files[file].clone());
    let classes = findings.class_rows().into_iter().map(|(name, rows)| format!("{name} ({rows})"));
    let mut lines = vec![
        format!("Read {rows}{rate}"),
        format!("{}: {}", counted(files.len(), "file"), listed(files, 3)),
        line("channel", (0..chunk.channels).map(|at| survey.channel_name(at)).collect()),
        if survey.classes().is_empty() {
            "No classes".into()
        } else {
            line("class", classes.collect())
        },
    ];
    lines.extend(chunk.groups.as_ref().map(|groups| line("group", groups.names.clone())));
    lines
}
