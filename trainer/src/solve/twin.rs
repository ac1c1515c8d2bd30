//! SR-LSPTSVM: Algorithm 1 of Zhou, Zhang, Chen and Xu (2023), with all axes iterated as one batch.
//!
//! An axis v keeps its own class tight about the mean μ and sends the other class to 1:
//! minimise ½ vᵀ(S_own + c₃I)v + (c₁/m_other) Σ min(ξ², τ²)/2, where ξ = 1 − (p − μ)·v (eq. 9).

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::moments::Moment;
use super::{Moments, Solution};
use crate::linalg::{Cholesky, View, axpy, dot, gemm, vectorised};

/// The paper's p, which smooths the corner of the truncated loss.
const SMOOTHING: f64 = 1e4;
const ROWS_PER_TASK: usize = 1024;
/// From this many axes on, one GEMM beats a dot product for each.
const BATCH_MIN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwinSettings {
    /// c₁ and c₂, the weight of the other class's loss on each axis. `None` is the size of the own class.
    pub loss_weights: [Option<f64>; 2],
    /// c₃ and c₄.
    pub penalties: [f64; 2],
    /// Errors beyond τ stop counting. Infinite for the plain squared loss.
    pub tau: f64,
    pub tolerance: f64,
    pub max_iterations: usize,
}

/// Fits d₁ and d₂ for each problem: one for two classes, else one-vs-rest. `None` if a system is singular.
pub fn twin(moments: &Moments, settings: &TwinSettings) -> Option<Solution> {
    let classes = moments.classes.len();
    let total = moments.total();
    let mut axes: Vec<Axis> = (0..if classes == 2 { 2 } else { 2 * classes })
        .into_par_iter()
        .map(|index| Axis::new(moments, &total, index / 2, index % 2, settings))
        .collect::<Option<_>>()?;

    // Each axis runs to its own end.
    let mut active: Vec<&mut Axis> = axes.iter_mut().filter(|_| settings.tau.is_finite()).collect();
    for _ in 1..settings.max_iterations {
        if active.is_empty() {
            break;
        }
        let slopes = slopes(moments, &active, settings.tau);
        active = active
            .into_par_iter()
            .zip(slopes)
            .filter_map(|(axis, slopes)| {
                axis.step(moments, slopes, settings.tolerance).then_some(axis)
            })
            .collect();
    }

    let signs = [1.0, -1.0].into_iter().cycle();
    let signed =
        axes.iter().zip(signs).map(|(axis, sign)| (&axis.direction * sign, -sign * axis.offset()));
    let (directions, biases): (Vec<_>, _) = signed.unzip();
    Some(Solution { directions: DMatrix::from_columns(&directions), biases })
}

/// The non-zero entries of g, as (row, value) in row order. Few errors lie beyond τ.
type Slopes = Vec<(usize, f64)>;

struct Axis {
    class: u16,
    /// 0 if `class` is the own class, 1 if it is the other.
    side: usize,
    /// μ
    centre: DVector<f64>,
    /// c₁ / m_other
    weight: f64,
    /// T
    system: Cholesky,
    /// Jᵀ1
    pull: DVector<f64>,
    slopes: Slopes,
    direction: DVector<f64>,
}

impl Axis {
    fn new(
        moments: &Moments,
        total: &Moment,
        class: usize,
        side: usize,
        settings: &TwinSettings,
    ) -> Option<Self> {
        let sides = [&moments.classes[class], &moments.rest(total, class)];
        let (own, other) = (sides[side], sides[1 - side]);
        let centre = own.mean();
        let weight = settings.loss_weights[side].unwrap_or(own.count) / other.count.max(1.0);
        let mut system =
            DMatrix::from_diagonal_element(centre.len(), centre.len(), settings.penalties[side]);
        own.add_scatter(1.0, &centre, &mut system);
        other.add_scatter(weight, &centre, &mut system);
        let system = Cholesky::new(system)?;
        let pull = &other.sum - &centre * other.count;
        let direction = system.solve(&pull * weight);
        Some(Self {
            class: class as u16,
            side,
            centre,
            weight,
            system,
            pull,
            slopes: Vec::new(),
            direction,
        })
    }

    fn offset(&self) -> f64 {
        self.centre.dot(&self.direction)
    }

    #[inline(always)]
    fn is_other(&self, label: u16) -> bool {
        (label == self.class) == (self.side == 1)
    }

    /// Sets v = w T⁻¹Jᵀ(1 − g) (eq. 20), unless g has settled. Returns whether it did.
    fn step(&mut self, moments: &Moments, slopes: Slopes, tolerance: f64) -> bool {
        if distance(&slopes, &self.slopes) < tolerance {
            return false;
        }
        let mut pull =
            &self.pull + &self.centre * slopes.iter().map(|(_, slope)| slope).sum::<f64>();
        vectorised(
            #[inline(always)]
            || {
                for &(row, slope) in &slopes {
                    axpy(-slope, moments.factor.row(row), pull.as_mut_slice());
                }
            },
        );
        self.direction = self.system.solve(pull * self.weight);
        self.slopes = slopes;
        true
    }
}

/// Each axis's g, from one pass over P.
fn slopes(moments: &Moments, axes: &[&mut Axis], tau: f64) -> Vec<Slopes> {
    let directions: Vec<f64> =
        axes.iter().flat_map(|axis| axis.direction.iter().copied()).collect();
    let directions = View::new(&directions, moments.factor.rank()).t();
    let offsets: Vec<f64> = axes.iter().map(|axis| axis.offset()).collect();
    let batched = axes.len() >= BATCH_MIN;
    let parts = moments.labels.par_chunks(ROWS_PER_TASK).enumerate().map(|(task, labels)| {
        let first = task * ROWS_PER_TASK;
        let mut products = vec![0.0; axes.len() * labels.len()];
        if batched {
            let rows = moments.factor.transposed().columns(first..first + labels.len());
            gemm(1.0, directions, rows, 0.0, &mut products, axes.len());
        }
        let mut found = vec![Slopes::new(); axes.len()];
        vectorised(
            #[inline(always)]
            || {
                for ((row, label), products) in
                    (first..).zip(labels).zip(products.chunks(axes.len()))
                {
                    let Some(label) = *label else { continue };
                    for (index, axis) in
                        axes.iter().enumerate().filter(|(_, axis)| axis.is_other(label))
                    {
                        let product = if batched {
                            products[index]
                        } else {
                            dot(moments.factor.row(row), axis.direction.as_slice())
                        };
                        if let Some(slope) = excess_slope(1.0 - product + offsets[index], tau) {
                            found[index].push((row, slope));
                        }
                    }
                }
            },
        );
        found
    });
    let parts: Vec<Vec<Slopes>> = parts.collect();
    (0..axes.len())
        .map(|axis| parts.iter().flat_map(|part| &part[axis]).copied().collect())
        .collect()
}

/// The smoothed derivative of the part of ξ²/2 above τ²/2 (eq. 17); `None` where it is below 1e-17.
#[inline(always)]
fn excess_slope(error: f64, tau: f64) -> Option<f64> {
    match SMOOTHING * (error * error - tau * tau) {
        ..-40.0 => None,
        40.0.. => Some(error),
        excess => Some(error / (1.0 + (-excess).exp())),
    }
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
    use crate::Kernel;
    use crate::basis::{Factor, greedy};
    use crate::testing::{random_points, seeded};

    /// Eq. 9 with the smoothed loss, straight from the rows, for one output of the solution.
    fn objective(
        factor: &Factor,
        labels: &[u16],
        solution: &Solution,
        output: usize,
        c1: f64,
        c3: f64,
        tau: f64,
    ) -> f64 {
        let v = solution.directions.column(output);
        let sign = if output.is_multiple_of(2) { 1.0 } else { -1.0 };
        let (mut scatter, mut loss, mut others) = (0.0, 0.0, 0.0);
        for (row, &label) in labels.iter().enumerate() {
            let d = sign * (dot(factor.row(row), v.as_slice()) + solution.biases[output]);
            if (usize::from(label) == output / 2) == (sign > 0.0) {
                scatter += d * d;
            } else {
                let square = (1.0 - d).powi(2);
                loss += square.min(tau * tau)
                    - (-SMOOTHING * (square - tau * tau).abs()).exp().ln_1p() / SMOOTHING;
                others += 1.0;
            }
        }
        (scatter + c3 * v.norm_squared() + c1 * loss / others) / 2.0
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
                DVector::from_fn(solution.biases.len(), |output, _| objective(&factor, &labels, &solution, output, c1, c3, tau))
            };
            let history: Vec<_> = (1..12).map(objectives).collect();
            for pair in history.windows(2) {
                prop_assert!((&pair[1] - &pair[0]).max() < 1e-9);
            }
            prop_assert!(history[10].sum() < history[0].sum());
        }
    }
}
