//! A connection to firmware: QEMU's standard streams, or a serial port.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::wire::{Decoder, Frame};
use super::{Error, image, wire};
use crate::budget::Board;

/// A board running the harness firmware, real or emulated. Dropping it stops the emulator.
pub struct Device {
    // A thread for each direction, so that a stuck device blocks nothing past the time-out.
    outgoing: Sender<Vec<u8>>,
    incoming: Receiver<io::Result<Frame>>,
    /// The reading thread ends when this is gone.
    _alive: Arc<()>,
    emulator: Option<Emulator>,
}

struct Emulator {
    board: Board,
    process: Child,
    log: fs::File,
}

impl Device {
    /// Starts `firmware` under QEMU, with the bytes of the file `slot` in its flash slot.
    pub fn emulate(board: Board, firmware: &Path, slot: Option<&Path>) -> Result<Self, Error> {
        image::flash_bytes(firmware, board)?;
        let mut command = board.emulator();
        command.args(["-chardev", "stdio,id=uart,signal=off", "-serial", "chardev:uart"]);
        command.arg("-kernel").arg(firmware);
        if let Some(slot) = slot {
            image::read(slot)?;
            // QEMU reads a doubled comma as part of the name.
            let file = slot.to_string_lossy().replace(',', ",,");
            let address = board.slot_address();
            command.args(["-device", &format!("loader,force-raw=on,addr={address},file={file}")]);
        }
        let program = command.get_program().to_string_lossy().into_owned();
        let mut start = || {
            let (log, (reader, stdout)) = (tempfile::tempfile()?, io::pipe()?);
            let (stdin, writer) = io::pipe()?;
            let process = command.stdin(stdin).stdout(stdout).stderr(log.try_clone()?).spawn()?;
            // Close this side's copies of QEMU's ends, or its exit would go unseen.
            command.stdin(Stdio::null()).stdout(Stdio::null());
            Ok(Self::new(reader, writer, Some(Emulator { board, process, log })))
        };
        start().map_err(|cause| Error::Emulator { program, cause })
    }

    /// Opens a serial port.
    pub fn open(port: &str, baud: u32) -> Result<Self, Error> {
        let open = || {
            let reader = serialport::new(port, baud).timeout(Duration::from_millis(200)).open()?;
            let mut writer = reader.try_clone()?;
            writer.set_timeout(Duration::from_secs(3600))?;
            Ok(Self::new(reader, writer, None))
        };
        open().map_err(|cause: serialport::Error| Error::Open {
            path: port.into(),
            cause: cause.into(),
        })
    }

    fn new(
        reader: impl Read + Send + 'static,
        mut writer: impl Write + Send + 'static,
        emulator: Option<Emulator>,
    ) -> Self {
        let (outgoing, requests) = mpsc::channel::<Vec<u8>>();
        let (replies, incoming) = mpsc::channel();
        let alive = Arc::new(());
        let watch = Arc::downgrade(&alive);
        // A failed write shows on the reading side, as a lost connection or as silence.
        thread::spawn(move || requests.iter().try_for_each(|bytes| writer.write_all(&bytes)));
        thread::spawn(move || listen(reader, &replies, &watch));
        Self { outgoing, incoming, _alive: alive, emulator }
    }

    /// The board, if it is emulated. Only then are ticks instructions.
    pub(super) fn emulated(&self) -> Option<Board> {
        self.emulator.as_ref().map(|emulator| emulator.board)
    }

    pub(super) fn send(&self, kind: u32, words: &[u32]) {
        let _ = self.outgoing.send(wire::encode(kind, words));
    }

    /// The next frame, or `None` at the deadline.
    pub(super) fn receive(&mut self, deadline: Instant) -> Result<Option<Frame>, Error> {
        let mut cause = match self.incoming.recv_timeout(deadline - Instant::now()) {
            Ok(Ok(frame)) => return Ok(Some(frame)),
            Err(RecvTimeoutError::Timeout) => return Ok(None),
            Ok(Err(error)) => error.to_string(),
            Err(RecvTimeoutError::Disconnected) => "it closed".into(),
        };
        if let Some(Emulator { log, .. }) = &mut self.emulator {
            let log = log.rewind().and_then(|()| io::read_to_string(log)).unwrap_or_default();
            let complaint = log.lines().find(|line| !line.contains("warning:"));
            cause = format!("QEMU stopped: {}", complaint.unwrap_or("it gave no reason"));
        }
        Err(Error::Lost(cause))
    }
}

fn listen(mut reader: impl Read, replies: &Sender<io::Result<Frame>>, alive: &Weak<()>) {
    let (mut decoder, mut buffer) = (Decoder::default(), [0; 4096]);
    while alive.strong_count() > 0 {
        match reader.read(&mut buffer) {
            Ok(0) => return,
            Ok(len) => {
                for frame in buffer[..len].iter().filter_map(|&byte| decoder.push(byte)) {
                    let _ = replies.send(Ok(frame));
                }
            }
            Err(error)
                if matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::Interrupted) => {
            }
            Err(error) => return drop(replies.send(Err(error))),
        }
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
