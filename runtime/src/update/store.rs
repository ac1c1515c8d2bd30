//! Two slots of flash, of which one holds the latest bytes while the next are written to the other.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::seal::{self, Seal};
use super::{Guard, Memory, Room, UpdateError};
use crate::Aligned;
use crate::wire::CRC;

/// Keeps bytes of any length in flash, such as a learner's block, so that a power cut at any moment leaves the old
/// ones or the new ones. It remembers nothing, so it may be made afresh around a `&mut` flash for each use.
///
/// `UNIT` bytes are written at a time. It is at least 16, a multiple of the flash's read and write
/// sizes, and divides its erase size; anything else does not compile.
pub struct Store<F, const UNIT: usize> {
    pub(super) flash: F,
    guard: Guard,
    start: u32,
    /// The bytes of one slot.
    size: u32,
    unit: Aligned<[u8; UNIT]>,
}

/// Where the next bytes go.
#[derive(Clone, Copy)]
pub(super) struct Spare {
    pub start: u32,
    pub sequence: u32,
}

/// A slot's start and its seal.
pub(super) type Sealed = (u32, Seal);

impl<F: NorFlash, const UNIT: usize> Store<F, UNIT> {
    const SECTOR: u32 = F::ERASE_SIZE as u32;

    /// Each half of `range`, which is in the flash's own offsets, is a slot of whole sectors.
    ///
    /// Flash that is written eight or more bytes at a time may fault on a torn word. For that, this does not compile:
    /// use [`guarded`](Self::guarded).
    ///
    /// ```compile_fail,E0080
    /// # use embedded_storage::nor_flash::*;
    /// # struct Flash<const WRITE_SIZE: usize>;
    /// # impl<const N: usize> ErrorType for Flash<N> { type Error = NorFlashErrorKind; }
    /// # impl<const N: usize> ReadNorFlash for Flash<N> {
    /// #     const READ_SIZE: usize = 1;
    /// #     fn read(&mut self, _: u32, _: &mut [u8]) -> Result<(), Self::Error> { Ok(()) }
    /// #     fn capacity(&self) -> usize { 0 }
    /// # }
    /// # impl<const N: usize> NorFlash for Flash<N> {
    /// #     const WRITE_SIZE: usize = N;
    /// #     const ERASE_SIZE: usize = 2048;
    /// #     fn erase(&mut self, _: u32, _: u32) -> Result<(), Self::Error> { Ok(()) }
    /// #     fn write(&mut self, _: u32, _: &[u8]) -> Result<(), Self::Error> { Ok(()) }
    /// # }
    /// let store = tinytwin_runtime::Store::<_, 16>::new(Flash::<8>, 0..4096);
    /// ```
    pub fn new(flash: F, range: Range<u32>) -> Result<Self, UpdateError> {
        const {
            assert!(
                F::WRITE_SIZE < 8,
                "this flash may fault on a torn word: call `guarded`, with a `Guard`"
            );
        }
        Self::guarded(flash, range, Guard::NEEDLESS)
    }

    /// The same for any flash.
    pub fn guarded(flash: F, range: Range<u32>, guard: Guard) -> Result<Self, UpdateError> {
        const {
            assert!(UNIT >= seal::LEN && F::ERASE_SIZE.is_multiple_of(UNIT));
            assert!(UNIT.is_multiple_of(F::WRITE_SIZE) && UNIT.is_multiple_of(F::READ_SIZE));
        }
        let Range { start, end } = range;
        let both = end.saturating_sub(start);
        let is_aligned =
            start.is_multiple_of(Self::SECTOR) && both.is_multiple_of(2 * Self::SECTOR);
        if both == 0 || !is_aligned || end as usize > flash.capacity() {
            return Err(UpdateError::Geometry);
        }
        Ok(Self { flash, guard, start, size: both / 2, unit: Aligned([0; UNIT]) })
    }

    /// The most bytes that it can keep. The last unit of a slot is the seal's.
    pub fn capacity(&self) -> usize {
        self.size as usize - UNIT
    }

    /// The bytes that were last saved in full.
    pub fn load<'a>(&mut self, memory: Memory<'a>) -> Result<&'a [u8], UpdateError> {
        let (start, seal) = self.choose(Self::crc).0?;
        memory.view(&mut self.flash, start, seal.len as usize)
    }

    /// Saves `bytes` beside the last ones, and returns once they have been read back. It erases each sector that they fill.
    pub fn save(&mut self, bytes: &[u8]) -> Result<(), UpdateError> {
        let (spare, len) = (self.choose(Self::crc).1, bytes.len() as u32);
        UpdateError::unless_within(Room::Slot, bytes.len(), self.capacity())?;
        self.unseal(spare)?;
        self.write(spare, 0..len, bytes)?;
        match self.crc(spare.start, len)? {
            checksum if checksum == CRC.checksum(bytes) => self.seal(spare, len, checksum),
            _ => Err(UpdateError::Flash),
        }
    }

    /// The newest slot whose seal has the `checksum` of its start and length, or else why the newest has not; and the other slot.
    pub(super) fn choose(
        &mut self,
        mut checksum: impl FnMut(&mut Self, u32, u32) -> Result<u32, UpdateError>,
    ) -> (Result<Sealed, UpdateError>, Spare) {
        let [mut newer, mut older] =
            [self.start, self.start + self.size].map(|start| (start, self.seal_of(start)));
        if older.1.is_some_and(|second| newer.1.is_none_or(|first| second.is_after(first))) {
            (newer, older) = (older, newer);
        }
        let mut check = |(start, seal): (u32, Option<Seal>)| {
            let seal = seal.ok_or(UpdateError::Empty)?;
            let is_tied = checksum(self, start, seal.len)? == seal.checksum;
            if is_tied { Ok((start, seal)) } else { Err(UpdateError::Damaged) }
        };
        let (kept, spare, verdict) = match check(newer) {
            Err(_) if let Ok(sealed) = check(older) => (older, newer, Ok(sealed)),
            Err(UpdateError::Empty) => (older, newer, Err(UpdateError::Empty)),
            verdict => (newer, older, verdict),
        };
        let sequence = kept.1.map_or(0, |seal| seal.sequence).wrapping_add(1);
        (verdict, Spare { start: spare.0, sequence })
    }

    /// The CRC-32 of the first bytes of a slot. Once it is known, they are safe to read.
    pub(super) fn crc(&mut self, start: u32, len: u32) -> Result<u32, UpdateError> {
        let mut digest = CRC.digest();
        for at in (0..len).step_by(UNIT) {
            let unit = self.read(start + at).ok_or(UpdateError::Flash)?;
            digest.update(unit.get(..(len - at) as usize).unwrap_or(unit));
        }
        Ok(digest.finalize())
    }

    /// Erases the sector with the seal.
    pub(super) fn unseal(&mut self, spare: Spare) -> Result<(), UpdateError> {
        self.erase(spare.start + self.size - Self::SECTOR)
    }

    /// Takes the next `piece` of the bytes that are still `due`, and erases each sector as it is reached.
    pub(super) fn write(
        &mut self,
        spare: Spare,
        due: Range<u32>,
        piece: &[u8],
    ) -> Result<(), UpdateError> {
        for (next, &byte) in due.clone().zip(piece) {
            let place = next as usize % UNIT;
            if place == 0 {
                self.unit.0.fill(0xFF);
            }
            self.unit.0.get_mut(place).into_iter().for_each(|slot| *slot = byte);
            if place + 1 == UNIT || next + 1 == due.end {
                let at = next - place as u32;
                // `unseal` erased the last sector.
                if at.is_multiple_of(Self::SECTOR) && at + Self::SECTOR < self.size {
                    self.erase(spare.start + at)?;
                }
                self.program(spare.start + at)?;
            }
        }
        Ok(())
    }

    pub(super) fn seal(
        &mut self,
        spare: Spare,
        len: u32,
        checksum: u32,
    ) -> Result<(), UpdateError> {
        let seal = Seal { sequence: spare.sequence, len, checksum };
        self.unit.0.fill(0xFF);
        self.unit.0.last_chunk_mut().into_iter().for_each(|end| *end = seal.to_bytes());
        self.program(spare.start + self.capacity() as u32)?;
        if self.seal_of(spare.start) == Some(seal) { Ok(()) } else { Err(UpdateError::Flash) }
    }

    fn seal_of(&mut self, start: u32) -> Option<Seal> {
        let seal = Seal::from_bytes(*self.read(start + self.capacity() as u32)?.last_chunk()?)?;
        (seal.len <= self.size - seal::LEN as u32).then_some(seal)
    }

    /// `None` for a unit that is torn, on flash that can tell.
    fn read(&mut self, at: u32) -> Option<&[u8; UNIT]> {
        let mut is_read = false;
        let is_whole =
            self.guard.0(&mut || is_read = self.flash.read(at, &mut self.unit.0).is_ok());
        (is_whole && is_read).then_some(&self.unit.0)
    }

    fn erase(&mut self, at: u32) -> Result<(), UpdateError> {
        self.flash.erase(at, at + Self::SECTOR).map_err(|_| UpdateError::Flash)
    }

    fn program(&mut self, at: u32) -> Result<(), UpdateError> {
        self.flash.write(at, &self.unit.0).map_err(|_| UpdateError::Flash)
    }
}
