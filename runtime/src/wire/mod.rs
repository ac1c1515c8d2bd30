//! The protocol between `tinytwin verify` or `send` and firmware, as `docs/device.md` specifies it.
//!
//! Apart from [`Responder`], this is public only so that both ends share it.

mod frames;
mod responder;

pub use frames::*;
pub use responder::Responder;

pub const VERSION: u32 = 1;

/// In an answer, the class of the event at a hop that has none.
pub const NO_EVENT: u32 = u32::MAX;

// A frame's first word. The host asks ...
pub const HELLO: u32 = 1;
pub const FLOATS: u32 = 2;
pub const INTEGERS: u32 = 3;
pub const RESTART: u32 = 4;
pub const ASK_COSTS: u32 = 5;
pub const ASK_SLOTS: u32 = 6;
pub const BEGIN: u32 = 7;
pub const PIECE: u32 = 8;
pub const FINISH: u32 = 9;
// ... and the device replies.
pub const IDENTITY: u32 = 101;
pub const ANSWER: u32 = 102;
pub const PENDING: u32 = 103;
pub const FAILURE: u32 = 104;
pub const COSTS: u32 = 105;
pub const SLOTS: u32 = 106;
pub const OUTCOME: u32 = 107;

// SLIP, from RFC 1055.
pub const END: u8 = 0xC0;
pub const ESCAPE: u8 = 0xDB;
pub const ESCAPED_END: u8 = 0xDC;
pub const ESCAPED_ESCAPE: u8 = 0xDD;
