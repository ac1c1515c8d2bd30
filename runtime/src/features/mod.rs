//! From raw samples to features, in integer arithmetic alone. `runtime/FEATURES.md` specifies them.
//!
//! A [`Window`] says how readings become samples, and lists the model's [`Feature`]s. Each is one
//! [`Kind`] of measure, taken of one [`Source`] at one level of a pyramid of halved rates.

pub mod bands;
mod catalogue;
mod engine;
pub mod filters;
mod fixed;
mod front;
mod gain;
mod inbox;
mod intake;
mod kinds;
mod list;
mod loops;
mod predict;
pub mod range;
mod samples;
mod spectrum;
mod statistics;
mod stream;
mod taps;
#[cfg(test)]
mod tests;
mod window;

pub use catalogue::{BANDS, CORRELATED, PER_SIGNAL};
pub(crate) use engine::{compute, selected};
pub(crate) use front::{Front, Needs};
pub use gain::Gain;
pub use inbox::{Inbox, Listener, Sampler};
pub use kinds::{KINDS, Kind};
pub(crate) use list::needs;
pub use list::{Feature, MAX_LEVEL, Part, Source, write_list};
pub(crate) use predict::{answer, read, read_ring};
pub use samples::Samples;
pub(crate) use samples::{ByTime, Frames};
pub use spectrum::size as spectrum_size;
pub use stream::Stream;
pub(crate) use stream::{Cursor, Pace, Ring, answer_whole, each_sample};
pub use taps::Taps;
pub use window::Window;

/// The fewest samples in a window, also once its rate is lowered.
pub const MIN_LENGTH: usize = 2;
/// 4,096 × 16 × the largest magnitude < 2³¹.
pub const MAX_LENGTH: usize = 4_096;
/// A window counts its channels in one byte.
pub const MAX_CHANNELS: usize = 255;
/// Samples saturate at ± this, so that the product of two differences fits in 32 bits.
pub const SAMPLE_LIMIT: i32 = crate::reading::SAMPLE_LIMIT;
/// A channel's offset counts in steps of 2 to this power.
pub const OFFSET_BITS: u32 = 12;
/// A stream halves its rate at most this often. Each time costs a sample one of its bits.
pub const MAX_HALVINGS: u8 = 5;
/// A stream reads at least one sample in this many.
pub const MAX_STRIDE: u8 = 32;
