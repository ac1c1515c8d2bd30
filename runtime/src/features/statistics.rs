//! Features of a signal over time.
//!
//! A signal's values lie within 32,767 of each other and within 28,377 of zero. Spreads and
//! energies are logarithms, so that a quiet class is resolved as finely as a loud one.

use super::fixed::{log, root};

/// 16 times the mean, rounded toward zero. 0 for no samples.
#[inline(never)]
pub(super) fn fine_mean(signal: &[i16]) -> i32 {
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

pub(super) fn log_energy(signal: &[i16], centre: i32) -> i32 {
    log(energy(signal, centre))
}

pub(super) fn minimum(signal: &[i16]) -> i32 {
    signal.iter().copied().fold(i16::MAX, i16::min).into()
}

pub(super) fn maximum(signal: &[i16]) -> i32 {
    signal.iter().copied().fold(i16::MIN, i16::max).into()
}

/// Each sample with the next.
#[inline(always)]
fn steps(signal: &[i16]) -> impl Iterator<Item = (i32, i32)> {
    let later = signal.get(1..).unwrap_or_default();
    signal.iter().zip(later).map(|(&a, &b)| (a.into(), b.into()))
}

pub(super) fn change(signal: &[i16]) -> i32 {
    log(steps(signal).map(|(a, b)| a.abs_diff(b) + 1).sum::<u32>().into())
}

pub(super) fn crossings(signal: &[i16], mean: i32) -> i32 {
    steps(signal).filter(|&(a, b)| (a > mean) != (b > mean)).count() as i32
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
