//! The flash that holds models, as `embedded-storage` sees it.

use core::ops::Range;

use cortex_m::interrupt;
use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use rp2040_flash::flash::{flash_range_erase, flash_range_program};

const BASE: u32 = 0x1000_0000;
const PAGE: usize = 256;
pub const SLOTS: Range<u32> = 0x4_0000..0x5_0000;

/// New firmware empties the slots, so that its own model runs.
#[unsafe(link_section = ".slots")]
#[used]
static EMPTY: [u8; (SLOTS.end - SLOTS.start) as usize] = [0; _];

pub struct Flash;

pub fn view(offset: u32, len: usize) -> &'static [u8] {
    // SAFETY: the flash is mapped, and `Slots` keeps no view of the slot that it writes.
    unsafe { core::slice::from_raw_parts((BASE + offset) as *const u8, len) }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(view(offset, bytes.len()));
        Ok(())
    }

    fn capacity(&self) -> usize {
        SLOTS.end as usize
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = PAGE;
    const ERASE_SIZE: usize = 4096;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        // SAFETY: nothing runs from flash meanwhile, since interrupts are off and the second core sleeps.
        interrupt::free(|_| unsafe { flash_range_erase(from, to - from, true) });
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        // SAFETY: as above, and `Slots` writes from RAM.
        interrupt::free(|_| unsafe { flash_range_program(offset, bytes, true) });
        Ok(())
    }
}
