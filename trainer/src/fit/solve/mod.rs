//! Fitting coefficients on the factor P.
//!
//! Every method minimises, for each of its axes v,
//!
//! ```text
//! ½ vᵀS v + Σₖ wₖ loss(tₖ − (pₖ − μ)·v − b) + penalty(v)
//! ```
//!
//! The [`Family`] gives S, the rows k, their weights w and targets t, and the centre μ.

mod axis;
mod hinge;
mod lasso;
mod moments;
mod trim;
mod truncation;
mod weights;

use axis::Axis;
pub use axis::Targets;
pub use moments::Moments;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use tinytwin_runtime::internal::format::Head;
pub use trim::trimmed_twin;

use super::basis::Factor;
use crate::math::Cholesky;
use crate::settings::method::{Family, Form, Loss, Penalty};

/// Axes that are solved side by side. Each holds matrices of rank × rank.
const AT_ONCE: usize = 4;

/// A single function reads only the first of each pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwinSettings {
    /// c₁ and c₂, the weight of the loss. On a twin axis that is the mean loss of the other class,
    /// and `None` is the size of the own class. Else it is each row's loss, and `None` is 1.
    pub loss_weights: [Option<f64>; 2],
    /// c₃ and c₄.
    pub penalties: [f64; 2],
    /// Errors beyond τ stop counting; infinite for the plain squared loss. In a regression, zero
    /// asks for a τ that follows the errors.
    pub tau: f64,
    pub tolerance: f64,
    pub max_iterations: usize,
}

impl TwinSettings {
    /// The plain squared loss, which one step solves.
    fn ridge(penalty: f64) -> Self {
        let (loss_weights, penalties) = ([None; 2], [penalty; 2]);
        Self { loss_weights, penalties, tau: f64::INFINITY, tolerance: 0.0, max_iterations: 1 }
    }
}

/// Outputs as linear functions of a row p of P: `p · directions[:, o] + biases[o]`.
#[derive(Clone, Debug)]
pub struct Solution {
    pub directions: DMatrix<f64>,
    pub biases: Vec<f64>,
    /// The 1-norm solver ran out of steps, so the penalty is not what kept the model small.
    pub is_cut_short: bool,
}

impl Solution {
    /// These outputs as functions of kernel values, where `lower` is P_B: α_B = P_B⁻ᵀv.
    pub(super) fn on_kernel(mut self, lower: &Cholesky) -> Self {
        let rank = self.directions.nrows();
        self.directions.as_mut_slice().par_chunks_mut(rank).for_each(|v| lower.backward(v));
        self
    }
}

/// A fitted axis, `p · direction + bias`.
#[derive(Clone)]
struct LinearFit {
    direction: DVector<f64>,
    bias: f64,
}

/// Each problem's second twin axis is negated, as d₂ is (eq. 21).
fn collect(axes: &[Axis], lines: Vec<LinearFit>) -> Solution {
    let signed =
        |(axis, line): (&Axis, LinearFit)| (line.direction * axis.sign(), line.bias * axis.sign());
    let (directions, biases): (Vec<_>, _) = axes.iter().zip(lines).map(signed).unzip();
    Solution { directions: DMatrix::from_columns(&directions), biases, is_cut_short: false }
}

/// Solves the axes a few at a time, since each needs large matrices of its own.
fn in_turns<T: Send>(count: usize, solve: impl Fn(usize) -> Option<T> + Sync) -> Option<Vec<T>> {
    let mut lines = Vec::new();
    for first in (0..count).step_by(AT_ONCE) {
        let turn = (first..count.min(first + AT_ONCE)).into_par_iter().map(&solve);
        lines.extend(turn.collect::<Option<Vec<_>>>()?);
    }
    Some(lines)
}

/// The most numbers that a validated fit holds beside P.
pub fn workspace(form: Form, rows: usize, rank: usize, head: Head) -> u64 {
    let (classes, problems) = (head.classes(), head.problems());
    let (axes, systems) = match form.family {
        Family::Twin => (2 * problems, 2 * problems),
        Family::Single => (problems, 1),
    };
    let (at_once, gathered) = (axes.min(AT_ONCE), rows.min(moments::GATHER));
    // Matrices of rank × rank, and copied rows of P.
    let (squares, copied) = match (form.loss, form.penalty) {
        (_, Penalty::Absolute) => (2 * at_once, gathered),
        (Loss::Hinge, _) => (at_once, rows * at_once / 2),
        (Loss::Weighted | Loss::Reweighted, _) => (systems.max(2 * at_once), at_once * gathered),
        // A regression also factors a stiffer system.
        (Loss::Truncated | Loss::Screened, _) if matches!(head, Head::Regression { .. }) => {
            (2, gathered)
        }
        _ => (systems, gathered),
    };
    // Each class's moments, those of a fold, their total, and P_B.
    let squares = squares + 2 * classes.max(1) + 2;
    let [rows, rank, squares, copied, axes] = [rows, rank, squares, copied, axes].map(|n| n as u64);
    // For each row and axis, truncation keeps its `due` entry, and at worst two copies of two slopes.
    rank * (squares * rank + copied) + rows * axes * 7
}

/// The solution under the squared penalty.
fn regularised(axes: &[Axis], loss: Loss, settings: &TwinSettings) -> Option<Solution> {
    let lines = match loss {
        Loss::Squared => axis::least_squares(axes)?,
        Loss::Truncated | Loss::Screened => truncation::solve(axes, loss, settings)?,
        Loss::Weighted => weights::solve(axes, 1, settings.tolerance)?,
        Loss::Reweighted => weights::solve(axes, settings.max_iterations, settings.tolerance)?,
        Loss::Hinge => in_turns(axes.len(), |index| hinge::solve(&axes[index], settings))?,
    };
    Some(collect(axes, lines))
}

/// Fits any method, and returns coefficients on the kernel values, whose factor P_B is `lower`.
/// `None` if a system is singular.
pub fn solve(
    moments: &Moments,
    targets: Targets,
    lower: &Cholesky,
    form: Form,
    settings: &TwinSettings,
) -> Option<Solution> {
    let total = axis::total(moments, targets, form.family);
    let axes = Axis::all(moments, total.as_ref(), targets, form.family, settings);
    let solution = match form.penalty {
        Penalty::Squared => regularised(&axes, form.loss, settings)?.on_kernel(lower),
        Penalty::Absolute => {
            let solve = |index| Some(lasso::solve(&axes[index], lower, settings));
            let (lines, ends): (_, Vec<bool>) = in_turns(axes.len(), solve)?.into_iter().unzip();
            Solution { is_cut_short: ends.contains(&false), ..collect(&axes, lines) }
        }
    };
    solution.directions.iter().all(|entry| entry.is_finite()).then_some(solution)
}

/// SR-LSPTSVM (Algorithm 1): d₁ and d₂ for each problem, which is one for two classes and else
/// one-vs-rest. `None` if a system is singular.
pub fn twin(moments: &Moments, settings: &TwinSettings) -> Option<Solution> {
    let targets = Targets::Classes { weights: &[] };
    let total = axis::total(moments, targets, Family::Twin);
    let axes = Axis::all(moments, total.as_ref(), targets, Family::Twin, settings);
    regularised(&axes, Loss::Truncated, settings)
}

/// Minimises `Σ (p·v + b − target)² + penalty ‖v‖²`. `None` if that is singular.
pub fn ridge(factor: &Factor, targets: &[f64], penalty: f64) -> Option<Solution> {
    let moments = Moments::new(factor, &vec![0; factor.rows()], 1);
    let settings = TwinSettings::ridge(penalty);
    let axes = Axis::all(&moments, None, Targets::Values(targets), Family::Single, &settings);
    regularised(&axes, Loss::Squared, &settings)
}
