//! The device's half of `tinytwin send`.

use embedded_storage::nor_flash::NorFlash;

use super::{Memory, Slots, UpdateError};
use crate::wire::{
    ASK_SLOTS, BEGIN, DAMAGED, FAILURE, FINISH, Frame, OUTCOME, PIECE, Receiver, SLOTS, VERSION,
};

/// What a byte from the serial port came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heard {
    /// There is nothing for the firmware to do.
    Nothing,
    /// A new model is sealed in its slot. Call [`Slots::load`], or restart.
    Update,
    /// A request that is not part of an update. [`Updater::pass_on`] can give it to a `Responder`.
    Other,
}

/// Takes models from `tinytwin send` over any serial port. A request has up to `WORDS` words, of which
/// all but one are a piece of the model.
pub struct Updater<const WORDS: usize> {
    receiver: Receiver,
    request: [u32; WORDS],
    /// The kind and the length of the last request.
    last: (u32, usize),
}

impl<const WORDS: usize> Default for Updater<WORDS> {
    fn default() -> Self {
        const { assert!(WORDS >= 2) };
        Self { receiver: Receiver::default(), request: [0; WORDS], last: (DAMAGED, 0) }
    }
}

impl<const WORDS: usize> Updater<WORDS> {
    /// Takes a byte that the port received. If that ends a step of an update, it takes the step and
    /// `send` gets each byte of the reply. `memory` and `work` are for [`Slots::finish`].
    pub fn receive<F: NorFlash, const UNIT: usize>(
        &mut self,
        byte: u8,
        slots: &mut Slots<F, UNIT>,
        memory: Memory,
        work: &mut [i32],
        mut send: impl FnMut(u8),
    ) -> Heard {
        let Some((kind, len)) = self.receiver.push(byte, &mut self.request) else {
            return Heard::Nothing;
        };
        self.last = (kind, len);
        let (argument, outcome) = match (kind, self.request.get(..len).unwrap_or_default()) {
            (ASK_SLOTS, _) => {
                let checksum = slots.checksum().unwrap_or(0);
                Frame::new(&mut send, SLOTS).words([
                    VERSION,
                    checksum,
                    WORDS as u32 - 1,
                    slots.names,
                ]);
                return Heard::Nothing;
            }
            (BEGIN, &[len]) => (len, slots.begin(len as usize)),
            (PIECE, &[offset, ref words @ ..]) => (offset, write(slots, offset as usize, words)),
            // The host repeats a request whose reply was lost.
            (FINISH, &[checksum]) if slots.progress().is_none() => {
                let is_done = slots.checksum() == Some(checksum);
                reply(
                    &mut send,
                    kind,
                    checksum,
                    is_done.then_some(()).ok_or(UpdateError::OutOfOrder),
                );
                return Heard::Nothing;
            }
            (FINISH, &[checksum]) => (checksum, slots.finish(memory, work)),
            (DAMAGED | BEGIN | PIECE | FINISH, _) => {
                Frame::new(&mut send, FAILURE).bytes(b"a request was damaged on its way");
                return Heard::Nothing;
            }
            _ => return Heard::Other,
        };
        reply(&mut send, kind, argument, outcome);
        if kind == FINISH && outcome.is_ok() { Heard::Update } else { Heard::Nothing }
    }

    /// Right after [`Heard::Other`], gives `receive` each byte of that request.
    pub fn pass_on(&self, mut receive: impl FnMut(u8)) {
        let (kind, len) = self.last;
        Frame::new(&mut receive, kind).words(self.request.iter().take(len).copied());
    }
}

/// The last word may be padded. A piece that came before is not written again.
fn write<F: NorFlash, const UNIT: usize>(
    slots: &mut Slots<F, UNIT>,
    offset: usize,
    words: &[u32],
) -> Result<(), UpdateError> {
    let progress = slots.progress().filter(|&(received, _)| offset <= received);
    let (received, len) = progress.ok_or(UpdateError::OutOfOrder)?;
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    bytes.take(len - offset).skip(received - offset).try_for_each(|byte| slots.write(&[byte]))
}

/// It repeats the request's first two words, so that a late reply is not taken for another's.
fn reply(send: &mut impl FnMut(u8), kind: u32, argument: u32, outcome: Result<(), UpdateError>) {
    let verdict = outcome.err().map_or([0; 3], UpdateError::to_words);
    Frame::new(send, OUTCOME).words([kind, argument]).words(verdict);
}
