//! QEMU's `virt` machine: a 16550 UART behind a platform-level interrupt controller.

use super::{Register, asm};

/// RAM that the harness may fill.
pub const SPARE_WORDS: usize = 64 * 1024;
/// The longest window that the harness takes, in readings.
pub const STREAM_READINGS: usize = 16_384;

const DATA: Register<u8> = Register::at(0x1000_0000);
const ENABLE_INTERRUPTS: Register<u8> = Register::at(0x1000_0001);
const STATUS: Register<u8> = Register::at(0x1000_0005);
const RX_READY: u8 = 1;
const TX_EMPTY: u8 = 1 << 5;

const UART_INTERRUPT: usize = 10;
const PRIORITY: Register = Register::at(0x0C00_0000 + 4 * UART_INTERRUPT);
const ENABLE: Register = Register::at(0x0C00_2000);
const CLAIM: Register = Register::at(0x0C20_0004);

pub fn start() {
    PRIORITY.set(1);
    ENABLE.set(1 << UART_INTERRUPT);
    ENABLE_INTERRUPTS.set(RX_READY);
    // SAFETY: external interrupts may end a `wfi`; `mstatus` still keeps them from trapping.
    unsafe { asm!("csrs mie, {}", in(reg) 1 << 11, options(nostack)) };
}

pub fn receive() -> Option<u8> {
    CLAIM.set(CLAIM.get());
    (STATUS.get() & RX_READY != 0).then(|| DATA.get())
}

pub fn send(byte: u8) {
    while STATUS.get() & TX_EMPTY == 0 {}
    DATA.set(byte);
}

/// Counts instructions.
#[inline(always)]
pub fn ticks() -> u32 {
    let count;
    // SAFETY: reading the counter changes no state.
    unsafe { asm!("csrr {}, minstret", out(reg) count, options(nostack)) };
    count
}
