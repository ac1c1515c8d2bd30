//! Selection bias: the luck of a search's winner, which is taken out of its figure.
//!
//! The held-out rows are cut into parts, and each part is scored by the trial that the other parts
//! prefer. No row then scores a trial that it helped to choose.

use std::sync::Mutex;

use super::trial::Trial;
use super::{FOLDS, HeldOutScores};
use crate::data::Dataset;

/// The runs of neighbouring rows that stand in for groups, in a table that has none.
const RUNS: usize = 40;

/// Rows with the same number may share their luck.
pub fn cluster(data: &Dataset, row: usize) -> usize {
    data.groups.as_ref().map_or(row * RUNS / data.rows(), |groups| groups[row] as usize)
}

/// One trial's sums over each part.
struct Record {
    /// Trials compete only if they have the same budget and the same number of rows.
    contest: (usize, usize),
    costs: [f64; FOLDS],
    errors: [f64; FOLDS],
}

#[derive(Default)]
pub struct SelectionBias(Mutex<Vec<Record>>);

impl SelectionBias {
    pub fn record<T>(&self, data: &Dataset, budget: usize, trial: &Trial<T>) {
        let HeldOutScores { answers, errors, losses } = &trial.scores;
        let mut entry =
            Record { contest: (budget, answers.len()), costs: [0.0; FOLDS], errors: [0.0; FOLDS] };
        for ((answer, &error), &loss) in answers.iter().zip(&errors.0).zip(&losses.0) {
            let part = cluster(data, answer.row) % FOLDS;
            entry.costs[part] += trial.cost_of(error, loss);
            entry.errors[part] += error;
        }
        self.0.lock().expect("nothing panics while it is held").push(entry);
    }

    /// How much higher the `winner`'s mean error is when no part has a say in the trial that scores it.
    pub fn optimism(&self, budget: usize, winner: &HeldOutScores) -> f64 {
        let entries = self.0.lock().expect("nothing panics while it is held");
        let rows = winner.answers.len();
        let errors = |part: usize| {
            let rivals = entries.iter().filter(|entry| entry.contest == (budget, rows));
            // Threads note trials in any order, so a tie must not go to the first.
            let ranked = rivals.map(|entry| {
                let others = (0..FOLDS).filter(|&other| other != part);
                (others.map(|other| entry.costs[other]).sum::<f64>(), entry.errors[part])
            });
            let best = ranked.min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
            best.map_or(0.0, |(_, errors)| errors)
        };
        ((0..FOLDS).map(errors).sum::<f64>() / rows as f64 - winner.errors.mean()).max(0.0)
    }
}
