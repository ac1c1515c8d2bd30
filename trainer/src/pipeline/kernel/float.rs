//! The arrays of an `f32` model.

use tinytwin_runtime::internal::format::{Arithmetic, FloatLayout};

use super::QuantisedKernel;
use crate::fit::Kernel;
use crate::fit::machine::{Machine, Metric};
use crate::fit::scale::Scaler;

/// A typical output is about 2 to this power of steps: all of `f32`'s precision, and 256 times
/// that fits before the runtime saturates.
const OUTPUT_BITS: f64 = 21.0;

/// Encodes a machine whose outputs on training rows reach about `peak`.
pub fn quantise(scaler: &Scaler, machine: &Machine, peak: f64) -> QuantisedKernel {
    let steps = (OUTPUT_BITS - peak.clamp(1e-20, 1e20).log2().ceil()).exp2();
    let columns = &scaler.columns;
    let mut words: Vec<f64> =
        columns.iter().flat_map(|column| [column.centre, column.range.recip()]).collect();
    let gains = columns.iter().map(|column| column.range / column.spread);
    match &machine.metric {
        Metric::Identity => words.extend(columns.iter().map(|column| column.shift)),
        Metric::Diagonal(weights) => words.extend(gains.zip(weights).map(|(gain, w)| gain * w)),
        Metric::Projection(matrix) => {
            for row in matrix.row_iter() {
                words.extend(gains.clone().zip(&row).map(|(gain, w)| gain * w));
            }
        }
    }
    words.extend(machine.biases.iter().map(|bias| bias * steps));
    let base_change =
        if machine.kernel == Kernel::Gaussian { std::f64::consts::LOG2_E } else { 1.0 };
    for (index, gamma) in machine.gammas.iter().enumerate() {
        words.extend(&machine.basis.column(index));
        words.push(gamma * base_change);
        words.extend(machine.coefficients.row(index).iter().map(|coefficient| coefficient * steps));
    }
    let layout = FloatLayout { limit: scaler.limit as f32, kernel: machine.kernel.stored() };
    let arrays = words.into_iter().flat_map(|word| (word as f32).to_le_bytes()).collect();
    let unit = machine.output_scale / steps;
    QuantisedKernel::of(scaler, machine, Arithmetic::Float(layout), unit, arrays)
}
