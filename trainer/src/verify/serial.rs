//! A serial port, used from one thread. On Windows a clone would share the port's time-out, and its
//! reads would hold up the writes.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use serialport::SerialPort;

use super::wire::{Decoder, Frame};

/// The longest that one read or write waits, and so the most by which a deadline is missed.
const STEP: Duration = Duration::from_millis(100);
/// Few enough bytes to leave within that step at 9,600 baud.
const PIECE: usize = 64;

pub fn open_port(name: &str, baud: u32) -> io::Result<Box<dyn SerialPort>> {
    // A board with USB of its own stays silent until DTR is raised, which Windows does not do.
    Ok(serialport::new(name, baud).timeout(STEP).dtr_on_open(true).open()?)
}

pub struct Serial {
    port: Box<dyn SerialPort>,
    requests: Receiver<Vec<u8>>,
    unsent: VecDeque<u8>,
    decoder: Decoder,
    frames: VecDeque<Frame>,
}

impl Serial {
    pub fn open(name: &str, baud: u32, requests: Receiver<Vec<u8>>) -> io::Result<Self> {
        let port = open_port(name, baud)?;
        let (unsent, decoder, frames) = Default::default();
        Ok(Self { port, requests, unsent, decoder, frames })
    }

    /// Writes the requests so far, and then reads until the next frame. `None` at the deadline.
    pub fn exchange(&mut self, deadline: Instant) -> io::Result<Option<Frame>> {
        self.unsent.extend(self.requests.try_iter().flatten());
        let mut buffer = [0; 4096];
        while !self.unsent.is_empty() || self.frames.is_empty() {
            if Instant::now() >= deadline {
                break;
            }
            let piece = self.unsent.as_slices().0;
            let moved = match piece.len().min(PIECE) {
                0 => self.port.read(&mut buffer).inspect(|&len| {
                    self.frames
                        .extend(buffer[..len].iter().filter_map(|&byte| self.decoder.push(byte)));
                }),
                len => {
                    self.port.write(&piece[..len]).inspect(|&len| drop(self.unsent.drain(..len)))
                }
            };
            match moved {
                Ok(0) if self.unsent.is_empty() => return Err(io::Error::other("it closed")),
                Err(error)
                    if !matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) =>
                {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(self.frames.pop_front())
    }
}
