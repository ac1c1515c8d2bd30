//! A serial port, used from one thread. On Windows a clone would share the port's time-out, and its
//! reads would hold up the writes.

use std::collections::VecDeque;
use std::io;
use std::io::ErrorKind::{Interrupted, TimedOut};
use std::time::{Duration, Instant};

use serialport::SerialPort;

use super::frames::{Decoder, Reply};

/// The longest that one read or write waits, and so the most by which a deadline is missed.
const STEP: Duration = Duration::from_millis(100);
/// Few enough bytes to leave within that step at 9,600 baud.
const PIECE: usize = 64;

/// Opening the port resets an Arduino, and a byte that comes within this time keeps a Mega 2560 in its bootloader.
const BOOT: Duration = Duration::from_millis(2200);

pub fn open_port(name: &str, baud: u32) -> io::Result<Box<dyn SerialPort>> {
    // A board with USB of its own stays silent until DTR is raised, and an ESP32-S3 until RTS is too. Windows raises neither.
    let mut port = serialport::new(name, baud).timeout(STEP).dtr_on_open(true).open()?;
    // A pseudo-terminal has no such line.
    let _ = port.write_request_to_send(true);
    Ok(port)
}

pub(super) struct Serial {
    port: Box<dyn SerialPort>,
    unsent: VecDeque<u8>,
    decoder: Decoder,
    replies: VecDeque<Reply>,
}

impl Serial {
    pub fn open(name: &str, baud: u32) -> io::Result<Self> {
        let port = open_port(name, baud)?;
        std::thread::sleep(BOOT);
        let (unsent, decoder, replies) = Default::default();
        Ok(Self { port, unsent, decoder, replies })
    }

    /// Keeps a request for the next [`exchange`](Self::exchange) to write.
    pub fn queue(&mut self, request: Vec<u8>) {
        self.unsent.extend(request);
    }

    /// Writes the requests so far, and then reads until the next reply. `None` at the deadline.
    pub fn exchange(&mut self, deadline: Instant) -> io::Result<Option<Reply>> {
        let mut buffer = [0; 4096];
        while (!self.unsent.is_empty() || self.replies.is_empty()) && Instant::now() < deadline {
            let piece = self.unsent.as_slices().0;
            let moved = match piece.len().min(PIECE) {
                0 => self.port.read(&mut buffer).inspect(|&len| {
                    let bytes = buffer[..len].iter();
                    self.replies.extend(bytes.filter_map(|&byte| self.decoder.push(byte)));
                }),
                len => self.port.write(&piece[..len]).inspect(|&len| _ = self.unsent.drain(..len)),
            };
            match moved {
                Ok(0) if self.unsent.is_empty() => return Err(io::Error::other("it closed")),
                Err(error) if !matches!(error.kind(), TimedOut | Interrupted) => return Err(error),
                _ => {}
            }
        }
        Ok(self.replies.pop_front())
    }
}
