//! What a search gives a task, and what training returns.

use std::collections::BTreeSet;

use super::AccuracyEstimate;
use crate::budget::{Estimate, Time};
use crate::diagnostic::{Diagnostic, Setting};
use crate::error::Error;
use crate::metrics::Metrics;
use crate::model::Model;
use crate::pipeline::Pipeline;
use crate::settings::Budget;

/// A pipeline that was fitted on all rows, and what held-out data says of it. See [`FitResult`].
pub struct Trained {
    pub pipeline: Pipeline,
    pub metrics: Metrics,
    pub estimate: Option<AccuracyEstimate>,
    pub adaptation: Option<AdaptationResult>,
    pub choices: Choices,
    pub warnings: Vec<Diagnostic>,
    pub augmentations: Vec<&'static str>,
    /// The sizes that were tried and not chosen.
    pub other_sizes: Vec<SweepPoint>,
    /// The chosen hyperparameters as each fold fitted them, if the search keeps them.
    pub fold_models: Vec<FoldModel>,
}

/// A model that was fitted without one fold. It takes the data's rows.
pub struct FoldModel {
    pub model: Model,
    /// The groups that it did not train on.
    pub held_out: BTreeSet<u32>,
}

/// Each setting that was used, with the value that would fix it.
pub type Choices = Vec<(Setting, String)>;

/// A trained model, and what is known about it.
#[derive(Clone, Debug)]
pub struct FitResult {
    /// The model, fitted on all rows.
    pub model: Model,
    /// How the same hyperparameters did, encoded, on rows held out from them. They were chosen on
    /// those rows, so this is a little optimistic: quote `estimate`.
    pub validation: Metrics,
    /// What to expect on new data. `None` if no rows could be held out.
    pub estimate: Option<AccuracyEstimate>,
    /// What a device's learner does for a new group. `None` unless groups were named, and the model
    /// takes windows or was trained for a learner.
    pub adaptation: Option<AdaptationResult>,
    /// Each setting that was used, with the value that would fix it.
    pub choices: Vec<(Setting, String)>,
    /// What the user should know.
    pub warnings: Vec<Diagnostic>,
    /// The changes that made copies of windows worth learning from, in words.
    pub augmentations: Vec<&'static str>,
    /// The limits that it was trained within.
    pub budget: Budget,
    /// The answers that a device gives in a second, if the rate is known.
    pub answer_rate: Option<f64>,
    /// Validation at each size that was tried, smallest first.
    pub sizes: Vec<SweepPoint>,
}

/// A model that the search tried: what it takes, and how it validated.
#[derive(Clone, Debug)]
pub struct SweepPoint {
    /// Of the whole file.
    pub bytes: usize,
    /// With its code.
    pub flash_bytes: usize,
    /// As [`Estimate::instructions`] counts them.
    pub instructions: u64,
    /// Buffers, stream and stack.
    pub ram_bytes: usize,
    /// On held-out rows.
    pub metrics: Metrics,
}

/// What one example of each class did for the groups that were held out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AdaptationResult {
    /// The accuracy with no examples, from 0 to 1.
    pub before: f64,
    /// The accuracy on the same rows, with examples from another recording where there is one.
    pub after: f64,
}

impl FitResult {
    /// What an answer takes on the core and at the clock that it was trained for.
    pub(crate) fn time(&self) -> Time {
        let (Budget { core, clock, .. }, cost) = (self.budget, self.budget.estimate(&self.model));
        Time { core, instructions: cost.instructions, rate: self.answer_rate, clock }
    }
}

impl SweepPoint {
    pub(super) fn new(model: &Model, budget: Budget, metrics: Metrics) -> Self {
        let Estimate { flash_bytes, instructions, ram_bytes, .. } = budget.estimate(model);
        Self { bytes: model.as_bytes().len(), flash_bytes, instructions, ram_bytes, metrics }
    }
}

impl Trained {
    pub fn new(
        pipeline: Pipeline,
        metrics: Metrics,
        choices: Choices,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        let (estimate, adaptation, augmentations, other_sizes, fold_models) = Default::default();
        Self {
            pipeline,
            metrics,
            estimate,
            adaptation,
            choices,
            warnings,
            augmentations,
            other_sizes,
            fold_models,
        }
    }

    /// Writes the model.
    pub fn into_result(self, budget: Budget, answer_rate: Option<f64>) -> Result<FitResult, Error> {
        let (model, mut sizes) = (self.pipeline.write()?, self.other_sizes);
        sizes.push(SweepPoint::new(&model, budget, self.metrics.clone()));
        sizes.sort_by_key(|size| size.bytes);
        Ok(FitResult {
            model,
            validation: self.metrics,
            estimate: self.estimate,
            adaptation: self.adaptation,
            choices: self.choices,
            warnings: self.warnings,
            augmentations: self.augmentations,
            budget,
            answer_rate,
            sizes,
        })
    }
}

/// A setting's value, short enough to read and exact enough to pass back as a flag.
pub fn figure(value: f64) -> String {
    format!("{value:.5e}").parse::<f64>().unwrap_or(value).to_string()
}
