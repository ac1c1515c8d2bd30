//! What a larger or a smaller model would do.

use std::ops::Range;

use askama::Template;

use super::plot::{Axis, BLUE, ORANGE, Plot, Point};
use crate::{Fit, Performance, Size, Task};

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
    core: String,
    by_bytes: Plot,
    by_instructions: Plot,
}

impl Sizes {
    /// `None` unless training tried several sizes.
    pub fn new(fit: &Fit) -> Option<Self> {
        if fit.sizes.len() < 2 {
            return None;
        }
        let (task, model_bytes) = (fit.model.task(), fit.model.as_bytes().len());
        let chosen = fit.sizes.iter().min_by_key(|size| size.bytes.abs_diff(model_bytes))?;

        let by_octave = |size: &Size| [(size.bytes as f64).log2(), score(size)];
        let points: Vec<Point> = fit.sizes.iter().map(by_octave).collect();
        let octaves = points.iter().flat_map(|&[octave, _]| [octave, octave.round()]);
        let across = Axis::around(octaves).marked(OCTAVES.map(tick));
        let by_bytes = chart(task, across, points, by_octave(chosen));

        let by_thousand = |size: &Size| [size.instructions as f64 / 1000.0, score(size)];
        let points: Vec<Point> = fit.sizes.iter().map(by_thousand).collect();
        let across = Axis::around(points.iter().map(|&[thousands, _]| thousands)).numbered("k");
        let by_instructions = chart(task, across, points, by_thousand(chosen));
        Some(Self { task, core: fit.core.core().into(), by_bytes, by_instructions })
    }
}

fn chart(task: Task, across: Axis, mut points: Vec<Point>, chosen: Point) -> Plot {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let scores = Axis::around(points.iter().map(|&[_, score]| score));
    let scores = match task {
        Task::Classification | Task::Events => scores.numbered("%").up_to(100.0),
        Task::Regression | Task::Anomaly => scores.numbered(""),
    };
    let mut plot = Plot::new(across, scores);
    plot.line("line", points.iter().copied());
    plot.dots(BLUE, DOT, points.into_iter());
    plot.dots(ORANGE, CHOSEN_DOT, [chosen].into_iter());
    let is_high = chosen[1] > plot.y.at(0.5);
    plot.tag(chosen, if is_high { BELOW_DOT } else { ABOVE_DOT }, "this model");
    plot
}

fn score(size: &Size) -> f64 {
    match &size.performance {
        Performance::Classes(confusion) => 100.0 * confusion.accuracy(),
        Performance::Values(residuals) => residuals.rmse(),
        Performance::Events(detections) => 100.0 * detections.total().f1(),
        Performance::Anomalies(alarms) => alarms.false_alarm_rate().unwrap_or_default(),
    }
}

fn tick(octave: i32) -> (f64, String) {
    let label = match octave {
        ..KILOBYTE_OCTAVE => format!("{} B", 1 << octave),
        _ => format!("{} KB", 1 << (octave - KILOBYTE_OCTAVE)),
    };
    (octave.into(), label)
}
