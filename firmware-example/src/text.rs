//! Numbers typed at the UART, which stand in for a sensor in the examples.

use crate::board::Uart;

/// Reads one line of numbers, separated by commas or spaces. `None` if the line holds anything
/// else, or more numbers than fit.
pub fn read_numbers<'a>(uart: &mut Uart, numbers: &'a mut [f32]) -> Option<&'a [f32]> {
    let mut line = [0; 1024];
    let mut len = 0;
    loop {
        match (uart.read(), line.get_mut(len)) {
            (b'\r' | b'\n', _) if len == 0 => continue,
            (b'\r' | b'\n', _) => break,
            (byte, Some(place)) => *place = byte,
            (_, None) => {}
        }
        len += 1;
    }
    let line = core::str::from_utf8(line.get(..len)?).ok()?;
    let mut count = 0;
    for cell in line.split([',', ' ', '\t']).filter(|cell| !cell.is_empty()) {
        *numbers.get_mut(count)? = cell.parse().ok()?;
        count += 1;
    }
    numbers.get(..count)
}
