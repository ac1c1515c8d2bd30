//! How a model does on each kind of event, and its recordings with the true and the found ones marked.

use askama::Template;

use super::Section;
use super::numbers::{Count, Digits};
use super::paths::CommonFolder;
use super::table::Table;
use crate::metrics::{Detections, Summary, Track, matches};

/// A strip of a drawing is this wide in its view box, and shows this many windows.
const WIDTH: usize = 1000;
const WINDOWS: usize = 60;
/// The signal is drawn between these heights.
const SIGNAL_BOTTOM: f32 = 62.0;
const SIGNAL_TOP: f32 = 4.0;
/// The most strips on a page, shared among its recordings.
const MAX_STRIPS: usize = 12;
/// A strip's signal has at most this many steps.
const STEPS: usize = 500;

/// `rate` is in samples a second.
pub(super) fn sections<'a>(
    detections: &'a Detections,
    summary: &Summary,
    rate: Option<f64>,
    folder: &'a CommonFolder,
) -> [Section<'a>; 2] {
    let kinds = Kinds {
        table: Table::new(&summary.classes, |class| class.name.into(), Digits::of(summary)),
        delays: detections.delays_in_words(rate),
        samples: Count(detections.samples()),
    };
    let each = MAX_STRIPS / detections.tracks.len().max(1);
    let strips = detections.tracks.iter().flat_map(|track| strips(detections, track, each));
    [Box::new(kinds), Box::new(Drawing { strips: strips.collect(), folder })]
}

#[derive(Template)]
#[template(path = "events.html")]
struct Kinds {
    table: Table,
    delays: Option<[String; 2]>,
    samples: Count,
}

#[derive(Template)]
#[template(path = "tracks.html")]
struct Drawing<'a> {
    strips: Vec<Strip<'a>>,
    folder: &'a CommonFolder,
}

struct Strip<'a> {
    name: &'a str,
    samples: [Count; 2],
    /// The corners of the signal's outline.
    outline: Vec<(usize, u8)>,
    /// Each true event's left edge, its width, its class, and whether it was found.
    events: Vec<(usize, usize, &'a str, bool)>,
    /// Each answer's place, its class, and whether it was right.
    calls: Vec<(usize, &'a str, bool)>,
}

/// The first `most` parts of a recording in which anything happens or is announced.
fn strips<'a>(detections: &'a Detections, track: &'a Track, most: usize) -> Vec<Strip<'a>> {
    let (names, window) = (detections.confusion.classes(), detections.window);
    let (matched, len) =
        (matches(&track.events, &track.calls, window), (WINDOWS * window).min(track.samples));
    let readings = || track.outline.iter().flatten().copied();
    let (low, high) = (readings().fold(f32::MAX, f32::min), readings().fold(f32::MIN, f32::max));
    let height = |reading: f32| {
        let share =
            (f64::from(reading) - f64::from(low)) / (f64::from(high) - f64::from(low)).max(1e-30);
        (SIGNAL_BOTTOM + (SIGNAL_TOP - SIGNAL_BOTTOM) * share as f32) as u8
    };
    let strip = |start: usize| {
        let (shown, x) = (start..track.samples.min(start + len), |sample: usize| {
            sample.saturating_sub(start).min(len) * WIDTH / len
        });
        let events = track
            .events
            .iter()
            .enumerate()
            .filter(|(_, event)| event.samples.start < shown.end && event.samples.end > start);
        let events = events.map(|(at, event)| {
            let (left, right) = (x(event.samples.start), x(event.samples.end));
            (left, (right - left).max(1), names[event.class].as_str(), matched.contains(&Some(at)))
        });
        let calls = track.calls.iter().zip(&matched).filter(|(call, _)| shown.contains(&call.0));
        let calls = calls
            .map(|(&(sample, class), event)| (x(sample), names[class].as_str(), event.is_some()));

        // The first hop ends where the first window does.
        let hop_of = |sample: usize| {
            (sample.saturating_sub(window - detections.hop) / detections.hop)
                .min(track.outline.len())
        };
        let step = |sample: usize| {
            let hops = track
                .outline
                .get(hop_of(sample)..hop_of(sample + len / STEPS).max(hop_of(sample) + 1))?;
            let bounds = hops.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
            Some((x(sample), bounds.map(height)))
        };
        let steps: Vec<_> = shown.clone().step_by(len.div_ceil(STEPS)).filter_map(step).collect();
        let outline = steps
            .iter()
            .map(|&(x, [_, top])| (x, top))
            .chain(steps.iter().rev().map(|&(x, [bottom, _])| (x, bottom)));
        Strip {
            name: &track.name,
            samples: [start.into(), (shown.end - 1).into()],
            outline: outline.collect(),
            events: events.collect(),
            calls: calls.collect(),
        }
    };
    let all = (0..track.samples).step_by(len).map(strip);
    all.filter(|strip| !strip.events.is_empty() || !strip.calls.is_empty()).take(most).collect()
}
