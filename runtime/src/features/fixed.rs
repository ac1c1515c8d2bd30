//! Roots, logarithms and sines in integers.

/// A sine of 1, and a quarter turn.
pub(super) const ONE: i32 = 1 << 14;

/// ⌊√value⌋. `u32::isqrt` brings a table.
#[inline(always)]
pub(super) fn root(value: u32) -> u32 {
    if cfg!(any(kernel = "dsp", target_feature = "m")) {
        root_by_division(value)
    } else {
        root_by_bits(value)
    }
}

/// For a core that cannot divide, and for a host, which takes several roots at once.
#[cfg_attr(target_os = "none", inline(never))]
fn root_by_bits(value: u32) -> u32 {
    let with = |root: u32, bit: u32| if (root + bit).pow(2) <= value { root + bit } else { root };
    let (mut root, mut bit) = (0, 1 << 15);
    while bit > 0 {
        root = with(with(root, bit), bit >> 1);
        bit >>= 2;
    }
    root
}

/// Three steps of Newton's method from the nearest power of two, which end at most 1 too high.
#[cfg_attr(target_os = "none", inline(never))]
fn root_by_division(value: u32) -> u32 {
    let half_bits = (u32::BITS - value.leading_zeros()) / 2;
    let quotient = |root: u32| value.checked_div(root).unwrap_or(0);
    let step = |root: u32| (root + quotient(root)) / 2;
    let root = step(step(((1 << half_bits) + (value >> half_bits)) / 2));
    root - u32::from(quotient(root) < root)
}

/// 1,024 log₂(value), exact at powers of two and straight between them. 0 for 0.
#[inline(never)]
pub(super) fn log(value: u64) -> i32 {
    // Eleven bits count, so a long value can do without its low ones.
    let (mut top, mut dropped) = (value, 0);
    while top > u32::MAX.into() {
        (top, dropped) = (top >> 20, dropped + 20);
    }
    let top = (top as u32).max(1);
    let zeros = top.leading_zeros();
    ((dropped + 30 - zeros as i32) << 10) + (top << zeros >> 21) as i32
}

/// The sine of an angle within a quarter turn of zero, to 4 parts in [`ONE`].
#[inline(always)]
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
        let around_squares = (1..=65_535u32).flat_map(|root| [root * root - 1, root * root]);
        for value in (0..=u32::MAX).step_by(4_099).chain(around_squares).chain([2, u32::MAX]) {
            assert_eq!([root_by_bits(value), root_by_division(value)], [value.isqrt(); 2]);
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
