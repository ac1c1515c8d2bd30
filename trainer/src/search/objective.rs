//! All that the search of kernel machines knows of a task.

use nalgebra::DMatrix;
use serde::Serialize;
use tinytwin_runtime::internal::format::Head;

use super::{Answer, Figure, FoldModel, HeldOutScores, RowCosts, Run};
use crate::data::{Dataset, Truth};
use crate::diagnostic::Message;
use crate::error::Error;
use crate::fit::basis::Factor;
use crate::fit::machine::{Machine, Output};
use crate::fit::solve::{Solution, TwinSettings};
use crate::metrics::Metrics;
use crate::pipeline::TaskHead;

/// What a task asks of the search.
pub struct Goal<'a> {
    /// What is minimised on the run's data, which may be a table that a front end made.
    pub objective: for<'r> fn(Run<'r>) -> Box<dyn Objective + 'r>,
    pub head: TaskHead,
    /// Scores a size, for a task that is not judged row by row.
    pub scorer: Option<&'a dyn StreamScorer>,
}

/// Judges the folds' models by playing them the recordings that they did not train on.
pub trait StreamScorer: Sync {
    /// The costs of any two sizes pair up, and their mean is the task's own measure of error.
    fn score(&self, fold_models: &[FoldModel]) -> Result<(Metrics, RowCosts), Error>;

    /// Whether the recordings were joined from captures. A tiny model passes those and fails on real
    /// ones, so they cannot vouch for a saving.
    fn is_spliced(&self) -> bool;
}

/// Where the search starts for a task, and how hard it tries.
#[derive(Clone, Copy, Debug)]
pub struct SearchDefaults {
    /// Folds are used until this many rows have been held out.
    pub enough_held_out: usize,
    /// A factor on the steps of refinement.
    pub step_factor: usize,
    /// Refinement's first penalty.
    pub decay: f64,
    /// Whether that penalty starts higher on few rows, which a fit would learn by heart.
    pub memorises_few_rows: bool,
    pub wide_coefficients: bool,
    /// The first noise on a window's features.
    pub window_jitter: f64,
    /// The first noise along the differences between groups.
    pub drift: f64,
    /// Whether the first solution is the twin machine's, which has a τ.
    pub truncates: bool,
    /// What the user is told to expect.
    pub figure: Figure,
}

/// A row whose label is contradicted by a model that did not train on it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SuspectLabel {
    /// The row's index in the data.
    #[serde(skip)]
    pub row: usize,
    /// The file that it came from.
    pub file: String,
    /// Its line there, counted from 1.
    pub line: u64,
    /// Its label or target value.
    pub given: String,
    /// The likeliest label, the estimated value, or what is most out of line in an anomaly.
    pub suggested: String,
    /// The probability that the given label is wrong, above one half. For regression, the error in
    /// robust deviations, above 6. For anomalies, the score of a model that set the row aside.
    pub score: f64,
}

impl SuspectLabel {
    /// `labels` are the given one and the suggested one.
    pub(crate) fn new(data: &Dataset, row: usize, labels: [String; 2], score: f64) -> Self {
        let [given, suggested] = labels;
        let (file, line) = data.origin(row);
        Self { row, file: file.into(), line, given, suggested, score }
    }
}

/// A loss, with the targets of one table. Rows are numbered as in that table.
pub trait Objective: Sync {
    fn defaults(&self) -> SearchDefaults;

    /// What a row of each class counts for. Empty if there are no classes.
    fn class_weights(&self) -> &[f64] {
        &[]
    }

    /// How many classes the model must have room for.
    fn classes(&self) -> usize {
        self.class_weights().len()
    }

    /// The head of the stored model, as far as its size depends on it.
    fn head(&self, folded: bool) -> Head;

    /// What the outputs of a first solution on `rows` stand for.
    fn output(&self, rows: &[usize]) -> Output;

    /// What pivots and directions should explain: a row of numbers for each of `rows`.
    fn guide(&self, rows: &[usize]) -> DMatrix<f64>;

    /// The first solution on the factor of `rows`. `None` if it is singular.
    fn solve(
        &self,
        factor: &Factor,
        rows: &[usize],
        settings: &TwinSettings,
        robust: bool,
    ) -> Option<Solution>;

    /// What refinement should reach on `rows`, and what each counts for.
    fn truth(&self, rows: &[usize], output: Output) -> (Truth, Vec<f32>);

    /// An ensemble's class for some rows, from each member's answers. `None` if that is no help.
    fn ensemble_labels(&self, _votes: &[Vec<Answer>]) -> Option<Vec<u16>> {
        None
    }

    /// What the answers on held-out rows cost.
    fn judge(&self, answers: Vec<Answer>) -> HeldOutScores;

    /// A rise in the mean of its `errors` that nobody would notice.
    fn negligible(&self, scores: &HeldOutScores) -> f64;

    /// Whether an answer is wrong, or by how much, whatever its class counts for.
    fn miss(&self, answer: &Answer) -> f64;

    /// The held-out answers, as a user is told of them.
    fn metrics(&self, scores: &HeldOutScores, data: &Dataset) -> Metrics;

    /// The factor that turns scores into log probabilities.
    fn sharpness(&self, _scores: &HeldOutScores) -> f64 {
        1.0
    }

    /// Whether the stored model's `answer` is the one that the machine's `exact` outputs give.
    fn agrees(&self, machine: &Machine, exact: &[f64], answer: &Answer) -> bool;

    /// What the user should know of a model that gives these answers for its training rows.
    fn warnings(&self, _answers: &[Answer]) -> Vec<Message> {
        Vec::new()
    }

    /// The held-out rows whose labels are probably wrong.
    fn suspects(&self, scores: &HeldOutScores, data: &Dataset) -> Vec<SuspectLabel>;
}
