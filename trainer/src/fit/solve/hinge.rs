//! The hinge loss on a twin axis, by coordinate descent on its dual.
//!
//! With S + c₃I = LLᵀ and zₖ = L⁻¹(pₖ − μ), the axis is an SVM without a bias: u = Lᵀv = Σ aₖzₖ,
//! where aₖ is 0 if zₖ·u > 1, the row's weight if zₖ·u < 1, and between the two on the margin.

use nalgebra::{DMatrix, DVector};
use rand::seq::SliceRandom;

use super::axis::Axis;
use super::{LinearFit, TwinSettings};
use crate::math::random::stream;
use crate::math::{Cholesky, axpy, dot, vectorised};

pub fn solve(axis: &Axis, settings: &TwinSettings) -> Option<LinearFit> {
    let system = Cholesky::new(axis.own.scatter(&axis.centre, axis.penalty))?;
    let rows: Vec<usize> = axis.terms().map(|(row, _)| row).collect();
    let mut points = axis.moments.factor.gather(&rows);
    points.column_iter_mut().for_each(|mut point| point -= &axis.centre);
    system.forward_all(&mut points);
    let mut direction = vectorised(
        #[inline(always)]
        || descend(&points, axis.least_weight(), settings),
    );
    system.backward(direction.as_mut_slice());
    Some(axis.line(direction, &axis.pull))
}

/// Returns u, once no row breaks its condition by the tolerance, or after the work of
/// `max_iterations` sweeps over all rows.
#[inline(always)]
fn descend(points: &DMatrix<f64>, limit: f64, settings: &TwinSettings) -> DVector<f64> {
    let (rank, count) = points.shape();
    let norms: Vec<f64> = points.as_slice().chunks(rank).map(|z| dot(z, z).max(1e-300)).collect();
    let (mut duals, mut u) = (vec![0.0; count], DVector::zeros(rank));
    let (mut open, mut random) = ((0..count).collect::<Vec<_>>(), stream(0, 0));
    let (mut visits, mut previous, mut whole_worst) = (0, f64::INFINITY, f64::INFINITY);
    while visits < settings.max_iterations * count {
        let (whole, mut worst, mut kept) = (open.len() == count, 0.0f64, 0);
        visits += open.len();
        open.shuffle(&mut random);
        for position in 0..open.len() {
            let index = open[position];
            let (z, dual) = (&points.as_slice()[index * rank..][..rank], &mut duals[index]);
            let error = 1.0 - dot(z, u.as_slice());
            let at_rest = (*dual == 0.0 && error <= 0.0) || (*dual == limit && error >= 0.0);
            if !at_rest {
                let moved = (*dual + error / norms[index]).clamp(0.0, limit);
                axpy(moved - *dual, z, u.as_mut_slice());
                (*dual, worst) = (moved, worst.max(error.abs()));
            }
            // A row that rests well away from the margin waits for the next sweep over all.
            if !at_rest || error.abs() <= previous {
                open[kept] = index;
                kept += 1;
            }
        }
        open.truncate(kept);
        if whole {
            whole_worst = worst;
            if worst < settings.tolerance {
                break;
            }
        }
        previous = worst;
        if worst < settings.tolerance.max(0.1 * whole_worst) {
            open = (0..count).collect();
        }
    }
    u
}
