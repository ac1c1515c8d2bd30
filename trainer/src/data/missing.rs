//! Missing readings. A few are filled in: with a median in a table, and with the reading before in a
//! signal. More than that would be made-up data.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Chunk, Remarks};

pub(crate) const HELD: &str = "missing cells filled with the channel's previous reading";

/// An empty cell, which a logger leaves while a slow channel has nothing new. Any other NaN is a
/// reading that failed.
pub(crate) const EMPTY: f32 = f32::from_bits(f32::NAN.to_bits() + 1);

/// Training fills a gap in a signal of up to this many samples, or this many times the channel's usual gap.
const SHORT_GAP: usize = 8;
const USUAL_GAPS: usize = 4;

/// Whether a table's row has too few readings to fill the rest.
pub(crate) fn is_mostly_missing(row: &[f32]) -> bool {
    2 * row.iter().filter(|reading| reading.is_nan()).count() > row.len()
}

/// Whether a device would be given this sample as it is, and refuse it.
pub(crate) fn has_failed(sample: &[f32]) -> bool {
    let failed = |reading: &f32| reading.is_nan() && reading.to_bits() != EMPTY.to_bits();
    sample.iter().any(failed) || sample.iter().all(|reading| reading.is_nan())
}

/// The long gaps in a channel, among the `rows` of one file.
pub(crate) fn dropouts(chunk: &Chunk, rows: Range<usize>, channel: usize) -> Vec<Range<usize>> {
    let missing = Vec::from_iter(rows.filter(|&row| chunk.row(row)[channel].is_nan()));
    let gaps = || missing.chunk_by(|a, b| a + 1 == *b);
    let lengths = Vec::from_iter(gaps().map(<[_]>::len).sorted_unstable());
    let usual = if lengths.len() > USUAL_GAPS { lengths[lengths.len() / 2] } else { 0 };
    let long = gaps().filter(|gap| gap.len() > SHORT_GAP.max(USUAL_GAPS * usual));
    long.map(|gap| gap[0]..gap[0] + gap.len()).collect()
}

/// Leaves out the samples of long gaps, which would pass for a frozen sensor, and fills the short ones.
pub(crate) fn mend_signal(chunk: &mut Chunk, remarks: &mut Remarks) {
    const DROPOUTS: &str = "samples left out, as a channel gave no readings for long";
    let (channels, mut is_lost) = (chunk.channels, vec![false; chunk.rows()]);
    for (rows, channel) in chunk.files().into_iter().cartesian_product(0..channels) {
        dropouts(chunk, rows, channel).into_iter().for_each(|rows| is_lost[rows].fill(true));
    }
    chunk.retain(|_, row| !is_lost[row], DROPOUTS, remarks);
    for rows in chunk.files() {
        let samples = &mut chunk.values[rows.start * channels..rows.end * channels];
        let held = hold(samples, &mut vec![f32::NAN; channels]);
        remarks.add(HELD, held, || chunk.origins.get(rows.start).0);
    }
}

/// Each column's median over the cells that are present, or 0 if none is.
pub(super) fn medians(values: &[f32], features: usize) -> Vec<f32> {
    let median = |column: usize| {
        let cells = values[column..].iter().step_by(features).copied();
        let mut present: Vec<f32> = cells.filter(|value| !value.is_nan()).collect();
        let count = present.len();
        if count == 0 {
            return 0.0;
        }
        let (below, &mut upper, _) = present.select_nth_unstable_by(count / 2, f32::total_cmp);
        let lower = || below.iter().copied().fold(f32::MIN, f32::max);
        if count % 2 == 1 { upper } else { lower().midpoint(upper) }
    };
    // Each task copies a column, so at most four run at once.
    (0..features).into_par_iter().with_min_len(features.div_ceil(4)).map(median).collect()
}

/// Replaces each NaN with its column's median, and counts them.
pub(crate) fn fill(values: &mut [f32], medians: &[f32]) -> usize {
    let cells = values.chunks_mut(medians.len()).flat_map(|row| row.iter_mut().zip(medians));
    let mut filled = 0;
    for (value, median) in cells.filter(|(value, _)| value.is_nan()) {
        *value = *median;
        filled += 1;
    }
    filled
}

/// Replaces each NaN with its channel's previous reading, which `last` carries from call to call,
/// and counts them. A median would be a spike in a signal. At the start, the next reading stands in.
pub(crate) fn hold(samples: &mut [f32], last: &mut [f32]) -> usize {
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
