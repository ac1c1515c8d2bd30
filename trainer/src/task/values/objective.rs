//! What a regression minimises: a ridge fit first, and then a bounded squared error.

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format::Head;

use crate::data::{Dataset, Target, Truth};
use crate::fit::basis::Factor;
use crate::fit::machine::{Machine, Output};
use crate::fit::solve::{Solution, TwinSettings, ridge};
use crate::math::statistics::{quantile, robust_deviation};
use crate::metrics::{Metrics, Residuals, Site};
use crate::search::{
    Answer, Figure, HeldOutScores, Objective, RowCosts, Run, SearchDefaults, SuspectLabel,
};

/// The first fit sees no target further out than this many robust deviations.
const FIRST_LIMIT: f64 = 3.0;
/// Refinement sees none further than this, so that a sentinel such as 1e30 cannot overflow its loss.
const LIMIT: f64 = 1e4;
/// Rounding has changed an answer if it has moved it by this many spreads of the target.
const VISIBLE_CHANGE: f64 = 0.1;
/// A target is suspect this many robust deviations from its estimate. Real errors have heavy tails.
const OUTLIER_DEVIATIONS: f64 = 6.0;
/// A rise in the mean error, as a share of it, that nobody would notice.
const NEGLIGIBLE: f64 = 0.04;

pub struct BoundedError<'a>(&'a [f32]);

impl BoundedError<'_> {
    pub fn boxed<'r>(run: Run<'r>) -> Box<dyn Objective + 'r> {
        let targets =
            if let Target::Values(targets) = &run.data.target { &targets[..] } else { &[] };
        Box::new(BoundedError(targets))
    }
}

/// It has no ensemble: the best fit's estimates are finer than the mean of its peers'.
impl Objective for BoundedError<'_> {
    /// An error tells more than right or wrong does, so fewer rows are held out. Its last digits come late
    /// in descent, so fits are longer.
    fn defaults(&self) -> SearchDefaults {
        SearchDefaults {
            enough_held_out: 500,
            step_factor: 3,
            decay: 0.15,
            memorises_few_rows: false,
            wide_coefficients: true,
            window_jitter: 0.2,
            // Groups differ in their targets, so their drift is no noise.
            drift: 0.0,
            truncates: false,
            figure: Figure::MeanAbsoluteError,
        }
    }

    fn head(&self, _: bool) -> Head {
        Head::Regression { offset: 0.0 }
    }

    /// Outputs count spreads from the median target.
    fn output(&self, rows: &[usize]) -> Output {
        let mut values: Vec<f64> = rows.iter().map(|&row| self.0[row].into()).collect();
        let offset = quantile(&mut values, 0.5) as f32;
        let errors = || values.iter().map(|value| value - f64::from(offset));
        // A target that is mostly one value has no robust deviation.
        let mean = errors().map(f64::abs).sum::<f64>() / values.len() as f64;
        let spread =
            Some(robust_deviation(errors())).filter(|&spread| spread > 0.0).unwrap_or(mean);
        Output { head: Head::Regression { offset }, scale: spread.max(1e-30) }
    }

    fn guide(&self, rows: &[usize]) -> DMatrix<f64> {
        let output = self.output(rows);
        let clipped = |&row: &usize| output.of(self.0[row]).clamp(-FIRST_LIMIT, FIRST_LIMIT);
        DMatrix::from_iterator(rows.len(), 1, rows.iter().map(clipped))
    }

    fn solve(
        &self,
        factor: &Factor,
        rows: &[usize],
        settings: &TwinSettings,
        _: bool,
    ) -> Option<Solution> {
        ridge(factor, self.guide(rows).as_slice(), settings.penalties[0])
    }

    fn truth(&self, rows: &[usize], output: Output) -> (Truth, Vec<f32>) {
        let values = rows.iter().map(|&row| output.of(self.0[row]).clamp(-LIMIT, LIMIT) as f32);
        (Truth::Values(values.collect()), vec![1.0; rows.len()])
    }

    fn judge(&self, answers: Vec<Answer>) -> HeldOutScores {
        let errors = RowCosts(answers.iter().map(|answer| self.miss(answer)).collect());
        HeldOutScores { losses: errors.clone(), errors, answers }
    }

    fn negligible(&self, scores: &HeldOutScores) -> f64 {
        NEGLIGIBLE * scores.errors.mean()
    }

    fn miss(&self, answer: &Answer) -> f64 {
        f64::from(answer.scores[0] - self.0[answer.row]).abs()
    }

    fn metrics(&self, scores: &HeldOutScores, data: &Dataset) -> Metrics {
        let mut residuals = Residuals::default();
        for &Answer { row, ref scores, .. } in &scores.answers {
            residuals.add(
                self.0[row],
                scores[0],
                Site { group: data.group_name(row), ..Site::default() },
            );
        }
        Metrics::Values(residuals)
    }

    fn agrees(&self, machine: &Machine, exact: &[f64], answer: &Answer) -> bool {
        (machine.output().of(answer.scores[0]) - exact[0]).abs() <= VISIBLE_CHANGE
    }

    fn suspects(&self, scores: &HeldOutScores, data: &Dataset) -> Vec<SuspectLabel> {
        let error = |answer: &Answer| f64::from(answer.scores[0]) - f64::from(self.0[answer.row]);
        let deviation = robust_deviation(scores.answers.iter().map(error)).max(1e-30);
        let outlying = |answer: &Answer| {
            let (row, score) = (answer.row, error(answer).abs() / deviation);
            let labels = [self.0[row], answer.scores[0]].map(|value| value.to_string());
            (score > OUTLIER_DEVIATIONS).then(|| SuspectLabel::new(data, row, labels, score))
        };
        scores.answers.iter().filter_map(outlying).collect()
    }
}
