//! Features of a signal over time.
//!
//! A signal's values lie within 32,766 of each other and within 28,376 of zero. Spreads and
//! energies are logarithms, so that a quiet class is resolved as finely as a loud one.

use super::Selection;
use super::fixed::{log, root};

const SEGMENTS: usize = 4;
/// Mean, deviation, RMS, minimum, maximum, mean absolute change, crossings and the segments.
pub(super) const COUNT: usize = 7 + SEGMENTS;

/// 16 times the mean, rounded toward zero. 0 for no samples.
#[inline(never)]
fn fine_mean(signal: &[i16]) -> i32 {
    let sum: i32 = signal.iter().map(|&value| i32::from(value)).sum();
    (sum * 16).checked_div(signal.len() as i32).unwrap_or(0)
}

/// Σ (a − centre of a)(b − centre of b)
#[inline(never)]
fn products((a, a_centre): (&[i16], i32), (b, b_centre): (&[i16], i32)) -> i64 {
    let product = |(&a, &b)| i64::from((i32::from(a) - a_centre) * (i32::from(b) - b_centre));
    a.iter().zip(b).map(product).sum()
}

/// Σ ((x − centre)² + 1). The 1 keeps a flat signal's logarithm near that of a quiet one.
fn energy(signal: &[i16], centre: i32) -> u64 {
    products((signal, centre), (signal, centre)) as u64 + signal.len() as u64
}

/// Puts the signal's features, and returns its mean.
pub(super) fn describe(signal: &[i16], out: &mut Selection) -> Option<i32> {
    let fine = fine_mean(signal);
    let mean = fine >> 4;
    let values = || signal.iter().map(|&value| i32::from(value));
    let steps = || values().zip(values().skip(1));
    out.put(|| fine)?;
    out.put(|| log(energy(signal, mean)))?;
    out.put(|| log(energy(signal, 0)))?;
    out.put(|| values().fold(i32::MAX, i32::min))?;
    out.put(|| values().fold(i32::MIN, i32::max))?;
    out.put(|| log(steps().map(|(a, b)| a.abs_diff(b) + 1).sum::<u32>().into()))?;
    out.put(|| steps().filter(|&(a, b)| (a > mean) != (b > mean)).count() as i32)?;
    for segment in 0..SEGMENTS {
        let edge = |segment: usize| segment * signal.len() / SEGMENTS;
        let part = signal.get(edge(segment)..edge(segment + 1))?;
        out.put(|| if part.is_empty() { 0 } else { fine_mean(part) - fine })?;
    }
    Some(mean)
}

/// Pearson's correlation times 1,024.
pub(super) fn correlation(a: &[i16], b: &[i16]) -> i32 {
    let (a, b) = ((a, fine_mean(a) >> 4), (b, fine_mean(b) >> 4));
    let mut covariance = products(a, b);
    let mut bound = root_above(energy(a.0, a.1)) * root_above(energy(b.0, b.1));
    // |covariance| < bound, so after this a 32-bit division will do.
    while bound >= 1 << 20 {
        (covariance, bound) = (covariance >> 1, bound >> 1);
    }
    (covariance as i32 * 1024).checked_div(bound as i32).unwrap_or(0)
}

/// A little more than √value.
fn root_above(mut value: u64) -> u64 {
    let mut scale = 1;
    while value >= 1 << 32 {
        (value, scale) = (value >> 2, scale * 2);
    }
    ((root(value as u32) + 1) * scale).into()
}
