//! Element-wise loops, written so that the compiler vectorises them.

use super::Real;

/// Runs `work` compiled for the widest vector instructions that this processor has. Only code that
/// is inlined into it gains, so mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// `a · b`, in independent lanes because a single running sum cannot be vectorised.
#[inline(always)]
pub fn dot<T: Real, B: Copy + Into<T>>(a: &[T], b: &[B]) -> T {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b[..a.len()].as_chunks::<16>());
    let rest = a_rest.iter().zip(b_rest).fold(T::default(), |sum, (&a, &b)| sum + a * b.into());
    if a.is_empty() {
        return rest;
    }
    let mut lanes = [T::default(); 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            lanes[lane] += a[lane] * b[lane].into();
        }
    }
    // A compiler that sees the sum below shapes the loop above to suit it, two lanes to a vector.
    let mut lanes = std::hint::black_box(lanes);
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] += lanes[lane + width];
        }
    }
    lanes[0] + rest
}

/// `y += a x`
#[inline(always)]
pub fn axpy<T: Real>(a: T, x: &[T], y: &mut [T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y += a * x;
    }
}

/// `eˣ` for `x ≤ 0`, with relative error below 2e-14 down to e⁻¹⁰⁰. Below that it stays there, so
/// that products of kernel values never become subnormal, which is slow.
#[inline(always)]
pub fn exp_f64(x: f64) -> f64 {
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const INVERSE_FACTORIALS: [f64; 12] = {
        let mut inverse = [1.0; 12];
        let mut n = 1;
        while n < 12 {
            inverse[n] = inverse[n - 1] / n as f64;
            n += 1;
        }
        inverse
    };
    let x = if x > -100.0 { x } else { -100.0 };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let f = x - (rounded - ROUNDER) * std::f64::consts::LN_2;
    // Estrin's scheme: each step of Horner's would wait for the last.
    let (f2, c) = (f * f, INVERSE_FACTORIALS);
    let four = |n: usize| (c[n] + c[n + 1] * f) + (c[n + 2] + c[n + 3] * f) * f2;
    let series = four(0) + (four(4) + four(8) * (f2 * f2)) * (f2 * f2);
    f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52))
}

/// `eˣ` for `x < 80`, with relative error below 1e-4 down to e⁻²⁰, where it stays for the same reason.
#[inline(always)]
pub fn exp_f32(x: f32) -> f32 {
    const ROUNDER: f32 = 1.5 * (1u32 << 23) as f32;
    let x = if x > -20.0 { x } else { -20.0 };
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let f = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series = (((f * (1.0 / 24.0) + 1.0 / 6.0) * f + 0.5) * f + 1.0) * f + 1.0;
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponentials_keep_their_bounds() {
        for step in 0..100_000 {
            let x = f64::from(step) * -1e-3;
            assert!((exp_f64(x) / x.exp() - 1.0).abs() < 2e-14, "{x}");
            let x = (x / 5.0) as f32;
            assert!((exp_f32(x) / x.exp() - 1.0).abs() < 1e-4, "{x}");
        }
    }
}
