//! The last 16 bytes of a slot. They are erased first and written last, so a slot that has them is whole.

use crate::format::checksum;

pub const LEN: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Seal {
    /// One more than the other slot's, when it was written.
    pub sequence: u32,
    /// The bytes that the slot holds.
    pub len: u32,
    /// A model's own, or else their CRC-32. It ties the seal to them.
    pub checksum: u32,
}

impl Seal {
    pub fn to_bytes(self) -> [u8; LEN] {
        let [a, b, c] = [self.sequence, self.len, self.checksum].map(u32::to_le_bytes);
        bytemuck::cast([a, b, c, checksum([a, b, c].as_flattened()).to_le_bytes()])
    }

    /// `None` for one that is torn, or all ones or all zeros.
    pub fn from_bytes(bytes: [u8; LEN]) -> Option<Self> {
        let [sequence, len, checksum, _] = bytemuck::cast::<_, [u32; 4]>(bytes).map(u32::from_le);
        Some(Self { sequence, len, checksum }).filter(|seal| seal.to_bytes() == bytes)
    }

    /// Sequence numbers may wrap.
    pub fn is_after(self, other: Self) -> bool {
        self.sequence.wrapping_sub(other.sequence) as i32 > 0
    }
}
