//! One set of hyperparameters, fitted on each fold and judged on the rows held out.

use super::{Answer, HeldOutScores, Objective};

/// A log loss is about this many times the share of errors that goes with it.
const LOSS_PER_ERROR: f64 = 3.0;

/// What trials are ranked by.
#[derive(Clone, Copy, Debug)]
pub enum Measure {
    /// For fits that minimise a log loss themselves.
    Loss,
    /// Errors are what counts, but few rows tell them apart.
    ErrorsAndLoss,
}

#[derive(Clone)]
pub struct Trial<T> {
    /// What was fitted on each fold.
    pub fits: Vec<T>,
    pub scores: HeldOutScores,
    /// The cost of what the scores do not show.
    pub handicap: f64,
    measure: Measure,
}

impl<T> Trial<T> {
    /// From each fold's fit and its held-out answers.
    pub fn new(
        objective: &dyn Objective,
        measure: Measure,
        results: Vec<(T, Vec<Answer>)>,
    ) -> Self {
        let (fits, answers): (_, Vec<_>) = results.into_iter().unzip();
        let scores = objective.judge(answers.into_iter().flatten().collect());
        Self { fits, scores, handicap: 0.0, measure }
    }

    /// Lower is better.
    pub fn cost(&self) -> f64 {
        self.cost_of(self.scores.errors.mean(), self.scores.losses.mean())
    }

    /// What one row adds to the [`cost`](Self::cost).
    pub fn cost_of(&self, error: f64, loss: f64) -> f64 {
        let measured = match self.measure {
            Measure::Loss => loss,
            Measure::ErrorsAndLoss => error + loss / LOSS_PER_ERROR,
        };
        measured + self.handicap
    }

    /// Puts the better first.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.cost().total_cmp(&other.cost())
    }

    /// Whether this has less loss than `other` by more than `lead` standard errors.
    pub fn leads(&self, other: &Self, lead: f64) -> bool {
        self.scores.losses.lead_over(&other.scores.losses) > lead
    }
}
