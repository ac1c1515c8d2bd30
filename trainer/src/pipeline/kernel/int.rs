//! The arrays of an integer model.

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format::{
    Arithmetic, BIAS_SHIFT, COARSE_OFFSET_BITS, IntLayout, KERNEL_ONE, OUTPUT_SHIFT,
};

use super::{Grid, QuantisedKernel, rounding};
use crate::fit::machine::{Machine, Metric};
use crate::fit::scale::{Column, Scaler};

/// Leaves a 16-bit bias room for what rounding the coefficients adds to it.
const MAX_BIAS: f64 = 32_000.0;

/// Encodes a machine with a Gaussian kernel. `scaler` must be on integer steps, and
/// `points` are some scaled rows.
pub fn quantise(
    scaler: &Scaler,
    machine: &Machine,
    grid: &Grid,
    wide_coefficients: bool,
    points: DMatrix<f64>,
) -> QuantisedKernel {
    let (mut layout, mut arrays) = scaling(scaler, wide_coefficients);
    (layout.metric_shift, layout.distance_shift) = (grid.metric_shift, grid.distance_shift);
    let excess = |count: i32| (count + 128) as u8;

    let mut rounded = machine.clone();
    let weights = grid.round_metric(scaler, &mut rounded.metric).into_iter();
    let projected = matches!(machine.metric, Metric::Projection(_));
    arrays.extend(weights.map(|weight| if projected { excess(weight) } else { weight as u8 }));
    let (basis, widths) = grid.round_basis(&mut rounded);
    arrays.extend(basis.into_iter().map(excess));
    arrays.extend(widths.into_iter().map(|width| width as u8));

    // `step` is one count of a coefficient's high byte.
    let output_steps = f64::from(KERNEL_ONE >> OUTPUT_SHIFT);
    let bias_steps = output_steps / f64::from(1 << BIAS_SHIFT);
    let largest_bias = machine.biases.iter().fold(0.0, |largest, bias| bias.abs().max(largest));
    let step =
        (machine.coefficients.amax() / 127.0).max(largest_bias * bias_steps / MAX_BIAS).max(1e-30);
    let (counts, biases) = if wide_coefficients {
        (&machine.coefficients / step, machine.biases.clone())
    } else {
        rounding::nearest(&rounded, step, points)
    };
    arrays.extend(counts.iter().map(|count| excess(count.round() as i32)));
    if wide_coefficients {
        let low_byte = |count: &f64| ((count - count.round()) * 256.0).round().min(127.0) as i32;
        arrays.extend(counts.iter().map(low_byte).map(excess));
    }
    let biases = biases.iter().map(|bias| (bias / step * bias_steps).round() as i16);
    arrays.extend(biases.flat_map(i16::to_le_bytes));

    let unit = machine.output_scale * step / output_steps;
    QuantisedKernel::of(scaler, machine, Arithmetic::Int(layout), unit, arrays)
}

/// The shifts and the offsets, each in the shortest form that holds them exactly.
pub fn scaling(scaler: &Scaler, wide_coefficients: bool) -> (IntLayout, Vec<u8>) {
    let mut arrays: Vec<u8> = scaler.columns.iter().map(|column| column.exponent() as u8).collect();
    let own_shifts = arrays.iter().any(|&shift| shift != arrays[0]);
    if !own_shifts {
        arrays.truncate(1);
    }
    let offsets: Vec<i32> = scaler.columns.iter().map(Column::offset).collect();
    let is_coarse = |offset: &i32| {
        offset.trailing_zeros() >= COARSE_OFFSET_BITS
            && i8::try_from(offset >> COARSE_OFFSET_BITS).is_ok()
    };
    let (offset_bytes, dropped) = if offsets.iter().all(is_coarse) {
        (1, COARSE_OFFSET_BITS)
    } else if offsets.iter().all(|&offset| i16::try_from(offset).is_ok()) {
        (2, 0)
    } else {
        (4, 0)
    };
    arrays.extend(offsets.iter().flat_map(|offset| {
        (offset >> dropped).to_le_bytes().into_iter().take(offset_bytes.into())
    }));
    let layout = IntLayout {
        own_shifts: own_shifts.into(),
        offset_bytes,
        coefficient_bytes: 1 + u8::from(wide_coefficients),
        metric_shift: 0,
        distance_shift: 0,
    };
    (layout, arrays)
}
