//! The least that answers `tinytwin verify`. Unlike `harness`, it measures nothing.
#![no_std]
#![no_main]

use tinytwin_firmware::board::{self, STREAM_READINGS};
use tinytwin_firmware::{say, slot};
use tinytwin_runtime::{Error, Responder};

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    say!(uart, "{error}");
    board::halt()
}

fn run(uart: &mut board::Uart) -> Result<core::convert::Infallible, Error> {
    let mut work = [0; 512];
    let model = slot::load(&mut work, |_| ())?;
    let mut responder = Responder::<64, STREAM_READINGS, 16>::new(&model)?;
    loop {
        responder.receive(uart.read(), &mut work, |byte| uart.write(byte));
    }
}
