//! The values that an integer model can store. A machine is rounded to them a part at a time, and
//! the parts that are still free are fitted again, which undoes most of the harm.

use std::f64::consts::LN_2;

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format::{FINE_BITS, INT_LIMIT};

use crate::fit::basis::Factor;
use crate::fit::machine::{Machine, Metric};
use crate::fit::scale::{Column, Scaler};
use crate::math::Cholesky;
use crate::math::statistics::quantile;

/// The share of coordinates that must not saturate. The rest would cost all the others their bits.
const UNSATURATED: f64 = 0.995;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// One step of a basis vector's coordinate.
    basis_step: f64,
    pub metric_shift: u8,
    pub distance_shift: u8,
}

impl Grid {
    /// The finest grid that holds `machine`, and nearly all of the scaled training `points`.
    pub fn new(scaler: &Scaler, machine: &Machine, points: DMatrix<f64>) -> Self {
        let mut coordinates: Vec<f64> =
            machine.metric.apply(points).iter().map(|z| z.abs()).collect();
        let basis_step = (machine.basis.amax() / 127.0)
            .max(quantile(&mut coordinates, UNSATURATED) / 255.0)
            .max(1e-12);
        let mut grid = Self::of_step(scaler, &machine.metric, basis_step);
        grid.distance_shift =
            shift(255.0 * grid.gamma_step() / machine.gammas.iter().copied().fold(0.0, f64::max));
        grid
    }

    /// The finest grid for `metric` that has this step, with no shift of distances yet.
    pub fn of_step(scaler: &Scaler, metric: &Metric, basis_step: f64) -> Self {
        let grid = Self { basis_step, metric_shift: 0, distance_shift: 0 };
        let mut heaviest = 0.0f64;
        grid.for_each_weight(scaler, &mut metric.clone(), |weight, step, top| {
            heaviest = heaviest.max(weight.abs() / step / top)
        });
        Self { metric_shift: shift(heaviest.recip()), ..grid }
    }

    /// Rounds the metric and the basis at once, for a machine that is solved afterwards.
    pub fn snap(scaler: &Scaler, machine: &mut Machine, points: DMatrix<f64>) -> Self {
        let grid = Self::new(scaler, machine, points);
        grid.round_metric(scaler, &mut machine.metric);
        grid.round_basis(machine);
        grid
    }

    /// The factor of scaled `points` on the machine's basis, where they lie as the device will
    /// see them. See [`Factor::on`].
    pub fn factor(
        grid: Option<&Self>,
        machine: &Machine,
        nugget: f64,
        points: DMatrix<f64>,
    ) -> Option<(Factor, Cholesky)> {
        let limit = grid.map_or(f64::INFINITY, Self::limit);
        let mut points = machine.metric.apply(points);
        points.apply(|z| *z = z.clamp(-limit, limit));
        Factor::on(&machine.basis, &machine.gammas, nugget, &points)
    }

    /// Where a coordinate saturates.
    pub fn limit(&self) -> f64 {
        f64::from(INT_LIMIT) * self.point_step()
    }

    pub fn point_step(&self) -> f64 {
        self.basis_step / f64::from(1 << FINE_BITS)
    }

    fn gamma_step(&self) -> f64 {
        LN_2 / self.point_step().powi(2) / (f64::from(self.distance_shift) + 16.0).exp2()
    }

    /// Visits the metric's weights in the file's order, each with its step and its largest count.
    fn for_each_weight(
        &self,
        scaler: &Scaler,
        metric: &mut Metric,
        mut visit: impl FnMut(&mut f64, f64, f64),
    ) {
        let step = |column: &Column| {
            let input_step = column.range / column.spread / f64::from(INT_LIMIT);
            self.point_step() / input_step / f64::from(self.metric_shift).exp2()
        };
        match metric {
            Metric::Identity => unreachable!("only the paper's f32 models have no weights"),
            Metric::Diagonal(weights) => {
                for (weight, column) in weights.iter_mut().zip(&scaler.columns) {
                    visit(weight, step(column), 255.0);
                }
            }
            Metric::Projection(matrix) => {
                for mut row in matrix.row_iter_mut() {
                    for (weight, column) in row.iter_mut().zip(&scaler.columns) {
                        visit(weight, step(column), 127.0);
                    }
                }
            }
        }
    }

    /// Rounds the metric in place, and returns it as counts of steps.
    pub fn round_metric(&self, scaler: &Scaler, metric: &mut Metric) -> Vec<i32> {
        let mut counts = Vec::new();
        self.for_each_weight(scaler, metric, |weight, step, top| {
            counts.push(round(weight, step, -top, top))
        });
        counts
    }

    /// Rounds the basis vectors and their γ in place, and returns both as counts of steps.
    pub fn round_basis(&self, machine: &mut Machine) -> (Vec<i32>, Vec<i32>) {
        let basis = machine.basis.iter_mut().map(|x| round(x, self.basis_step, -128.0, 127.0));
        let gammas = machine.gammas.iter_mut().map(|x| round(x, self.gamma_step(), 1.0, 255.0));
        (basis.collect(), gammas.collect())
    }
}

/// The largest shift whose power of two is at most `room`.
fn shift(room: f64) -> u8 {
    room.log2().floor().clamp(0.0, 31.0) as u8
}

fn round(value: &mut f64, step: f64, low: f64, high: f64) -> i32 {
    let count = (*value / step).round().clamp(low, high);
    *value = count * step;
    count as i32
}
