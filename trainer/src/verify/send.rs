//! Sends a model to firmware that keeps two slots.

use std::time::Duration;

use tinytwin_runtime::internal::wire;
use tinytwin_runtime::{Model, UpdateError};

use super::{Device, Error, after, greet};

/// How often a request is sent before the line is given up on.
const TRIES: usize = 4;
/// Bounds the time that a piece takes on a slow line.
const MAX_PIECE_WORDS: usize = 256;

/// Sends `model`, and returns once the device has checked it and sealed its slot. The result is the
/// checksum of the model that the slots held before, if any.
///
/// It must have the device's classes, unless `new_classes` are allowed. `timeout` bounds the wait for each reply, and `progress` hears the bytes of each piece that arrived.
pub fn send(
    device: &mut Device,
    model: &Model,
    new_classes: bool,
    timeout: Duration,
    mut progress: impl FnMut(usize),
) -> Result<Option<u32>, Error> {
    let slots =
        greet(device, wire::ASK_SLOTS, wire::SLOTS, timeout).map_err(|error| match error {
            Error::Device(_) => Error::NoSlots,
            Error::Silent(waited) => Error::NoUpdater(waited),
            error => error,
        })?;
    let [wire::VERSION, previous, piece_words @ (1..), ..] = slots.words()[..] else {
        return Err(Error::Protocol);
    };
    match slots.words().get(3) {
        _ if new_classes => {}
        Some(&names) if names == 0 || names == wire::names_digest(model) => {}
        Some(_) => return Err(Error::OtherClasses),
        None => return Err(Error::UnknownClasses),
    }
    let (bytes, piece_len) = (model.as_bytes(), 4 * MAX_PIECE_WORDS.min(piece_words as usize));
    step(device, wire::BEGIN, &[bytes.len() as u32], timeout)?;
    for (offset, piece) in (0..).step_by(piece_len).zip(bytes.chunks(piece_len)) {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let words = Vec::from_iter([offset].into_iter().chain(piece.chunks(4).map(word)));
        step(device, wire::PIECE, &words, timeout)?;
        progress(piece.len());
    }
    step(device, wire::FINISH, &[model.checksum()], timeout)?;
    Ok(Some(previous).filter(|&checksum| checksum != 0))
}

/// A step is idempotent, so it is sent again if its request or its reply is damaged.
fn step(device: &mut Device, kind: u32, words: &[u32], timeout: Duration) -> Result<(), Error> {
    for _ in 0..TRIES {
        device.send(kind, words);
        let deadline = after(timeout);
        while let Some(reply) = device.receive(deadline)? {
            match (reply.kind, &reply.words()[..]) {
                (wire::OUTCOME, &[to, argument, code, needed, got, ..])
                    if [to, argument] == [kind, words[0]] =>
                {
                    let refusal = UpdateError::from_words([code, needed, got]);
                    let error = refusal.map_or(Error::Protocol, Error::Refused);
                    return if code == 0 { Ok(()) } else { Err(error) };
                }
                (wire::FAILURE, _) => break,
                _ => {}
            }
        }
    }
    Err(Error::Interrupted { tries: TRIES })
}
