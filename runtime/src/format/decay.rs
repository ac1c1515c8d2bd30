//! The integer exponential, for Gaussian kernels and for probabilities.

use serde::{Deserialize, Serialize};

use super::KERNEL_ONE;

/// round(2¹⁵ × 2^(−i/32))
pub(crate) const TABLE: [u16; 33] = [
    32768, 32066, 31379, 30706, 30048, 29405, 28774, 28158, 27554, 26964, 26386, 25821, 25268,
    24726, 24196, 23678, 23170, 22674, 22188, 21713, 21247, 20792, 20347, 19911, 19484, 19066,
    18658, 18258, 17867, 17484, 17109, 16743, 16384,
];

/// At an exponent of 16, nothing is left of [`KERNEL_ONE`].
const VANISHED: u32 = 16 << 16;

/// The function `2^−((distance >> shift) × rate / 2¹⁶)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decay {
    /// Below 32.
    pub shift: u8,
    /// The exponent's multiplier.
    pub rate: u8,
}

impl Decay {
    /// The value at `distance`, out of [`KERNEL_ONE`]. Within 2 of exact (test: `error_bound`).
    #[inline(always)]
    pub fn at(self, distance: u32) -> u32 {
        let exponent =
            distance.wrapping_shr(self.shift.into()).min(VANISHED) * u32::from(self.rate);
        if exponent >= VANISHED {
            return 0;
        }
        let index = (exponent >> 11) as usize % 32;
        let (high, low) = (u32::from(TABLE[index]), u32::from(TABLE[index + 1]));
        const { assert!(TABLE[0] as u32 == 2 * KERNEL_ONE) };
        (high - (((high - low) * (exponent % 2048)) >> 11)) >> (exponent >> 16) >> 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn error_bound() {
        let decay = Decay { shift: 0, rate: 1 };
        let mut previous = KERNEL_ONE;
        for distance in 0..VANISHED + 100 {
            let exact = f64::from(KERNEL_ONE) * libm::exp2(-f64::from(distance) / 65536.0);
            let value = decay.at(distance);
            assert!((f64::from(value) - exact).abs() < 2.0, "{distance}: {value} for {exact}");
            assert!(value <= previous, "rises at {distance}");
            previous = value;
        }
        assert_eq!(Decay { shift: 0, rate: 255 }.at(u32::MAX), 0);
    }
}
