//! What a larger or a smaller model would do.

use std::ops::Range;

use askama::Template;

use super::plot::{Axis, BLUE, ORANGE, Plot, Point};
use crate::{Fit, Performance, Task};

/// The sizes that can have a tick, as powers of two.
const OCTAVES: Range<i32> = 6..30;
const KILOBYTE_OCTAVE: i32 = 10;
/// Diameters, in pixels.
const DOT: f64 = 7.0;
const CHOSEN_DOT: f64 = 12.0;
/// How far a tag's baseline is lowered to clear the chosen dot, in pixels.
const BELOW_DOT: f64 = 22.0;
const ABOVE_DOT: f64 = -14.0;

#[derive(Template)]
#[template(path = "sizes.html")]
pub(super) struct Sizes {
    task: Task,
    plot: Plot,
}

impl Sizes {
    /// `None` unless training tried several sizes.
    pub fn new(fit: &Fit) -> Option<Self> {
        if fit.sizes.len() < 2 {
            return None;
        }
        let (task, model_bytes) = (fit.model.task(), fit.model.as_bytes().len());
        let points = || fit.sizes.iter().map(point);
        let octaves = points().flat_map(|[octave, _]| [octave, octave.round()]);
        let scores = Axis::around(points().map(|[_, score]| score));
        let scores = match task {
            Task::Classification => scores.numbered("%").up_to(100.0),
            Task::Regression => scores.numbered(""),
        };
        let mut plot = Plot::new(Axis::around(octaves).marked(OCTAVES.map(tick)), scores);
        plot.line("line", points());
        plot.dots(BLUE, DOT, points());
        let chosen = point(fit.sizes.iter().min_by_key(|(bytes, _)| bytes.abs_diff(model_bytes))?);
        plot.dots(ORANGE, CHOSEN_DOT, [chosen].into_iter());
        let is_high = chosen[1] > plot.y.at(0.5);
        plot.tag(chosen, if is_high { BELOW_DOT } else { ABOVE_DOT }, "this model");
        Some(Self { task, plot })
    }
}

fn point((bytes, performance): &(usize, Performance)) -> Point {
    let score = match performance {
        Performance::Classes(confusion) => 100.0 * confusion.accuracy(),
        Performance::Values(residuals) => residuals.rmse(),
    };
    [(*bytes as f64).log2(), score]
}

fn tick(octave: i32) -> (f64, String) {
    let label = match octave {
        ..KILOBYTE_OCTAVE => format!("{} B", 1 << octave),
        _ => format!("{} KB", 1 << (octave - KILOBYTE_OCTAVE)),
    };
    (octave.into(), label)
}
