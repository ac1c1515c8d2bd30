//! Everything that can go wrong.

use core::fmt;

/// A Cargo feature of this crate that a model can need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Feature {
    /// `int`: integer models.
    Int,
    /// `f32`: floating-point models.
    F32,
    /// `window`: models of raw sample windows.
    Window,
    /// `events`: models that find events in a stream.
    Events,
    /// `anomaly`: models that find anomalies.
    Anomaly,
    /// `adapt`: models that have learnt from examples.
    Adapt,
    /// `regression`: models that estimate a number.
    Regression,
    /// `filters`: models of windows that have learnt filters.
    Filters,
    /// `sound`: models of windows that take sound.
    Sound,
}

impl Feature {
    /// The name to put in `Cargo.toml`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::F32 => "f32",
            Self::Window => "window",
            Self::Events => "events",
            Self::Anomaly => "anomaly",
            Self::Adapt => "adapt",
            Self::Regression => "regression",
            Self::Filters => "filters",
            Self::Sound => "sound",
        }
    }
}

/// Why a model was refused, or an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u32)] // A word-sized tag takes less code to write.
pub enum Error {
    /// The bytes are erased or unwritten flash.
    Blank,
    /// The bytes do not begin as a model does.
    BadMagic,
    /// The model is in a format that this release does not know.
    UnknownVersion {
        /// The model's format version.
        found: u8,
    },
    /// The model is cut short.
    Truncated {
        /// Bytes in the whole model.
        needed: usize,
        /// Bytes given.
        got: usize,
    },
    /// The bytes changed after they were written.
    BadChecksum,
    /// The checksum holds, but the lengths or ranges inside contradict each other.
    Inconsistent,
    /// The bytes do not start at a multiple of 4. [`include_model!`](crate::include_model) sees to that.
    Misaligned,
    /// The model needs a Cargo feature that this build leaves out.
    Disabled(Feature),
    /// The input has the wrong number of readings.
    FeatureCount {
        /// Readings that the model takes.
        expected: usize,
        /// Readings given.
        got: usize,
    },
    /// A reading is NaN or infinite.
    NonFinite {
        /// Its position in the input.
        index: usize,
    },
    /// A buffer is too short for this model.
    BufferTooSmall {
        /// Elements needed.
        needed: usize,
        /// Elements given.
        got: usize,
    },
    /// This device does not compute what the workstation did.
    SelfTest,
    /// The model takes rows of features, so it cannot classify a stream of samples.
    NoWindow,
    /// The model has a section that this release does not know, and cannot do without.
    UnknownSection {
        /// The section's name, an ASCII letter.
        name: u8,
    },
    /// Samples arrived faster than their windows were answered.
    Overrun {
        /// The windows that get no answer.
        lost: u32,
    },
    /// The model was not trained to find events.
    NoEvents,
    /// A learner needs an integer model of classes or anomalies, and an answer of it that is not idle.
    CannotLearn,
    /// A learner has no room for this class.
    NoSuchClass {
        /// The class given.
        class: usize,
        /// The classes that there is room for.
        classes: usize,
    },
    /// A learner's stored block belongs to another model.
    OtherModel,
    /// The input is far outside the training data, so an exported module's `predict` has no answer.
    OutOfRange {
        /// A reading at fault: its place in a row or a sample.
        channel: usize,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Blank => f.write_str("no model: the bytes are blank"),
            Self::BadMagic => f.write_str("not a tinytwin model"),
            Self::UnknownVersion { found } => write!(
                f,
                "the model has format version {found} and this release reads up to version {}; upgrade tinytwin",
                crate::format::SECTIONED_VERSION
            ),
            Self::Truncated { needed, got } => {
                write!(f, "the model is cut short: {got} of {needed} bytes")
            }
            Self::BadChecksum => f.write_str("the model is corrupted: its checksum does not match"),
            Self::Inconsistent => f.write_str("the model's lengths or ranges are inconsistent"),
            Self::Misaligned => f.write_str("the model is not aligned to 4 bytes"),
            Self::Disabled(feature) => {
                write!(f, "the model needs the runtime's `{}` feature", feature.name())
            }
            Self::FeatureCount { expected, got } => {
                write!(f, "the model takes {expected} features, not {got}")
            }
            Self::NonFinite { index } => write!(f, "feature {index} is NaN or infinite"),
            Self::BufferTooSmall { needed, got } => {
                write!(f, "the buffer has {got} elements and the model needs {needed}")
            }
            Self::NoWindow => f.write_str("the model was not trained on windows of samples"),
            Self::NoEvents => f.write_str("the model was not trained to find events"),
            Self::CannotLearn => f.write_str("only an integer model of classes or anomalies can learn, and not from an idle window"),
            Self::NoSuchClass { class, classes } => write!(f, "the learner has room for {classes} classes, and not for class {class}"),
            Self::OtherModel => f.write_str("the examples were learnt by another model"),
            Self::OutOfRange { channel } => write!(f, "channel {channel} is far outside the training data"),
            Self::UnknownSection { name } => write!(
                f,
                "the model has a section '{}' that this release does not know; upgrade tinytwin",
                name.escape_ascii()
            ),
            Self::Overrun { lost } => write!(f, "samples came too fast: {lost} windows were lost"),
            Self::SelfTest => {
                f.write_str("self-test failed: results differ from the workstation's")
            }
        }
    }
}

impl core::error::Error for Error {}
