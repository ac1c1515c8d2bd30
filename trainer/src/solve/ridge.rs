//! Regularised least squares on P, which starts a regression model.

use nalgebra::{DMatrix, DVector};

use super::Solution;
use super::moments::Moment;
use crate::basis::Factor;
use crate::linalg::{Cholesky, axpy};

/// Minimises `Σ (p·v + b − target)² + penalty ‖v‖²`. `None` if that is singular.
pub fn ridge(factor: &Factor, targets: &[f64], penalty: f64) -> Option<Solution> {
    let rank = factor.rank();
    let moment = Moment::of(factor, &(0..factor.rows()).collect::<Vec<_>>());
    let (centre, mean) = (moment.mean(), targets.iter().sum::<f64>() / moment.count);
    let mut system = DMatrix::identity(rank, rank) * penalty;
    moment.add_scatter(1.0, &centre, &mut system);
    let mut pull = DVector::zeros(rank);
    for (row, target) in targets.iter().enumerate() {
        axpy(target - mean, factor.row(row), pull.as_mut_slice());
    }
    let direction = Cholesky::new(system)?.solve(pull);
    let biases = vec![mean - centre.dot(&direction)];
    Some(Solution { directions: DMatrix::from_columns(&[direction]), biases })
}
