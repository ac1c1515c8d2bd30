//! Frames on the UART, as `docs/device.md` specifies them: little-endian words and their CRC-32,
//! between SLIP delimiters.

use tinytwin_runtime::internal::format::checksum;
pub use tinytwin_runtime::internal::wire::*;

/// Far above the longest answer. It bounds the memory that a babbling device can take.
const MAX_FRAME: usize = 1 << 16;

/// The opening delimiter ends whatever an interrupted run left half sent.
pub fn encode(kind: u32, words: &[u32]) -> Vec<u8> {
    let mut body: Vec<u8> = [kind].iter().chain(words).flat_map(|w| w.to_le_bytes()).collect();
    body.extend(checksum(&body).to_le_bytes());
    let mut frame = vec![END];
    for byte in body {
        match byte {
            END => frame.extend([ESCAPE, ESCAPED_END]),
            ESCAPE => frame.extend([ESCAPE, ESCAPED_ESCAPE]),
            _ => frame.push(byte),
        }
    }
    frame.push(END);
    frame
}

#[derive(Debug, PartialEq)]
pub struct Frame {
    pub kind: u32,
    body: Vec<u8>,
}

impl Frame {
    pub fn words(&self) -> Vec<u32> {
        self.body.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    /// The text that follows the first `words` words.
    pub fn text(&self, words: usize) -> String {
        let text = String::from_utf8_lossy(self.body.get(4 * words..).unwrap_or_default());
        text.replace(char::is_control, " ")
    }
}

/// Finds the intact frames in a stream of bytes.
#[derive(Default)]
pub struct Decoder {
    bytes: Vec<u8>,
    escaped: bool,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Frame> {
        match (byte, std::mem::take(&mut self.escaped)) {
            (END, _) => return check(&std::mem::take(&mut self.bytes)),
            _ if self.bytes.len() >= MAX_FRAME => {}
            (ESCAPE, _) => self.escaped = true,
            (ESCAPED_END, true) => self.bytes.push(END),
            (ESCAPED_ESCAPE, true) => self.bytes.push(ESCAPE),
            _ => self.bytes.push(byte),
        }
        None
    }
}

fn check(bytes: &[u8]) -> Option<Frame> {
    let (covered, &stored) = bytes.split_last_chunk()?;
    let (&kind, body) = covered.split_first_chunk()?;
    (checksum(covered).to_le_bytes() == stored)
        .then(|| Frame { kind: u32::from_le_bytes(kind), body: body.to_vec() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intact_frames_are_found_among_noise_and_damaged_ones() {
        let words = [0xC0DB_DCDD, 0, 0xDBDB_C0C0];
        let mut damaged = encode(ANSWER, &[1, 2]);
        damaged[6] ^= 1;
        let stream = [&b"booting\r\n\xDB"[..], &damaged, &encode(ANSWER, &words)].concat();
        let mut decoder = Decoder::default();
        let frames: Vec<_> = stream.iter().filter_map(|&byte| decoder.push(byte)).collect();
        assert_eq!(frames.len(), 1);
        assert_eq!((frames[0].kind, frames[0].words()), (ANSWER, words.to_vec()));
    }
}
