//! The two inner loops. A stored byte `u` stands for `u − 128`: unsigned loads are the cheap ones on
//! a Cortex-M0.

use crate::format::FINE_BITS;

#[inline(always)]
fn value(byte: u8) -> i32 {
    i32::from(byte) - 128
}

/// `Σ x × weight` over the length of `x`.
#[inline(always)]
pub fn dot(x: &[i16], weights: &[u8]) -> i32 {
    x.iter().zip(weights).map(|(&x, &weight)| i32::from(x) * value(weight)).sum()
}

/// `Σ (point − 16 × basis)²`
#[inline(always)]
pub fn squared_distance(point: &[i16], basis: &[u8]) -> u32 {
    let squares =
        point.iter().zip(basis).map(|(&x, &b)| (i32::from(x) - (value(b) << FINE_BITS)).pow(2));
    squares.map(|square| square as u32).sum()
}
