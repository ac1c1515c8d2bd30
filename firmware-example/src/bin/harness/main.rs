//! The device's half of `tinytwin verify`: it answers rows, and says what each answer cost.
#![no_std]
#![no_main]

mod fence;
mod meter;
#[cfg(feature = "events")]
mod spotting;
#[cfg(feature = "window")]
mod streaming;
#[cfg(feature = "every-type")]
mod types;

use bytemuck::cast_slice;
use fence::Fence;
use meter::{Cost, measure};
#[cfg(feature = "window")]
use streaming::Streaming;
use tinytwin_firmware::board::{self, Uart};
use tinytwin_firmware::slot;
use tinytwin_runtime::internal::wire;
use tinytwin_runtime::internal::wire::Frame;
use tinytwin_runtime::internal::wire::Receiver;
use tinytwin_runtime::{Error, Model, Prediction, Reading};

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let mut memory = [0; Fence::WORDS + board::SPARE_WORDS];
    let Err(error) = run(&mut uart, &mut memory);
    loop {
        receive(&mut uart, &mut []);
        Frame::new(&mut uart, wire::FAILURE).text(error);
    }
}

fn run(uart: &mut Uart, memory: &mut [i32]) -> Result<core::convert::Infallible, Error> {
    let mut refusal = None;
    let model = slot::load(&mut memory[Fence::WORDS..], |reason| refusal = Some(reason))?;
    let bytes = model.as_bytes();
    let (_, loading) = measure(|| Model::from_bytes(bytes));

    // Exactly what the model asks for, so that a `work_len` too small would show.
    let (fence, work, inbox) = Fence::around(model.work_len(), memory);
    let capacity = inbox.len() as u32;
    let (_, testing) = measure(|| model.self_test(work));
    #[cfg(feature = "window")]
    let samples = &mut streaming::Memory::default();
    // Each move of a stream would take its size again in stack, so it stays where it is made.
    #[cfg(feature = "window")]
    let mut stream = Streaming::new(&model, samples, measure(|| ()).1.ticks);
    let mut classifier = Classifier {
        model: &model,
        #[cfg(feature = "window")]
        stream: stream.as_mut().map_err(|error| *error)?,
        #[cfg(feature = "events")]
        events: spotting::Spotting::new(&model)?,
        work,
        fence,
    };
    loop {
        match receive(uart, bytemuck::cast_slice_mut(inbox)) {
            (wire::HELLO, []) => {
                let mut frame = Frame::new(uart, wire::IDENTITY);
                frame.words([wire::VERSION, model.checksum(), capacity]);
                frame.words([loading.ticks, loading.stack_bytes]);
                refusal.into_iter().for_each(|reason| frame.text(reason));
            }
            (wire::FLOATS, readings) => {
                classifier.answer::<f32>(uart, cast_slice(readings));
            }
            #[cfg(feature = "every-type")]
            (wire::INTEGERS, row) if !types::agree(&model, cast_slice(row), classifier.work) => {
                Frame::new(uart, wire::FAILURE).text("integer types give different answers");
            }
            (wire::INTEGERS, readings) => classifier.answer::<i32>(uart, cast_slice(readings)),
            (wire::RESTART, []) => {
                #[cfg(feature = "window")]
                classifier.stream.iter_mut().for_each(Streaming::reset);
                #[cfg(feature = "events")]
                classifier.events.iter_mut().for_each(spotting::Spotting::reset);
                Frame::new(uart, wire::PENDING);
            }
            (wire::ASK_COSTS, []) => {
                let (push, handle) = classifier.push_ticks_and_handle_bytes();
                Frame::new(uart, wire::COSTS).words([push, testing.stack_bytes, handle as u32]);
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

struct Classifier<'a, 'b> {
    model: &'a Model<'a>,
    #[cfg(feature = "window")]
    stream: &'b mut Option<Streaming<'a>>,
    #[cfg(feature = "events")]
    events: Option<spotting::Spotting>,
    work: &'b mut [i32],
    fence: Fence<'b>,
}

impl Classifier<'_, '_> {
    fn push_ticks_and_handle_bytes(&self) -> (u32, usize) {
        #[cfg(feature = "window")]
        if let Some(stream) = &self.stream {
            let bytes = stream.least_bytes();
            #[cfg(feature = "events")]
            let bytes = bytes + self.events.as_ref().map_or(0, |events| events.least_bytes);
            return (stream.dearest_push, bytes);
        }
        (0, size_of::<Model>())
    }

    /// Takes a row, or samples up to the one that completes a window, and replies once.
    fn answer<R: Reading>(&mut self, uart: &mut Uart, readings: &[R]) {
        #[cfg(feature = "window")]
        if let (Some(stream), Some(window)) = (&mut *self.stream, self.model.window()) {
            for sample in readings.chunks(window.channels()) {
                #[cfg(feature = "events")]
                self.events
                    .iter_mut()
                    .for_each(|events| events.samples = events.samples.wrapping_add(1));
                if let Some((result, cost)) = stream.push(sample, self.work) {
                    #[cfg(feature = "events")]
                    if let (Some(events), Ok(answer), mut cost) = (&mut self.events, &result, cost)
                    {
                        let event = events.push(answer, &mut cost);
                        return reply(uart, result, &event, cost, &self.fence);
                    }
                    return reply(uart, result, &[], cost, &self.fence);
                }
            }
            return drop(Frame::new(uart, wire::PENDING));
        }
        let (model, work) = (self.model, &mut *self.work);
        let (result, cost) = measure(move || model.predict(readings, work));
        reply(uart, result, &[], cost, &self.fence);
    }
}

fn reply(
    uart: &mut Uart,
    result: Result<Prediction, Error>,
    event: &[u32],
    cost: Cost,
    fence: &Fence,
) {
    match result {
        _ if !fence.is_intact() => {
            Frame::new(uart, wire::FAILURE).text("the runtime wrote outside its work buffer");
        }
        Ok(answer) => {
            Frame::new(uart, wire::ANSWER)
                .words([cost.ticks, cost.stack_bytes])
                .words(wire::answer_words(&answer))
                .words(event.iter().copied());
        }
        Err(error) => Frame::new(uart, wire::FAILURE).text(error),
    }
}
