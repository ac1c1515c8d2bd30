//! Weighted least squares, with the weights of section 3.3.1 of Zhou et al. (2023).

use super::axis::{Axis, AxisKind, least_squares};
use super::moments::Moment;
use super::{LinearFit, in_turns};
use crate::math::statistics::quantile;

/// A row's weight falls from 1 to the least between these numbers of robust deviations.
const FULL_WEIGHT_WITHIN: f64 = 2.5;
const LEAST_WEIGHT_BEYOND: f64 = 3.0;
const LEAST_WEIGHT: f64 = 1e-4;
/// Each round factors a matrix, and the weights can cycle.
const MAX_ROUNDS: usize = 30;

/// Fits, and then refits with weights from the errors, until the weights settle or for `rounds`.
pub fn solve(axes: &[Axis], rounds: usize, tolerance: f64) -> Option<Vec<LinearFit>> {
    let lines = least_squares(axes)?;
    in_turns(axes.len(), |index| {
        let (axis, mut line) = (&axes[index], lines[index].clone());
        let mut used = vec![1.0; axis.terms().count()];
        for round in 0..rounds.min(MAX_ROUNDS) {
            let weights = weights(axis, axis.errors(&line));
            let change = weights.iter().zip(&used).map(|(new, old)| (new - old).abs());
            if change.fold(0.0, f64::max) <= if round == 0 { 0.0 } else { tolerance } {
                break;
            }
            (line, used) = (weighted(axis, &weights)?, weights);
        }
        Some(line)
    })
}

/// Most weights are 1, so the others' shortfall is taken off the sums that are already there.
fn weighted(axis: &Axis, weights: &[f64]) -> Option<LinearFit> {
    let light = || axis.terms().zip(weights).filter(|&(_, &weight)| weight < 1.0);
    let rows: Vec<_> =
        light().map(|((row, term), kept)| (row, term.weight * (1.0 - kept))).collect();
    let mut discount = Moment::zero(axis.centre.len());
    discount.add_rows(1.0, axis.moments.factor, &rows);
    let pull = axis.shifted(light().map(|((row, term), kept)| (row, term.target * (1.0 - kept))));
    let axis = axis.discounted(&discount, pull);
    Some(axis.solve(&axis.system()?))
}

fn weights(axis: &Axis, mut errors: Vec<f64>) -> Vec<f64> {
    if let AxisKind::Sign { .. } = axis.kind {
        // Beside the rest, the whole of a small class would look like outliers. So each side is
        // measured by itself, from its own median.
        for side in [-1.0, 1.0] {
            let members =
                axis.terms().zip(&mut errors).filter(|((_, term), _)| term.target == side);
            standardise(members.map(|(_, error)| error).collect(), true);
        }
    } else {
        standardise(errors.iter_mut().collect(), false);
    }
    let (full, none) = (FULL_WEIGHT_WITHIN, LEAST_WEIGHT_BEYOND);
    let weight = |size: f64| ((none - size.abs()) / (none - full)).clamp(LEAST_WEIGHT, 1.0);
    errors.into_iter().map(weight).collect()
}

/// Divides by ŝ = IQR / (2 × 0.6745). Errors that have no spread have no outliers.
fn standardise(errors: Vec<&mut f64>, centred: bool) {
    if errors.is_empty() {
        return;
    }
    let mut values: Vec<f64> = errors.iter().map(|error| **error).collect();
    let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile(&mut values, share));
    let (centre, spread) = (if centred { median } else { 0.0 }, (high - low) / (2.0 * 0.6745));
    for error in errors {
        *error = if spread > 0.0 { (*error - centre) / spread } else { 0.0 };
    }
}
