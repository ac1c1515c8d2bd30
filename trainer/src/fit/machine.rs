//! A fitted kernel machine in f64, before it is encoded.

use nalgebra::{DMatrix, DVector};
use tinytwin_runtime::internal::format::Head;

use super::Kernel;
use super::solve::Solution;
use crate::math::{Cholesky, View, product};

/// Takes scaled features to the space that the basis lies in.
#[derive(Clone, Debug)]
pub enum Metric {
    Identity,
    /// Positive weights.
    Diagonal(DVector<f64>),
    Projection(DMatrix<f64>),
}

impl Metric {
    pub fn apply(&self, mut points: DMatrix<f64>) -> DMatrix<f64> {
        match self {
            Self::Identity => {}
            Self::Diagonal(weights) => {
                points.column_iter_mut().for_each(|mut point| point.component_mul_assign(weights))
            }
            Self::Projection(matrix) => return product(View::of(matrix), View::of(&points)),
        }
        points
    }
}

/// What a machine's outputs stand for.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub head: Head,
    /// What an output of 1 is worth: the spread of a regression's target, else 1.
    pub scale: f64,
}

impl Output {
    /// The output that stands for a target `value`.
    pub fn of(self, value: f32) -> f64 {
        let offset = if let Head::Regression { offset } = self.head { offset } else { 0.0 };
        (f64::from(value) - f64::from(offset)) / self.scale
    }
}

/// outputs = coefficientsᵀ k(metric x, basis) + biases
#[derive(Clone, Debug)]
pub struct Machine {
    pub metric: Metric,
    pub kernel: Kernel,
    /// A column for each basis vector.
    pub basis: DMatrix<f64>,
    /// Each basis vector's γ.
    pub gammas: Vec<f64>,
    /// A row for each basis vector, a column for each output.
    pub coefficients: DMatrix<f64>,
    pub biases: Vec<f64>,
    pub head: Head,
    /// What an output of 1 is worth: the spread of a regression's target, else 1.
    pub output_scale: f64,
}

impl Machine {
    /// A machine with a basis and, as yet, no outputs.
    pub fn new(
        metric: Metric,
        kernel: Kernel,
        basis: DMatrix<f64>,
        gamma: f64,
        head: Head,
    ) -> Self {
        let gammas = vec![gamma; basis.ncols()];
        let coefficients = DMatrix::zeros(basis.ncols(), head.outputs());
        let biases = vec![0.0; head.outputs()];
        Self { metric, kernel, basis, gammas, coefficients, biases, head, output_scale: 1.0 }
    }

    pub fn output(&self) -> Output {
        Output { head: self.head, scale: self.output_scale }
    }

    /// Takes the outputs from a solution on this basis's factor, whose P_B is `lower`.
    pub fn solved(self, lower: &Cholesky, solution: Solution) -> Self {
        let Solution { directions, biases, .. } = solution.on_kernel(lower);
        Self { coefficients: directions, biases, ..self }
    }

    /// One axis a class, −(d₁ + d₂). That is |d₂| − |d₁| wherever d₂ ≤ 0 ≤ d₁, as with the Gaussian
    /// kernel it mostly is.
    pub fn folded(mut self) -> Self {
        if let Head::Twin { classes } = self.head {
            let both = &self.coefficients;
            self.coefficients = DMatrix::from_fn(both.nrows(), both.ncols() / 2, |j, o| {
                -both[(j, 2 * o)] - both[(j, 2 * o + 1)]
            });
            self.biases = self.biases.chunks(2).map(|pair| -pair[0] - pair[1]).collect();
            self.head = Head::Folded { classes };
        }
        self
    }

    /// Splits the folded score evenly between both axes, each moved a unit clear of zero. The solver
    /// leaves each class on the kink of one |d|, where descent would fold the axis to fit wrong labels.
    pub fn parted(self) -> Self {
        let Head::Twin { .. } = self.head else { return self };
        let Self { coefficients, biases, .. } = self.clone().folded();
        let halves = DMatrix::from_fn(coefficients.nrows(), 2 * coefficients.ncols(), |j, o| {
            -coefficients[(j, o / 2)] / 2.0
        });
        let biases = biases.iter().flat_map(|bias| [1.0 - bias / 2.0, -1.0 - bias / 2.0]).collect();
        Self { coefficients: halves, biases, ..self }
    }

    /// A column of kernel values for each scaled row.
    pub fn kernel_values(&self, points: DMatrix<f64>) -> DMatrix<f64> {
        self.kernel.block(&self.gammas, &self.basis, self.metric.apply(points).as_slice())
    }

    /// A column of outputs for each point. Only for comparison with the encoded model: every
    /// reported figure comes from the runtime.
    pub fn outputs(&self, points: DMatrix<f64>) -> DMatrix<f64> {
        let kernel = self.kernel_values(points);
        let mut outputs = product(View::of(&self.coefficients).t(), View::of(&kernel));
        for (mut row, &bias) in outputs.row_iter_mut().zip(&self.biases) {
            row.add_scalar_mut(bias);
        }
        outputs
    }
}
