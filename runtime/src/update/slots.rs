//! Two slots: a model runs from one while the next is written to the other.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::store::Spare;
use super::{Fit, Guard, Memory, Room, Store, UpdateError};
use crate::model::Model;
use crate::wire::names_digest;

/// Keeps a model in flash, and replaces it so that a power cut at any moment leaves the old model or
/// the new one. An update never touches the slot of the model that [`load`](Self::load) last gave.
///
/// `UNIT` is as for a [`Store`].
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
    store: Store<F, UNIT>,
    fit: Fit,
    /// Unknown until the first `load`.
    spare: Option<Spare>,
    /// The checksum of the model that `load` gave.
    running: Option<u32>,
    /// The digest of the classes that the firmware now answers with, or 0.
    pub(super) names: u32,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Idle,
    Receiving { received: u32, len: u32 },
    Sealed { checksum: u32 },
}

impl<F: NorFlash, const UNIT: usize> Slots<F, UNIT> {
    /// Each half of `range`, which is in the flash's own offsets, is a slot of whole sectors.
    ///
    /// Flash that is written eight or more bytes at a time may fault on a torn word. For that, this does not compile:
    /// use [`guarded`](Self::guarded).
    pub fn new(flash: F, range: Range<u32>, fit: Fit) -> Result<Self, UpdateError> {
        Ok(Self::of(Store::new(flash, range)?, fit))
    }

    /// The same for any flash.
    pub fn guarded(
        flash: F,
        range: Range<u32>,
        fit: Fit,
        guard: Guard,
    ) -> Result<Self, UpdateError> {
        Ok(Self::of(Store::guarded(flash, range, guard)?, fit))
    }

    fn of(store: Store<F, UNIT>, fit: Fit) -> Self {
        Self { store, fit, spare: None, running: None, names: fit.names, state: State::Idle }
    }

    /// The newest model that passes every check, or else why the newest does not. Call it at boot,
    /// and again after an update, once the model that it gave before is out of use.
    /// It abandons an update that is under way.
    pub fn load<'a>(
        &mut self,
        mut memory: Memory<'a>,
        work: &mut [i32],
    ) -> Result<Model<'a>, UpdateError> {
        let fit = self.fit;
        let (verdict, spare) = self
            .store
            .choose(|store, start, len| check(store, fit, (start, len), memory.reborrow(), work));
        (self.spare, self.state, self.names) = (Some(spare), State::Idle, fit.names);
        self.running = verdict.ok().map(|(_, seal)| seal.checksum);
        let (start, seal) = verdict?;
        let model =
            Model::from_bytes(memory.view(&mut self.store.flash, start, seal.len as usize)?)?;
        self.names = names_digest(&model);
        Ok(model)
    }

    /// The most bytes that a model may have.
    pub fn capacity(&self) -> usize {
        self.store.capacity()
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
        self.store.unseal(spare)?;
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
        let (spare, received, len) = self.take_update()?;
        if piece.len() > (len - received) as usize {
            return Err(UpdateError::OutOfOrder);
        }
        self.store.write(spare, received..len, piece)?;
        self.state = State::Receiving { received: received + piece.len() as u32, len };
        Ok(())
    }

    /// Checks the model as the flash holds it, runs its self-test, and only then seals the slot.
    /// From there on [`load`](Self::load) gives the new model.
    pub fn finish(&mut self, memory: Memory, work: &mut [i32]) -> Result<(), UpdateError> {
        let (spare, received, len) = self.take_update()?;
        if received != len {
            return Err(UpdateError::OutOfOrder);
        }
        let checksum = check(&mut self.store, self.fit, (spare.start, len), memory, work)?;
        self.store.seal(spare, len, checksum)?;
        self.state = State::Sealed { checksum };
        Ok(())
    }

    /// Lends the flash, such as to a [`Store`] in another range.
    pub fn flash(&mut self) -> &mut F {
        &mut self.store.flash
    }

    /// Gives the flash back.
    pub fn release(self) -> F {
        self.store.flash
    }

    /// Ends the update, so that a step which fails cannot be carried on from.
    fn take_update(&mut self) -> Result<(Spare, u32, u32), UpdateError> {
        let (Some(spare), State::Receiving { received, len }) = (self.spare, self.state) else {
            return Err(UpdateError::OutOfOrder);
        };
        self.state = State::Idle;
        Ok((spare, received, len))
    }
}

/// Returns the checksum of the model at the start of a slot.
fn check<F: NorFlash, const UNIT: usize>(
    store: &mut Store<F, UNIT>,
    fit: Fit,
    (start, len): (u32, u32),
    memory: Memory,
    work: &mut [i32],
) -> Result<u32, UpdateError> {
    // An erase that was cut off may have spared the seal, and torn the model.
    store.crc(start, len)?;
    let model = Model::from_bytes(memory.view(&mut store.flash, start, len as usize)?)?;
    fit.check(&model, work)?;
    Ok(model.checksum())
}
