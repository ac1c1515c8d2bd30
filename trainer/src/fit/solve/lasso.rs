//! The 1-norm penalty: minimises ½ αᵀHα − q·α + c₃‖α‖₁, where v = P_Bᵀα.
//!
//! Kernel columns are too alike for coordinate descent. So the coefficient with the steepest gradient
//! joins an active set, which is then solved exactly for its present signs.

use nalgebra::{DMatrix, DVector};

use super::axis::Axis;
use super::{LinearFit, TwinSettings};
use crate::math::{Cholesky, axpy, vectorised};

/// Added to H's diagonal, relative to it, so that nearly equal columns can be factored.
const JITTER: f64 = 1e-12;
/// Coefficients that may join, for each iteration allowed.
const STEPS_PER_ITERATION: usize = 4;

/// The line's direction is α, a function of kernel values and not of a row of P. It comes with
/// whether the steps sufficed.
pub fn solve(axis: &Axis, lower: &Cholesky, settings: &TwinSettings) -> (LinearFit, bool) {
    let hessian = lower.congruent(axis.matrix(0.0));
    let linear = lower.times(&axis.right_side(&axis.pull));
    let factor = nalgebra::Cholesky::pack_dirty(DMatrix::zeros(0, 0));
    let mut active = Active { members: Vec::new(), factor };
    let mut steps = STEPS_PER_ITERATION * settings.max_iterations;
    while steps > 0 {
        let mut slopes = linear.clone();
        vectorised(
            #[inline(always)]
            || {
                for member in &active.members {
                    let column = &hessian.as_slice()[member.index * linear.len()..];
                    axpy(-member.value, column, slopes.as_mut_slice());
                }
            },
        );
        active.members.iter().for_each(|member| slopes[member.index] = 0.0);
        let index = slopes.iamax();
        if slopes[index].abs() <= axis.penalty * (1.0 + settings.tolerance) {
            break;
        }
        let newcomer = Member { index, sign: slopes[index].signum(), value: 0.0 };
        if active.join(newcomer, &hessian).is_none() {
            break;
        }
        let before: Vec<usize> = active.members.iter().map(|member| member.index).collect();
        active.settle(&linear, axis.penalty);
        // Only rounding can turn the newcomer away and leave the rest as they were.
        if active.members.iter().map(|member| &member.index).eq(&before[..before.len() - 1]) {
            break;
        }
        steps -= 1;
    }
    let mut direction = DVector::zeros(linear.len());
    active.members.iter().for_each(|member| direction[member.index] = member.value);
    let bias = axis.line(lower.transposed_times(&direction), &axis.pull).bias;
    (LinearFit { direction, bias }, steps > 0)
}

struct Member {
    index: usize,
    sign: f64,
    value: f64,
}

/// The non-zero coefficients, and the factor of their part of H.
struct Active {
    members: Vec<Member>,
    factor: nalgebra::Cholesky<f64, nalgebra::Dyn>,
}

impl Active {
    /// `None` if the newcomer's column depends on the members'.
    fn join(&mut self, new: Member, hessian: &DMatrix<f64>) -> Option<()> {
        let size = self.members.len();
        let mut row = DVector::from_fn(size, |i, _| hessian[(self.members[i].index, new.index)]);
        self.factor.l_dirty().solve_lower_triangular_unchecked_mut(&mut row);
        let rest = hessian[(new.index, new.index)] * (1.0 + JITTER) - row.norm_squared();
        let corner = (rest > 0.0).then(|| rest.sqrt())?;
        let mut lower = self.factor.l_dirty().clone().resize(size + 1, size + 1, 0.0);
        lower.set_row(size, &row.push(corner).transpose());
        self.factor = nalgebra::Cholesky::pack_dirty(lower);
        self.members.push(new);
        Some(())
    }

    /// Moves towards the minimum for the present signs, dropping each member that reaches zero.
    fn settle(&mut self, linear: &DVector<f64>, penalty: f64) {
        loop {
            let right =
                self.members.iter().map(|member| linear[member.index] - penalty * member.sign);
            let goal = self.factor.solve(&DVector::from_iterator(self.members.len(), right));
            let moves = self.members.iter().zip(&goal).enumerate();
            let crossings = moves
                .filter(|(_, (member, goal))| *goal * member.sign < 0.0)
                .map(|(at, (member, goal))| (member.value / (member.value - goal), at));
            let first = crossings.min_by(|a, b| a.0.total_cmp(&b.0));
            let share = first.map_or(1.0, |(share, _)| share);
            for (member, goal) in self.members.iter_mut().zip(&goal) {
                member.value += share * (goal - member.value);
            }
            let Some((_, at)) = first else { return };
            self.members.remove(at);
            self.factor = self.factor.remove_column(at);
        }
    }
}
