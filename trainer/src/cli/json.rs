//! Results, for programs to read.

use serde::Serialize;
use serde_json::{Value, json};

use super::operations::Evaluation;
use crate::assess::Description;
use crate::budget::{estimate, runtime_features};
use crate::export;
use crate::metrics::figure::{Figure, by_key};
use crate::metrics::{Metrics, Summary};
use crate::model::Model;
use crate::search::{FitResult, SweepPoint};
use crate::settings::{Core, word};

/// An object whose keys are not known in advance.
fn object(pairs: impl IntoIterator<Item = (impl ToString, impl Serialize)>) -> Value {
    pairs.into_iter().map(|(key, value)| (key.to_string(), json!(value))).collect()
}

#[derive(Serialize)]
struct Inspected {
    #[serde(flatten)]
    description: Description,
    runtime_features: Vec<&'static str>,
    estimates: Value,
    c_estimates: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    learner: Option<Value>,
}

/// What `inspect --json` prints.
pub fn description(model: &Model) -> Value {
    let learners = super::inspect::learners(model);
    json!(Inspected {
        description: Description::of(model),
        runtime_features: runtime_features(model),
        estimates: object(Core::ALL.map(|core| (core, estimate(model, core)))),
        c_estimates: object(export::C_CORES.into_iter().zip(export::c_costs(model))),
        learner: (!learners.is_empty()).then(|| object(learners)),
    })
}

#[derive(Serialize)]
struct Scores<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_group: Option<&'a str>,
}

impl<'a> Scores<'a> {
    fn of(metrics: &'a Metrics, rate: Option<f64>) -> Self {
        let summary = metrics.summary(rate);
        Self { worst_group: summary.groups.first().map(|group| group.name), summary }
    }
}

#[derive(Serialize)]
struct Evaluated<'a> {
    #[serde(flatten)]
    scores: &'a Scores<'a>,
    #[serde(flatten)]
    windows: Option<DeviceWindows>,
    #[serde(flatten, serialize_with = "by_key")]
    timed: &'a [Figure],
}

#[derive(Serialize)]
struct DeviceWindows {
    device_windows: u64,
    device_windows_reason: Option<&'static str>,
}

/// What `eval --json` prints.
pub fn evaluation(evaluation: &Evaluation) -> Value {
    let scores = &Scores::of(&evaluation.metrics, evaluation.rate);
    let windows = evaluation.coverage.map(|coverage| DeviceWindows {
        device_windows: coverage.device_windows,
        device_windows_reason: coverage.reason(),
    });
    json!(Evaluated { scores, windows, timed: &scores.summary.timed })
}

/// What rests on validation is null if no rows could be held out.
#[derive(Serialize)]
struct Trained<'a> {
    task: String,
    bytes: usize,
    core: &'static str,
    instructions: u64,
    instructions_mean: u64,
    ram_bytes: usize,
    /// One key, named for the task's main figure.
    #[serde(flatten)]
    expected: Value,
    expected_interval: Option<[f64; 2]>,
    learner: Option<Learner>,
    held_out: Option<&'a str>,
    advice: Option<&'a [String]>,
    validation: Option<Scores<'a>>,
    sizes: Vec<Size<'a>>,
    choices: Value,
    augmentations: &'a [&'static str],
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Learner {
    accuracy_before: f64,
    accuracy_after: f64,
}

#[derive(Serialize)]
struct Size<'a> {
    bytes: usize,
    instructions: u64,
    ram_bytes: usize,
    validation: Scores<'a>,
}

impl<'a> Size<'a> {
    fn of(size: &'a SweepPoint) -> Self {
        let &SweepPoint { bytes, instructions, ram_bytes, .. } = size;
        Self { bytes, instructions, ram_bytes, validation: Scores::of(&size.metrics, None) }
    }
}

/// What `train --json` prints.
pub fn training(fit: &FitResult) -> Value {
    let (cost, accuracy) = (estimate(&fit.model, fit.budget.core), fit.estimate.as_ref());
    let validation = Scores::of(&fit.validation, None);
    let expected = |key| (format!("expected_{key}"), accuracy.map(|accuracy| accuracy.expected));
    json!(Trained {
        task: word(fit.model.task()),
        bytes: fit.model.as_bytes().len(),
        core: fit.budget.core.name(),
        instructions: cost.instructions,
        instructions_mean: cost.instructions_mean.unwrap_or(cost.instructions),
        ram_bytes: cost.ram_bytes,
        expected: object(validation.summary.main.key.map(expected)),
        expected_interval: accuracy.map(|accuracy| accuracy.interval),
        learner: fit
            .adaptation
            .map(|gain| Learner { accuracy_before: gain.before, accuracy_after: gain.after }),
        held_out: accuracy.map(|accuracy| &*accuracy.held_out),
        advice: accuracy.map(|accuracy| &*accuracy.advice),
        validation: accuracy.map(|_| validation),
        sizes: fit.sizes.iter().map(Size::of).collect(),
        choices: object(fit.choices.iter().cloned()),
        augmentations: &fit.augmentations,
        warnings: fit.warnings.iter().map(ToString::to_string).collect(),
    })
}
