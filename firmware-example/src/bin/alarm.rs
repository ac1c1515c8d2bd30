//! Raises an alarm when a stream of raw samples stops being normal, and says why. The samples come one
//! a line at the UART. It needs a model of windows, trained with `--task anomaly`.
#![no_std]
#![no_main]

use tinytwin_firmware::board::{self, Uart};
use tinytwin_firmware::{say, slot, text};
use tinytwin_runtime::{Alarm, Error, Prediction, Stream};

/// One odd window is often a knock.
const IN_A_ROW: u16 = 3;

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    say!(uart, "error: {error}");
    board::halt()
}

fn run(uart: &mut Uart) -> Result<core::convert::Infallible, Error> {
    // `tinytwin inspect` prints both lengths for a model.
    let mut work = [0; 768];
    let model = slot::load(&mut work, |why| say!(uart, "using the built-in model: {why}"))?;
    let mut stream = Stream::<1536>::new(&model)?;
    let (mut alarm, mut was_on) = (Alarm::new(Prediction::THRESHOLD, IN_A_ROW), false);
    say!(uart, "model {:08x} is ready for samples", model.checksum());

    let mut buffer = [0.0; 32];
    loop {
        let sample = text::read_numbers(uart, &mut buffer).unwrap_or_default();
        match stream.push(sample, &mut work) {
            Ok(None) => {}
            Ok(Some(answer)) => {
                let is_on = alarm.push(&answer);
                match (core::mem::replace(&mut was_on, is_on), model.cause(&answer)) {
                    (false, Some(cause)) if is_on => say!(uart, "alarm: {cause:?}"),
                    (true, _) if !is_on => say!(uart, "normal again"),
                    _ => {}
                }
            }
            // A sensor that gives no reading is not a healthy one.
            Err(error) => {
                let is_on = alarm.push_missing();
                say!(uart, "{}: {error}", if is_on && !was_on { "alarm" } else { "error" });
                was_on = is_on;
            }
        }
    }
}
