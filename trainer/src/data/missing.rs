//! What stands in for a missing reading: a median in a table, and the reading before it in a signal.

use rayon::prelude::*;

pub(crate) const HELD: &str = "missing cells filled with the channel's previous reading";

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
