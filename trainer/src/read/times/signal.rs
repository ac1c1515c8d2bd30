//! Whether a table's rows are the consecutive samples of a signal.
//!
//! Windows flatter any table that is sorted by class, since they average its rows. So that is decided
//! from the readings, before windows are tried.

use std::ops::Range;

use itertools::Itertools;

use crate::data::{Chunk, Target, split};
use crate::math::statistics::quantile;
use crate::read::sheet::is_in;
use crate::read::sheet::non_features::words;

/// Rows that come this often in a second are samples, however rough.
pub(crate) const FAST: f64 = 10.0;
/// Without a fast clock, a table wider than this holds features.
const MOST_CHANNELS: usize = 16;
/// What the features of windows are called.
const STATISTICS: &str = "mean avg average std stddev stdev sd var variance rms min max median range \
                          energy peak kurt kurtosis skew skewness iqr mad entropy zcr crest p2p ptp";
/// The window where the rate is unknown, and its bounds where it is about a second.
const USUAL_WINDOW: usize = 64;
const WINDOWS: Range<usize> = 16..257;
/// So many rows of so many runs are looked at, at lags up to this.
const LOOKED_AT: usize = 2000;
const RUNS: usize = 40;
const LONGEST_LAG: usize = 64;
/// An autocorrelation is real at this many standard errors, since a thousand may be tried in a run. Less
/// will do where there are so many runs that several must agree.
const EVIDENT: f64 = 5.5;
const EVIDENT_IN_SEVERAL: f64 = 4.0;
const SEVERAL: usize = 4;
/// Readings are held within these quantiles, or two outliers would pass for a correlation.
const CLIPPED: [f64; 2] = [0.1, 0.9];
/// Two, three or four states that take turns all repeat after so many rows, with this autocorrelation.
const TURN: usize = 12;
const EXACT: f64 = 0.75;

/// Rows that follow from each other.
pub(crate) struct Signal {
    /// If not, they may be a slow log, or features that overlapping windows share.
    pub is_sure: bool,
    /// The window to try first, and the longest that fits twice in every class.
    pub window: usize,
    pub longest: usize,
}

/// How the readings of one channel follow each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Independent,
    Correlated,
    /// They never fall, or never rise.
    Sorted,
    Oscillating,
}

impl Signal {
    /// `None` for a table. `names` are the channels', and `rate` is in rows a second.
    pub fn find(chunk: &Chunk, names: &[String], rate: Option<f64>) -> Option<Self> {
        let has = |list: &'static str| {
            let is_named = move |name: &&String| words(name).iter().any(|word| is_in(list, word));
            names.iter().filter(is_named).count()
        };
        let is_fast = rate.is_some_and(|rate| rate >= FAST);
        if 2 * has(STATISTICS) >= chunk.channels || chunk.channels > MOST_CHANNELS && !is_fast {
            return None;
        }
        let class = |row: usize| chunk.target.stratum(row);
        let changes = (1..chunk.rows()).filter(|&row| class(row) != class(row - 1));
        let ends = [chunk.origins.file_changes(), chunk.group_changes(), chunk.gaps.clone()];
        let mut runs = split(0..chunk.rows(), &changes.chain(ends.concat()).sorted().collect_vec());
        let longest = runs.iter().map(|run| (class(run.start), run.len() / 2)).into_grouping_map();
        let longest = longest.max().into_values().min().filter(|&rows| rows >= WINDOWS.start)?;
        runs.retain(|run| run.len() >= 2 * WINDOWS.start);
        if 2 * runs.iter().map(Range::len).sum::<usize>() < chunk.rows() {
            return None;
        }

        let evident = if runs.len() >= SEVERAL { EVIDENT_IN_SEVERAL } else { EVIDENT };
        let order = |run: &Range<usize>| {
            let rows = || run.clone().take(LOOKED_AT);
            let channels =
                (0..chunk.channels).map(|at| order(rows().map(|row| chunk.row(row)[at]), evident));
            let targets =
                if let Target::Values(all) = &chunk.target { &all[run.clone()] } else { &[] };
            let of_targets =
                Some(order(targets.iter().copied(), evident)).filter(|&of| of == Order::Sorted);
            channels.chain(of_targets).max()
        };
        let orders = runs.iter().step_by(runs.len().div_ceil(RUNS)).filter_map(order).collect_vec();
        // One class may be a machine at rest, which gives only noise.
        let shows =
            |least: Order| 3 * orders.iter().filter(|&&of| of >= least).count() >= orders.len();
        let has_axes = ['x', 'y', 'z'].iter().all(|&axis| {
            names
                .iter()
                .flat_map(|name| words(name))
                .any(|word| word.len() <= 5 && word.ends_with(axis))
        });
        let is_slow = rate.is_some() && !is_fast;
        let is_sorted = shows(Order::Sorted) && !shows(Order::Oscillating);
        let is_sure = is_fast || !is_slow && !is_sorted && (shows(Order::Oscillating) || has_axes);
        let second =
            rate.filter(|_| is_fast).map(|rate| (rate.round() as usize).min(WINDOWS.end - 1));
        let window = second.unwrap_or(USUAL_WINDOW).clamp(WINDOWS.start, longest);
        (is_fast || shows(Order::Correlated) && !is_sorted).then_some(Self {
            is_sure,
            window,
            longest,
        })
    }
}

fn order(readings: impl Iterator<Item = f32>, evident: f64) -> Order {
    let mut values = Vec::from_iter(readings.filter(|x| !x.is_nan()).map(f64::from));
    let (count, levels) = (values.len(), values.iter().dedup().count());
    if 4 * levels > count && (values.is_sorted() || values.iter().rev().is_sorted()) {
        return Order::Sorted;
    }
    if count == 0 {
        return Order::Independent;
    }
    let [low, high] = CLIPPED.map(|share| quantile(&mut values.clone(), share));
    values.iter_mut().for_each(|value| *value = value.clamp(low, high));
    let mean = values.iter().sum::<f64>() / count as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    let covariance =
        |lag: usize| values.iter().zip(&values[lag..]).map(|(a, b)| a * b).sum::<f64>();
    // The variance of an autocorrelation grows with those at shorter lags (Bartlett, 1946).
    let (mut found, mut variance, total) = (Order::Independent, 1.0, covariance(0));
    for lag in 1..=LONGEST_LAG.min(count / 4) {
        let correlation = covariance(lag) / total;
        let errors = correlation / (variance / count as f64).sqrt();
        if errors < -evident {
            // States that take turns, row by row, repeat more exactly than a vibration does.
            let repeats = |turns: usize| covariance((turns * TURN).min(count)) > EXACT * total;
            let takes_turns = lag <= 2 && (1..=LONGEST_LAG / TURN).all(repeats);
            return if takes_turns { Order::Correlated } else { Order::Oscillating };
        } else if errors > evident && lag <= 2 {
            found = Order::Correlated;
        }
        variance += 2.0 * correlation * correlation;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::{approx_normal, stream};

    #[test]
    fn a_wide_table_with_long_tails_is_no_signal() {
        for seed in 0..40 {
            let mut random = stream(seed, 0);
            let reading = |at: usize| {
                approx_normal(&mut random).powi(if at.is_multiple_of(2) { 1 } else { 9 })
            };
            let values = Vec::from_iter((0..16 * 1500).map(reading));
            let chunk = Chunk::new(16, values, Target::Normal { rows: 1500 });
            assert!(Signal::find(&chunk, &[], None).is_none(), "{seed}");
        }
    }
}
