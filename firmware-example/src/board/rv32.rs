//! QEMU's `virt` machine: a 16550 UART behind a platform-level interrupt controller.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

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

// The low and the high word of each. The time counts at 10 MHz.
const TIME: [Register; 2] = [Register::at(0x0200_BFF8), Register::at(0x0200_BFFC)];
const ALARM: [Register; 2] = [Register::at(0x0200_4000), Register::at(0x0200_4004)];
static PERIOD: AtomicU32 = AtomicU32::new(0);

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

pub fn start_timer(hertz: u32) {
    PERIOD.store(10_000_000 / hertz, Relaxed);
    ring_after(TIME);
    // SAFETY: only the timer may interrupt, and this firmware has no critical section to break.
    unsafe { asm!("csrw mie, {}", "csrsi mstatus, 8", in(reg) 1 << 7, options(nostack)) };
}

pub fn acknowledge_timer() {
    ring_after(ALARM);
}

fn ring_after([low, high]: [Register; 2]) {
    let next =
        (u64::from(high.get()) << 32 | u64::from(low.get())) + u64::from(PERIOD.load(Relaxed));
    ALARM[1].set((next >> 32) as u32);
    ALARM[0].set(next as u32);
}

pub fn mask_interrupts() {
    // SAFETY: no memory is safe only because a handler runs.
    unsafe { asm!("csrci mstatus, 8", options(nostack)) };
}
