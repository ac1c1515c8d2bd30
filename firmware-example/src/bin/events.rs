//! Prints each event in a stream of raw samples once. The samples come one a line at the UART. It
//! needs a model trained with `--task events`.
#![no_std]
#![no_main]

use tinytwin_firmware::board::{self, Uart};
use tinytwin_firmware::{say, slot, text};
use tinytwin_runtime::{Error, Events, Prediction, Stream};

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    say!(uart, "error: {error}");
    board::halt()
}

fn run(uart: &mut Uart) -> Result<core::convert::Infallible, Error> {
    // `tinytwin inspect` prints all three lengths for a model.
    let mut work = [0; 768];
    let model = slot::load(&mut work, |why| say!(uart, "using the built-in model: {why}"))?;
    let (mut stream, mut events) = (Stream::<1536>::new(&model)?, Events::<32>::new(&model)?);
    say!(uart, "model {:08x} is ready for samples", model.checksum());

    let mut buffer = [0.0; 32];
    loop {
        let sample = text::read_numbers(uart, &mut buffer).unwrap_or_default();
        match stream.push(sample, &mut work).map(|answer| events.push(&answer?)) {
            Ok(None) => {}
            Ok(Some(event)) => {
                let percent = 100 * u32::from(event.confidence) / u32::from(Prediction::CERTAIN);
                say!(uart, "{} ({percent}%)", model.class_name(event.class).unwrap_or("?"));
            }
            Err(error) => say!(uart, "error: {error}"),
        }
    }
}
