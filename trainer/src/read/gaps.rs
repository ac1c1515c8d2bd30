//! Where a log's samples are not consecutive: the ends of captures, and missing readings.

use std::collections::BTreeMap;
use std::ops::Range;

use super::ReadOptions;
use crate::data::error::{Remarks, place};
use crate::data::{DataError, Dataset, Framing, Target};
use crate::diagnostic::Diagnostic;
use crate::windows::blocks;

/// Blocks of fewer lines than this are a table's spacing, not captures.
const MIN_CAPTURE: usize = 4;
/// Labelled blocks shorter than this may well be evenly spaced by chance.
const LONG_CAPTURE: usize = 16;

/// Where the rows of a table are not consecutive samples.
pub(super) struct Gaps {
    /// The rows of each file.
    pub files: Vec<Range<usize>>,
    /// The rows that follow a blank line.
    pub blanks: Vec<usize>,
    /// The rows that follow one that was left out.
    pub skips: Vec<usize>,
    /// Whether the blanks are known to end recordings, and are not just lines that someone left.
    pub are_sure: bool,
}

impl Gaps {
    /// The framing that the options ask for, or that the files' captures show.
    pub fn framing(
        &self,
        (target, from_paths): (&Target, bool),
        channels: usize,
        options: &ReadOptions,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Option<Framing>, DataError> {
        if let Some(length) = options.window {
            return Framing::new(length, options.hop.unwrap_or(length.div_ceil(2)), channels)
                .map(Some);
        } else if options.no_captures || self.blanks.is_empty() {
            return Ok(None);
        }
        let blocks: Vec<_> =
            self.files.iter().flat_map(|rows| blocks(rows.clone(), &self.blanks)).collect();
        let length = capture_length(&blocks, self.files.len());
        let Some(length) =
            length.filter(|&length| from_paths || labels_captures(target, &blocks, length))
        else {
            return Ok(None);
        };
        let framing = Framing::new(length, length, channels);
        notices.push(Diagnostic::note(match &framing {
            Ok(_) => format!(
                "blank lines divide the rows into captures of {length} samples, so each is one \
                 window; --no-captures reads single rows"
            ),
            Err(error) => {
                format!("the blocks of {length} rows are read as single rows, since {error}")
            }
        }));
        Ok(framing.ok())
    }

    /// The rows of `samples` that do not continue a recording.
    pub fn breaks(&self, samples: &Dataset, framing: Framing, remarks: &mut Remarks) -> Vec<usize> {
        let mut breaks = self.skips.clone();
        for rows in &self.files {
            let parts = blocks(rows.clone(), &self.blanks);
            if self.are_sure || are_recordings(&parts, framing.length) {
                breaks.extend(parts.iter().map(|part| part.start));
            } else {
                remarks.add(STRAY, parts.len() - 1, || place(samples.origin(parts[1].start)));
            }
        }
        breaks
    }
}

/// Whether the blocks of a labelled table are captures: each has one label, and not merely because
/// the table is sorted.
fn labels_captures(target: &Target, blocks: &[Range<usize>], length: usize) -> bool {
    let Target::Classes { names, labels } = target else { return false };
    let is_uniform =
        |block: &Range<usize>| labels[block.clone()].iter().all(|&l| l == labels[block.start]);
    let runs = labels.chunk_by(|a, b| a == b).count();
    blocks.iter().all(is_uniform)
        && blocks.len() >= 3 * names.len()
        && (runs >= 2 * names.len() || length >= LONG_CAPTURE)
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
pub(super) const STRAY: &str =
    "blank lines passed over, as they do not divide captures of one length";
