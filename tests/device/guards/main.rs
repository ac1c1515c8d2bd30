//! Saves twice, and prints what each guard then loads on a Cortex-M4. A word of RAM stands in for the ECC register.
#![no_std]
#![no_main]

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use tinytwin_firmware::board::{self, Flash};
use tinytwin_firmware::say;
use tinytwin_runtime::{Guard, Memory, Store, nmi_guard};

const ECC: usize = 0x2000_1000;
const ICSR: usize = 0xE000_ED04;

/// Reads from this offset on raise the non-maskable interrupt.
struct Torn(Flash, u32);

impl ErrorType for Torn {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Torn {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        for address in [ECC, ICSR].into_iter().filter(|_| offset >= self.1) {
            // SAFETY: nothing else uses that RAM, and the other is a register.
            unsafe { (address as *mut u32).write_volatile(1 << 31) };
        }
        self.0.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl NorFlash for Torn {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = Flash::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.0.erase(from, to)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0.write(offset, bytes)
    }
}

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    // SAFETY: `ECC` has the flag in its top bit, and no model is in use.
    let (nmi, flash) = (unsafe { nmi_guard!(ECC) }, || unsafe { Flash::new() });
    let store = |torn, guard| Store::<_, 16>::guarded(Torn(flash(), torn), 0..2048, guard).unwrap();
    ["old", "new"].iter().for_each(|text| store(2048, nmi).save(text.as_bytes()).unwrap());
    for (torn, guard) in [(1024, nmi), (2048, nmi), (2048, Guard::bus_fault())] {
        let bytes = store(torn, guard).load(Memory::Mapped(Flash::view)).unwrap();
        say!(uart, "{}", bytes.escape_ascii());
    }
    board::halt()
}
