//! Features of a signal's spectrum, from a 16-bit fast Fourier transform.

use super::fixed::{ONE, log, sine};
use super::loops;
use crate::hint::{opaque, rolled};

/// The most bits by which a quiet signal is raised before the transform.
const MAX_GAIN: u32 = 9;
/// Added to a band's energy: the square of a sixteenth of a sample step.
const FLOOR: u64 = 1 << 8;

/// The points in the transform: enough for a bin in each band of the catalogue.
pub fn size(length: usize) -> usize {
    let mut size = 32;
    while size < length {
        size *= 2;
    }
    size
}

/// Fills `points` with the signal's spectrum, and returns the gain that it was raised by.
#[inline(always)]
pub(super) fn take(signal: &[i16], mean: i32, points: &mut [[i16; 2]]) -> Option<u32> {
    let gain = load(signal, mean, points)?;
    transform(points);
    Some(gain)
}

#[inline(always)]
fn power(&[re, im]: &[i16; 2]) -> u32 {
    (i32::from(re).pow(2) + i32::from(im).pow(2)) as u32
}

/// The logarithm of the mean bin, weighted by power.
#[inline(never)]
pub(super) fn centroid(bins: &[[i16; 2]]) -> i32 {
    // Summed from the top, `above` is added once for each bin below: Σ bin × power.
    let (total, moment) = bins.iter().rev().fold((0, 0), |(above, moment), bin| {
        rolled();
        let above = above + u64::from(power(bin));
        (above, moment + above)
    });
    log(moment + 1) - log(total + 1)
}

/// The logarithm of the bins' power, with the `gain` taken out.
#[inline(never)]
pub(super) fn energy(bins: &[[i16; 2]], gain: u32) -> i32 {
    let energy = u64::from(bins.iter().inspect(|_| rolled()).map(power).sum::<u32>());
    log((energy << (2 * (MAX_GAIN - gain))) + FLOOR)
}

/// Stores (x − mean) × 2^gain / 2, padded with zeros, in bit-reversed order. The gain, which is
/// returned, is the largest that keeps the values within ±2¹⁴.
#[inline(never)]
fn load(signal: &[i16], mean: i32, points: &mut [[i16; 2]]) -> Option<u32> {
    let peak = (loops::maximum(signal) - mean).max(mean - loops::minimum(signal));
    let gain = (0..opaque(MAX_GAIN as usize) as u32)
        .inspect(|_| rolled())
        .take_while(|&gain| peak << gain < ONE)
        .count() as u32;
    for point in points.iter_mut() {
        rolled();
        *point = [0; 2];
    }
    let mut reversed = 0;
    for &value in signal {
        rolled();
        points.get_mut(reversed)?[0] = (((i32::from(value) - mean) << gain) >> 1) as i16;
        reversed = next_reversed(reversed, points.len() / 2);
    }
    Some(gain)
}

/// Adds 1 to a number whose bits are in reverse order, with its lowest at `top`.
#[inline(always)]
pub(super) fn next_reversed(mut reversed: usize, top: usize) -> usize {
    if cfg!(kernel = "dsp") {
        return reversed.reverse_bits().wrapping_add(top.reverse_bits()).reverse_bits();
    }
    let mut bit = top;
    while reversed & bit != 0 {
        (reversed, bit) = (reversed ^ bit, bit / 2);
    }
    reversed | bit
}

/// Radix 2, by decimation in time. Each stage halves its results, so that none outgrows the input
/// and, by Parseval's theorem, all the bins' powers together stay near 2²⁸ at most.
#[inline(never)]
fn transform(points: &mut [[i16; 2]]) {
    let (mut half, mut step) = (1, 2 * ONE);
    while half < points.len() {
        for offset in 0..half {
            let from_top = ONE - offset as i32 * step;
            loops::butterflies(points, offset, half, [sine(from_top), sine(ONE - from_top.abs())]);
        }
        (half, step) = (half * 2, step / 2);
    }
}
