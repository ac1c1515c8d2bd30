//! Frames on the UART, as `docs/device.md` specifies them: little-endian words and their CRC-32,
//! between SLIP delimiters.

use core::fmt::{self, Write};

use crc::{CRC_32_ISO_HDLC, Crc, Digest};
use tinytwin_firmware::board::Uart;
pub use tinytwin_runtime::wire::*;

static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// Waits for a frame. `None` if it was damaged, or longer than `buffer`.
pub fn receive<'a>(uart: &mut Uart, buffer: &'a mut [i32]) -> Option<&'a [u32]> {
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(buffer);
    let (mut len, mut escaped) = (0, false);
    loop {
        let byte = match (uart.read(), core::mem::take(&mut escaped)) {
            (END, _) if len == 0 => continue,
            (END, _) => break,
            (ESCAPE, _) => {
                escaped = true;
                continue;
            }
            (ESCAPED_END, true) => END,
            (ESCAPED_ESCAPE, true) => ESCAPE,
            (byte, _) => byte,
        };
        if let Some(place) = bytes.get_mut(len) {
            *place = byte;
        }
        len += 1;
    }
    let (body, &stored) = bytes.get(..len)?.split_last_chunk()?;
    bytemuck::try_cast_slice(body).ok().filter(|_| CRC.checksum(body).to_le_bytes() == stored)
}

/// A frame on its way out. Dropping it ends it.
pub struct Frame<'a> {
    uart: &'a mut Uart,
    digest: Digest<'static, u32>,
}

impl<'a> Frame<'a> {
    pub fn new(uart: &'a mut Uart, kind: u32) -> Self {
        uart.write(END);
        let mut frame = Self { uart, digest: CRC.digest() };
        frame.words([kind]);
        frame
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = u32>) -> &mut Self {
        words.into_iter().for_each(|word| self.bytes(&word.to_le_bytes()));
        self
    }

    pub fn text(&mut self, text: impl fmt::Display) {
        let _ = write!(self, "{text}");
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.digest.update(bytes);
        for &byte in bytes {
            if let END | ESCAPE = byte {
                self.uart.write(ESCAPE);
                self.uart.write(if byte == END { ESCAPED_END } else { ESCAPED_ESCAPE });
            } else {
                self.uart.write(byte);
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
        self.uart.write(END);
    }
}
