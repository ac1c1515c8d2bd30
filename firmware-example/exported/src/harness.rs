//! The device's half of `tinytwin verify` around an exported module. It says what each answer cost.
#![no_std]
#![no_main]

mod model {
    include!(env!("MODULE"));
}
#[path = "../../src/bin/harness/meter.rs"]
mod meter;

use bytemuck::cast_slice;
use meter::{Cost, measure};
use model::*;
use tinytwin_firmware::board::{self, Uart};
use tinytwin_runtime::internal::wire::{self, Frame, Receiver};
use tinytwin_runtime::{Error, Prediction, Reading};

/// The readings in a request.
const CAPACITY: usize =
    cfg_select! { stream => CHANNELS * 256_usize.div_ceil(CHANNELS), _ => FEATURES };

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    loop {
        receive(&mut uart, &mut []);
        Frame::new(&mut uart, wire::FAILURE).text(error);
    }
}

fn run(uart: &mut Uart) -> Result<core::convert::Infallible, Error> {
    let (mut predictor, mut request) = (Predictor::empty(), [0; CAPACITY]);
    let (tested, testing) = measure(|| predictor.self_test());
    tested?;
    #[cfg(stream)]
    let mut inbox = Inbox::new();
    let mut subject = cfg_select! {
        stream => Streaming::new(predictor.split(&mut inbox)?),
        _ => Rows(&mut predictor),
    };
    loop {
        match receive(uart, &mut request) {
            (wire::HELLO, []) => drop(Frame::new(uart, wire::IDENTITY).words([
                wire::VERSION,
                CHECKSUM,
                CAPACITY as u32,
                0,
                0,
            ])),
            (wire::FLOATS, readings) => subject.answer::<f32>(uart, cast_slice(readings))?,
            (wire::INTEGERS, readings) => subject.answer::<i32>(uart, cast_slice(readings))?,
            (wire::RESTART, []) => {
                #[cfg(stream)]
                subject.restart();
                Frame::new(uart, wire::PENDING);
            }
            (wire::ASK_COSTS, []) => {
                let (push, bytes) =
                    cfg_select! { stream => (subject.dearest_push, Streaming::BYTES), _ => (0, 0) };
                // The caller's stack holds the answer.
                let bytes = bytes + size_of::<Result<Option<Prediction>, Error>>();
                Frame::new(uart, wire::COSTS).words([
                    push,
                    testing.stack_bytes,
                    bytes as u32,
                    size_of::<Predictor>() as u32,
                ]);
            }
            _ => Frame::new(uart, wire::FAILURE).text("a request was damaged on its way"),
        }
    }
}

/// Waits for a request: its first word, and the rest.
fn receive<'a>(uart: &mut Uart, rest: &'a mut [u32]) -> (u32, &'a [u32]) {
    let mut receiver = Receiver::default();
    loop {
        if let Some((kind, len)) = receiver.push(uart.read(), rest) {
            return (kind, &rest[..len]);
        }
    }
}

fn reply(uart: &mut Uart, answer: &Prediction, cost: Cost, event: &[u32]) {
    let words = wire::answer_words(answer).chain(event.iter().copied());
    Frame::new(uart, wire::ANSWER).words([cost.ticks, cost.stack_bytes]).words(words);
}

#[cfg(not(stream))]
struct Rows<'a>(&'a mut Predictor);

#[cfg(not(stream))]
impl Rows<'_> {
    fn answer<R: Reading>(&mut self, uart: &mut Uart, row: &[R]) -> Result<(), Error> {
        let row =
            row.try_into().or(Err(Error::FeatureCount { expected: FEATURES, got: row.len() }))?;
        let predictor = &mut *self.0;
        let (answer, cost) = measure(move || predictor.run(row));
        answer.map(|answer| reply(uart, &answer, cost, &[]))
    }
}

/// Samples go through the inbox, which takes a little more than a stream of both time and RAM.
#[cfg(stream)]
struct Streaming<'a> {
    sampler: Sampler<'a>,
    listener: Listener<'a>,
    #[cfg(events)]
    events: Events,
    /// The samples since the inbox was last empty.
    samples: usize,
    /// The hop so far.
    hop: Cost,
    /// The ticks that reading the counter takes, and the most of a push.
    overhead: u32,
    dearest_push: u32,
}

#[cfg(stream)]
impl<'a> Streaming<'a> {
    const BYTES: usize = size_of::<(Inbox, Sampler, Listener)>()
        + cfg_select! { events => size_of::<Events>(), _ => 0 };

    fn new((sampler, listener): (Sampler<'a>, Listener<'a>)) -> Self {
        let (hop, overhead) = (Cost::default(), measure(|| ()).1.ticks);
        Self {
            sampler,
            listener,
            #[cfg(events)]
            events: Events::empty(),
            samples: 0,
            hop,
            overhead,
            dearest_push: 0,
        }
    }

    fn restart(&mut self) {
        self.sampler.reset();
        #[cfg(events)]
        self.events.reset();
        (self.samples, self.hop) = (0, Cost::default());
    }

    /// Takes samples up to the one that completes a window, and replies once.
    fn answer<R: Reading>(&mut self, uart: &mut Uart, readings: &[R]) -> Result<(), Error> {
        for sample in readings.as_chunks().0 {
            // A handler keeps the outcome in a register, so it is not charged for storing an error.
            let sampler = &mut self.sampler;
            let (ended, mut push) = measure(move || sampler.push(sample).ok());
            push.ticks = push.ticks.saturating_sub(self.overhead);
            (self.samples, self.dearest_push) =
                (self.samples + 1, self.dearest_push.max(push.ticks));
            // The first window's hop is its last samples.
            if self.samples + HOP > WINDOW {
                self.hop.add(push);
            }
            if ended.ok_or(Error::NonFinite { index: 0 })? {
                let (listener, mut hop) = (&mut self.listener, core::mem::take(&mut self.hop));
                let (answer, poll) = measure(move || listener.poll());
                let Some(answer) = answer? else { break };
                hop.add(poll);
                #[cfg(events)]
                let event = {
                    let (event, decoding) = measure(|| self.events.push(&answer));
                    hop.add(decoding);
                    let (class, sure) =
                        event.map_or((u32::MAX, 0), |(class, sure)| (class as u32, sure));
                    [self.samples as u32 - 1, class, sure.into()]
                };
                reply(uart, &answer, hop, cfg_select! { events => &event, _ => &[] });
                return Ok(());
            }
        }
        Frame::new(uart, wire::PENDING);
        Ok(())
    }
}
