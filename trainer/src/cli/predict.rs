//! `tinytwin predict`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::bail;
use itertools::Itertools;
use tinytwin_runtime::Prediction;

use super::input::InputArgs;
use super::output::{note, notices, print};
use super::{Usage, draft};
use crate::diagnostic::text::printable;
use crate::diagnostic::{Setting, message};
use crate::metrics::Alarms;
use crate::model::{DetectedEvent, Model};
use crate::read::{Batches, csv_cell};
use crate::settings::{AnswerOptions, TaskKind};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin predict pump.model today.csv
  tinytwin predict pump.model today.csv --scores --reject > answers.csv
  tinytwin predict motion.model recordings/ --when")]
pub struct Args {
    /// The model file
    model: PathBuf,
    #[command(flatten)]
    answers: AnswerOptions,
    /// Write the answers beside each recording, as a label file to correct and train on
    #[arg(long, conflicts_with_all = ["scores", "raw", "when"])]
    labels: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (model, answers) = (Model::open(&args.model)?, &args.answers);
    let (task, classes) = (model.task(), model.classes());
    if answers.raw && !task.has_classes() {
        let kind = if task == TaskKind::Anomaly { "an anomaly" } else { "a regression" };
        let reason = format!("{kind} model has no d1 and d2");
        bail!(Usage(message!("{} needs a classifier; {reason}", Setting::RAW)));
    }
    if task == TaskKind::Events && (answers.raw || answers.reject) {
        let (raw, reject) = (Setting::RAW, Setting::REJECT);
        bail!(Usage(message!("{} and {} do not go with a model of events", raw, reject)));
    }
    let mut options = args.input.options();
    options.ignore_labels = answers.when || args.labels || task == TaskKind::Events;
    let mut batches = Batches::open(&args.input.data, &model.expected(), &options)?;
    if args.labels {
        return draft::write(&model, batches, answers.reject);
    }
    let cells: Vec<_> = classes.iter().map(|name| cell(name)).collect();
    if task == TaskKind::Events {
        return events(answers, &model, batches, &cells);
    }
    // A class may itself be called "unknown".
    let mut unknown = String::from("unknown");
    while classes.contains(&unknown) {
        unknown.push('?');
    }
    let when = match model.runtime().window() {
        _ if !answers.when => "",
        Some(_) => "file,sample,",
        None => "file,row,",
    };
    if answers.scores && task == TaskKind::Anomaly {
        print(format_args!("{when}label,score,cause"))?;
    } else if answers.scores && !task.has_classes() {
        print(format_args!("{when}value"))?;
    } else if answers.scores {
        writeln!(io::stdout().lock(), "{when}label,{}", cells.join(","))?;
    }

    let (runtime, causes, about) = (model.runtime(), model.causes(), model.describe());
    let (unit, folded) = (runtime.unit(), about.outputs == "folded" || about.examples.is_some());
    let line = |answer: Prediction| {
        if let Some(score) = answer.value().filter(|_| runtime.finds_anomalies()) {
            let verdict = if answer.is_anomaly() { Alarms::ANOMALY } else { Alarms::NORMAL };
            let cause = causes.of(&runtime, &answer);
            let more = answers.scores.then(|| format!(",{score:.4},{}", cell(&cause)));
            return format!("{verdict}{}\n", more.unwrap_or_default());
        }
        let mut line = match answer.value() {
            _ if answers.raw => axes(&answer, folded).iter().map(|&d| d as f32 * unit).join(","),
            _ if answer.is_out_of_range() || answers.reject && answer.unknown => unknown.clone(),
            Some(value) => value.to_string(),
            None => cells[answer.class].clone(),
        };
        if answers.scores {
            let share = |p| f64::from(p) / f64::from(Prediction::CERTAIN);
            let cell =
                |p| if answer.is_out_of_range() { ",".into() } else { format!(",{:.6}", share(p)) };
            line.extend(answer.probabilities().map(cell));
        }
        line + "\n"
    };
    for batch in &mut batches {
        let batch = batch?;
        let mut lines = model.predict(&batch.values, line)?;
        if answers.when {
            let file = cell(&batch.file);
            for (line, &place) in lines.iter_mut().zip(&batch.places) {
                *line = format!("{file},{},{line}", batch.in_file(place));
            }
        }
        io::stdout().lock().write_all(lines.concat().as_bytes())?;
    }
    notices(&batches.notices());
    if batches.coverage().is_some_and(|coverage| coverage.reason().is_some()) {
        note(message!("note: {} gives the device's answers, whatever the labels", Setting::WHEN));
    }
    Ok(())
}

/// A name in CSV that programs read: exact, unless standard output is a terminal.
fn cell(name: &str) -> String {
    csv_cell(&if io::stdout().is_terminal() { printable(name) } else { name.into() }).into()
}

/// Prints `SAMPLE,LABEL` for each event. `cells` are the classes' labels.
fn events(
    answers: &AnswerOptions,
    model: &Model,
    mut batches: Batches,
    cells: &[String],
) -> anyhow::Result<()> {
    if answers.scores {
        print(format_args!("{}sample,label,confidence", if answers.when { "file," } else { "" }))?;
    }
    model.find_events(&mut batches, |batch, detected| {
        let file = if answers.when { format!("{},", cell(&batch.file)) } else { String::new() };
        for DetectedEvent { sample, event, .. } in detected {
            let confidence = f64::from(event.confidence) / f64::from(Prediction::CERTAIN);
            let score = if answers.scores { format!(",{confidence:.6}") } else { String::new() };
            let sample = batch.in_file(*sample);
            writeln!(io::stdout().lock(), "{file}{sample},{}{score}", cells[event.class])?;
        }
        anyhow::Ok(())
    })?;
    notices(&batches.notices());
    Ok(())
}

/// d₁ and d₂ of each problem. A folded model has only their sum, −score, so it is split in the one
/// way that keeps |d₂| − |d₁| equal to the score.
fn axes(answer: &Prediction, folded: bool) -> Vec<i32> {
    let outputs = answer.outputs();
    if folded {
        outputs.iter().flat_map(|&score| [(-score).max(0), (-score).min(0)]).collect()
    } else {
        outputs.to_vec()
    }
}
