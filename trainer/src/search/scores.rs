//! Judging an encoded model on rows that it did not train on.

use rayon::prelude::*;
use tinytwin_runtime::Prediction;
use tinytwin_runtime::internal::format::NoveltyMeasures;

use crate::data::Dataset;
use crate::error::Error;
use crate::model::{Model, predict_each};

/// The runtime's answer for one row of the data.
#[derive(Clone, Debug)]
pub struct Answer {
    pub row: usize,
    pub class: usize,
    /// Each class's score in real units, or a regression's one estimate.
    pub scores: Vec<f32>,
    pub nearness: NoveltyMeasures,
}

pub fn answers(model: &Model, data: &Dataset, rows: &[usize]) -> Result<Vec<Answer>, Error> {
    let model = model.runtime();
    let answer = |answer: Prediction| {
        let answer = answer.best_guess();
        let scores = answer.scores().map(|score| score as f32 * model.unit());
        let scores = scores.chain(answer.value()).collect();
        Answer { row: 0, class: answer.class, scores, nearness: answer.nearness() }
    };
    let mut answers = predict_each(&model, rows.par_iter().map(|&row| data.row(row)), answer)?;
    answers.iter_mut().zip(rows).for_each(|(answer, &row)| answer.row = row);
    Ok(answers)
}

/// A weighted figure for each held-out row; lower is better. Two of them compare row by row.
#[derive(Clone, Debug)]
pub struct RowCosts(pub Vec<f64>);

impl RowCosts {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// By how many standard errors this is lower than `other`, on the same rows. Neighbours in a log
    /// err together, so the error is also estimated from batches of them, and the larger counts.
    pub fn lead_over(&self, other: &Self) -> f64 {
        let (mean, error) = self.lead_and_error(other);
        if mean == 0.0 { 0.0 } else { mean / error }
    }

    /// An upper bound on how much higher than `other` this really is: the difference, a standard error,
    /// and one more row as costly as the worst. A lead may be luck, and earns nothing.
    pub fn excess_bound(&self, other: &Self) -> f64 {
        let (lead, error) = self.lead_and_error(other);
        let worst = self.0.iter().copied().fold(0.0, f64::max);
        error + (-lead).max(0.0) + if worst > 0.0 { worst } else { 1.0 } / self.0.len() as f64
    }

    /// How much lower this is than `other`, and the standard error of that.
    pub fn lead_and_error(&self, other: &Self) -> (f64, f64) {
        const BATCHES: usize = 40;
        let mean = other.mean() - self.mean();
        let deviations: Vec<f64> =
            self.0.iter().zip(&other.0).map(|(own, other)| other - own - mean).collect();
        let spread = |batch| {
            deviations.chunks(batch).map(|batch| batch.iter().sum::<f64>().powi(2)).sum::<f64>()
        };
        let rows = deviations.len();
        let error = spread(1).max(spread(rows.div_ceil(BATCHES))).sqrt() / rows as f64;
        (mean, error)
    }
}

/// What validation says of one set of hyperparameters.
#[derive(Clone, Debug)]
pub struct HeldOutScores {
    pub answers: Vec<Answer>,
    /// Wrong answers, or a regression's absolute errors.
    pub errors: RowCosts,
    /// The calibrated log loss, which tells close candidates apart with far fewer rows than
    /// counting errors does. For regression, the errors again.
    pub losses: RowCosts,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_in_one_burst_are_weaker_evidence_than_scattered_ones() {
        let costs =
            |wrong: fn(usize) -> bool| RowCosts((0..4000).map(wrong).map(f64::from).collect());
        let perfect = costs(|_| false);
        // 100 errors in 4,000 rows are 100 / √(100 × 0.975) binomial standard errors.
        assert!((perfect.lead_over(&costs(|row| row % 40 == 0)) - 10.127).abs() < 1e-3);
        assert!(perfect.lead_over(&costs(|row| row < 100)) < 1.1);
    }
}
