//! An anomaly model's score over time, against its threshold.

use askama::Template;

use super::plot::{Axis, BLUE, ORANGE, Plot, SMALL_DOT};
use crate::assess::Description;
use crate::metrics::Alarms;

/// Higher scores are drawn at the top, which leaves room to see those near the threshold.
const MAX_SCORE: f64 = 5.0;

#[derive(Template)]
#[template(path = "scores.html")]
pub(super) struct Scores<'a> {
    plot: Plot,
    is_training: bool,
    has_others: bool,
    is_cut: bool,
    about: &'a Description,
}

impl<'a> Scores<'a> {
    pub fn new(alarms: &Alarms, about: &'a Description, is_training: bool) -> Self {
        let points = || alarms.trace(false).chain(alarms.trace(true));
        let across = Axis::around(points().map(|[row, _]| row)).numbered("");
        let up = Axis::around(points().map(|[_, score]| score.min(MAX_SCORE)).chain([0.0, 1.0]));
        let mut plot = Plot::new(across, up.numbered(""));
        plot.dots(BLUE, SMALL_DOT, alarms.trace(false));
        plot.dots(ORANGE, SMALL_DOT, alarms.trace(true));
        let ends = [0.0, 1.0].map(|share| [plot.x.at(share), 1.0]);
        plot.line("ideal", ends.into_iter());
        let (has_others, is_cut) =
            (alarms.trace(true).next().is_some(), points().any(|point| point[1] > MAX_SCORE));
        Self { plot, is_training, has_others, is_cut, about }
    }
}
