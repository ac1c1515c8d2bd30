//! The `A` section, which makes a model measure how far its input is from normal.

/// An answer's outputs: the score, the coordinate that is most out of line, and by how much.
pub const OUTPUTS: usize = 3;
/// The score above which input is an anomaly.
pub const THRESHOLD: u32 = 1024;
/// The least score of input that is out of range.
pub const OUT_OF_RANGE: u32 = 4 * THRESHOLD;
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
    /// Scales the score, so that the trainer's threshold lies at [`THRESHOLD`].
    pub gain: u16,
    /// A distance is at least this many times its widest gap, squared. Among many features, one that is
    /// far out of line would otherwise be lost in the noise of the rest.
    pub emphasis: u8,
}

impl Scoring {
    /// Reads the section.
    #[inline(always)]
    pub fn from_bytes([low, high, emphasis]: [u8; 3]) -> Self {
        Self { gain: u16::from_le_bytes([low, high]), emphasis }
    }

    /// Writes the section.
    pub fn to_bytes(self) -> [u8; 3] {
        let [low, high] = self.gain.to_le_bytes();
        [low, high, self.emphasis]
    }
}
