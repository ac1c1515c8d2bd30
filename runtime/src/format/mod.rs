//! The model file, as `runtime/FORMAT.md` specifies it.
//!
//! The trainer shares it, so that it writes what the runtime reads. The bytes are a promise; these
//! Rust items are not. Postcard has no field names, so the order of fields and variants is the format.

pub mod anomaly;
pub(crate) mod decay;
pub(crate) mod decode;
mod layout;
mod mask;
pub mod range;
pub mod rules;
pub mod sections;
pub(crate) mod shape;

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};
use serde::{Deserialize, Serialize};

use crate::error::Error;
pub use decay::Decay;
pub use layout::{Dimensions, Layout};
pub use mask::Mask;

/// A file's first bytes.
pub const MAGIC: [u8; 3] = *b"TTW";
/// The version of a model that has no named sections.
pub const VERSION: u8 = 1;
/// The version of a model that has named sections.
pub const SECTIONED_VERSION: u8 = 2;
/// Magic, version and the file's length.
pub const HEADER_LEN: usize = 8;
/// A file ends with the CRC-32 of all that precedes it.
pub const CHECKSUM_LEN: usize = 4;
/// The most bytes before an `f32` model's arrays. Three are not always enough to align them, because
/// padding can lengthen the field that gives their length.
#[cfg(feature = "f32")]
pub const MAX_PADDING: usize = 7;

/// The most columns, features, or readings in a window.
pub const MAX_INPUTS: usize = 16_384;
/// The most classes, with any that examples add.
pub const MAX_CLASSES: usize = 1_000;
/// The most basis vectors.
pub const MAX_RANK: usize = 32_768;

/// Scaled inputs and coordinates of an integer model saturate at ± this.
pub const INT_LIMIT: i32 = 4_095;
/// A coordinate has this many more bits than a basis vector's.
pub const FINE_BITS: u32 = 4;
/// A one-byte offset counts in steps of 2 to this power.
pub const COARSE_OFFSET_BITS: u32 = 6;
/// A kernel value of 1.
pub const KERNEL_ONE: u32 = 1 << 14;
/// An output is `Σ kernel × coefficient` shifted right by this much ...
pub const OUTPUT_SHIFT: u32 = 2;
/// ... plus its bias shifted left by this much.
pub const BIAS_SHIFT: u32 = 8;
/// Outputs stay within ± this, so that scores and their differences fit in 32 bits.
pub const OUTPUT_LIMIT: i32 = 1 << 29;
/// A scaled `f32` input of 1 has this reach.
pub const FLOAT_REACH_ONE: f32 = 1024.0;
/// 4,000 × 4,095 × 128 < 2³¹.
pub const MAX_INT_USED: usize = 4_000;
/// 96 × (4,095 + 2,048)² < 2³².
pub const MAX_INT_DIMS: usize = 96;
/// 980 × 2¹⁴ × 128.5 / 4 + 2²³ < 2²⁹.
pub const MAX_INT_RANK: usize = 980;

/// What lies between the header and the checksum.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Message<'a> {
    /// Columns of the table, or features in the window's catalogue or list.
    pub inputs: u32,
    /// Coordinates of a basis vector.
    pub dims: u32,
    /// Basis vectors.
    pub rank: u32,
    /// The layout of the outputs.
    pub head: Head,
    /// How scaled inputs become coordinates.
    pub metric: Metric,
    /// How the arrays hold numbers.
    pub arithmetic: Arithmetic,
    /// What one step of an output is worth.
    pub unit: f32,
    /// Turns a score's distance below the best into relative probability.
    pub sharpness: Decay,
    /// Input outside these is unknown.
    pub familiar: NoveltyBounds,
    /// The digest that the self-test expects.
    pub self_test: [u8; 2],
    /// Class names in UTF-8, separated by zero bytes; or one byte each with no separator.
    pub names: &'a [u8],
    /// The bytes of a [`Mask`].
    pub mask: &'a [u8],
    /// How raw samples become inputs. Empty when the readings are the inputs.
    pub window: &'a [u8],
    /// The training file's columns. Only the host reads it.
    pub schema: &'a [u8],
    /// All the large arrays, as [`Layout`] places them; in an `f32` model, after padding that aligns them.
    pub arrays: &'a [u8],
}

/// What the outputs mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Head {
    /// d₁ and d₂ for each problem; the score is |d₂| − |d₁|.
    Twin {
        /// At least two.
        classes: u32,
    },
    /// One score for each problem.
    Folded {
        /// At least two.
        classes: u32,
    },
    /// One output; the value is `output × unit + offset`.
    Regression {
        /// The value of an output of zero.
        offset: f32,
    },
}

impl Head {
    /// Zero for regression.
    pub const fn classes(self) -> usize {
        match self {
            Self::Twin { classes } | Self::Folded { classes } => classes as usize,
            Self::Regression { .. } => 0,
        }
    }

    /// Two classes are one problem; more are one-vs-rest.
    pub const fn problems(self) -> usize {
        if self.classes() > 2 { self.classes() } else { 1 }
    }

    /// The numbers that the sum of kernels gives.
    pub const fn outputs(self) -> usize {
        self.problems() << matches!(self, Self::Twin { .. }) as u32
    }
}

/// How scaled inputs become coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Metric {
    /// Each is multiplied by a weight of its own.
    Diagonal,
    /// They are multiplied by a `dims × used` matrix.
    Projection,
    /// Each has a constant added (`f32` only).
    Shift,
}

/// The kind of numbers that a model computes with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arithmetic {
    /// Fixed point.
    Int(IntLayout),
    /// `f32`.
    Float(FloatLayout),
}

/// How an integer model stores its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IntLayout {
    /// 1 when each used input has a shift of its own, 0 when they share one.
    pub own_shifts: u8,
    /// 1, 2 or 4.
    pub offset_bytes: u8,
    /// 1 or 2. The low bytes are a second matrix after the high ones.
    pub coefficient_bytes: u8,
    /// A weighted input, or a sum of them, is shifted right by this much.
    pub metric_shift: u8,
    /// A squared distance is shifted right by this much.
    pub distance_shift: u8,
}

/// The settings of an `f32` model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FloatLayout {
    /// Scaled inputs saturate at ± this.
    pub limit: f32,
    /// The kernel of every basis vector.
    pub kernel: Kernel,
}

/// How like a basis vector `b` a point `x` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kernel {
    /// 2^(−width ‖x − b‖²)
    Gaussian,
    /// width x·b
    Linear,
    /// (width x·b + 1)^degree
    Polynomial {
        /// The power.
        degree: u8,
    },
}

/// Input is "unknown" when it falls outside any of these bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoveltyBounds {
    /// The largest scaled input, in magnitude.
    pub max_reach: u32,
    /// The sum of the kernel values.
    pub min_support: u32,
    /// The best score, shifted right by [`NoveltyBounds::SCORE_SHIFT`].
    pub min_score: i32,
}

impl Arithmetic {
    /// The reach of input that saturates.
    #[inline(always)]
    pub const fn full_reach(self) -> u32 {
        if matches!(self, Self::Int(_)) { INT_LIMIT as u32 } else { FLOAT_REACH_ONE as u32 }
    }
}

impl NoveltyBounds {
    /// `min_score` counts in steps of 2 to this power.
    pub const SCORE_SHIFT: u32 = 10;
}

/// How like the training data one input is. [`NoveltyBounds`] bounds the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoveltyMeasures {
    /// The largest scaled input, in magnitude.
    pub reach: u32,
    /// The sum of the kernel values.
    pub support: u32,
    /// What is out of range altogether.
    pub stray: range::Stray,
}

/// CRC-32 as zlib computes it. Table-free: it runs once, and a table costs 1 KB.
pub fn checksum(bytes: &[u8]) -> u32 {
    const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}

/// Checks the envelope, and returns the model's own bytes with the message inside them.
/// What follows the model, such as the rest of a flash slot, is ignored.
pub fn open(bytes: &[u8]) -> Result<(&[u8], Message<'_>), Error> {
    let file = envelope(bytes)?;
    let message = sections::walk(file, |_, _| {}).and_then(|at| decode::message_of(file, at));
    Ok((file, message.ok_or(Error::Inconsistent)?))
}

/// The version of the format that a file says it is in.
pub fn version(file: &[u8]) -> Option<u8> {
    file.strip_prefix(&MAGIC)?.first().copied()
}

/// The first half of [`open`]. The runtime takes the halves apart, which makes for less code.
#[inline(always)]
pub(crate) fn envelope(bytes: &[u8]) -> Result<&[u8], Error> {
    let truncated = |needed| Error::Truncated { needed, got: bytes.len() };
    let [start, length, ..] = *bytes.as_chunks().0 else {
        return Err(truncated(HEADER_LEN + CHECKSUM_LEN));
    };
    let (start, [m0, m1, m2]) = (u32::from_le_bytes(start), MAGIC);
    if matches!(start, 0 | u32::MAX) {
        return Err(Error::Blank);
    }
    if start << 8 != u32::from_le_bytes([0, m0, m1, m2]) {
        return Err(Error::BadMagic);
    }
    let version = (start >> 24) as u8;
    if !matches!(version, VERSION | SECTIONED_VERSION) {
        return Err(Error::UnknownVersion { found: version });
    }
    let length = u32::from_le_bytes(length) as usize;
    let file = bytes.get(..length).ok_or(truncated(length))?;
    let (covered, stored) = file.split_last_chunk().ok_or(Error::BadChecksum)?;
    if checksum(covered) != u32::from_le_bytes(*stored) {
        return Err(Error::BadChecksum);
    }
    Ok(file)
}
