//! How a model does on each kind of event, and its recordings with the true and the found ones marked.

use askama::Template;
use itertools::Itertools;

use super::names::CommonFolder;
use super::numbers::Count;
use super::table::Table;
use super::thresholds::Thresholds;
use super::{Context, Section, boxed};
use crate::data::timeline::Span;
use crate::metrics::{Detections, Track, matches};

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
    page: &Context<'a>,
    detections: &'a Detections,
    rate: Option<f64>,
) -> Vec<Section<'a>> {
    let kinds = Kinds {
        table: Table::new(&page.summary.classes, |class| class.name.into(), page.digits),
        delays: detections.delays_in_words(rate),
        samples: Count(detections.samples),
    };
    let each = MAX_STRIPS / detections.tracks.len().max(1);
    let strips = detections.tracks.iter().flat_map(|track| strips(detections, track, each));
    let drawing = Drawing { strips: strips.collect(), folder: page.folder };
    let thresholds = Thresholds::new(detections, rate).map(boxed);
    [boxed(kinds)].into_iter().chain(thresholds).chain([boxed(drawing)]).collect()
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
    let (names, window, hop) = (&detections.names, detections.window, detections.hop);
    let matched = matches(&track.events, &track.calls, window);
    let len = (WINDOWS * window).min(track.samples);
    let readings = || track.outline.iter().flatten().copied();
    let low = f64::from(readings().fold(f32::MAX, f32::min));
    let high = f64::from(readings().fold(f32::MIN, f32::max));
    let height = |reading: f32| {
        let share = (f64::from(reading) - low) / (high - low).max(1e-30);
        (SIGNAL_BOTTOM + (SIGNAL_TOP - SIGNAL_BOTTOM) * share as f32) as u8
    };
    // The first hop ends where the first window does.
    let hop_of = |at: usize| (at.saturating_sub(window - hop) / hop).min(track.outline.len());
    let strip = |start: usize| {
        let end = track.samples.min(start + len);
        let x = |sample: usize| sample.saturating_sub(start).min(len) * WIDTH / len;
        let (mut events, mut calls) = (Vec::new(), Vec::new());
        for (at, Span { samples, class }) in track.events.iter().enumerate() {
            if samples.start < end && samples.end > start {
                let (left, right) = (x(samples.start), x(samples.end));
                let is_found = matched.contains(&Some(at));
                events.push((left, (right - left).max(1), names[*class].as_str(), is_found));
            }
        }
        for (&(sample, class), event) in track.calls.iter().zip(&matched) {
            if (start..end).contains(&sample) {
                calls.push((x(sample), names[class].as_str(), event.is_some()));
            }
        }
        let step = |sample: usize| {
            let first = hop_of(sample);
            let hops = track.outline.get(first..hop_of(sample + len / STEPS).max(first + 1))?;
            let bounds = hops.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
            Some((x(sample), bounds.map(height)))
        };
        let steps = (start..end).step_by(len.div_ceil(STEPS)).filter_map(step).collect_vec();
        let tops = steps.iter().map(|&(x, [_, top])| (x, top));
        let outline = tops.chain(steps.iter().rev().map(|&(x, [low, _])| (x, low))).collect();
        let samples = [start.into(), (end - 1).into()];
        Strip { name: &track.name, samples, outline, events, calls }
    };
    let all = (0..track.samples).step_by(len).map(strip);
    all.filter(|strip| !strip.events.is_empty() || !strip.calls.is_empty()).take(most).collect()
}
