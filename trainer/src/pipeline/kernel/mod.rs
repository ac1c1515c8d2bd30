//! A fitted kernel machine, rounded to the numbers that a model stores.

mod float;
mod grid;
pub mod int;
mod rounding;

pub use grid::Grid;
use nalgebra::DMatrix;
use tinytwin_runtime::internal::format::{
    Arithmetic, Dimensions, FloatLayout, Head, Layout, Metric,
};

use crate::fit::Kernel;
use crate::fit::machine::{self, Machine};
use crate::fit::scale::{Column, Scaler};

/// Scaling, metric, basis vectors and coefficients, as stored.
#[derive(Clone, Debug)]
pub struct QuantisedKernel {
    /// The columns of the training table that it reads, in rising order.
    pub used: Vec<usize>,
    /// How each is scaled. Like `used`, it is empty in a kernel that was read from a file.
    pub columns: Vec<Column>,
    pub dims: usize,
    pub rank: usize,
    pub head: Head,
    pub metric: Metric,
    pub arithmetic: Arithmetic,
    /// What one step of an output is worth.
    pub unit: f32,
    pub arrays: Vec<u8>,
}

impl QuantisedKernel {
    /// In integers if the machine lies on a `grid`, else in `f32`. `range_sample` are some scaled rows,
    /// which show the range of the outputs.
    pub fn new(
        scaler: &Scaler,
        machine: &Machine,
        grid: Option<&Grid>,
        wide_coefficients: bool,
        range_sample: DMatrix<f64>,
    ) -> Self {
        match grid {
            Some(grid) => int::quantise(scaler, machine, grid, wide_coefficients, range_sample),
            None => float::quantise(scaler, machine, machine.outputs(range_sample).amax()),
        }
    }

    /// `machine`, whose numbers are in `arrays`. One step of an output is worth `unit`.
    fn of(
        scaler: &Scaler,
        machine: &Machine,
        arithmetic: Arithmetic,
        unit: f64,
        arrays: Vec<u8>,
    ) -> Self {
        let metric = match machine.metric {
            machine::Metric::Identity => Metric::Shift,
            machine::Metric::Diagonal(_) => Metric::Diagonal,
            machine::Metric::Projection(_) => Metric::Projection,
        };
        let (used, (dims, rank)) = (used(scaler), machine.basis.shape());
        let (columns, head, unit) = (scaler.columns.clone(), machine.head, unit as f32);
        Self { used, columns, dims, rank, head, metric, arithmetic, unit, arrays }
    }
}

fn used(scaler: &Scaler) -> Vec<usize> {
    scaler.columns.iter().map(|column| column.input).collect()
}

/// How a model's numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFormat {
    Int { wide_coefficients: bool },
    Float,
}

/// What a model's size depends on, beside its scaler and its names.
#[derive(Clone, Copy, Debug)]
pub struct KernelShape {
    pub numbers: NumberFormat,
    pub kernel: Kernel,
    /// The dimensions projected to, if any.
    pub projection: Option<usize>,
    pub rank: usize,
    pub head: Head,
}

impl KernelShape {
    /// A kernel of this shape whose numbers are all zero. None that is fitted takes more.
    pub fn zeroed(self, scaler: &Scaler) -> QuantisedKernel {
        let Self { numbers, kernel, projection, rank, head } = self;
        let arithmetic = match numbers {
            NumberFormat::Int { wide_coefficients } => {
                Arithmetic::Int(int::scaling(scaler, wide_coefficients).0)
            }
            NumberFormat::Float => {
                Arithmetic::Float(FloatLayout { limit: 1.0, kernel: kernel.stored() })
            }
        };
        let used = used(scaler);
        let (dims, metric) =
            projection.map_or((used.len(), Metric::Diagonal), |dims| (dims, Metric::Projection));
        let dimensions =
            Dimensions { used: used.len(), dims, rank, outputs: head.outputs(), metric };
        let arrays = vec![0; Layout::new(dimensions, arithmetic).size()];
        let columns = scaler.columns.clone();
        QuantisedKernel { used, columns, dims, rank, head, metric, arithmetic, unit: 1.0, arrays }
    }
}
