//! The Arm MPS2 with the AN386 image: a Cortex-M4F with CMSDK peripherals.

pub use super::nvic::mask_interrupts;
use super::{Register, nvic};

/// RAM that the harness may fill.
pub const SPARE_WORDS: usize = 64 * 1024;
/// The longest window that the harness takes, in readings.
pub const STREAM_READINGS: usize = 16_384;

const UART_INTERRUPT: u32 = 0;
const DATA: Register = Register::at(0x4000_4000);
const STATE: Register = Register::at(0x4000_4004);
const CONTROL: Register = Register::at(0x4000_4008);
const CLEAR_INTERRUPT: Register = Register::at(0x4000_400C);
const BAUD_DIVIDER: Register = Register::at(0x4000_4010);
const TX: u32 = 1;
const RX: u32 = 2;
const RX_INTERRUPTS: u32 = 8;

const TIMER_CONTROL: Register = Register::at(0x4000_0000);
const TIMER_VALUE: Register = Register::at(0x4000_0004);
const TIMER_RELOAD: Register = Register::at(0x4000_0008);

// The second timer.
const ALARM_INTERRUPT: u32 = 9;
const ALARM_CONTROL: Register = Register::at(0x4000_1000);
const ALARM_RELOAD: Register = Register::at(0x4000_1008);
const ALARM_CLEAR_INTERRUPT: Register = Register::at(0x4000_100C);

pub fn start() {
    BAUD_DIVIDER.set(25_000_000 / 115_200);
    nvic::wake_on(UART_INTERRUPT);
    CONTROL.set(TX | RX | RX_INTERRUPTS);
    TIMER_RELOAD.set(u32::MAX);
    TIMER_CONTROL.set(1);
}

pub fn receive() -> Option<u8> {
    CLEAR_INTERRUPT.set(RX);
    nvic::unpend(UART_INTERRUPT);
    (STATE.get() & RX != 0).then(|| DATA.get() as u8)
}

pub fn send(byte: u8) {
    while STATE.get() & TX != 0 {}
    DATA.set(byte.into());
}

/// Counts up at 25 MHz.
#[inline(always)]
pub fn ticks() -> u32 {
    !TIMER_VALUE.get()
}

pub fn start_timer(hertz: u32) {
    ALARM_RELOAD.set(25_000_000 / hertz - 1);
    ALARM_CONTROL.set(1 << 3 | 1); // interrupt, count
    nvic::handle_only(ALARM_INTERRUPT);
}

pub fn acknowledge_timer() {
    ALARM_CLEAR_INTERRUPT.set(1);
}
