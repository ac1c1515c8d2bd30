//! A trained network as the bytes of its layers.

use tinytwin_runtime::internal::features::filters::{Layer, TAP_BITS};

use super::network::Network;
use super::{Bank, Shape};

/// An output's usual spread is about so many of its steps, which leaves room for thirty times that.
const SPREAD: f32 = 1000.0;
const MOST_BIAS: f64 = ((1 << 30) - 256) as f64;

/// `scaling` has the mean and the factor that standardised each input.
pub fn layers(network: &Network, scaling: &[[f32; 2]]) -> Vec<u8> {
    let (mut bytes, mut scaling) = (Vec::new(), scaling.to_vec());
    for layer in &network.layers {
        bytes.extend(layer.shape.header.to_bytes());
        bytes.extend(tap_weights(layer.tap_weights(), &mut scaling));
        let (width, columns) = (layer.shape.width(), layer.shape.terms());
        let (mut stored, mut next) = (vec![0; width * (columns + size_of::<i32>())], Vec::new());
        for filter in 0..width {
            let (mut weights, bias, spread) = layer.folded(filter);
            weights
                .iter_mut()
                .zip(scaling.iter().cycle())
                .for_each(|(weight, [_, unit])| *weight *= unit);
            // What one step of the sum is worth. The largest weight fills its byte.
            let step = weights.iter().fold(1e-20f32, |most, weight| most.max(weight.abs()))
                / f32::from(i8::MAX);
            let mut start = f64::from(bias / step);
            for (column, (weight, &[mean, _])) in
                weights.iter().zip(scaling.iter().cycle()).enumerate()
            {
                let rounded = (weight / step).round() as i8;
                stored[Layer::place(columns, filter, column)] = rounded as u8;
                start -= f64::from(rounded) * f64::from(mean);
            }
            let shift = (spread / SPREAD / step).log2().round().clamp(0.0, 31.0) as i32;
            let word = (start + 128.0).clamp(-MOST_BIAS, MOST_BIAS) as i32 & !0xFF | shift;
            stored[Layer::place_of_word(columns, filter)..][..size_of::<i32>()]
                .copy_from_slice(&word.to_le_bytes());
            next.push([0.0, step * (shift as f32).exp2()]);
        }
        bytes.extend(stored);
        scaling = next;
    }
    bytes
}

/// A separable layer's, with `scaling` brought from its inputs to their filtered values. Each input's weights add
/// up to less than 1, so those keep within 16 bits.
fn tap_weights(weights: &[f32], scaling: &mut [[f32; 2]]) -> Vec<u8> {
    let (inputs, one) = (scaling.len(), f32::from(1u16 << TAP_BITS));
    let mut stored = vec![0; weights.len()];
    for (input, [_, unit]) in scaling.iter_mut().enumerate().take(weights.len()) {
        let sizes = || weights[input..].iter().step_by(inputs).map(|weight| weight.abs());
        let step = (sizes().sum::<f32>() / (0.95 * one))
            .max(sizes().fold(1e-20, f32::max) / f32::from(i8::MAX));
        (input..weights.len())
            .step_by(inputs)
            .for_each(|at| stored[at] = (weights[at] / step).round() as i8 as u8);
        *unit *= step * one;
    }
    stored
}

impl Bank {
    /// One whose numbers are all zero. It costs as much as any of its shape.
    pub fn zeroed(shape: Shape) -> Self {
        let zeros = |layer: &super::shape::Layer| {
            [
                &layer.header.to_bytes()[..],
                &vec![0; layer.tap_weights() + layer.weights() + size_of::<i32>() * layer.width()],
            ]
            .concat()
        };
        Self {
            layers: shape.layers.iter().flat_map(zeros).collect(),
            order: Vec::from_iter(0..shape.pools()),
            shape,
        }
    }
}
