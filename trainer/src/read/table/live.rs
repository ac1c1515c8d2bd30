//! A pipe that is still being written, as when a board's output is given to `predict`.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// A file that is piped in whole has this long to show its form, as it would if it were named.
const FIRST_PATIENCE: Duration = Duration::from_millis(300);
const PATIENCE: Duration = Duration::from_millis(5);
const CHUNK: usize = 1 << 16;

/// A reader that fails once with `WouldBlock` whenever what it gave has waited long enough for more.
pub(crate) struct Live {
    chunks: Receiver<io::Result<Vec<u8>>>,
    unread: VecDeque<u8>,
    patience: Duration,
    deadline: Option<Instant>,
}

impl Live {
    pub fn new(mut input: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(32);
        thread::spawn(move || {
            loop {
                let mut chunk = vec![0; CHUNK];
                let read = input.read(&mut chunk).map(|len| chunk[..len].to_vec());
                if read.as_ref().is_ok_and(Vec::is_empty) || sender.send(read).is_err() {
                    break;
                }
            }
        });
        Self { chunks, unread: VecDeque::new(), patience: FIRST_PATIENCE, deadline: None }
    }
}

impl Read for Live {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
            match self.chunks.recv_timeout(left.unwrap_or(Duration::MAX)) {
                Ok(chunk) => self.unread = chunk?.into(),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => {
                    (self.deadline, self.patience) = (None, PATIENCE);
                    return Err(ErrorKind::WouldBlock.into());
                }
            }
            self.deadline.get_or_insert(Instant::now() + self.patience);
        }
        self.unread.read(buffer)
    }
}
