//! A UART at 115,200 baud, a free-running counter and a timer. To port the firmware, add a file like
//! `m0.rs` and a memory map.

#[cfg_attr(board = "m0", path = "m0.rs")]
#[cfg_attr(board = "m4f", path = "m4f.rs")]
#[cfg_attr(board = "rv32", path = "rv32.rs")]
mod chip;
#[cfg(feature = "update")]
mod flash;
mod timer;

use core::arch::asm;
use core::fmt::{self, Write};

pub use chip::{SPARE_WORDS, STREAM_READINGS, ticks};
#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(feature = "update")]
pub use flash::Flash;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
pub use timer::with_timer;

/// The board's serial port.
pub struct Uart(());

/// Starts the UART and the counter.
pub fn start() -> Uart {
    chip::start();
    Uart(())
}

impl Uart {
    /// Sleeps until a byte arrives.
    pub fn read(&mut self) -> u8 {
        loop {
            match chip::receive() {
                Some(byte) => return byte,
                None => sleep(),
            }
        }
    }

    /// Sends one byte.
    pub fn write(&mut self, byte: u8) {
        chip::send(byte);
    }
}

impl tinytwin_runtime::internal::wire::Port for Uart {
    fn send(&mut self, byte: u8) {
        chip::send(byte);
    }
}

impl Write for Uart {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(chip::send);
        Ok(())
    }
}

/// Prints a line on the UART.
#[macro_export]
macro_rules! say {
    ($uart:expr, $($text:tt)*) => {{
        use core::fmt::Write as _;
        let _ = write!($uart, "{}\r\n", format_args!($($text)*));
    }};
}

/// Ctrl-D, which restarts the examples.
pub const END_OF_INPUT: u8 = 4;

/// Stops until Ctrl-D is typed.
pub fn halt() -> ! {
    while Uart(()).read() != END_OF_INPUT {}
    restart()
}

/// Resets the chip. With `-no-reboot`, that ends QEMU.
pub fn restart() -> ! {
    #[cfg(target_arch = "arm")]
    Register::at(0xE000_ED0C).set(0x05FA_0004u32); // AIRCR: its key, and SYSRESETREQ
    #[cfg(target_arch = "riscv32")]
    Register::at(0x0010_0000).set(0x7777u32); // the `virt` machine's test device
    loop {
        sleep();
    }
}

/// Waits for an interrupt. Outside [`with_timer`] they stay masked: one that is pending wakes the
/// core, and no handler runs.
pub fn sleep() {
    // SAFETY: waiting changes no state.
    unsafe { asm!("wfi", options(nostack)) };
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    say!(Uart(()), "{info}");
    halt()
}

/// A memory-mapped register. Only the chip's own file makes one, from its reference manual.
#[derive(Clone, Copy)]
struct Register<T = u32>(*mut T);

impl<T> Register<T> {
    const fn at(address: usize) -> Self {
        Self(address as *mut T)
    }

    fn get(self) -> T {
        // SAFETY: the address is a register of this chip.
        unsafe { self.0.read_volatile() }
    }

    fn set(self, value: T) {
        // SAFETY: the address is a register of this chip.
        unsafe { self.0.write_volatile(value) }
    }
}

/// The Cortex-M interrupt controller.
#[cfg(target_arch = "arm")]
mod nvic {
    use super::{Register, asm};

    pub fn mask_interrupts() {
        // SAFETY: no memory is safe only because a handler runs.
        unsafe { asm!("cpsid i", options(nostack)) };
    }

    pub fn wake_on(interrupt: u32) {
        mask_interrupts();
        Register::at(0xE000_E100).set(1u32 << interrupt);
    }

    /// Lets this interrupt's handler run, and no other's.
    pub fn handle_only(interrupt: u32) {
        Register::at(0xE000_E180).set(u32::MAX);
        wake_on(interrupt);
        // SAFETY: this firmware has no critical section to break.
        unsafe { asm!("cpsie i", options(nostack)) };
    }

    pub fn unpend(interrupt: u32) {
        Register::at(0xE000_E280).set(1u32 << interrupt);
    }
}
