//! All that training does differently for each [`TaskKind`](crate::settings::TaskKind). A task is a folder here that
//! implements [`Job`], and an arm in [`of`]; the default search knows no more of it.

mod classes;
mod value;
mod verdict;

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format::Head;
pub use verdict::{Answer, Verdict, answers};

use crate::data::{Dataset, Target, Truth};
use crate::error::Error;
use crate::fit::basis::Factor;
use crate::fit::machine::{Machine, Output};
use crate::fit::solve::{Solution, TwinSettings};
use crate::metrics::Metrics;

/// How the search should treat a task.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// Folds are used until this many rows have been held out.
    pub enough_held_out: usize,
    /// A factor on the steps of refinement.
    pub patience: usize,
    /// Where the search starts refinement's penalty, and whether from higher on few rows.
    pub decay: f64,
    pub memorises_few_rows: bool,

    pub wide_coefficients: bool,
    /// The noise on a window's features that the search starts from.
    pub window_jitter: f64,
    /// The same for noise along the differences between groups.
    pub drift: f64,
    /// Whether the first solution is the twin machine's, which has a τ.
    pub truncates: bool,
}

/// A row whose label a model contradicts.
pub struct Doubt {
    pub row: usize,
    pub given: String,
    pub suggested: String,
    pub score: f64,
}

/// A task, with the targets of one dataset. Rows are named as that names them.
pub trait Job: Sync {
    fn habits(&self) -> Habits;

    /// What a row of each class counts for. Empty if there are no classes.
    fn class_weights(&self) -> &[f64];

    /// The head of the stored model, as far as its size depends on it.
    fn head(&self, folded: bool) -> Head;

    /// What the outputs of a first solution on `rows` stand for.
    fn output(&self, rows: &[usize]) -> Output;

    /// What pivots and directions should explain: a row of numbers for each of `rows`.
    fn guide(&self, rows: &[usize], output: Output) -> DMatrix<f64>;

    /// The first solution on the factor of `rows`. `None` if it is singular.
    fn solve(
        &self,
        factor: &Factor,
        rows: &[usize],
        output: Output,
        settings: &TwinSettings,
        robust: bool,
    ) -> Option<Solution>;

    /// What refinement should reach on `rows`, and what each counts for.
    fn truth(&self, rows: &[usize], output: Output) -> (Truth, Vec<f32>);

    /// The class of some rows, given several models' answers for each. `None` if that is no help.
    fn consensus(&self, opinions: &[Vec<Answer>]) -> Option<Vec<u16>>;

    /// What the answers on held-out rows cost.
    fn judge(&self, answers: Vec<Answer>) -> Verdict;

    /// A rise in the mean of its `errors` that nobody would notice.
    fn negligible(&self, verdict: &Verdict) -> f64;

    /// Whether an answer is wrong, or by how much, whatever its class counts for.
    fn miss(&self, answer: &Answer) -> f64;

    /// The same answers, as a user is told of them. `data` has the rows' groups.
    fn performance(&self, verdict: &Verdict, data: &Dataset) -> Metrics;

    /// The factor that turns scores into log probabilities.
    fn sharpness(&self, verdict: &Verdict) -> f64;

    /// Whether the stored model's `answer` is the one that the machine's `exact` outputs give.
    fn agrees(&self, machine: &Machine, exact: &[f64], answer: &Answer) -> bool;

    /// The names of the classes that are never the answer.
    fn never_answered(&self, answers: &[Answer]) -> Vec<String>;

    /// The held-out rows whose labels are probably wrong.
    fn doubts(&self, verdict: &Verdict) -> Vec<Doubt>;
}

/// The job that `data` sets. If `balanced`, every class counts the same.
pub fn of(data: &Dataset, balanced: bool) -> Result<Box<dyn Job + '_>, Error> {
    Ok(match &data.target {
        Target::Classes { names, labels } => {
            Box::new(classes::Classes::new(names, labels, balanced)?)
        }
        Target::Values(values) => Box::new(value::Value::new(values, balanced)?),
        Target::Normal { .. } => unreachable!("normal data has a search of its own"),
    })
}
