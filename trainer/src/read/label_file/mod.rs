//! A file beside a recording that labels stretches of it.

mod stretches;

use std::path::Path;

use itertools::Itertools;

use self::stretches::{Stretch, Unit};
use crate::data::{DataError, Result};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Setting, message};
use crate::read::sheet::LabelSpan;
use crate::read::table::Opened;
use crate::read::times::clock::Clock;

/// A larger file is a recording, unless its name says otherwise.
const MOST_BYTES: u64 = 1 << 20;
/// A sample is in a stretch that starts up to this share of a step after it, since times are rounded.
const ROUNDING: f64 = 0.01;
/// Fewer stretches than this may follow each other by chance.
const FEW: usize = 4;

/// Whether a file reads as a list of stretches.
pub(crate) fn has_stretches(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() <= MOST_BYTES)
        && stretches::read(path, 0).is_ok_and(|(all, _)| {
            all.iter().tuple_windows().all(|(a, b)| a.start < b.start && a.end <= b.end)
        })
}

/// Whether two columns are starts and ends: nearly every pair lies wholly after the one before.
pub(crate) fn are_stretches(pairs: impl Iterator<Item = (f32, f32)> + Clone) -> bool {
    let steps = pairs.clone().tuple_windows().filter(|(a, b)| a.1 <= b.0).count();
    let (count, mut pairs) = (pairs.clone().count(), pairs);
    steps >= FEW && 4 * steps >= 3 * count && pairs.all(|(start, end)| start < end)
}

/// The rows of a `recording` that a label file names, in order. `rate` serves if that has no times.
pub(crate) fn spans(
    path: &Path,
    mut recording: Opened,
    rate: Option<f64>,
) -> Result<Vec<LabelSpan>> {
    let clock = Clock::find(&mut recording)?.filter(|clock| clock.unit.is_some());
    let rate = recording.parser.decoded.as_ref().and_then(|decoded| decoded.rate).or(rate);
    let step = recording.parser.decoded.as_ref().and_then(|decoded| decoded.step).unwrap_or(1.0);
    let (mut rows, mut ticks) = (0, Vec::new());
    while let Some(mut sheet) = recording.next_sheet()? {
        rows += sheet.rows;
        ticks.append(&mut sheet.times);
    }
    let times = clock.filter(|_| !ticks.is_empty()).map(|clock| clock.seconds(ticks));
    let located =
        stretches::read(path, (rows as f64 * step) as usize).and_then(|(stretches, unit)| {
            match (unit, times, rate) {
                (Unit::Seconds, Some(times), _) => {
                    locate(&stretches, rows, &|row| times[row], unit)
                }
                (Unit::Seconds, None, Some(rate)) => {
                    locate(&stretches, rows, &|row| row as f64 / rate, unit)
                }
                (Unit::Seconds, None, None) if !stretches.is_empty() => {
                    let cause = format!(
                        "its times are in seconds, and {} has no rate",
                        recording.parser.name
                    );
                    let remedy = message!("pass {}, or {COUNTING}", Setting::RATE);
                    Err(DataError::new(cause, remedy))
                }
                _ => locate(&stretches, rows, &|row| row as f64 * step, unit),
            }
        });
    located.map_err(|error| error.in_file(&path.display().to_string()))
}

const COUNTING: &str = "name the columns start_sample and end_sample if they count samples";

/// Looks up each row's stretch by its `time`.
fn locate(
    stretches: &[Stretch],
    rows: usize,
    time: &dyn Fn(usize) -> f64,
    unit: Unit,
) -> Result<Vec<LabelSpan>> {
    let times = (0..rows).map(time).filter(|time| !time.is_nan());
    let (first, last) = times.minmax().into_option().unwrap_or_default();
    let slack = ROUNDING * (last - first) / rows.max(1) as f64;
    // The times are on the recording's own clock, unless one of them comes before that starts.
    let precedes = |stretch: &Stretch| stretch.start < first - slack / ROUNDING;
    let origin = if stretches.first().is_some_and(precedes) { first } else { 0.0 };
    let fail = |stretch: &Stretch, fault: String, remedy: &str| {
        Err(DataError::new(format!("{} {fault}", quoted(&stretch.label)), remedy)
            .at_line(stretch.line))
    };
    let fits_from_first = |stretch: &Stretch| stretch.end <= last - first + slack / ROUNDING;
    let would_move = |stretch: &&Stretch| 2.0 * first > stretch.end - stretch.start;
    if let Some(moved) = stretches.iter().find(would_move)
        && origin == 0.0
        && stretches.iter().all(fits_from_first)
    {
        let fault =
            format!("may be timed by the recording's clock, which starts at {first}, or from 0");
        return fail(
            moved,
            fault,
            "count samples instead, under the header start_sample,end_sample,label",
        );
    } else if let Some(late) =
        stretches.iter().find(|stretch| stretch.start + origin > last + slack)
    {
        let fault = format!(
            "starts at {}, after the recording ends at {}",
            late.start,
            (last - origin) as f32
        );
        let remedy = format!("give times in seconds, or {COUNTING}");
        return fail(
            late,
            fault,
            if unit == Unit::Seconds { &remedy } else { "count samples from 0" },
        );
    } else if let Some((a, b)) =
        stretches.iter().tuple_windows().find(|(a, b)| b.start + slack < a.end)
    {
        return fail(
            b,
            format!("overlaps {} on line {}", quoted(&a.label), a.line),
            "give each moment one label",
        );
    }
    let stretch = |&row: &usize| {
        let time = time(row) - origin + slack;
        let begun = stretches.partition_point(|stretch| stretch.start <= time);
        begun.checked_sub(1).filter(|&at| time < stretches[at].end)
    };
    let runs = (0..rows).chunk_by(stretch);
    let span = |(at, mut rows): (Option<usize>, itertools::Group<_, _, _>)| {
        let start: usize = rows.next()?;
        Some((start..start + 1 + rows.count(), stretches[at?].label.clone()))
    };
    Ok(runs.into_iter().filter_map(span).collect())
}
