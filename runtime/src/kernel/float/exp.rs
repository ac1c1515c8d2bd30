//! The `f32` exponential. Libraries differ in its last bit, so the format has its own.

/// A minimax fit of `(2^−f − 1) / f` on [−½, ½], lowest power first.
#[expect(clippy::approx_constant, reason = "fitted, so only near ln 2")]
const COEFFICIENTS: [f32; 5] = [-0.693147, 0.24022242, -0.055507336, 0.009671513, -0.0013264727];

/// Adding 1.5 × 2²³ rounds to a whole number, which lands in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// Past this the result is zero, which keeps subnormals out of the sums.
const VANISHED: f32 = 64.0;

/// `2^−t` for `0 ≤ t < 64`, and 0 for anything else. Relative error below 3e-7 (test: `error_bound`).
#[inline(always)]
pub fn exp2_neg(t: f32) -> f32 {
    // As bit patterns, negative numbers and NaN lie above every positive number.
    if t.to_bits() >= VANISHED.to_bits() {
        return 0.0;
    }
    let rounded = t + ROUNDER;
    let f = t - (rounded - ROUNDER);
    let [c1, c2, c3, c4, c5] = COEFFICIENTS;
    let power = ((((c5 * f + c4) * f + c3) * f + c2) * f + c1) * f + 1.0;
    f32::from_bits(power.to_bits().wrapping_sub(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn error_bound() {
        for step in 0..640_000 {
            let t = step as f32 * 1e-4;
            let exact = libm::exp2(-f64::from(t));
            assert!((f64::from(exp2_neg(t)) / exact - 1.0).abs() < 3e-7, "{t}");
        }
        assert_eq!([0.0, 64.0, f32::INFINITY, f32::NAN].map(exp2_neg), [1.0, 0.0, 0.0, 0.0]);
    }
}
