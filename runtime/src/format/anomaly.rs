//! The `A` section, which makes a model measure how far its input is from normal.

use super::{Arithmetic, Head, IntLayout, Message, Metric};

/// The section's bytes: a gain, little-endian.
pub const LEN: usize = 2;
/// The score above which input is an anomaly.
pub const THRESHOLD: u32 = 1024;
/// A score is the root of an exponent, times the gain, shifted right by this much.
pub const GAIN_SHIFT: u32 = 12;
/// A shifted distance saturates here, which keeps an exponent below 2³¹.
pub const FARTHEST: u32 = 1 << 23;
/// An exponent gains the square of a basis vector's rarity, shifted left by this much.
pub const RARITY_SHIFT: u32 = 4;

/// The gain, if the section suits the message.
#[inline(always)]
pub fn gain(section: &[u8], message: &Message) -> Option<u16> {
    let suits = matches!(message.head, Head::Regression { .. })
        && matches!(message.arithmetic, Arithmetic::Int(IntLayout { coefficient_bytes: 1, .. }))
        && message.metric == Metric::Diagonal;
    section.try_into().ok().map(u16::from_le_bytes).filter(|_| suits)
}
