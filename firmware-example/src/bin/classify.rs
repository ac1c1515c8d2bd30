//! Answers each line of readings typed at the UART. Copy this, and put your sensor in its place.
#![no_std]
#![no_main]

use tinytwin_firmware::{board, say, slot, text};

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    // `tinytwin inspect` prints the length that a model needs.
    let mut work = [0; 512];
    let loaded = slot::load(&mut work, |why| say!(uart, "using the built-in model: {why}"));
    let model = loaded.unwrap_or_else(|error| {
        say!(uart, "error: {error}");
        board::halt()
    });
    say!(uart, "model {:08x} is ready for {} readings a line", model.checksum(), model.input_len());

    let mut buffer = [0.0; 256];
    loop {
        let Some(readings) = text::read_numbers(&mut uart, &mut buffer) else {
            say!(uart, "error: not a line of numbers");
            continue;
        };
        match model.predict(readings, &mut work) {
            Ok(answer) if answer.unknown => say!(uart, "unknown"),
            Ok(answer) => match answer.value() {
                Some(value) => say!(uart, "{value}"),
                None => say!(uart, "{}", model.class_name(answer.class).unwrap_or("?")),
            },
            Err(error) => say!(uart, "error: {error}"),
        }
    }
}
