//! How much each input counts in a model.

use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Message, Metric};

/// Each used input's share of the squared distances that the kernel is taken of.
///
/// Where an input has a coordinate of its own, that is the variance of the basis vectors along it.
/// Under a projection it is the squared length of the input's column, which takes the scaled inputs
/// to be about equally spread.
pub(super) fn weights(message: &Message) -> Vec<f64> {
    let Dimensions { used, dims, outputs, metric, .. } = message.dimensions();
    let (layout, arrays) = message.laid_out();
    let (matrix, basis, stride) = match message.arithmetic {
        Arithmetic::Int(_) => {
            (integers(&arrays[layout.metric]), integers(&arrays[layout.basis]), dims)
        }
        Arithmetic::Float(_) => {
            (floats(&arrays[layout.metric]), floats(&arrays[layout.records]), dims + 1 + outputs)
        }
    };
    let weight = |input: usize| -> f64 {
        if metric == Metric::Projection {
            return matrix[input..].iter().step_by(used).map(|weight| weight * weight).sum();
        }
        let along = || basis[input..].iter().step_by(stride);
        let mean = along().sum::<f64>() / along().len() as f64;
        along().map(|coordinate| (coordinate - mean).powi(2)).sum()
    };
    let weights: Vec<f64> = (0..used).map(weight).collect();
    let total: f64 = weights.iter().sum();
    // A lone basis vector has no variance.
    let share = |weight: f64| if total.is_normal() { weight / total } else { 1.0 / used as f64 };
    weights.into_iter().map(share).collect()
}

/// Signed bytes, which are stored with 128 added.
fn integers(bytes: &[u8]) -> Vec<f64> {
    bytes.iter().map(|&byte| f64::from(byte) - 128.0).collect()
}

fn floats(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into()).collect()
}
