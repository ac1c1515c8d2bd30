//! A typical window of each class.

use askama::Template;
use itertools::Itertools;

use super::drawn::{DrawnRows, PALETTE};
use super::numbers::Number;
use crate::assess::windowing::{channel_names, channels_of, weights};
use crate::diagnostic::text::duration;
use crate::model::Model;
use crate::settings::TaskKind;

/// The most channels that are drawn, each in a lane of its own.
const LANES: usize = 6;
/// With more than [`MANY_CARDS`] pictures, each has only this many lanes.
const FEW_LANES: usize = 3;
const MANY_CARDS: usize = 12;
/// A lane's height in the view box, and the part of it that a trace may fill.
const LANE: usize = 100;
const SWING: f64 = 88.0;
/// A lane's height on the page, and the least that a picture has, in pixels.
const LANE_PIXELS: usize = 30;
const MIN_PIXELS: usize = 80;
/// Traces are thinned so that a page has about this many points.
const PAGE_POINTS: usize = 20_000;
/// The bounds on the points of one trace.
const MAX_POINTS: usize = 400;
const MIN_POINTS: usize = 64;

#[derive(Template)]
#[template(path = "typical.html")]
pub(super) struct Typical<'a> {
    task: TaskKind,
    /// The window's samples and channels.
    length: usize,
    channels: usize,
    /// That length, in words.
    width: String,
    lanes: Vec<Lane>,
    /// Each category's name, and a line for each lane.
    cards: Vec<(&'a str, Vec<Line>)>,
}

/// Points in a picture's view box.
type Line = Vec<(usize, usize)>;

/// One channel, on the same scale in every picture.
struct Lane {
    name: String,
    colour: &'static str,
    low: Number,
    high: Number,
}

impl<'a> Typical<'a> {
    /// `None` if the model takes rows of features, or sound, whose waves show nothing.
    pub fn new(model: &Model, drawn: &'a DrawnRows) -> Option<Self> {
        let (window, weights) = (
            model.runtime().window().filter(|window| window.sound().is_none())?,
            weights(&model.message()),
        );
        let (length, channels) = (window.length(), window.channels());
        let chosen = nearest_to_centres(drawn, &weights);

        let mut by_channel = vec![0.0; channels];
        for (read, weight) in channels_of(&window, model.message().mask).into_iter().zip(weights) {
            read.iter().for_each(|&channel| by_channel[channel] += weight / read.len() as f64);
        }
        let ranked = (0..channels).sorted_by(|&a, &b| by_channel[b].total_cmp(&by_channel[a]));
        let most = if chosen.len() > MANY_CARDS { FEW_LANES } else { LANES };
        let shown = ranked.take(most).sorted().collect_vec();

        let points =
            (PAGE_POINTS / (chosen.len() * shown.len()).max(1)).clamp(MIN_POINTS, MAX_POINTS);
        let card = |&(category, _): &(usize, usize)| {
            (drawn.categories.names[category].as_str(), Vec::new())
        };
        let (mut cards, mut lanes) = (Vec::from_iter(chosen.iter().map(card)), Vec::new());
        let names = channel_names(model);
        for (lane, channel) in shown.into_iter().enumerate() {
            let trace = |&(_, row): &(usize, usize)| -> Vec<f64> {
                let readings = drawn.rows[row].readings[channel..].iter();
                readings.step_by(channels).map(|&reading| reading.into()).collect()
            };
            let traces: Vec<Vec<f64>> = chosen.iter().map(trace).collect();
            let low = traces.iter().flatten().copied().reduce(f64::min)?;
            let high = traces.iter().flatten().copied().reduce(f64::max)?;
            let gain = if low < high { SWING / (high - low) } else { 0.0 };
            let middle = (lane as f64 + 0.5) * LANE as f64;
            let y = |value: f64| (middle - gain * (value - low.midpoint(high))).round() as usize;
            for ((_, lines), trace) in cards.iter_mut().zip(&traces) {
                lines.push(thinned(trace, points).into_iter().map(|t| (t, y(trace[t]))).collect());
            }
            let (name, colour) = (names[channel].clone(), PALETTE[lane]);
            lanes.push(Lane { name, colour, low: Number(low), high: Number(high) });
        }
        Some(Self {
            task: model.task(),
            length,
            channels,
            width: duration(length, model.sample_rate().map(f64::from)),
            lanes,
            cards,
        })
    }

    /// A picture's height in its view box, and in pixels.
    fn heights(&self) -> (usize, usize) {
        (self.lanes.len() * LANE, (self.lanes.len() * LANE_PIXELS).max(MIN_PIXELS))
    }
}

/// Each category that has rows, with the one nearest its centre. Distances are between the model's
/// features, standardised and weighted: the mean of raw windows that are out of step is a flat line.
fn nearest_to_centres(drawn: &DrawnRows, weights: &[f64]) -> Vec<(usize, usize)> {
    let mean = |column: &[f64], rows: &[usize]| {
        rows.iter().map(|&row| column[row]).sum::<f64>() / rows.len() as f64
    };
    let all: Vec<usize> = (0..drawn.rows.len()).collect();
    let scale = |(column, weight): (&Vec<f64>, &f64)| {
        let centre = mean(column, &all);
        let spread: f64 = column.iter().map(|value| (value - centre).powi(2)).sum();
        if spread > 0.0 { weight / spread } else { 0.0 }
    };
    let scales: Vec<f64> = drawn.columns.iter().zip(weights).map(scale).collect();
    let nearest = |category: usize| {
        let rows = drawn.members.iter().positions(|&member| member == category).collect_vec();
        let mut distances = vec![0.0; rows.len()];
        for (column, scale) in drawn.columns.iter().zip(&scales) {
            let centre = mean(column, &rows);
            for (distance, &row) in distances.iter_mut().zip(&rows) {
                *distance += scale * (column[row] - centre).powi(2);
            }
        }
        let (_, row) = distances.into_iter().zip(rows).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((category, row))
    };
    // Labels that the model lacks share a category, which has no typical window.
    (0..drawn.categories.known()).filter_map(nearest).collect()
}

/// At most `most` of a trace's times: each stretch's lowest and highest, so that no spike is lost.
fn thinned(trace: &[f64], most: usize) -> Vec<usize> {
    let stretch = trace.len().div_ceil(most / 2);
    let by_value = |a: &usize, b: &usize| trace[*a].total_cmp(&trace[*b]);
    let extremes = |start: usize| {
        let times = start..trace.len().min(start + stretch);
        [times.clone().min_by(by_value), times.max_by(by_value)]
    };
    (0..trace.len()).step_by(stretch).flat_map(extremes).flatten().sorted().dedup().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_short_trace_whole_and_a_long_ones_spikes() {
        let mut trace = vec![0.0; 4096];
        (trace[77], trace[4095]) = (5.0, -5.0);
        assert_eq!(thinned(&trace[..64], 64), Vec::from_iter(0..64));
        let times = thinned(&trace, 64);
        assert!(times.len() <= 64 && times.contains(&77) && times.contains(&4095));
    }
}
