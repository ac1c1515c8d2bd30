//! From a fitted machine to the bytes of a model file.

mod file;
mod float;
mod grid;
mod int;
mod rounding;

pub use file::{Calibration, Draft, Metadata, reseal};
pub use grid::Grid;
use nalgebra::DMatrix;
use tinytwin_runtime::format::Head;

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
    /// The dimensions projected to, if any.
    pub projection: Option<usize>,
    pub rank: usize,
    pub head: Head,
}

impl Outline {
    /// The most bytes that a model of this outline can take.
    pub fn size(self, scaler: &Scaler, metadata: &Metadata) -> usize {
        match self.storage {
            Storage::Int { wide_coefficients } => {
                int::size(scaler, self, wide_coefficients, metadata)
            }
            Storage::Float => float::size(scaler, self, metadata),
        }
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
