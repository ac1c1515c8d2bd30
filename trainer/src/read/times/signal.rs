//! Noticing that a table's rows are really the samples of a signal.

use crate::data::Dataset;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::settings::TaskKind;

/// Shorter runs of one class are too short for a window.
const LONG_RUN: usize = 50;
/// The rows of each run that are looked at.
const LOOKED_AT: usize = 2000;
/// No sensor has more channels than this; a wider table holds features.
const MOST_CHANNELS: usize = 16;
/// Neighbouring samples correlate at least this much, in a signal that is sampled well.
const SMOOTH: f64 = 0.8;
/// Rows that come this often are samples, however rough.
const FAST: f64 = 10.0;

/// Whether the values wander smoothly. A sorted column is smooth too, but seldom turns.
fn wanders(values: &[f64]) -> bool {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
    let [rises, falls] =
        [1.0, -1.0].map(|sign| steps.clone().filter(|step| sign * step > 0.0).count());
    steps.map(|step| step * step).sum::<f64>() < 2.0 * (1.0 - SMOOTH) * spread
        && 5 * rises.min(falls) > values.len()
}

/// A warning, if classes are about to be learnt from single samples that come at this `rate`.
pub(crate) fn warning(data: &Dataset, rate: Option<f64>) -> Option<Diagnostic> {
    let is_narrow_table = data.framing().is_none() && data.features <= MOST_CHANNELS;
    if !is_narrow_table || data.task() != TaskKind::Classification {
        return None;
    }
    let key = |row: usize| (data.origins.locate(row).0, data.target.stratum(row));
    let (mut start, mut in_signals, mut shortest) = (0, 0, usize::MAX);
    for end in (1..=data.rows()).filter(|&row| row == data.rows() || key(row) != key(row - 1)) {
        let rows = std::mem::replace(&mut start, end)..end;
        let column = |at: usize| {
            Vec::from_iter(rows.clone().take(LOOKED_AT).map(|row| f64::from(data.row(row)[at])))
        };
        let is_smooth = || (0..data.features).any(|at| wanders(&column(at)));
        if rows.len() >= LONG_RUN && (rate.is_some_and(|rate| rate >= FAST) || is_smooth()) {
            (in_signals, shortest) = (in_signals + rows.len(), shortest.min(rows.len()));
        }
    }
    // About a second, which holds a cycle of most motion.
    let window =
        rate.map_or(LONG_RUN, |rate| (rate.round() as usize).clamp(16, 512)).min(shortest / 2);
    (2 * in_signals > data.rows()).then(|| {
        Diagnostic::warning(message!(
            "the rows look like consecutive samples of a signal, and a model of single samples can look far \
             better in validation than it is; if they are, pass {}, or the samples in one cycle",
            Setting::WINDOW.set_to(window)
        ))
    })
}
