//! The `A` section, which makes a model measure how far its input is from normal.

use super::{Arithmetic, Head, IntLayout, Message, Metric};

/// The score above which input is an anomaly.
pub const THRESHOLD: u32 = 1024;
/// A score is the root of an exponent, times the gain, shifted right by this much.
pub const GAIN_SHIFT: u32 = 12;
/// A shifted distance saturates here, which keeps an exponent below 2³¹.
pub const FARTHEST: u32 = 1 << 23;
/// An exponent gains the square of a basis vector's rarity, shifted left by this much.
pub const RARITY_SHIFT: u32 = 4;

/// An emphasis counts in steps of 2 to minus this power.
pub const EMPHASIS_SHIFT: u32 = 2;

/// The section's content.
#[derive(Clone, Copy, Debug)]
pub struct Scoring {
    pub gain: u16,
    /// A distance is at least this many times its widest gap, squared. Among many features, one that is
    /// far out of line would otherwise be lost in the noise of the rest.
    pub emphasis: u8,
}

impl Scoring {
    /// `None` unless the section suits the message.
    #[inline(always)]
    pub fn from_bytes(section: &[u8], message: &Message) -> Option<Self> {
        let [low, high, emphasis] = section.try_into().ok()?;
        let suits = matches!(message.head, Head::Regression { .. })
            && matches!(
                message.arithmetic,
                Arithmetic::Int(IntLayout { coefficient_bytes: 1, .. })
            )
            && message.metric == Metric::Diagonal;
        suits.then_some(Self { gain: u16::from_le_bytes([low, high]), emphasis })
    }

    pub fn to_bytes(self) -> [u8; 3] {
        let [low, high] = self.gain.to_le_bytes();
        [low, high, self.emphasis]
    }
}
