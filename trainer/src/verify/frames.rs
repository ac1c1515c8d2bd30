//! The host's end of the runtime's frames: requests as bytes, and replies that own their content.

use tinytwin_runtime::internal::wire::{DAMAGED, Frame, Receiver};

/// Far above the longest answer. It bounds the memory that a babbling device can take.
const MAX_REPLY_WORDS: usize = 1 << 14;

/// The opening delimiter ends whatever an interrupted run left half sent.
pub fn encode(kind: u32, words: &[u32]) -> Vec<u8> {
    let mut bytes = Vec::new();
    Frame::new(&mut |byte| bytes.push(byte), kind).words(words.iter().copied());
    bytes
}

/// An intact frame from the device.
#[derive(Debug, PartialEq)]
pub struct Reply {
    pub kind: u32,
    body: Vec<u8>,
}

impl Reply {
    pub fn words(&self) -> Vec<u32> {
        self.body.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    /// The text that follows the first `words` words.
    pub fn text(&self, words: usize) -> String {
        let text = String::from_utf8_lossy(self.body.get(4 * words..).unwrap_or_default());
        text.replace(char::is_control, " ")
    }
}

/// Finds the replies in a stream of bytes, and passes over anything else.
pub struct Decoder {
    receiver: Receiver,
    words: Vec<u32>,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { receiver: Receiver::default(), words: vec![0; MAX_REPLY_WORDS] }
    }
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Reply> {
        let (kind, len) = self.receiver.push_with_text(byte, &mut self.words)?;
        let body = self.words.iter().flat_map(|word| word.to_le_bytes()).take(len);
        (kind != DAMAGED).then(|| Reply { kind, body: body.collect() })
    }
}

#[cfg(test)]
mod tests {
    use tinytwin_runtime::internal::wire::{ANSWER, FAILURE};

    use super::*;

    fn replies(stream: &[u8]) -> Vec<Reply> {
        let mut decoder = Decoder::default();
        stream.iter().filter_map(|&byte| decoder.push(byte)).collect()
    }

    /// Both ends share the code, so this holds it to bytes from Python's `zlib.crc32` and RFC 1055.
    #[test]
    fn a_request_has_the_documented_bytes() {
        assert_eq!(
            encode(2, &[0xDBC0]),
            b"\xC0\x02\x00\x00\x00\xDB\xDC\xDB\xDD\x00\x00\xC3\xEC\x96\xD0\xC0"
        );
    }

    #[test]
    fn intact_frames_are_found_among_noise_and_damaged_ones() {
        let words = [0xC0DB_DCDD, 0, 0xDBDB_C0C0];
        let mut damaged = encode(ANSWER, &[1, 2]);
        damaged[6] ^= 1;
        let too_long = encode(ANSWER, &vec![0; MAX_REPLY_WORDS + 1]);
        let noise = [&b"booting\r\n\xDB"[..], &damaged, &too_long].concat();
        let found = replies(&[noise, encode(ANSWER, &words)].concat());
        assert_eq!(found.len(), 1);
        assert_eq!((found[0].kind, found[0].words()), (ANSWER, words.to_vec()));
    }

    #[test]
    fn text_of_any_length_arrives_whole() {
        for text in ["", "a", "ab", "abc", "abcd", "abcde"] {
            let mut bytes = Vec::new();
            Frame::new(&mut |byte| bytes.push(byte), FAILURE).words([7]).text(text);
            assert_eq!(replies(&bytes)[0].text(1), text);
        }
    }
}
