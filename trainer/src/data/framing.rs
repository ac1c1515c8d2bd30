//! The size of a window.

use tinytwin_runtime::internal::features::{MAX_CHANNELS, MAX_LENGTH, MIN_LENGTH};

use super::{DataError, MAX_FEATURES};

/// How a stream of samples is cut into windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Framing {
    /// The samples in a window.
    pub length: usize,
    /// The samples from the start of one window to the start of the next.
    pub hop: usize,
    /// The readings in a sample.
    pub channels: usize,
}

impl Framing {
    /// Checks the runtime's limits.
    pub(crate) fn new(length: usize, hop: usize, channels: usize) -> Result<Self, DataError> {
        let (cause, remedy) = if channels > MAX_CHANNELS {
            let cause =
                format!("{channels} channels are over the limit of {MAX_CHANNELS} for windows");
            (cause, "leave some out with --ignore".into())
        } else if !(MIN_LENGTH..=MAX_LENGTH).contains(&length) || length * channels > MAX_FEATURES {
            let most = MAX_LENGTH.min(MAX_FEATURES / channels);
            let remedy =
                format!("with {channels} channels, pass a --window from {MIN_LENGTH} to {most}");
            (format!("a window cannot have {length} samples"), remedy)
        } else if hop == 0 || hop > usize::from(u16::MAX) {
            (
                format!("a hop cannot have {hop} samples"),
                format!("pass a --hop from 1 to {}", u16::MAX),
            )
        } else {
            return Ok(Self { length, hop, channels });
        };
        Err(DataError::new(cause, remedy))
    }

    pub(crate) fn readings(self) -> usize {
        self.length * self.channels
    }
}
