//! Fitting coefficients on the factor P.

mod moments;
mod ridge;
mod trim;
mod twin;

pub use moments::Moments;
use nalgebra::DMatrix;
pub use ridge::ridge;
pub use trim::trimmed_twin;
pub use twin::{TwinSettings, twin};

/// Outputs as linear functions of a row p of P: `p · directions[:, o] + biases[o]`.
#[derive(Clone, Debug)]
pub struct Solution {
    pub directions: DMatrix<f64>,
    pub biases: Vec<f64>,
}
