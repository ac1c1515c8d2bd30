//! From a fitted machine to the bytes of a model file.

mod file;
mod float;
mod grid;
mod int;
mod patterns;
mod rounding;

pub use file::{Calibration, Draft, GATE_CHANNELS, Metadata, decay};
pub use grid::Grid;
use nalgebra::DMatrix;
pub use patterns::Ruler;
use tinytwin_runtime::internal::format::{
    Arithmetic, Dimensions, FloatLayout, Head, Layout, Metric,
};

use crate::fit::Kernel;
use crate::fit::machine::Machine;
use crate::fit::scale::Scaler;

/// How a model's numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Int { wide_coefficients: bool },
    Float,
}

/// What a model's size depends on, beside its scaler and metadata.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub storage: Storage,
    pub kernel: Kernel,
    /// The dimensions projected to, if any.
    pub projection: Option<usize>,
    pub rank: usize,
    pub head: Head,
}

impl Outline {
    /// A draft of this outline whose numbers are all zero. None that is fitted takes more.
    pub fn draft(self, scaler: &Scaler) -> Draft {
        let Self { storage, kernel, projection, rank, head } = self;
        let arithmetic = match storage {
            Storage::Int { wide_coefficients } => {
                Arithmetic::Int(int::scaling(scaler, wide_coefficients).0)
            }
            Storage::Float => {
                Arithmetic::Float(FloatLayout { limit: 1.0, kernel: kernel.stored() })
            }
        };
        let used = file::used(scaler);
        let (dims, metric) =
            projection.map_or((used.len(), Metric::Diagonal), |dims| (dims, Metric::Projection));
        let dimensions =
            Dimensions { used: used.len(), dims, rank, outputs: head.outputs(), metric };
        let arrays = vec![0; Layout::new(dimensions, arithmetic).size()];
        Draft { used, dims, rank, head, metric, arithmetic, unit: 1.0, arrays, scoring: None }
    }
}

/// Encodes a machine: in integers if it lies on a `grid`, else in `f32`. `gauge` are some scaled
/// rows, which show the range of the outputs.
pub fn draft(
    scaler: &Scaler,
    machine: &Machine,
    grid: Option<&Grid>,
    wide_coefficients: bool,
    gauge: DMatrix<f64>,
) -> Draft {
    match grid {
        Some(grid) => int::draft(scaler, machine, grid, wide_coefficients, gauge),
        None => float::draft(scaler, machine, machine.outputs(gauge).amax()),
    }
}
