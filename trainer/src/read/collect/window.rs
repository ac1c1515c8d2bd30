//! Choosing a window for rows that are consecutive samples.

use crate::data::{DataError, Dataset, Result};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::times::signal::Signal;
use crate::settings::TaskKind;

/// Gives the held-out error of a quick model of some data, if it has one.
pub(crate) type Probe<'a> = &'a dyn Fn(&Dataset) -> Option<f64>;

/// Windows are clearly better if they have under this share of the errors of rows, and so is a longer window.
const CLEARLY_FEWER: f64 = 0.75;
/// The window doubles at most this many times.
const DOUBLINGS: u32 = 2;
/// Fewer windows than this can neither be validated nor show what is normal.
const LEAST_WINDOWS: usize = 20;

/// The window to take, with a note, or `None` for rows. `cut` makes the dataset for a window, where 1
/// gives rows. Fails if windows would be better but the rows may not be samples.
pub(super) fn choose(
    signal: &Signal,
    task: TaskKind,
    cut: impl Fn(usize) -> Result<Dataset>,
    probe: Probe,
) -> Result<Option<(usize, Diagnostic)>> {
    let lengths = (0..=DOUBLINGS).map(|doublings| signal.window << doublings);
    let mut tried = lengths.take_while(|&length| length <= signal.longest).map_while(|length| {
        Some((length, cut(length).ok().filter(|windows| windows.rows() >= LEAST_WINDOWS)?))
    });
    let better = if task == TaskKind::Anomaly {
        // There are no faults to validate on. A longer window resolves a spectrum more finely.
        tried.take(2).last().map(|(length, _)| length).filter(|_| signal.is_sure)
    } else {
        let Some(of_rows) = probe(&cut(1)?).filter(|&error| error > 0.0) else { return Ok(None) };
        let mut best: Option<(usize, f64)> = None;
        while best.is_none_or(|(_, error)| error > 0.0)
            && let Some((length, windows)) = tried.next()
            && let Some(error) = probe(&windows)
            && best.is_none_or(|(_, before)| error < CLEARLY_FEWER * before)
        {
            best = Some((length, error));
        }
        best.filter(|&(_, error)| error < CLEARLY_FEWER * of_rows).map(|(length, _)| length)
    };
    let Some(length) = better else { return Ok(None) };
    let (windows, rows) = (Setting::WINDOW.set_to(length), Setting::WINDOW.set_to(1));
    if !signal.is_sure {
        let cause = "each row is like the one before, and windows of them validate better";
        let remedy = message!(
            "pass {} if a device will take them one after another as samples, or {} to answer each row alone",
            windows,
            rows
        );
        return Err(DataError::new(cause, remedy));
    }
    let note = message!(
        "the rows are consecutive samples, so the model takes windows of {length}; {} sets another length, and {} keeps single rows",
        Setting::WINDOW,
        rows
    );
    Ok(Some((length, Diagnostic::note(note))))
}

/// A note, if the windows validate clearly better as sound. `cut` makes the dataset either way.
pub(super) fn prefers_sound(
    cut: impl Fn(bool) -> Result<Dataset>,
    probe: Probe,
) -> Option<Diagnostic> {
    let of_samples = probe(&cut(false).ok()?).filter(|&error| error > 0.0)?;
    let note = message!(
        "the windows validate better as sound, in bands of frequencies; {} takes their samples as they are",
        Setting::FRONT.set_to("listed")
    );
    (probe(&cut(true).ok()?)? < CLEARLY_FEWER * of_samples).then(|| Diagnostic::note(note))
}
