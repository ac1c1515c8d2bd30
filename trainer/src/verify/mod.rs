//! Runs rows through firmware, and compares every bit of its answers with the host's.

mod answer;
mod board;
mod device;
mod error;
mod frames;
mod image;
mod send;
pub(crate) mod serial;

use std::time::{Duration, Instant};

use tinytwin_runtime::Model;
use tinytwin_runtime::internal::wire;

use crate::model::{Decoding, shares};
pub use device::Device;
pub use error::Error;
use frames::Reply;
pub use image::flash_bytes;
pub use send::send;

/// A board may be booting, or still reading an interrupted run's request, so greetings repeat.
const GREETING_INTERVAL: Duration = Duration::from_millis(250);

/// The type in which readings reach the runtime on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// `f32`
    Float,
    /// `i32`
    Integer,
}

/// What a comparison has found so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Rows compared.
    pub rows: u64,
    /// Rows whose class, unknown flag, value, outputs or probabilities differ in any bit.
    pub mismatches: u64,
    /// Where the first of them differs.
    pub first_mismatch: Option<String>,
    /// The most instructions that a row took. For a model of windows, those of one whole hop: every
    /// push, and the prediction. Only QEMU counts them.
    pub instructions_max: Option<u64>,
    /// The mean of those instructions over the rows.
    pub instructions_mean: Option<u64>,
    /// For a model of events, those that the host found. A row also differs if the device's event there
    /// does, in its class, its confidence or its sample's number.
    pub events: Option<u64>,
    /// The most instructions that a push took which did not predict. Only QEMU counts them.
    pub instructions_push: Option<u64>,
    /// The instructions that loading the model took. Only QEMU counts them.
    pub instructions_load: Option<u64>,
    /// The most stack that loading or a row took.
    pub stack_bytes: u32,
    /// The RAM of the model's handle or its stream, the work buffer and the deepest stack, with the
    /// self-test's. Only under QEMU.
    pub ram_bytes: Option<usize>,
    /// Why the device uses its built-in model, if it does.
    pub fallback: Option<String>,
}

/// What the device's stream has had since its last restart.
#[derive(Default)]
struct Stream {
    /// For a model of windows, the last one.
    window: Vec<f32>,
    /// For a model of events, the host's decoder.
    decoding: Option<Decoding>,
    samples: usize,
}

/// A comparison in progress.
pub struct Verifier<'a> {
    device: Device,
    model: Model<'a>,
    timeout: Duration,
    /// The most readings to send at once: a row, or whole samples.
    request_len: usize,
    stream: Stream,
    work: Vec<i32>,
    /// The sum over the rows so far.
    instructions: u64,
    report: Report,
}

impl<'a> Verifier<'a> {
    /// Greets the device, and checks that it has `model`. `timeout` bounds the wait for each reply.
    pub fn new(mut device: Device, model: Model<'a>, timeout: Duration) -> Result<Self, Error> {
        let identity = greet(&mut device, wire::HELLO, wire::IDENTITY, timeout)?;
        let [wire::VERSION, checksum, capacity, ticks, stack_bytes, ..] = identity.words()[..]
        else {
            return Err(Error::Protocol);
        };
        let fallback = Some(identity.text(5)).filter(|reason| !reason.is_empty());
        let host = model.checksum();
        if checksum != host {
            return Err(Error::DifferentModel { device: checksum, host, fallback });
        }
        let capacity = capacity as usize;
        let needed = model.window().map_or(model.input_len(), |window| window.channels());
        if capacity < needed {
            return Err(Error::TooWide { capacity, needed });
        }
        let instructions_load = device.emulated().map(|board| board.instructions(ticks));
        let events = model.rules().map(|_| 0);
        let report =
            Report { events, instructions_load, stack_bytes, fallback, ..Report::default() };
        let (request_len, work) = (capacity - capacity % needed, vec![0; model.work_len()]);
        let stream = Stream::default();
        let mut verifier =
            Self { device, model, timeout, request_len, stream, work, instructions: 0, report };
        verifier.restart()?;
        Ok(verifier)
    }

    /// Gives one row to the device and to the host, and adds the outcome to the report.
    ///
    /// For a model of windows a row is a whole window. The device takes it a sample at a time, and
    /// where it follows on from the last row, only the samples that are new.
    pub fn check(&mut self, readings: &[f32], input: Input) -> Result<(), Error> {
        let row = self.report.rows + 1;
        let refused = |cause| Error::Row { row, cause };
        // The host's refusal comes first, so that the device never gets half a row.
        self.model.predict(readings, &mut self.work).map_err(refused)?;
        let (kind, words) = match input {
            Input::Float => (wire::FLOATS, readings.iter().map(|r| r.to_bits()).collect()),
            Input::Integer => (wire::INTEGERS, integers(readings, row)?),
        };
        let reply = match (self.model.window(), self.device.emulated()) {
            // A hop that is longer than a window has pushes that no window sees. They count too.
            (Some(window), Some(_)) if window.hop() > window.length() => {
                if self.report.rows == 0 {
                    self.exchange(kind, &words)?;
                }
                let gap = (window.hop() - window.length()) * window.channels();
                let hop: Vec<u32> = words.iter().cycle().take(gap).chain(&words).copied().collect();
                self.exchange(kind, &hop)?
            }
            _ => {
                let known = self.already_streamed(readings)?;
                self.exchange(kind, &words[known..])?
            }
        };
        let host = self.model.predict(readings, &mut self.work).map_err(refused)?;

        let mut event = Vec::new();
        if let Some(decoding) = &mut self.stream.decoding {
            let found = decoding.push(&shares(host));
            self.report.events =
                self.report.events.map(|events| events + u64::from(found.is_some()));
            event = wire::event_words((self.stream.samples - 1) as u32, found).into();
        }

        let difference = match (reply.kind, &reply.words()[..]) {
            (wire::ANSWER, &[ticks, stack_bytes, ref device @ ..]) => {
                let instructions = self.device.emulated().map(|board| board.instructions(ticks));
                self.report.instructions_max = self.report.instructions_max.max(instructions);
                self.report.stack_bytes = self.report.stack_bytes.max(stack_bytes);
                self.instructions += instructions.unwrap_or(0);
                self.report.instructions_mean = instructions.map(|_| self.instructions / row);
                answer::difference(&host, &event, device)
            }
            (wire::PENDING, _) => Some("the device gave no answer at the end of the window".into()),
            (wire::FAILURE, _) => return Err(Error::Device(reply.text(0))),
            _ => return Err(Error::Protocol),
        };
        self.report.rows = row;
        if let Some(difference) = difference {
            self.report.mismatches += 1;
            self.report.first_mismatch.get_or_insert_with(|| format!("row {row}: {difference}"));
        }
        self.ask_costs()
    }

    /// Sends readings in as many requests as they take, and returns the reply that ends them.
    fn exchange(&mut self, kind: u32, readings: &[u32]) -> Result<Reply, Error> {
        let channels = self.model.window().map_or(1, |window| window.channels());
        self.stream.samples += readings.len() / channels;
        let mut requests = readings.chunks(self.request_len).peekable();
        loop {
            self.device.send(kind, requests.next().unwrap_or_default());
            let reply = self.reply(after(self.timeout))?;
            if reply.kind != wire::PENDING || requests.peek().is_none() {
                return Ok(reply);
            }
        }
    }

    /// Adds the figures that no answer carries. Only the harness has them: other firmware refuses.
    fn ask_costs(&mut self) -> Result<(), Error> {
        let Some(board) = self.device.emulated() else { return Ok(()) };
        self.device.send(wire::ASK_COSTS, &[]);
        let reply = self.reply(after(self.timeout))?;
        if let (wire::COSTS, &[push, self_test_stack, handle, ref more @ ..]) =
            (reply.kind, &reply.words()[..])
        {
            let work = more.first().map_or(4 * self.work.len(), |&bytes| bytes as usize);
            let stack = self.report.stack_bytes.max(self_test_stack);
            self.report.instructions_push = (push > 0).then(|| board.instructions(push));
            self.report.ram_bytes = Some((handle + stack) as usize + work);
        }
        Ok(())
    }

    /// Says that the next row starts a recording, even if it happens to follow on from the last.
    pub fn start_recording(&mut self) {
        self.stream.window.clear();
    }

    /// What has been found so far.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// How many of a window's first readings the device's stream has. Restarts it if it has others.
    fn already_streamed(&mut self, readings: &[f32]) -> Result<usize, Error> {
        let Some(window) = self.model.window() else { return Ok(0) };
        let last = std::mem::replace(&mut self.stream.window, readings.to_vec());
        match last.get(window.hop() * window.channels()..) {
            Some(overlap) if readings.starts_with(overlap) => Ok(overlap.len()),
            _ => self.restart().map(|()| 0),
        }
    }

    /// Empties the device's stream. The reply also marks the end of those to repeated greetings.
    fn restart(&mut self) -> Result<(), Error> {
        let decoding = |rules| Decoding::new(rules, self.model.classes());
        self.stream.decoding = self.model.rules().map(decoding);
        self.stream.samples = 0;
        self.device.send(wire::RESTART, &[]);
        let deadline = after(self.timeout);
        while self.reply(deadline)?.kind != wire::PENDING {}
        Ok(())
    }

    fn reply(&mut self, deadline: Instant) -> Result<Reply, Error> {
        let hung = Error::Hung { row: self.report.rows + 1, waited: self.timeout };
        self.device.receive(deadline)?.ok_or(hung)
    }
}

fn after(timeout: Duration) -> Instant {
    const DAY: Duration = Duration::from_secs(86_400);
    Instant::now() + timeout.min(DAY)
}

fn greet(device: &mut Device, request: u32, reply: u32, timeout: Duration) -> Result<Reply, Error> {
    let deadline = after(timeout);
    let mut failure = None;
    while Instant::now() < deadline {
        device.send(request, &[]);
        let pause = deadline.min(after(GREETING_INTERVAL));
        while let Some(frame) = device.receive(pause)? {
            match frame.kind {
                kind if kind == reply => return Ok(frame),
                // The first failure may be about what an interrupted run left behind.
                wire::FAILURE if failure.as_ref() == Some(&frame) => {
                    return Err(Error::Device(frame.text(0)));
                }
                wire::FAILURE => failure = Some(frame),
                _ => {}
            }
        }
    }
    Err(Error::Silent(timeout))
}

fn integers(readings: &[f32], row: u64) -> Result<Vec<u32>, Error> {
    let whole = |&value: &f32| {
        let exact = f64::from(value as i32) == f64::from(value);
        if exact { Ok(value as i32 as u32) } else { Err(Error::NotInteger { row, value }) }
    };
    readings.iter().map(whole).collect()
}
