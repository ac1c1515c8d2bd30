//! [`Decay`](crate::format::decay::Decay)'s table in the form that takes the fewest instructions.

use crate::format::decay::TABLE;

/// With `e` the exponent's low 16 bits as a signed number, the entry at `16 + (e >> 11)` is a line
/// `[intercept, slope]`, and the kernel value is `(intercept + slope × e) >> whole part >> 16`.
pub static SEGMENTS: [[i32; 2]; 32] = {
    let mut segments = [[0; 2]; 32];
    let mut place = 0;
    while place < 32 {
        let (high, low) = (TABLE[place ^ 16] as i32, TABLE[(place ^ 16) + 1] as i32);
        let start = (place as i32 - 16) * 2048;
        // Adding 2047 turns subtracting a rounded-down amount into rounding down the difference.
        segments[place] = [16 * (high * 2048 + 2047 + (high - low) * start), 16 * (low - high)];
        place += 1;
    }
    segments
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::decay::Decay;

    #[test]
    fn equals_the_decay_at_every_exponent() {
        for exponent in 0..1u32 << 20 {
            let e = i32::from(exponent as i16);
            let [intercept, slope] = SEGMENTS[(16 + (e >> 11)) as usize];
            let value = (intercept + slope * e) >> (exponent >> 16) >> 16;
            assert_eq!(value as u32, Decay { shift: 0, rate: 1 }.at(exponent));
        }
    }
}
