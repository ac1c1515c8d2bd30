//! A regression's estimates against the truth, and an anomaly model's score over time.

use askama::Template;

use super::Context;
use super::numbers::Count;
use super::plot::{Axis, BLUE, ORANGE, Plot, SMALL_DOT};
use crate::metrics::{Alarms, Residuals};

/// Higher scores are drawn at the top, which leaves room to see those near the threshold.
const MAX_SCORE: f64 = 5.0;

#[derive(Template)]
#[template(path = "scores.html")]
pub(super) struct Scores<'a> {
    plot: Plot,
    has_others: bool,
    is_cut: bool,
    page: &'a Context<'a>,
}

impl<'a> Scores<'a> {
    pub fn new(page: &'a Context<'a>, alarms: &Alarms) -> Self {
        let points = || alarms.trace(false).chain(alarms.trace(true));
        let across = Axis::around(points().map(|[row, _]| row)).numbered("");
        let up = Axis::around(points().map(|[_, score]| score.min(MAX_SCORE)).chain([0.0, 1.0]));
        let mut plot = Plot::new(across, up.numbered(""));
        plot.dots(BLUE, SMALL_DOT, alarms.trace(false));
        plot.dots(ORANGE, SMALL_DOT, alarms.trace(true));
        plot.line("ideal", [0.0, 1.0].map(|share| [plot.x.at(share), 1.0]));
        let is_cut = points().any(|[_, score]| score > MAX_SCORE);
        Self { plot, has_others: alarms.trace(true).next().is_some(), is_cut, page }
    }
}

#[derive(Template)]
#[template(path = "predicted.html")]
pub(super) struct Predicted {
    /// Each axis's title.
    titles: [String; 2],
    plot: Plot,
    drawn: Count,
    rows: Count,
}

impl Predicted {
    pub fn new(page: &Context, residuals: &Residuals) -> Self {
        let sample = &residuals.sample;
        let points = || sample.iter().map(|&(truth, guess)| [truth.into(), guess.into()]);
        let axis = || Axis::around(points().flatten()).numbered("");
        let mut plot = Plot::new(axis(), axis());
        plot.line("ideal", [0.0, 1.0].map(|share| [plot.x.at(share); 2]));
        plot.dots(BLUE, SMALL_DOT, points());
        let titles = ["true", "predicted"].map(|kind| format!("{kind} {}", page.target));
        Self { titles, plot, drawn: sample.len().into(), rows: Count(residuals.rows) }
    }
}
