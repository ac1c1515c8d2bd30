//! The named sections between the header and the message of a format 2 file.

use super::{HEADER_LEN, VERSION};

/// Lists the features of a window that the model computes.
pub const FEATURES: u8 = b'F';
/// Says how a model's answers become events.
pub const EVENTS: u8 = b'E';
/// Makes the model measure how far its input is from normal.
pub const ANOMALY: u8 = b'A';
/// Examples that the model was shown after training.
pub const LEARNT: u8 = b'L';
/// The constants that suit a learner.
pub const LEARNER: u8 = b'l';
/// The sample rate of the training data, for the host. A device never reads it.
pub const RATE: u8 = b'r';
/// In place of a name, this ends the sections.
pub const END: u8 = 0;

/// Whether a reader that does not know a section may skip it. A name says so by its case.
#[inline(always)]
pub const fn is_optional(name: u8) -> bool {
    name.is_ascii_lowercase()
}

/// Calls `visit` with each section's name and bytes, and returns where the message starts.
#[inline(always)]
pub fn walk<'a>(file: &'a [u8], mut visit: impl FnMut(u8, &'a [u8])) -> Option<usize> {
    let mut at = HEADER_LEN;
    if *file.get(super::MAGIC.len())? == VERSION {
        return Some(at);
    }
    loop {
        match *file.get(at..)? {
            [END, ..] => return Some(at + 1),
            [name, low, high, ref rest @ ..] => {
                let len = usize::from(u16::from_le_bytes([low, high]));
                visit(name, rest.get(..len)?);
                at += 3 + len;
            }
            _ => return None,
        }
    }
}
