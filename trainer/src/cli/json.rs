//! Results, for programs to read.

use serde::Serialize;
use serde_json::{Value, json};

use super::operations::Evaluation;
use crate::budget::{Build, Time, estimate, runtime_features};
use crate::check::{Findings, Problem};
use crate::diagnostic::Diagnostic;
use crate::metrics::Metrics;
use crate::metrics::figure::by_key;
use crate::model::Model;
use crate::program::Program;
use crate::read::rate::rounded;
use crate::search::{FitResult, SweepPoint};
use crate::settings::{Core, word};

/// An object whose keys are not known in advance.
fn object(pairs: impl IntoIterator<Item = (impl ToString, impl Serialize)>) -> Value {
    pairs.into_iter().map(|(key, value)| (key.to_string(), json!(value))).collect()
}

/// The warnings, or else the notes.
fn said<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, is_warning: bool) -> Value {
    let said = diagnostics.into_iter().filter(|said| said.is_warning() == is_warning);
    said.map(ToString::to_string).collect()
}

/// What `inspect --json` prints.
pub fn description(model: &Model) -> Value {
    let mut all = json!(model.describe());
    let program = &Program::of(model);
    all["runtime_features"] = json!(runtime_features(program));
    let each_core = |builds: &dyn Fn(Core) -> Vec<Build>| {
        object(Core::ALL.map(|core| {
            let cost = estimate(program, &builds(core));
            let mut figures = json!(cost);
            if let Some(least) = Time::of(model, core, &cost).least_clock() {
                figures["least_clock"] = json!(least.round());
            }
            (core, figures)
        }))
    };
    all["estimates"] = each_core(&|core| Build::exports(core).into());
    all["loader_estimates"] = each_core(&|core| vec![Build::Loader(core)]);
    all["c_estimates"] = each_core(&|core| vec![Build::C(core)]);
    all["c_estimates"]["avr"] = json!(estimate(program, &[Build::Avr]));
    let learners = super::inspect::learners(model);
    if !learners.is_empty() {
        all["learner"] = object(learners);
    }
    all
}

/// What `check --json` prints.
pub fn findings(findings: &Findings) -> Value {
    let (survey, chunk) = (&findings.survey, &findings.survey.chunk);
    let file = |(file, rows): (usize, std::ops::Range<usize>)| json!({ "file": chunk.origins.files[file], "rows": rows.len(), "rate": survey.timings[file].rate.map(rounded) });
    let problem = |Problem { file, channel, kind, message, stops_training, places }: &Problem| {
        json!({
            "file": file,
            "channel": channel,
            "kind": kind,
            "message": message.to_string(),
            "line": chunk.origins.get(places[0].start).1,
            "stops_training": stops_training,
        })
    };
    json!({
        "files": Value::from_iter(findings.files().into_iter().map(file)),
        "channels": Value::from_iter((0..chunk.channels).map(|at| survey.channel_name(at))),
        "rate": survey.rate().map(rounded),
        "classes": object(findings.class_rows()),
        "groups": chunk.groups.as_ref().map_or(&[][..], |groups| &groups.names),
        "problems": Value::from_iter(findings.problems.iter().map(problem)),
        "warnings": said(&findings.diagnostics, true),
        "notes": said(&findings.diagnostics, false),
    })
}

/// What `eval --json` prints.
pub fn evaluation(evaluation: &Evaluation) -> Value {
    let summary = evaluation.metrics.summary(evaluation.rate);
    let mut all = summary.to_json();
    all["out_of_range_rate"] = json!(evaluation.out_of_range.share);
    all["out_of_range_channels"] = json!(evaluation.out_of_range.channels);
    if let Some(coverage) = evaluation.coverage {
        all["device_windows"] = json!(coverage.device_windows);
        all["device_windows_reason"] = json!(coverage.reason());
    }
    by_key(&summary.timed).into_iter().for_each(|(key, value)| all[key] = value);
    for (figure, interval) in &evaluation.intervals {
        all[format!("{}_interval", figure.key.unwrap_or_default())] = json!(interval.ends);
    }
    if let Metrics::Events(detections) = &evaluation.metrics {
        all["mistakes"] = json!(detections.mistakes);
    }
    if let Some(comparison) = &evaluation.comparison {
        (all["verdict"], all["baseline"]) = (json!(comparison.verdict()), comparison.to_json());
    }
    let far = evaluation.out_of_range.warning().filter(|_| evaluation.out_of_range.is_most());
    all["warnings"] = said(evaluation.diagnostics.iter().chain(&far), true);
    all["notes"] = said(&evaluation.diagnostics, false);
    all
}

/// What `train --json` prints. What rests on validation is null if no rows could be held out. `diagnostics` are the reader's.
pub fn training(fit: &FitResult, diagnostics: &[Diagnostic]) -> Value {
    let (cost, accuracy) = (fit.budget.estimate(&fit.model), fit.estimate.as_ref());
    let validation = fit.validation.summary(fit.model.sample_rate().map(f64::from));
    let expected_key = format!("expected_{}", validation.main.key.unwrap_or_default());
    let learner = fit
        .adaptation
        .map(|gain| json!({ "accuracy_before": gain.before, "accuracy_after": gain.after }));
    let size = |size: &SweepPoint| {
        json!({
            "bytes": size.bytes,
            "flash_bytes": size.flash_bytes,
            "instructions": size.instructions,
            "ram_bytes": size.ram_bytes,
            "validation": size.metrics.summary(None).to_json(),
        })
    };
    let mut all = json!({
        "task": word(fit.model.task()),
        "bytes": fit.model.as_bytes().len(),
        "core": fit.budget.core.name(),
        "flash_bytes": cost.flash_bytes,
        "instructions": cost.instructions,
        "instructions_mean": cost.instructions_mean.unwrap_or(cost.instructions),
        "ram_bytes": cost.ram_bytes,
        expected_key: accuracy.map(|accuracy| accuracy.expected),
        "expected_interval": accuracy.map(|accuracy| accuracy.interval),
        "worst_class": accuracy.and_then(|accuracy| accuracy.worst_class.as_ref())
            .map(|(name, recall)| json!({ "name": name, "recall": recall })),
        "unvalidated": accuracy.map(|accuracy| &accuracy.unvalidated),
        "learner": learner,
        "held_out": accuracy.map(|accuracy| &accuracy.held_out),
        "advice": accuracy.map(|accuracy| &accuracy.advice),
        "validation": accuracy.map(|_| validation.to_json()),
        "sizes": Value::from_iter(fit.sizes.iter().map(size)),
        "choices": object(fit.choices.iter().cloned()),
        "augmentations": fit.augmentations,
        "warnings": said(diagnostics.iter().chain(&fit.warnings), true),
        "notes": said(diagnostics.iter().chain(&fit.warnings), false),
    });
    let time = fit.time();
    if fit.budget.clock.is_some() {
        (all["milliseconds"], all["cpu_share"]) = (json!(time.milliseconds()), json!(time.share()));
    }
    all["least_clock"] = json!(time.least_clock().map(f64::round));
    all
}
