//! A machine's numbers as one vector of `f32`, which is what descent moves.

use std::ops::Range;

use crate::data::Truth;
use crate::fit::machine::{Machine, Metric};

/// Matrices are padded with zeros to a multiple of this height: their columns are then whole vectors.
const PANEL: usize = 16;
/// No γ falls further below the largest than this, in logarithm: one byte must hold them all.
const GAMMA_SPAN: f32 = 4.5;
/// How hard a sparse projection is shrunk, relative to Adam's step.
const SHRINKAGE: f32 = 0.05;

/// In the order that they are stored. Training freezes them in this order too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The projection, or the logarithms of the diagonal.
    Metric,
    Basis,
    /// The logarithms of γ.
    Widths,
    /// A column for each output.
    Coefficients,
    Biases,
}

impl Part {
    pub const ALL: [Self; 5] =
        [Self::Metric, Self::Basis, Self::Widths, Self::Coefficients, Self::Biases];
}

#[derive(Clone)]
pub struct Network {
    pub values: Vec<f32>,
    ends: [usize; 5],
    pub features: usize,
    pub projected: bool,
    pub dims: usize,
    pub rank: usize,
    /// Outputs, with padding.
    pub outputs: usize,
    pub limit: f32,
}

impl Network {
    pub fn new(machine: &Machine, limit: f32) -> Self {
        let (dims, rank) = machine.basis.shape();
        let outputs = machine.biases.len().next_multiple_of(PANEL);
        let (features, metric): (usize, Vec<f64>) = match &machine.metric {
            Metric::Identity => (dims, vec![0.0; dims]),
            Metric::Diagonal(weights) => (dims, weights.iter().map(|w| w.max(1e-9).ln()).collect()),
            Metric::Projection(matrix) => (matrix.ncols(), matrix.as_slice().to_vec()),
        };
        let widths: Vec<f64> = machine.gammas.iter().map(|gamma| gamma.ln()).collect();
        let parts = [
            (&metric[..], metric.len()),
            (machine.basis.as_slice(), dims * rank),
            (&widths, rank),
            (machine.coefficients.as_slice(), rank * outputs),
            (&machine.biases, outputs),
        ];
        let mut values = Vec::new();
        let ends = parts.map(|(part, len)| {
            let end = values.len() + len;
            values.extend(part.iter().map(|&value| value as f32));
            values.resize(end, 0.0);
            end
        });
        let projected = matches!(machine.metric, Metric::Projection(_));
        Self { values, ends, features, projected, dims, rank, outputs, limit }
    }

    /// Writes back the parts that moved. The others keep their exact, possibly rounded, values.
    pub fn store(&self, machine: &mut Machine, parts: &[Part]) {
        for &part in parts {
            let (target, logarithmic) = match (part, &mut machine.metric) {
                (Part::Metric, Metric::Identity) => continue,
                (Part::Metric, Metric::Diagonal(weights)) => (weights.as_mut_slice(), true),
                (Part::Metric, Metric::Projection(matrix)) => (matrix.as_mut_slice(), false),
                (Part::Basis, _) => (machine.basis.as_mut_slice(), false),
                (Part::Widths, _) => (&mut machine.gammas[..], true),
                (Part::Coefficients, _) => (machine.coefficients.as_mut_slice(), false),
                (Part::Biases, _) => (&mut machine.biases[..], false),
            };
            for (target, &value) in target.iter_mut().zip(self.part(part)) {
                *target = f64::from(if logarithmic { value.exp() } else { value });
            }
        }
    }

    /// The height of a lifted point (z, ‖z‖², 1), with padding.
    pub fn lifted(&self) -> usize {
        (self.dims + 2).next_multiple_of(PANEL)
    }

    pub fn range(&self, part: Part) -> Range<usize> {
        let index = part as usize;
        index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]
    }

    pub fn part(&self, part: Part) -> &[f32] {
        &self.values[self.range(part)]
    }

    /// The geometric mean of γ.
    pub fn typical_gamma(&self) -> f32 {
        (self.part(Part::Widths).iter().sum::<f32>() / self.rank as f32).exp()
    }

    /// Adam's rate for each part: a few percent of a change that would matter.
    pub fn rates(&self, targets: &Truth) -> [f32; 5] {
        let gamma = self.typical_gamma();
        let weights = self.part(Part::Metric);
        let mean_square = weights.iter().map(|w| w * w).sum::<f32>() / weights.len() as f32;
        let metric = if self.projected { 0.03 * mean_square.sqrt() } else { 0.01 };
        let coefficients = match targets {
            Truth::Classes(_) => 0.02,
            // A value is judged on finer digits than a class is.
            Truth::Values(_) => 0.004,
        };
        [metric, 0.04 / (gamma * self.dims as f32).sqrt(), 0.01, coefficients, 0.01]
    }

    /// Keeps the widths within what can be stored, and shrinks each feature's column of the
    /// projection by the proximal step of a group lasso.
    pub fn constrain(&mut self, shrink: f32) {
        let range = self.range(Part::Widths);
        let widths = &mut self.values[range];
        let centre = widths.iter().sum::<f32>() / widths.len() as f32;
        let (low, high) = (centre - GAMMA_SPAN / 2.0, centre + GAMMA_SPAN / 2.0);
        widths.iter_mut().for_each(|width| *width = width.clamp(low, high));
        if shrink > 0.0 && self.projected {
            let shrink = shrink * SHRINKAGE * (self.dims as f32).sqrt();
            for column in self.values[..self.ends[0]].chunks_mut(self.dims) {
                let norm = column.iter().map(|weight| weight * weight).sum::<f32>().sqrt();
                let kept = (1.0 - shrink / norm).max(0.0);
                column.iter_mut().for_each(|weight| *weight *= kept);
            }
        }
    }
}
