//! The flash that `memory.x` sets aside for models, as `embedded-storage` sees it. A HAL has its own.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

use super::Register;

const SECTOR: usize = 1024;

/// Offsets count from the start of that part.
pub struct Flash {
    start: usize,
    len: usize,
}

impl Flash {
    /// # Safety
    ///
    /// No bytes that this erases or writes may be in use, as through [`view`](Self::view).
    pub unsafe fn new() -> Self {
        let range = crate::slot::addresses();
        Self { start: range.start, len: range.len() }
    }

    /// The bytes in place, or none if they are out of range.
    pub fn view(offset: u32, len: usize) -> &'static [u8] {
        let (range, offset) = (crate::slot::addresses(), offset as usize);
        if offset.saturating_add(len) > range.len() {
            return &[];
        }
        // SAFETY: the linker script reserves this range, and `new` answers for writes to it.
        unsafe { core::slice::from_raw_parts((range.start + offset) as *const u8, len) }
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        let addresses = self.start + offset as usize..;
        bytes.iter_mut().zip(addresses).for_each(|(byte, at)| *byte = Register::at(at).get());
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.len
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = SECTOR;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        (from..to).step_by(SECTOR).for_each(|offset| cells::erase(self.start + offset as usize));
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        let addresses = (self.start + offset as usize..).step_by(4);
        for (&word, address) in bytes.as_chunks().0.iter().zip(addresses) {
            cells::write(address, u32::from_le_bytes(word));
        }
        Ok(())
    }
}

/// The nRF51's flash controller.
#[cfg(board = "m0")]
mod cells {
    use super::Register;

    const READY: Register = Register::at(0x4001_E400);
    const CONFIG: Register = Register::at(0x4001_E504);
    const ERASE_PAGE: Register = Register::at(0x4001_E508);
    const READ_ONLY: u32 = 0;
    const WRITABLE: u32 = 1;
    const ERASABLE: u32 = 2;

    fn store(mode: u32, place: Register, word: u32) {
        CONFIG.set(mode);
        while READY.get() == 0 {}
        place.set(word);
        while READY.get() == 0 {}
        CONFIG.set(READ_ONLY);
    }

    pub fn erase(address: usize) {
        store(ERASABLE, ERASE_PAGE, address as u32);
    }

    pub fn write(address: usize, word: u32) {
        store(WRITABLE, Register::at(address), word);
    }
}

/// RAM stands in for flash.
#[cfg(not(board = "m0"))]
mod cells {
    use super::{Register, SECTOR};

    pub fn erase(address: usize) {
        (address..address + SECTOR).step_by(4).for_each(|at| Register::at(at).set(u32::MAX));
    }

    pub fn write(address: usize, word: u32) {
        let cell = Register::<u32>::at(address);
        cell.set(cell.get() & word);
    }
}
