//! Updates, over a flash whose every answer the optimiser cannot see.

use core::hint::black_box;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use tinytwin_runtime::{Fit, Guard, Memory, Slots, Store, Updater};

struct Opaque;

fn outcome(arguments: impl Sized) -> Result<(), NorFlashErrorKind> {
    black_box(arguments);
    black_box(Ok(()))
}

impl ErrorType for Opaque {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Opaque {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        outcome((offset, bytes))
    }

    fn capacity(&self) -> usize {
        black_box(0)
    }
}

impl NorFlash for Opaque {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = 2048;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        outcome((from, to))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        outcome((offset, bytes))
    }
}

pub fn everything(work: &mut [i32]) {
    let memory = || black_box(Memory::Buffer(&mut []));
    let guard = black_box(Guard::NEEDLESS);
    if let Ok(store) = black_box(&mut Store::<_, 32>::guarded(Opaque, black_box(0..0), guard)) {
        black_box(&(store.save(black_box(&[])), store.load(memory())));
    }
    let mut slots =
        Slots::<_, 32>::guarded(Opaque, black_box(0..0), black_box(Fit::rows(0)), guard);
    let Ok(slots) = black_box(&mut slots) else { return };
    black_box(&slots.load(memory(), work));
    black_box(&black_box(&mut *slots).begin(black_box(0)));
    black_box(&black_box(&mut *slots).write(black_box(&[])));
    black_box(&black_box(&mut *slots).finish(memory(), work));
    let mut updater = Updater::<16>::default();
    let send = |byte| _ = black_box(byte);
    black_box(black_box(&mut updater).receive(
        black_box(0),
        black_box(slots),
        memory(),
        work,
        send,
    ));
    black_box(&updater).pass_on(send);
}
