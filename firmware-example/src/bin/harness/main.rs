//! The device's half of `tinytwin verify`: it answers rows, and says what each answer cost.
#![no_std]
#![no_main]

mod meter;
mod wire;

use meter::{Cost, measure};
use tinytwin_firmware::board::{self, Uart};
use tinytwin_firmware::slot;
use tinytwin_runtime::{Error, Model, Prediction, Reading};
use wire::Frame;

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let mut memory = [0; board::SPARE_WORDS];
    let mut refusal = None;
    let model = match slot::load(&mut memory, |reason| refusal = Some(reason)) {
        Ok(model) => model,
        Err(error) => loop {
            wire::receive(&mut uart, &mut memory);
            Frame::new(&mut uart, wire::FAILURE).text(error);
        },
    };
    let bytes = model.as_bytes();
    let (_, loading) = measure(|| Model::from_bytes(bytes));

    // Exactly what the model asks for, so that a `work_len` too small would show.
    let (work, inbox) = memory.split_at_mut(model.work_len());
    let capacity = inbox.len().saturating_sub(2) as u32;
    loop {
        match wire::receive(&mut uart, inbox) {
            Some([wire::HELLO]) => {
                let mut frame = Frame::new(&mut uart, wire::IDENTITY);
                frame.words([wire::VERSION, model.checksum(), capacity]);
                frame.words([loading.ticks, loading.stack_bytes]);
                refusal.into_iter().for_each(|reason| frame.text(reason));
            }
            Some([wire::FLOATS, readings @ ..]) => {
                predict::<f32>(&mut uart, &model, bytemuck::cast_slice(readings), work);
            }
            Some([wire::INTEGERS, readings @ ..]) => predict(&mut uart, &model, readings, work),
            Some([wire::RESTART]) => drop(Frame::new(&mut uart, wire::PENDING)),
            _ => Frame::new(&mut uart, wire::FAILURE).text("a request was damaged on its way"),
        }
    }
}

fn predict<R: Reading>(uart: &mut Uart, model: &Model, readings: &[R], work: &mut [i32]) {
    let (result, cost) = measure(move || model.predict(readings, work));
    reply(uart, result, cost);
}

fn reply(uart: &mut Uart, result: Result<Prediction, Error>, cost: Cost) {
    match result {
        Ok(answer) => {
            Frame::new(uart, wire::ANSWER)
                .words([cost.ticks, cost.stack_bytes, answer.class as u32, answer.unknown.into()])
                .words(answer.value().map(f32::to_bits))
                .words(answer.outputs().iter().map(|&output| output as u32))
                .words(answer.probabilities().map(u32::from));
        }
        Err(error) => Frame::new(uart, wire::FAILURE).text(error),
    }
}
