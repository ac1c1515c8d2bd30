//! Rounding coefficients to 8 bits with little change in the outputs.
//!
//! Neighbouring kernels overlap, so one coefficient's rounding error can be largely cancelled by
//! those not yet rounded. This is Babai's nearest-plane method, under the covariance of the kernel values.

use nalgebra::{DMatrix, DVector};

use crate::fit::machine::Machine;
use crate::math::{Cholesky, View, dot, gram};

/// Added to the covariance's diagonal, relative to its mean, so that the errors stay small too.
const DAMPING: f64 = 0.002;

/// The coefficients as whole numbers of `step`, and the biases that go with them. `points` are scaled rows.
pub fn nearest(machine: &Machine, step: f64, points: DMatrix<f64>) -> (DMatrix<f64>, Vec<f64>) {
    let mut kernel = machine.kernel_values(points);
    let (rank, mean) = (kernel.nrows(), kernel.column_mean());
    kernel.column_iter_mut().for_each(|mut column| column -= &mean);
    let damping = DAMPING * kernel.norm_squared() / rank as f64 + 1e-12;
    let mut covariance = DMatrix::from_diagonal_element(rank, rank, damping);
    gram(1.0, View::of(&kernel), &mut covariance);
    let lower = Cholesky::new(covariance).expect("damping makes it positive definite");

    let (mut counts, mut biases) = (&machine.coefficients / step, machine.biases.clone());
    for (mut counts, bias) in counts.column_iter_mut().zip(&mut biases) {
        let mut errors = DVector::zeros(rank);
        for j in (0..rank).rev() {
            let column = lower.column(j);
            let carried = dot(&column[1..], &errors.as_slice()[j + 1..]) / column[0];
            let count = (counts[j] - carried).round().clamp(-128.0, 127.0);
            (errors[j], counts[j]) = (count - counts[j], count);
        }
        *bias -= step * errors.dot(&mean);
    }
    (counts, biases)
}

#[cfg(test)]
mod tests {
    use tinytwin_runtime::internal::format::Head;

    use super::*;
    use crate::fit::Kernel;
    use crate::fit::machine::Metric;
    use crate::testing::random_points;

    #[test]
    fn beats_rounding_each_coefficient_alone() {
        let (basis, head) = (random_points(0, 2, 40), Head::Folded { classes: 4 });
        let mut machine = Machine::new(Metric::Identity, Kernel::Gaussian, basis, 1.0, head);
        machine.coefficients = random_points(1, 40, 4);
        let unseen = random_points(2, 2, 200);
        let error = |counts: DMatrix<f64>, biases| {
            let rounded = Machine { coefficients: counts * 0.01, biases, ..machine.clone() };
            (rounded.outputs(unseen.clone()) - machine.outputs(unseen.clone())).norm()
        };
        let (counts, biases) = nearest(&machine, 0.01, random_points(3, 2, 200));
        assert!(counts.iter().all(|count| count.fract() == 0.0));
        let alone = (&machine.coefficients * 100.0).map(f64::round);
        assert!(3.0 * error(counts, biases) < error(alone, vec![0.0; 4]));
    }
}
