//! Lets changed bytes past a model's envelope.

use tinytwin::runtime::internal::format::{CHECKSUM_LEN, HEADER_LEN, checksum};

/// The same bytes with their length and checksum repaired, if they have room for those.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let (mut bytes, len) = (bytes.to_vec(), bytes.len());
    if len >= HEADER_LEN + CHECKSUM_LEN {
        bytes[4..8].copy_from_slice(&(len as u32).to_le_bytes());
        let (covered, stored) = bytes.split_at_mut(len - CHECKSUM_LEN);
        stored.copy_from_slice(&checksum(covered).to_le_bytes());
    }
    bytes
}
