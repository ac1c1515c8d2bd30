//! Cutting recordings of raw samples into windows.

use std::collections::BTreeMap;
use std::ops::Range;

use tinytwin_runtime::window::{MAX_CHANNELS, MAX_LENGTH, MIN_LENGTH};

use super::{DataError, MAX_FEATURES};

/// Blocks of fewer lines than this are a table's spacing, not captures.
const MIN_CAPTURE: usize = 4;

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
    pub(super) fn new(length: usize, hop: usize, channels: usize) -> Result<Self, DataError> {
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

    pub(super) fn readings(self) -> usize {
        self.length * self.channels
    }

    /// The first sample of each window of a recording.
    pub(super) fn starts(self, recording: &Range<usize>) -> std::iter::StepBy<Range<usize>> {
        (recording.start..(recording.end + 1).saturating_sub(self.length)).step_by(self.hop)
    }
}

/// The runs of `rows` between the `breaks`, which are in order.
pub(super) fn blocks(rows: Range<usize>, breaks: &[usize]) -> Vec<Range<usize>> {
    let inner = breaks[breaks.partition_point(|&row| row <= rows.start)..].iter();
    let ends = inner.copied().take_while(|&row| row < rows.end).chain([rows.end]);
    ends.scan(rows.start, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}

/// The most common length of a block, and how many have it.
fn usual_length(blocks: &[Range<usize>]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    blocks.iter().for_each(|block| *counts.entry(block.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
}

/// The length of the captures, if that is what the blocks of these files are: at least two to a
/// file, and four in five of the same length.
pub(super) fn capture_length(blocks: &[Range<usize>], files: usize) -> Option<usize> {
    let (length, count) = usual_length(blocks);
    (length >= MIN_CAPTURE && count >= 2 * files && count * 5 >= blocks.len() * 4).then_some(length)
}

/// Whether a file's blank lines end recordings, as between captures, or are only scattered in one.
pub(super) fn are_recordings(blocks: &[Range<usize>], window: usize) -> bool {
    let (length, count) = usual_length(blocks);
    let exact = blocks.iter().filter(|block| block.len() == window).count();
    exact * 3 >= blocks.len() || length >= window && count >= 2 && count * 2 >= blocks.len()
}

/// Replaces each NaN with its channel's previous reading, which `last` carries from call to call,
/// and counts them. A median would be a spike in a signal. At the start, the next reading stands in.
pub(super) fn hold(samples: &mut [f32], last: &mut [f32]) -> usize {
    let channels = last.len();
    for (channel, last) in last.iter_mut().enumerate().filter(|(_, last)| last.is_nan()) {
        let mut readings = samples.iter().skip(channel).step_by(channels);
        *last = readings.find(|reading| !reading.is_nan()).copied().unwrap_or(0.0);
    }
    let mut held = 0;
    for (reading, channel) in samples.iter_mut().zip((0..channels).cycle()) {
        if reading.is_nan() {
            (*reading, held) = (last[channel], held + 1);
        }
        last[channel] = *reading;
    }
    held
}

pub(super) const HELD: &str = "missing cells filled with the channel's previous reading";
pub(super) const SHORT: &str = "recordings left out as shorter than a window";
pub(super) const STRAY: &str =
    "blank lines passed over, as they do not divide captures of one length";
