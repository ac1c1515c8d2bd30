//! From a fitted machine to the bytes of a model file.

mod file;
mod float;
mod grid;
mod int;
mod rounding;

pub use file::{Annex, Calibration, Draft, reseal};
pub use float::{float, float_size};
pub use grid::Grid;
pub use int::{int, int_size};

/// The dimensions that a model's size depends on, beside its scaler and annex.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// The dimensions projected to, if any.
    pub projection: Option<usize>,
    pub rank: usize,
    pub head: tinytwin_runtime::format::Head,
}
