//! Lines typed at the UART. Their numbers stand in for a sensor in the examples.

use crate::board::{self, END_OF_INPUT, Uart};

/// Reads one line that is not empty. `None` if it is not text, or is longer than `line`.
pub fn read_line<'a>(uart: &mut Uart, line: &'a mut [u8]) -> Option<&'a str> {
    let mut len = 0;
    loop {
        match (uart.read(), line.get_mut(len)) {
            (END_OF_INPUT, _) => board::restart(),
            (b'\r' | b'\n', _) if len == 0 => continue,
            (b'\r' | b'\n', _) => break,
            (byte, Some(place)) => *place = byte,
            (_, None) => {}
        }
        len += 1;
    }
    core::str::from_utf8(line.get(..len)?).ok()
}

/// The numbers of a line, separated by commas or spaces. `None` if it holds anything else, or more
/// numbers than fit.
pub fn numbers<'a>(line: &str, numbers: &'a mut [f32]) -> Option<&'a [f32]> {
    let mut count = 0;
    for cell in line.split([',', ' ', '\t']).filter(|cell| !cell.is_empty()) {
        *numbers.get_mut(count)? = cell.parse().ok()?;
        count += 1;
    }
    numbers.get(..count)
}

/// Reads one line of [`numbers`].
pub fn read_numbers<'a>(uart: &mut Uart, buffer: &'a mut [f32]) -> Option<&'a [f32]> {
    numbers(read_line(uart, &mut [0; 1024])?, buffer)
}
