//! How the core sees a slot's bytes.

use embedded_storage::nor_flash::ReadNorFlash;

use super::{Room, UpdateError};

/// Where a model runs from.
pub enum Memory<'a> {
    /// In place. Given an offset in the flash and a length, the function returns those bytes as they
    /// are now. No view is kept of the slot that an update writes.
    Mapped(fn(u32, usize) -> &'static [u8]),
    /// From a copy in this buffer, for flash that is not in the address space.
    Buffer(&'a mut [u32]),
}

impl<'a> Memory<'a> {
    pub(super) fn reborrow(&mut self) -> Memory<'_> {
        match self {
            Self::Mapped(view) => Memory::Mapped(*view),
            Self::Buffer(words) => Memory::Buffer(words),
        }
    }

    pub(super) fn view<F: ReadNorFlash>(
        self,
        flash: &mut F,
        offset: u32,
        len: usize,
    ) -> Result<&'a [u8], UpdateError> {
        let bytes = match self {
            Self::Mapped(view) => view(offset, len),
            Self::Buffer(words) => {
                let bytes: &mut [u8] = bytemuck::try_cast_slice_mut(words).unwrap_or_default();
                let (needed, got) = (len.next_multiple_of(F::READ_SIZE), bytes.len());
                let too_small = UpdateError::TooSmall { room: Room::Buffer, needed, got };
                let bytes = bytes.get_mut(..needed).ok_or(too_small)?;
                flash.read(offset, bytes).map_err(|_| UpdateError::Flash)?;
                bytes
            }
        };
        bytes.get(..len).ok_or(UpdateError::Flash)
    }
}
