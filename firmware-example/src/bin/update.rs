//! Takes models from `tinytwin send`, and answers `tinytwin verify` with the newest. They must have the
//! inputs of the built-in model, which runs until the first arrives.
#![no_std]
#![no_main]

use core::convert::Infallible;

use embedded_storage::nor_flash::ReadNorFlash;
use tinytwin_firmware::board::{self, Flash, STREAM_READINGS};
use tinytwin_firmware::{say, slot};
use tinytwin_runtime::{Fit, Heard, Memory, Model, Responder, Slots, UpdateError, Updater};

const READINGS: usize = 64;
const CLASSES: usize = 16;
const IN_PLACE: Memory = Memory::Mapped(Flash::view);

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    say!(uart, "{error}");
    board::halt()
}

fn run(uart: &mut board::Uart) -> Result<Infallible, UpdateError> {
    let mut work = [0; 512];
    let built_in = Model::from_bytes(slot::BUILT_IN)?;
    let fit = match built_in.window() {
        Some(window) => Fit::samples(window.channels(), STREAM_READINGS),
        None => Fit::rows(built_in.input_len()),
    };
    // SAFETY: `Slots` spares the model that it last loaded, and each is dropped before the next load.
    let flash = unsafe { Flash::new() };
    let range = 0..flash.capacity() as u32;
    let mut slots = Slots::<_, 16>::new(flash, range, fit.classes(CLASSES).built_in(&built_in))?;
    let mut updater = Updater::<READINGS>::default();
    loop {
        let model = slots.load(IN_PLACE, &mut work).unwrap_or_else(|reason| {
            say!(uart, "using the built-in model: {reason}");
            built_in
        });
        let mut responder = Responder::<READINGS, STREAM_READINGS, CLASSES>::new(&model)?;
        loop {
            let byte = uart.read();
            let mut send = |byte| uart.write(byte);
            match updater.receive(byte, &mut slots, IN_PLACE, &mut work, &mut send) {
                Heard::Nothing => {}
                Heard::Update => break,
                Heard::Other => {
                    updater.pass_on(|byte| responder.receive(byte, &mut work, &mut send))
                }
            }
        }
    }
}
