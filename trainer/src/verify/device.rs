//! A connection to firmware: QEMU's standard streams, or a serial port.

use std::io::{self, BufReader, Read, Seek, Write};
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Instant;
use std::{fs, thread};

use super::frames::{self, Decoder, Reply};
use super::serial::Serial;
use super::{Error, image};
use crate::settings::Core;

/// A board running the harness firmware, real or emulated. Dropping it stops the emulator.
pub struct Device(Link);

enum Link {
    // A panic leaves a port as usable as any other interruption does.
    Serial(AssertUnwindSafe<Serial>),
    Emulator(Emulator),
}

struct Emulator {
    board: Core,
    process: Child,
    log: fs::File,
    outgoing: Sender<Vec<u8>>,
    incoming: Receiver<Reply>,
}

impl Device {
    /// Starts `firmware` under QEMU, with the bytes of the file `slot` in its flash slot.
    pub fn emulate(board: Core, firmware: &Path, slot: Option<&Path>) -> Result<Self, Error> {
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
        Self::start(board, command)
    }

    /// Starts `firmware` for the Cortex-M0 under a `simulator` whose timer counts cycles as QEMU's does instructions.
    pub fn simulate(simulator: &Path, firmware: &Path) -> Result<Self, Error> {
        let mut command = Command::new(simulator);
        command.arg(firmware);
        Self::start(Core::M0, command)
    }

    fn start(board: Core, mut command: Command) -> Result<Self, Error> {
        let program = command.get_program().to_string_lossy().into_owned();
        let mut start = || {
            let (log, (reader, stdout)) = (tempfile::tempfile()?, io::pipe()?);
            let (stdin, mut writer) = io::pipe()?;
            let process = command.stdin(stdin).stdout(stdout).stderr(log.try_clone()?).spawn()?;
            // Close this side's copies of QEMU's ends, or its exit would go unseen.
            command.stdin(Stdio::null()).stdout(Stdio::null());
            // Pipes have no time-outs, so each direction has a thread. Both end with the process.
            let (outgoing, requests) = mpsc::channel::<Vec<u8>>();
            let (replies, incoming) = mpsc::channel();
            thread::spawn(move || requests.iter().try_for_each(|bytes| writer.write_all(&bytes)));
            let mut decoder = Decoder::default();
            let bytes = BufReader::new(reader).bytes().map_while(Result::ok);
            let mut frames = bytes.filter_map(move |byte| decoder.push(byte));
            thread::spawn(move || frames.try_for_each(|frame| replies.send(frame)));
            Ok(Self(Link::Emulator(Emulator { board, process, log, outgoing, incoming })))
        };
        start().map_err(|cause| Error::Emulator { program, cause })
    }

    /// Opens a serial port.
    pub fn open(port: &str, baud: u32) -> Result<Self, Error> {
        let serial =
            Serial::open(port, baud).map_err(|cause| Error::Open { path: port.into(), cause })?;
        Ok(Self(Link::Serial(AssertUnwindSafe(serial))))
    }

    /// The board, if it is emulated. Only then are ticks instructions.
    pub(super) fn emulated(&self) -> Option<Core> {
        if let Link::Emulator(emulator) = &self.0 { Some(emulator.board) } else { None }
    }

    pub(super) fn send(&mut self, kind: u32, words: &[u32]) {
        let request = frames::encode(kind, words);
        match &mut self.0 {
            Link::Serial(serial) => serial.queue(request),
            // If QEMU has stopped, `receive` says why.
            Link::Emulator(emulator) => _ = emulator.outgoing.send(request),
        }
    }

    /// The next reply, or `None` at the deadline.
    pub(super) fn receive(&mut self, deadline: Instant) -> Result<Option<Reply>, Error> {
        let Emulator { incoming, log, .. } = match &mut self.0 {
            Link::Serial(serial) => {
                return serial.exchange(deadline).map_err(|error| Error::Lost(error.to_string()));
            }
            Link::Emulator(emulator) => emulator,
        };
        match incoming.recv_timeout(deadline - Instant::now()) {
            Ok(frame) => Ok(Some(frame)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                let log = log.rewind().and_then(|()| io::read_to_string(log)).unwrap_or_default();
                let complaint = log.lines().find(|line| !line.contains("warning:"));
                let reason = complaint.unwrap_or("it gave no reason");
                Err(Error::Lost(format!("QEMU stopped: {reason}")))
            }
        }
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
