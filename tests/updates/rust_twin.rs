//! The Rust runtime's slots, over the simulated flash.

use std::cell::Cell;

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use tinytwin_runtime::{Fit, Guard, Heard, Memory, Slots, Store, Updater};

use crate::firmware::{FLASH, Firmware, Means, Outcome, PIECE_LEN};

thread_local! {
    /// Whether a read has faulted, while there is a handler for that.
    static FAULTED: Cell<Option<bool>> = const { Cell::new(None) };
}

const GUARD: Guard = Guard::new(|read| {
    FAULTED.set(Some(false));
    read();
    FAULTED.take() == Some(false)
});

struct Driver<const WRITE: usize, const SECTOR: usize>;

impl<const WRITE: usize, const SECTOR: usize> ErrorType for Driver<WRITE, SECTOR> {
    type Error = NorFlashErrorKind;
}

impl<const WRITE: usize, const SECTOR: usize> ReadNorFlash for Driver<WRITE, SECTOR> {
    const READ_SIZE: usize = WRITE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(view(offset, bytes.len()));
        Ok(())
    }

    fn capacity(&self) -> usize {
        FLASH.with_borrow(|flash| flash.bytes().len())
    }
}

impl<const WRITE: usize, const SECTOR: usize> NorFlash for Driver<WRITE, SECTOR> {
    const WRITE_SIZE: usize = WRITE;
    const ERASE_SIZE: usize = SECTOR;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        assert_eq!((to - from) as usize, SECTOR);
        let is_done = FLASH.with_borrow_mut(|flash| flash.erase(from as usize));
        is_done.then_some(()).ok_or(NorFlashErrorKind::Other)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        let is_done = FLASH.with_borrow_mut(|flash| flash.write(offset as usize, bytes));
        is_done.then_some(()).ok_or(NorFlashErrorKind::Other)
    }
}

pub fn view(offset: u32, len: usize) -> &'static [u8] {
    if FLASH.with_borrow(|flash| flash.faults(offset, len)) {
        FAULTED.replace(Some(true)).expect("a torn word was read with no guard");
    }
    // SAFETY: no test keeps a model, so each view ends before the flash next changes.
    FLASH.with_borrow(|flash| unsafe {
        &*std::ptr::from_ref(&flash.bytes()[offset as usize..][..len])
    })
}

struct Device<F, const UNIT: usize> {
    slots: Slots<F, UNIT>,
    range: std::ops::Range<u32>,
    updater: Updater<{ PIECE_LEN / 4 + 1 }>,
    copy: Option<Vec<u32>>,
    work: Vec<i32>,
}

fn memory(copy: &mut Option<Vec<u32>>) -> Memory<'_> {
    copy.as_deref_mut().map_or(Memory::Mapped(view), Memory::Buffer)
}

impl<F: NorFlash, const UNIT: usize> Firmware for Device<F, UNIT> {
    fn load(&mut self) -> Outcome<u32> {
        Ok(self.slots.load(memory(&mut self.copy), &mut self.work)?.checksum())
    }

    fn begin(&mut self, len: usize) -> Outcome {
        self.slots.begin(len)
    }

    fn write(&mut self, piece: &[u8]) -> Outcome {
        self.slots.write(piece)
    }

    fn finish(&mut self) -> Outcome {
        self.slots.finish(memory(&mut self.copy), &mut self.work)
    }

    fn save(&mut self, bytes: &[u8]) -> Outcome {
        Store::<_, UNIT>::guarded(self.slots.flash(), self.range.clone(), GUARD)?.save(bytes)
    }

    fn saved(&mut self) -> Option<Vec<u8>> {
        let mut store =
            Store::<_, UNIT>::guarded(self.slots.flash(), self.range.clone(), GUARD).unwrap();
        store.load(memory(&mut self.copy)).ok().map(Vec::from)
    }

    fn receive(&mut self, byte: u8, output: &mut Vec<u8>) -> Heard {
        let (Self { slots, updater, copy, work, .. }, mut send) = (self, |byte| output.push(byte));
        let heard = updater.receive(byte, slots, memory(copy), work, &mut send);
        if heard == Heard::Other {
            updater.pass_on(send);
        }
        heard
    }
}

/// The most bytes of a model that is copied to RAM.
pub const COPY_LEN: usize = 2048;

pub fn start(means: Means, copies: bool) -> Outcome<Box<dyn Firmware>> {
    let geometry = FLASH.with_borrow(|flash| flash.geometry);
    match (geometry.write, geometry.sector, geometry.unit) {
        (1, 64, 16) => start_with::<1, 64, 16>(means, copies),
        (4, 128, 16) => start_with::<4, 128, 16>(means, copies),
        (8, 256, 32) => start_with::<8, 256, 32>(means, copies),
        (32, 1024, 64) => start_with::<32, 1024, 64>(means, copies),
        (256, 4096, 256) => start_with::<256, 4096, 256>(means, copies),
        _ => panic!("no driver for {geometry:?}"),
    }
}

fn start_with<const WRITE: usize, const SECTOR: usize, const UNIT: usize>(
    means: Means,
    copies: bool,
) -> Outcome<Box<dyn Firmware>> {
    let Means { work, readings, stream, classes, declines } = means;
    let fit = if stream == 0 { Fit::rows(readings) } else { Fit::samples(readings, stream) };
    let fit = if classes == 0 { fit } else { fit.classes(classes) };
    let fit = if declines { fit.only(|_| false) } else { fit };
    let range = FLASH.with_borrow(|flash| flash.geometry.range());
    let range = range.start as u32..range.end as u32;
    let slots = Slots::<_, UNIT>::guarded(Driver::<WRITE, SECTOR>, range.clone(), fit, GUARD)?;
    let (copy, work) = (copies.then(|| vec![0; COPY_LEN / 4]), vec![0; work]);
    Ok(Box::new(Device { slots, range, updater: Updater::default(), copy, work }))
}
