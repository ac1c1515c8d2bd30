//! How every search ends: the winner is calibrated, and checked for what the user should know.

use rayon::prelude::*;

use super::estimate::Evidence;
use super::{Answer, Choices, Problem, Trained, novelty};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::error::Error;
use crate::fit::machine::Machine;
use crate::fit::scale::Scaler;
use crate::pipeline::kernel::QuantisedKernel;
use crate::pipeline::{ACCEPT_ALL, PipelineBuilder};

/// Rows on which the finished model is checked.
pub const CHECKED: usize = 4000;
const ROWS_PER_TASK: usize = 128;
/// Rounding may change this many answers in a hundred without a warning.
const TOLERATED_PERCENT: usize = 2;

/// A machine fitted on all rows, with what validation said of its hyperparameters.
pub struct Finalist<'a> {
    pub scaler: &'a Scaler,
    pub machine: &'a Machine,
    pub kernel: &'a QuantisedKernel,
    pub builder: &'a PipelineBuilder,
    pub choices: Choices,
    pub evidence: Evidence<'a>,
    /// One of the fits that were validated, if the last fit may have changed the scores' scale.
    pub validated: Option<&'a QuantisedKernel>,
}

impl Finalist<'_> {
    /// Fits the softmax and the bounds of "unknown". The validation is of single rows.
    pub fn finish(self, problem: &Problem) -> Result<Trained, Error> {
        let (kernel, scores) = (self.kernel, self.evidence.scores);
        let rows = problem.rows(CHECKED);
        let answers = |kernel| problem.answers(self.builder, kernel, &rows);
        let trained = answers(kernel)?;
        let before = self.validated.map(answers).transpose()?;
        let growth = before.map_or(1.0, |before| mean_margin(&trained) / mean_margin(&before));
        let rate = problem.run.params.calibration.false_reject();
        let novelty = match rate > 0.0 {
            true => novelty::bounds(&trained, &scores.answers, growth, rate, kernel.unit),
            false => ACCEPT_ALL,
        };
        let sharpness = problem.objective.sharpness(scores) / growth;
        let pipeline = self.builder.build(kernel).calibrated(sharpness, novelty);

        let metrics = problem.objective.metrics(scores, problem.run.data);
        let estimate = self.evidence.estimate(problem, &metrics);
        let warnings = self.warnings(problem, &rows, &trained);
        Ok(Trained { estimate, ..Trained::new(pipeline, metrics, self.choices, warnings) })
    }

    /// `trained` are the stored model's answers for `rows`.
    fn warnings(&self, problem: &Problem, rows: &[usize], trained: &[Answer]) -> Vec<Diagnostic> {
        let mut warnings = problem.objective.warnings(trained);
        let count = |(rows, trained): (&[usize], &[Answer])| {
            let exact = self.machine.outputs(self.scaler.points(problem.run.data, rows));
            let pairs = exact.as_slice().chunks(exact.nrows()).zip(trained);
            pairs
                .filter(|(exact, answer)| !problem.objective.agrees(self.machine, exact, answer))
                .count()
        };
        let parts = rows.par_chunks(ROWS_PER_TASK).zip(trained.par_chunks(ROWS_PER_TASK));
        let differing: usize = parts.map(count).sum();
        if differing > 1 && differing * 100 > rows.len() * TOLERATED_PERCENT {
            let percent = 100.0 * (differing as f64 / rows.len() as f64);
            warnings.push(message!(
                "the stored model disagrees with the f64 fit on {percent:.1}% of training rows, because its coefficients are large and cancel; raise {} or {}",
                Setting::C3,
                Setting::GAMMA
            ));
        }
        if !self.evidence.is_held_out() {
            warnings.push("no class has a second row or group to hold out, so the model could not be validated".into());
        }
        // A window's features are whole numbers, which an f32 holds exactly.
        let readings = problem.profiles.iter().filter(|_| problem.front.is_none());
        for profile in readings.filter(|profile| profile.is_near_resolution()) {
            let feature = profile.input + 1;
            warnings.push(message!(
                "feature {feature} varies only in its seventh digit, which a 32-bit float barely holds; subtract its offset before logging it"
            ));
        }
        warnings.into_iter().map(Diagnostic::warning).collect()
    }
}

/// By how much the best score leads the next, on average; never zero.
fn mean_margin(answers: &[Answer]) -> f64 {
    let margin = |Answer { class, scores, .. }: &Answer| {
        let rivals = scores.iter().enumerate().filter(|(other, _)| other != class);
        rivals.map(|(_, score)| f64::from(scores[*class] - score)).reduce(f64::min).unwrap_or(0.0)
    };
    (answers.iter().map(margin).sum::<f64>() / answers.len() as f64).max(1e-9)
}
