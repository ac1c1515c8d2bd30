//! Roots, logarithms and sines in integers.

/// A sine of 1, and a quarter turn.
pub(super) const ONE: i32 = 1 << 14;

/// ⌊√value⌋, a bit at a time: `u32::isqrt` brings a table and a division.
pub(super) fn root(value: u32) -> u32 {
    (0..16).rev().fold(0, |root, bit| {
        let trial = root | 1 << bit;
        if trial * trial <= value { trial } else { root }
    })
}

/// 1,024 log₂(value), exact at powers of two and straight between them. 0 for 0.
#[inline(never)]
pub(super) fn log(mut value: u64) -> i32 {
    let mut exponent = 10;
    while value >= 2048 {
        (value, exponent) = (value >> 1, exponent + 1);
    }
    let mut mantissa = (value as i32).max(1);
    while mantissa < 1024 {
        (mantissa, exponent) = (mantissa << 1, exponent - 1);
    }
    exponent * 1024 + mantissa - 1024
}

/// The sine of an angle within a quarter turn of zero, to 4 parts in [`ONE`].
pub(super) fn sine(angle: i32) -> i32 {
    let square = (angle * angle) >> 14;
    let inner = 10_519 - ((1_175 * square) >> 14);
    (angle * (25_728 - ((inner * square) >> 14))) >> 14
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn root_is_exact() {
        for value in (0..=u32::MAX).step_by(65_521).chain([1, 3, 4, 65_535 * 65_535, u32::MAX]) {
            assert_eq!(root(value), value.isqrt());
        }
    }

    #[test]
    fn log_is_within_a_tenth_of_an_octave() {
        for value in (0..60).flat_map(|bits| [1u64 << bits, 3 << bits, (7 << bits) + 1]) {
            let error = libm::log2(value as f64) - f64::from(log(value)) / 1024.0;
            assert!((-1e-9..0.09).contains(&error), "{value}");
        }
    }

    #[test]
    fn sine_error_bound() {
        let one = f64::from(ONE);
        for angle in -ONE..=ONE {
            let exact = one * libm::sin(f64::from(angle) / one * core::f64::consts::FRAC_PI_2);
            assert!((f64::from(sine(angle)) - exact).abs() <= 4.0, "{angle}");
        }
    }
}
