//! The protocol between `tinytwin verify` or `send` and firmware, as `runtime/PROTOCOL.md` specifies it.
//!
//! Both ends share this code.

mod frames;
mod responder;

#[cfg(feature = "update")]
pub(crate) use frames::CRC;
pub use frames::{DAMAGED, Frame, Port, Receiver, answer_words, event_words};
pub use responder::Responder;

/// The protocol's version.
pub const VERSION: u32 = 1;

/// In an answer, the class of the event at a hop that has none.
const NO_EVENT: u32 = u32::MAX;

// A frame's first word. The host asks ...
/// Asks for `IDENTITY`.
pub const HELLO: u32 = 1;
/// A row, or samples up to the end of a window, as `f32`.
pub const FLOATS: u32 = 2;
/// A row, or samples up to the end of a window, as `i32`.
pub const INTEGERS: u32 = 3;
/// Empties the stream.
pub const RESTART: u32 = 4;
/// Asks for `COSTS`.
pub const ASK_COSTS: u32 = 5;
/// Asks for `SLOTS`.
pub const ASK_SLOTS: u32 = 6;
/// Begins an update, with its length.
pub const BEGIN: u32 = 7;
/// A piece of an update, after its offset.
pub const PIECE: u32 = 8;
/// Ends an update, with the model's checksum.
pub const FINISH: u32 = 9;
// ... and the device replies.
/// The protocol's version, the model's checksum, and the most readings in a request.
pub const IDENTITY: u32 = 101;
/// What an answer cost, and its [`answer_words`].
pub const ANSWER: u32 = 102;
/// The request was taken, and no window has ended.
pub const PENDING: u32 = 103;
/// An error's text, in reply to any request.
pub const FAILURE: u32 = 104;
/// The costs that no answer carries.
pub const COSTS: u32 = 105;
/// The protocol's version, the slots' model, and the most words in a piece.
pub const SLOTS: u32 = 106;
/// Whether a step of an update was taken, or why not.
pub const OUTCOME: u32 = 107;

// SLIP, from RFC 1055.
/// The delimiter at each end of a frame.
pub const END: u8 = 0xC0;
const ESCAPE: u8 = 0xDB;
const ESCAPED_END: u8 = 0xDC;
const ESCAPED_ESCAPE: u8 = 0xDD;

/// Stands for the names of a model's classes, in their order: the first 63 bytes of each and a zero, in a CRC-32
/// whose lowest bit is then set.
pub fn names_digest(model: &crate::Model) -> u32 {
    let mut digest = frames::CRC.digest();
    for name in (0..model.classes()).filter_map(|class| model.class_name(class)) {
        name.bytes().take(63).chain([0]).for_each(|byte| digest.update(&[byte]));
    }
    digest.finalize() | 1
}
