//! How close a regression comes.

use askama::Template;

use super::numbers::Count;
use super::plot::{Axis, BLUE, Plot, SMALL_DOT};
use crate::metrics::Residuals;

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
    pub fn new(residuals: &Residuals, target: &str) -> Self {
        let sample = residuals.sample();
        let points = || sample.iter().map(|&(truth, guess)| [truth.into(), guess.into()]);
        let axis = || Axis::around(points().flatten()).numbered("");
        let mut plot = Plot::new(axis(), axis());
        let ends = [0.0, 1.0].map(|share| [plot.x.at(share); 2]);
        plot.line("ideal", ends.into_iter());
        plot.dots(BLUE, SMALL_DOT, points());
        let titles = ["true", "predicted"].map(|kind| format!("{kind} {target}"));
        Self { titles, plot, drawn: sample.len().into(), rows: Count(residuals.rows()) }
    }
}
