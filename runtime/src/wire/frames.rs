//! Frames: little-endian words and their CRC-32, between SLIP delimiters.

use core::fmt::{self, Write};

use crc::{CRC_32_ISO_HDLC, Crc, Digest, NoTable};

use super::{END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE};
use crate::head::prediction::Prediction;

pub(crate) static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
/// The CRC of any bytes that end with their own.
const RESIDUE: u32 = 0x2144_DF1C;
/// Stands for the first word of a frame that was damaged or too long.
pub const DAMAGED: u32 = 0;

/// A frame on its way in.
#[derive(Clone)]
pub struct Receiver {
    digest: Digest<'static, u32, NoTable>,
    kind: u32,
    /// The last four bytes.
    word: u32,
    len: usize,
    escaped: bool,
}

impl Default for Receiver {
    fn default() -> Self {
        Self { digest: CRC.digest(), kind: DAMAGED, word: 0, len: 0, escaped: false }
    }
}

impl Receiver {
    /// Takes a byte of a request. At a frame's end, returns its first word and how many more are in `rest`.
    pub fn push(&mut self, byte: u8, rest: &mut [u32]) -> Option<(u32, usize)> {
        let (kind, len) = self.push_with_text(byte, rest)?;
        Some(if len % 4 == 0 { (kind, len / 4) } else { (DAMAGED, 0) })
    }

    /// Takes a byte of a reply, whose text may stop within a word. At a frame's end, returns its first
    /// word and how many more bytes are in `rest`. The CRC follows them, and so fills their last word.
    #[inline(always)]
    pub fn push_with_text(&mut self, byte: u8, rest: &mut [u32]) -> Option<(u32, usize)> {
        let byte = match (byte, core::mem::replace(&mut self.escaped, byte == ESCAPE)) {
            (ESCAPE, _) => return None,
            (END, _) => {
                let Self { digest, kind, len, .. } = core::mem::take(self);
                let is_intact = digest.finalize() == RESIDUE;
                // Neither the first word nor the CRC counts.
                let more =
                    len.checked_sub(8).filter(|&more| is_intact && more <= size_of_val(rest));
                return (len > 0).then_some(more.map_or((DAMAGED, 0), |more| (kind, more)));
            }
            (ESCAPED_END, true) => END,
            (ESCAPED_ESCAPE, true) => ESCAPE,
            (byte, _) => byte,
        };
        self.digest.update(&[byte]);
        self.word = self.word >> 8 | u32::from(byte) << 24;
        match (self.len / 4).checked_sub(1) {
            None => self.kind = self.word,
            Some(at) => rest.get_mut(at).into_iter().for_each(|slot| *slot = self.word),
        }
        self.len = self.len.saturating_add(1);
        None
    }
}

/// Where a frame's bytes go.
pub trait Port {
    /// Writes one byte, and waits if it must.
    fn send(&mut self, byte: u8);
}

impl<F: FnMut(u8)> Port for F {
    fn send(&mut self, byte: u8) {
        self(byte);
    }
}

/// A frame on its way out. Dropping it ends it.
pub struct Frame<'a> {
    port: &'a mut dyn Port,
    digest: Digest<'static, u32, NoTable>,
}

impl<'a> Frame<'a> {
    /// Starts a frame whose first word is `kind`.
    pub fn new(port: &'a mut dyn Port, kind: u32) -> Self {
        port.send(END);
        let mut frame = Self { port, digest: CRC.digest() };
        frame.words([kind]);
        frame
    }

    /// Adds words.
    pub fn words(&mut self, words: impl IntoIterator<Item = u32>) -> &mut Self {
        words.into_iter().for_each(|word| self.bytes(&word.to_le_bytes()));
        self
    }

    /// Adds text, which follows all the words.
    pub fn text(&mut self, text: impl fmt::Display) {
        let _ = write!(self, "{text}");
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.digest.update(bytes);
        for &byte in bytes {
            if let END | ESCAPE = byte {
                self.port.send(ESCAPE);
                self.port.send(if byte == END { ESCAPED_END } else { ESCAPED_ESCAPE });
            } else {
                self.port.send(byte);
            }
        }
    }
}

impl Write for Frame<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes(text.as_bytes());
        Ok(())
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.words([self.digest.clone().finalize()]);
        self.port.send(END);
    }
}

/// Class, unknown flag, a regression model's value, outputs, probabilities. Out of range the class is
/// all ones, and the value is the best guess.
pub fn answer_words(answer: &Prediction) -> impl Iterator<Item = u32> {
    let flags = [answer.class as u32, answer.unknown.into()].into_iter();
    let outputs = answer.outputs().iter().map(|&output| output as u32);
    let value = answer.best_guess().value().map(f32::to_bits);
    flags.chain(value).chain(outputs).chain(answer.probabilities().map(u32::from))
}

/// What follows those for a model of events: the sample's number, and any event's class and confidence.
pub fn event_words(sample: u32, event: Option<crate::head::events::Event>) -> [u32; 3] {
    let (class, confidence) =
        event.map_or((super::NO_EVENT, 0), |event| (event.class as u32, event.confidence));
    [sample, class, confidence.into()]
}
