//! Why a model did not take over.

use core::fmt;

use crate::error::Error;

/// Something of the firmware's that a model can outgrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Room {
    /// The bytes of a slot.
    Slot,
    /// The elements of the work buffer.
    Work,
    /// The readings that a stream keeps.
    Stream,
    /// The classes.
    Classes,
    /// The bytes of a [`Memory::Buffer`](super::Memory::Buffer).
    Buffer,
}

/// Why a model did not take over. The one that is running is unharmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum UpdateError {
    /// The range is not two equal runs of whole sectors within the flash.
    Geometry,
    /// No slot holds a finished update, or saved bytes.
    Empty,
    /// The steps were not `load`, `begin`, `write` for exactly the bytes announced, and `finish`.
    OutOfOrder,
    /// The flash reported an error, or did not keep the seal.
    Flash,
    /// The bytes in the slot are not a whole model.
    Damaged,
    /// The model needs a later release, or a Cargo feature that this build leaves out.
    Unsupported,
    /// This device does not compute what the workstation did.
    SelfTest,
    /// The model takes rows where the firmware has a stream of samples, or the reverse.
    OtherKind,
    /// The test given to [`Fit::only`](super::Fit::only) failed.
    Declined,
    /// A row or a sample of the model's has another number of readings.
    OtherInputs {
        /// The model's.
        needed: usize,
        /// The firmware's.
        got: usize,
    },
    /// The model needs more than the firmware has.
    TooSmall {
        /// Of what.
        room: Room,
        /// What the model needs.
        needed: usize,
        /// What the firmware has.
        got: usize,
    },
}

impl UpdateError {
    pub(super) fn unless_within(room: Room, needed: usize, got: usize) -> Result<(), Self> {
        if needed <= got { Ok(()) } else { Err(Self::TooSmall { room, needed, got }) }
    }

    /// Its number on the wire, which is also the C runtime's, and its two figures.
    #[doc(hidden)]
    pub fn to_words(self) -> [u32; 3] {
        match self {
            Self::Geometry => [1, 0, 0],
            Self::Empty => [2, 0, 0],
            Self::OutOfOrder => [3, 0, 0],
            Self::Flash => [4, 0, 0],
            Self::Damaged => [5, 0, 0],
            Self::Unsupported => [6, 0, 0],
            Self::SelfTest => [7, 0, 0],
            Self::OtherKind => [8, 0, 0],
            Self::Declined => [9, 0, 0],
            Self::OtherInputs { needed, got } => [10, needed as u32, got as u32],
            Self::TooSmall { room, needed, got } => [11 + room as u32, needed as u32, got as u32],
        }
    }

    /// The inverse of [`to_words`](Self::to_words).
    #[doc(hidden)]
    pub fn from_words([code, needed, got]: [u32; 3]) -> Option<Self> {
        use UpdateError::*;
        let (needed, got) = (needed as usize, got as usize);
        let plain = [
            Geometry,
            Empty,
            OutOfOrder,
            Flash,
            Damaged,
            Unsupported,
            SelfTest,
            OtherKind,
            Declined,
        ];
        let rooms = [Room::Slot, Room::Work, Room::Stream, Room::Classes, Room::Buffer];
        let sized = rooms.map(|room| TooSmall { room, needed, got });
        let mut all = plain.into_iter().chain([OtherInputs { needed, got }]).chain(sized);
        all.find(|error| matches!(error.to_words(), [own, ..] if own == code))
    }
}

impl From<Error> for UpdateError {
    fn from(error: Error) -> Self {
        match error {
            Error::UnknownVersion { .. } | Error::UnknownSection { .. } | Error::Disabled(_) => {
                Self::Unsupported
            }
            Error::BufferTooSmall { needed, got } => {
                Self::TooSmall { room: Room::Work, needed, got }
            }
            Error::SelfTest => Self::SelfTest,
            Error::Misaligned => Self::Geometry,
            _ => Self::Damaged,
        }
    }
}

impl fmt::Display for UpdateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Geometry => "the slots are not two equal, aligned runs of whole sectors",
            Self::Empty => "no slot holds a model",
            Self::OutOfOrder => "the update's steps came out of order, or the device restarted",
            Self::Flash => "the flash failed",
            Self::Damaged => "the bytes in the slot are not a whole model",
            Self::Unsupported => "the firmware was built without code that the model needs",
            Self::SelfTest => "self-test failed: results differ from the workstation's",
            Self::OtherKind => {
                "one of the model and the firmware takes rows, and the other windows"
            }
            Self::Declined => "the firmware's own test declined the model",
            Self::OtherInputs { needed, got } => {
                return write!(f, "the model takes {needed} readings, and the firmware has {got}");
            }
            Self::TooSmall { room, needed, got } => {
                let what = match room {
                    Room::Slot => "bytes of a slot",
                    Room::Work => "words of work buffer",
                    Room::Stream => "readings in its stream",
                    Room::Classes => "classes",
                    Room::Buffer => "bytes of RAM for its copy",
                };
                return write!(f, "the model needs {needed} {what}, and the firmware has {got}");
            }
        })
    }
}

impl core::error::Error for UpdateError {}
