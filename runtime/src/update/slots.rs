//! Two slots: a model runs from one while the next is written to the other.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::seal::{self, Seal};
use super::{Fit, Memory, Room, UpdateError};
use crate::Aligned;
use crate::model::Model;

/// Keeps a model in flash, and replaces it so that a power cut at any moment leaves the old model or
/// the new one. An update never touches the slot of the model that [`load`](Self::load) last gave.
///
/// `UNIT` bytes are written at a time. It is at least 16, a multiple of the flash's read and write
/// sizes, and divides its erase size; anything else does not compile.
///
/// ```
/// use embedded_storage::nor_flash::NorFlash;
/// use tinytwin_runtime::{Fit, Memory, Slots, UpdateError};
///
/// fn replace(flash: impl NorFlash, file: &[u8]) -> Result<(), UpdateError> {
///     let (mut copy, mut work) = ([0; 1024], [0; 128]);
///     let mut slots = Slots::<_, 256>::new(flash, 0x3_0000..0x4_0000, Fit::rows(4))?;
///     if let Err(reason) = slots.load(Memory::Buffer(&mut copy), &mut work) {
///         println!("using the built-in model: {reason}");
///     }
///     slots.begin(file.len())?;
///     file.chunks(20).try_for_each(|piece| slots.write(piece))?;
///     slots.finish(Memory::Buffer(&mut copy), &mut work)
/// }
/// ```
pub struct Slots<F, const UNIT: usize> {
    flash: F,
    start: u32,
    /// The bytes of one slot.
    size: u32,
    fit: Fit,
    /// Unknown until the first `load`.
    spare: Option<Spare>,
    /// The checksum of the model that `load` gave.
    running: Option<u32>,
    state: State,
    unit: Aligned<[u8; UNIT]>,
}

/// Where the next update goes.
#[derive(Clone, Copy)]
struct Spare {
    start: u32,
    sequence: u32,
}

#[derive(Clone, Copy)]
enum State {
    Idle,
    Receiving { received: u32, len: u32 },
    Sealed { checksum: u32 },
}

impl<F: NorFlash, const UNIT: usize> Slots<F, UNIT> {
    const SECTOR: u32 = F::ERASE_SIZE as u32;

    /// Each half of `range`, which is in the flash's own offsets, is a slot of whole sectors.
    pub fn new(flash: F, range: Range<u32>, fit: Fit) -> Result<Self, UpdateError> {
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
        let (size, unit) = (both / 2, Aligned([0; UNIT]));
        Ok(Self { flash, start, size, fit, spare: None, running: None, state: State::Idle, unit })
    }

    /// The newest model that passes every check, or else why the newest does not. Call it at boot,
    /// and again after an update, once the model that it gave before is out of use.
    /// It abandons an update that is under way.
    pub fn load<'a>(
        &mut self,
        mut memory: Memory<'a>,
        work: &mut [i32],
    ) -> Result<Model<'a>, UpdateError> {
        let [mut newer, mut older] =
            [self.start, self.start + self.size].map(|start| (start, self.seal(start)));
        if older.1.is_some_and(|second| newer.1.is_none_or(|first| second.is_after(first))) {
            (newer, older) = (older, newer);
        }
        let mut check = |(start, seal): (u32, Option<Seal>)| {
            let seal = seal.ok_or(UpdateError::Empty)?;
            let checksum = self.check(start, seal.len, memory.reborrow(), work)?;
            if checksum == seal.checksum { Ok(seal) } else { Err(UpdateError::Damaged) }
        };
        let (kept, spare, verdict) = match check(newer) {
            Err(_) if let Ok(seal) = check(older) => (older, newer, Ok(seal)),
            Err(UpdateError::Empty) => (older, newer, Err(UpdateError::Empty)),
            verdict => (newer, older, verdict),
        };
        let sequence = kept.1.map_or(0, |seal| seal.sequence).wrapping_add(1);
        self.spare = Some(Spare { start: spare.0, sequence });
        (self.running, self.state) = (verdict.ok().map(|seal| seal.checksum), State::Idle);
        Ok(Model::from_bytes(memory.view(&mut self.flash, kept.0, verdict?.len as usize)?)?)
    }

    /// The most bytes that a model may have.
    pub fn capacity(&self) -> usize {
        self.size as usize - UNIT
    }

    /// The checksum of the model that the next [`load`](Self::load) is due to give.
    pub fn checksum(&self) -> Option<u32> {
        match self.state {
            State::Sealed { checksum } => Some(checksum),
            _ => self.running,
        }
    }

    /// Starts an update of `len` bytes, in place of any other since the last [`load`](Self::load).
    /// It erases one sector.
    pub fn begin(&mut self, len: usize) -> Result<(), UpdateError> {
        let spare = self.spare.ok_or(UpdateError::OutOfOrder)?;
        UpdateError::unless_within(Room::Slot, len, self.capacity())?;
        self.state = State::Idle;
        self.erase(spare.start + self.size - Self::SECTOR)?;
        self.state = State::Receiving { received: 0, len: len as u32 };
        Ok(())
    }

    /// How many bytes the update that is under way has had, and how many it will have.
    pub fn progress(&self) -> Option<(usize, usize)> {
        let State::Receiving { received, len } = self.state else { return None };
        Some((received as usize, len as usize))
    }

    /// Takes the next piece, of any length, and erases each sector as it is reached.
    /// After an error, begin again.
    pub fn write(&mut self, piece: &[u8]) -> Result<(), UpdateError> {
        let (spare, mut received, len) = self.take_update()?;
        if piece.len() > (len - received) as usize {
            return Err(UpdateError::OutOfOrder);
        }
        for &byte in piece {
            let place = received as usize % UNIT;
            if place == 0 {
                self.unit.0.fill(0xFF);
            }
            self.unit.0.get_mut(place).into_iter().for_each(|slot| *slot = byte);
            let at = received - place as u32;
            received += 1;
            if place + 1 == UNIT || received == len {
                // `begin` erased the last sector.
                if at.is_multiple_of(Self::SECTOR) && at + Self::SECTOR < self.size {
                    self.erase(spare.start + at)?;
                }
                self.program(spare.start + at)?;
            }
        }
        self.state = State::Receiving { received, len };
        Ok(())
    }

    /// Checks the model as the flash holds it, runs its self-test, and only then seals the slot.
    /// From there on [`load`](Self::load) gives the new model.
    pub fn finish(&mut self, memory: Memory, work: &mut [i32]) -> Result<(), UpdateError> {
        let (Spare { start, sequence }, received, len) = self.take_update()?;
        if received != len {
            return Err(UpdateError::OutOfOrder);
        }
        let checksum = self.check(start, len, memory, work)?;
        let seal = Seal { sequence, len, checksum };
        self.unit.0.fill(0xFF);
        self.unit.0.last_chunk_mut().into_iter().for_each(|end| *end = seal.to_bytes());
        self.program(start + self.capacity() as u32)?;
        if self.seal(start) != Some(seal) {
            return Err(UpdateError::Flash);
        }
        self.state = State::Sealed { checksum };
        Ok(())
    }

    /// Gives the flash back.
    pub fn release(self) -> F {
        self.flash
    }

    /// Ends the update, so that a step which fails cannot be carried on from.
    fn take_update(&mut self) -> Result<(Spare, u32, u32), UpdateError> {
        let (Some(spare), State::Receiving { received, len }) = (self.spare, self.state) else {
            return Err(UpdateError::OutOfOrder);
        };
        self.state = State::Idle;
        Ok((spare, received, len))
    }

    /// A torn write may be unreadable, on flash that corrects errors.
    fn seal(&mut self, start: u32) -> Option<Seal> {
        self.flash.read(start + self.capacity() as u32, &mut self.unit.0).ok()?;
        let seal = Seal::from_bytes(*self.unit.0.last_chunk()?)?;
        (seal.len <= self.size - seal::LEN as u32).then_some(seal)
    }

    /// Returns the model's checksum.
    fn check(
        &mut self,
        start: u32,
        len: u32,
        memory: Memory,
        work: &mut [i32],
    ) -> Result<u32, UpdateError> {
        let model = Model::from_bytes(memory.view(&mut self.flash, start, len as usize)?)?;
        self.fit.check(&model, work)?;
        Ok(model.checksum())
    }

    fn erase(&mut self, at: u32) -> Result<(), UpdateError> {
        self.flash.erase(at, at + Self::SECTOR).map_err(|_| UpdateError::Flash)
    }

    fn program(&mut self, at: u32) -> Result<(), UpdateError> {
        self.flash.write(at, &self.unit.0).map_err(|_| UpdateError::Flash)
    }
}
