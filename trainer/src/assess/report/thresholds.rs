//! Misses against false alarms, as firmware moves the threshold of a model of events.

use askama::Template;
use itertools::Itertools;

use super::plot::{Axis, BLUE, ORANGE, Plot, Point};
use crate::metrics::{Detections, EventCounts};

/// Diameters, in pixels.
const DOT: f64 = 7.0;
const CHOSEN_DOT: f64 = 12.0;
/// How far a tag's baseline is lowered to clear the chosen dot, in pixels.
const ABOVE_DOT: f64 = -14.0;

#[derive(Template)]
#[template(path = "thresholds.html")]
pub(super) struct Thresholds {
    own: u16,
    /// What the false alarms are counted in.
    across: &'static str,
    plot: Plot,
    /// Each threshold that changes something, with its false alarms and its percentage of misses.
    rows: Vec<(u16, Point)>,
}

impl Thresholds {
    /// `None` if nothing happened. `rate` is in samples a second.
    pub fn new(detections: &Detections, rate: Option<f64>) -> Option<Self> {
        let point = |counts: EventCounts| {
            let alarms =
                rate.map_or(counts.false_alarms as f64, |rate| detections.per_hour(counts, rate));
            [alarms, 100.0 * (1.0 - counts.recall())]
        };
        let (own, all) = (detections.threshold, &detections.trade_offs);
        let chosen = point(
            all.iter().find(|(threshold, counts)| *threshold == own && counts.events() > 0)?.1,
        );
        let runs = all.chunk_by(|a, b| a.1 == b.1);
        let shown = runs.map(|run| *run.iter().find(|each| each.0 == own).unwrap_or(&run[0]));
        let rows = shown.map(|(threshold, counts)| (threshold, point(counts))).collect_vec();
        let axis = |at: usize| Axis::around(rows.iter().map(|row| row.1[at]).chain([0.0, 1.0]));
        let mut plot = Plot::new(axis(0).numbered(""), axis(1).numbered("%").up_to(100.0));
        plot.line("line", rows.iter().map(|row| row.1));
        plot.dots(BLUE, DOT, rows.iter().map(|row| row.1));
        plot.dots(ORANGE, CHOSEN_DOT, [chosen]);
        plot.tag(chosen, ABOVE_DOT, "this model");
        let across = if rate.is_some() { "false alarms an hour" } else { "false alarms" };
        Some(Self { own, across, plot, rows })
    }
}
