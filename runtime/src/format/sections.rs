//! The named sections between the header and the message of a format 2 file.

use super::{HEADER_LEN, VERSION};
use crate::error::{Error, Feature};

/// Lists the features of a window that the model computes.
pub const FEATURES: u8 = b'F';
/// Learnt filters, whose features come before those.
pub const FILTERS: u8 = b'C';
/// The bands that turn sound into frames, which the window is then of.
pub const BANDS: u8 = b'M';
/// Says how a model's answers become events.
pub const EVENTS: u8 = b'E';
/// Makes the model measure how far its input is from normal.
pub const ANOMALY: u8 = b'A';
/// Examples that the model was shown after training.
pub const LEARNT: u8 = b'L';
/// The edges of the training range, to which a regression holds its inputs.
pub const EDGES: u8 = b'V';
/// The bounds beyond which input is out of range.
pub const BOUNDS: u8 = b'b';
/// The constants that suit a learner.
pub const LEARNER: u8 = b'l';
/// The sample rate of the training data.
pub const RATE: u8 = b'r';
/// The share of a hop that an export's inbox has room for. A device never reads it.
pub const SLACK: u8 = b'i';
/// The class of every label that the model does not name. A device never reads it.
pub const OTHERS: u8 = b'o';
/// In place of a name, this ends the sections.
pub const END: u8 = 0;

/// Whether a reader that does not know a section may skip it. A name says so by its case.
#[inline(always)]
const fn is_optional(name: u8) -> bool {
    name.is_ascii_lowercase()
}

/// Calls `visit` with each section's name and bytes, and returns where the message starts.
#[inline(always)]
pub fn walk<'a>(file: &'a [u8], mut visit: impl FnMut(u8, &'a [u8])) -> Option<usize> {
    let mut at = HEADER_LEN;
    if *file.get(super::MAGIC.len())? == VERSION {
        return Some(at);
    }
    loop {
        let name = *file.get(at)?;
        if name == END {
            return Some(at + 1);
        }
        let (len, rest) = file.get(at + 1..)?.split_first_chunk()?;
        let len = usize::from(u16::from_le_bytes(*len));
        visit(name, rest.get(..len)?);
        at += 3 + len;
    }
}

/// The sections that every prediction needs. Of two with one name, the last counts.
#[derive(Default)]
pub(crate) struct Required<'a> {
    pub features: Option<&'a [u8]>,
    pub filters: Option<&'a [u8]>,
    pub bands: Option<&'a [u8]>,
    pub events: Option<&'a [u8]>,
    pub anomaly: Option<&'a [u8]>,
    pub learnt: Option<&'a [u8]>,
    pub edges: &'a [u8],
    pub bounds: &'a [u8],
}

impl<'a> Required<'a> {
    /// A file's sections, and the result of [`walk`]. Fails if this build cannot read one of them.
    #[inline(always)]
    pub fn find(file: &'a [u8]) -> Result<(Self, Option<usize>), Error> {
        // No section is named `END`, and an `Option` would take more flash.
        let (mut found, mut unread) = (Self::default(), END);
        let start = walk(file, |name, bytes| match name {
            FEATURES => found.features = Some(bytes),
            FILTERS if cfg!(feature = "filters") => found.filters = Some(bytes),
            BANDS if cfg!(feature = "sound") => found.bands = Some(bytes),
            EVENTS if cfg!(feature = "window") => found.events = Some(bytes),
            // Each needs a window, which this build then says that it lacks.
            EVENTS | FILTERS | BANDS if !cfg!(feature = "window") => found.features = Some(bytes),
            ANOMALY if cfg!(feature = "anomaly") => found.anomaly = Some(bytes),
            LEARNT if cfg!(feature = "adapt") => found.learnt = Some(bytes),
            EDGES if cfg!(feature = "regression") => found.edges = bytes,
            BOUNDS => found.bounds = bytes,
            _ if is_optional(name) => {}
            _ => unread = name,
        });
        match unread {
            END => Ok((found, start)),
            FILTERS if cfg!(feature = "window") => Err(Error::Disabled(Feature::Filters)),
            BANDS if cfg!(feature = "window") => Err(Error::Disabled(Feature::Sound)),
            ANOMALY if !cfg!(feature = "anomaly") => Err(Error::Disabled(Feature::Anomaly)),
            LEARNT if !cfg!(feature = "adapt") => Err(Error::Disabled(Feature::Adapt)),
            EDGES if !cfg!(feature = "regression") => Err(Error::Disabled(Feature::Regression)),
            name => Err(Error::UnknownSection { name }),
        }
    }
}
