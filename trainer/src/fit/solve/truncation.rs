//! The truncated squared loss, by the concave-convex procedure (Algorithm 1 of Zhou et al., 2023).
//!
//! Each step lowers the target of every row beyond τ by that row's error g, and solves with the same
//! matrix T. All axes share one pass over P, which skips the rows that cannot have reached τ.

use std::slice;
use std::sync::Arc;

use nalgebra::DVector;
use rayon::prelude::*;

use super::axis::{Axis, AxisKind, systems};
use super::{LinearFit, TwinSettings};
use crate::math::statistics::robust_deviation;
use crate::math::{Cholesky, vectorised};
use crate::settings::method::Loss;

/// The paper's p, which smooths the corner of the truncated loss.
const SMOOTHING: f64 = 1e4;
/// Beyond this, the logistic function is 0 or 1 to within 1e-17.
const SATURATED: f64 = 40.0;
/// An adaptive τ lies at this many robust deviations of the errors.
const DEVIATIONS: f64 = 5.0;
/// It is final once a new estimate is at least this share of the last.
const FALL: f64 = 0.8;
/// Errors below this are rounding in a stored model, whose targets have a spread of 1.
const MIN_TAU: f64 = 1e-5;
const ROWS_PER_TASK: usize = 512;

pub fn solve(axes: &[Axis], loss: Loss, settings: &TwinSettings) -> Option<Vec<LinearFit>> {
    let systems = systems(axes)?;
    let TwinSettings { tau, tolerance, max_iterations, .. } = *settings;
    if let AxisKind::Value(_) = axes[0].kind {
        return Some(vec![regression(&axes[0], &systems[0], loss, settings)?]);
    }
    let start = |(axis, system)| Iteration::new(axis, Arc::as_ref(system), Slopes::new());
    let mut runs: Vec<Iteration> = axes.par_iter().zip(&systems).map(start).collect();
    settle(&mut runs, Corner { tau, smoothing: SMOOTHING }, tolerance, max_iterations);
    Some(runs.into_iter().map(|run| run.line).collect())
}

fn regression(
    axis: &Axis,
    system: &Cholesky,
    loss: Loss,
    settings: &TwinSettings,
) -> Option<LinearFit> {
    // The errors have no natural size, so the smoothing and the tolerance go by τ.
    let settle_at = |run: &mut Iteration, tau: f64| {
        let corner = Corner { tau, smoothing: SMOOTHING / (tau * tau) };
        settle(slice::from_mut(run), corner, settings.tolerance * tau, settings.max_iterations);
    };
    // Outliers inflate every error of a fit, so τ is measured again as they drop out.
    let follow = |run: &mut Iteration, mut tau: f64| loop {
        let next = (DEVIATIONS * robust_deviation(axis.errors(&run.line).into_iter())).max(MIN_TAU);
        if next >= FALL * tau {
            break tau;
        }
        tau = next;
        settle_at(run, tau);
    };
    let mut slopes = Slopes::new();
    let mut tau = if settings.tau > 0.0 { settings.tau } else { f64::INFINITY };
    if loss == Loss::Screened {
        // A supple fit bends to a lone outlier and keeps it. With C at most 1, no row can draw a
        // Gaussian fit more than halfway, so the first outliers are found there.
        let stiff = Cholesky::new(axis.matrix(axis.penalty.max(axis.least_weight())))?;
        let mut run = Iteration::new(axis, &stiff, slopes);
        tau = follow(&mut run, tau);
        slopes = run.slopes;
    }
    let mut run = Iteration::new(axis, system, slopes);
    settle_at(&mut run, tau);
    if settings.tau == 0.0 {
        follow(&mut run, tau);
    }
    Some(run.line)
}

/// The non-zero entries of g, as (row, value) in row order. Few errors lie beyond τ.
type Slopes = Vec<(usize, f64)>;

#[derive(Clone, Copy)]
struct Corner {
    tau: f64,
    smoothing: f64,
}

impl Corner {
    /// Smaller errors have no slope.
    fn onset(self) -> f64 {
        (self.tau * self.tau - SATURATED / self.smoothing).max(0.0).sqrt()
    }

    /// The smoothed derivative of the part of ξ²/2 above τ²/2 (eq. 17).
    #[inline(always)]
    fn slope(self, error: f64) -> f64 {
        let excess = self.smoothing * (error * error - self.tau * self.tau);
        if excess > SATURATED { error } else { error / (1.0 + (-excess).exp()) }
    }
}

/// The state of one axis. Each converges by itself.
struct Iteration<'a> {
    axis: &'a Axis<'a>,
    system: &'a Cholesky,
    slopes: Slopes,
    line: LinearFit,
    /// Lᵀv, where T = LLᵀ.
    whitened: DVector<f64>,
    /// b
    level: f64,
    /// No row's error has moved further than this since the start.
    travel: f64,
    active: bool,
}

impl<'a> Iteration<'a> {
    /// Solves v = T⁻¹ Σ w (t − g)(p − μ) (eq. 20).
    fn new(axis: &'a Axis<'a>, system: &'a Cholesky, slopes: Slopes) -> Self {
        let pull = axis.shifted(slopes.iter().copied());
        let mut whitened = axis.right_side(&pull);
        system.forward(whitened.as_mut_slice());
        let mut direction = whitened.clone();
        system.backward(direction.as_mut_slice());
        let (line, level) = (axis.line(direction, &pull), axis.level(&pull));
        Self { axis, system, slopes, line, whitened, level, travel: 0.0, active: true }
    }

    /// Moves on, unless g has settled.
    fn step(&mut self, slopes: Slopes, tolerance: f64) {
        self.active &= distance(&slopes, &self.slopes) >= tolerance;
        if self.active {
            let next = Self::new(self.axis, self.system, slopes);
            // Σ w Δξ² ≤ ΔvᵀTΔv + Δb² Σ w, which bounds every single Δξ.
            let change = (&next.whitened - &self.whitened).norm_squared()
                + (next.level - self.level).powi(2) * self.axis.loss.count();
            let travel = self.travel + (change / self.axis.least_weight()).sqrt();
            *self = Self { travel, ..next };
        }
    }
}

fn settle(runs: &mut [Iteration], corner: Corner, tolerance: f64, max_iterations: usize) {
    if corner.tau.is_infinite() {
        return;
    }
    runs.iter_mut().for_each(|run| run.active = true);
    let mut due = vec![0.0; runs[0].axis.moments.labels.len() * runs.len()];
    for _ in 1..max_iterations {
        let slopes = slopes(runs, corner, &mut due);
        runs.par_iter_mut().zip(slopes).for_each(|(run, slopes)| run.step(slopes, tolerance));
        if !runs.iter().any(|run| run.active) {
            break;
        }
    }
}

/// Each active axis's g. `due` holds, for each row and axis, the travel at which that error could
/// first have a slope.
fn slopes(runs: &[Iteration], corner: Corner, due: &mut [f64]) -> Vec<Slopes> {
    let (factor, onset) = (runs[0].axis.moments.factor, corner.onset());
    let parts = due.par_chunks_mut(ROWS_PER_TASK * runs.len()).enumerate().map(|(task, due)| {
        let mut found = vec![Slopes::new(); runs.len()];
        vectorised(
            #[inline(always)]
            || {
                for (row, due) in (task * ROWS_PER_TASK..).zip(due.chunks_mut(runs.len())) {
                    for ((run, due), found) in runs.iter().zip(due).zip(&mut found) {
                        if run.active
                            && *due <= run.travel
                            && let Some(term) = run.axis.term(row)
                        {
                            let error = term.target - run.line.at(factor.row(row));
                            *due = run.travel + onset - error.abs();
                            if error.abs() >= onset {
                                found.push((row, corner.slope(error)));
                            }
                        }
                    }
                }
            },
        );
        found
    });
    let parts: Vec<Vec<Slopes>> = parts.collect();
    (0..runs.len()).map(|run| parts.iter().flat_map(|part| &part[run]).copied().collect()).collect()
}

/// ‖a − b‖
fn distance(a: &Slopes, b: &Slopes) -> f64 {
    let mut b = b.iter().peekable();
    let mut sum = 0.0;
    for &(row, value) in a {
        while let Some((_, skipped)) = b.next_if(|other| other.0 < row) {
            sum += skipped * skipped;
        }
        sum += (value - b.next_if(|other| other.0 == row).map_or(0.0, |other| other.1)).powi(2);
    }
    b.fold(sum, |sum, (_, left)| sum + left * left).sqrt()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fit::Kernel;
    use crate::fit::basis::greedy;
    use crate::fit::solve::{Moments, Solution, twin};
    use crate::testing::{random_points, seeded};

    /// Eq. 9 with the smoothed loss, straight from the rows, for one output of the solution.
    fn objective(moments: &Moments, settings: &TwinSettings, fit: &Solution, output: usize) -> f64 {
        let TwinSettings { loss_weights: [c1, _], penalties: [c3, _], tau, .. } = *settings;
        let v = fit.directions.column(output);
        let sign = if output.is_multiple_of(2) { 1.0 } else { -1.0 };
        let (mut scatter, mut loss, mut others) = (0.0, 0.0, 0.0);
        for (row, label) in moments.labels.iter().enumerate() {
            let d = sign * (moments.factor.row(row).dot(v.as_slice()) + fit.biases[output]);
            if (*label == Some(output as u16 / 2)) == (sign > 0.0) {
                scatter += d * d;
            } else {
                let square = (1.0 - d).powi(2);
                loss += square.min(tau * tau)
                    - (-SMOOTHING * (square - tau * tau).abs()).exp().ln_1p() / SMOOTHING;
                others += 1.0;
            }
        }
        (scatter + c3 * v.norm_squared() + c1.unwrap() * loss / others) / 2.0
    }

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn the_objective_never_rises(seed: u64, classes in 2..5u16, c1 in 5.0..500.0f64, c3 in 1e-3..1.0f64, tau in 0.5..1.0f64) {
            let points = random_points(seed, 3, 150);
            let label = |(row, x): (usize, &f64)| if row % 7 == 0 { row as u16 % classes } else { ((x + 1.0) / 2.0 * f64::from(classes)) as u16 };
            let labels: Vec<u16> = points.row(0).iter().enumerate().map(label).collect();
            let factor = greedy(&points, Kernel::Gaussian, 0.7, 15, &());
            let moments = Moments::new(&factor, &labels, classes.into());
            let objectives = |max_iterations| {
                let settings = TwinSettings { loss_weights: [Some(c1); 2], penalties: [c3; 2], tau, tolerance: 1e-9, max_iterations };
                let solution = twin(&moments, &settings).unwrap();
                DVector::from_fn(solution.biases.len(), |output, _| objective(&moments, &settings, &solution, output))
            };
            let history: Vec<_> = (1..12).map(objectives).collect();
            for pair in history.windows(2) {
                prop_assert!((&pair[1] - &pair[0]).max() < 1e-9);
            }
            prop_assert!(history[10].sum() < history[0].sum());
        }
    }
}
