//! What a larger or a smaller model would do.

use std::ops::Range;

use askama::Template;

use super::numbers::Count;
use super::plot::{Axis, BLUE, ORANGE, Plot, Point};
use crate::math::statistics::Z;
use crate::metrics::Metrics;
use crate::search::{FitResult, SweepPoint};
use crate::settings::TaskKind;

/// The sizes that can have a tick, as powers of two.
const OCTAVES: Range<i32> = 6..30;
const KILOBYTE_OCTAVE: i32 = 10;
/// Diameters, in pixels.
const DOT: f64 = 7.0;
const CHOSEN_DOT: f64 = 12.0;
/// How far a tag's baseline is lowered to clear the chosen dot, in pixels.
const BELOW_DOT: f64 = 24.0;
const ABOVE_DOT: f64 = -14.0;

#[derive(Template)]
#[template(path = "sizes.html")]
pub(super) struct Sizes<'a> {
    task: TaskKind,
    target: &'a str,
    /// The bytes of the smallest model that validation cannot tell from the best.
    enough: Count,
    is_smallest: bool,
    core: String,
    by_bytes: Plot,
    by_instructions: Plot,
}

impl<'a> Sizes<'a> {
    fn error_title(&self) -> String {
        format!("mean absolute error of {}", self.target)
    }

    /// `None` unless training tried several sizes.
    pub fn new(fit: &FitResult, target: &'a str) -> Option<Self> {
        if fit.sizes.len() < 2 {
            return None;
        }
        let (task, model_bytes) = (fit.model.task(), fit.model.as_bytes().len());
        let chosen = fit.sizes.iter().min_by_key(|size| size.bytes.abs_diff(model_bytes))?;

        let sign = if task.has_classes() { 1.0 } else { -1.0 };
        let merit = |size: &SweepPoint| sign * score(size).0;
        let best = fit.sizes.iter().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        let enough =
            fit.sizes.iter().position(|size| merit(size) >= merit(best) - score(best).1)?;

        let octave = |size: &SweepPoint| (size.bytes as f64).log2();
        let octaves = fit.sizes.iter().flat_map(|size| [octave(size), octave(size).round()]);
        let by_bytes = chart(fit, Axis::around(octaves).marked(OCTAVES.map(tick)), octave, chosen);
        let thousands = |size: &SweepPoint| size.instructions as f64 / 1000.0;
        let across = Axis::around(fit.sizes.iter().map(thousands)).numbered("k");
        Some(Self {
            by_instructions: chart(fit, across, thousands, chosen),
            enough: fit.sizes[enough].bytes.into(),
            is_smallest: enough == 0,
            core: fit.core.name().into(),
            task,
            target,
            by_bytes,
        })
    }
}

fn chart(
    fit: &FitResult,
    across: Axis,
    place: impl Fn(&SweepPoint) -> f64,
    chosen: &SweepPoint,
) -> Plot {
    let has_classes = fit.model.task().has_classes();
    let point = |size: &SweepPoint| [place(size), score(size).0];
    let luck = |size: &SweepPoint| {
        let ((score, luck), most) = (score(size), if has_classes { 100.0 } else { f64::MAX });
        [score - luck, score + luck].map(|end| [place(size), end.clamp(0.0, most)])
    };
    let scores = Axis::around(fit.sizes.iter().flat_map(luck).map(|[_, score]| score));
    let scores = if has_classes { scores.numbered("%").up_to(100.0) } else { scores.numbered("") };
    let mut points: Vec<Point> = fit.sizes.iter().map(point).collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));

    let (mut plot, chosen) = (Plot::new(across, scores), point(chosen));
    fit.sizes.iter().for_each(|size| plot.line("luck", luck(size).into_iter()));
    plot.line("line", points.iter().copied());
    plot.dots(BLUE, DOT, points.into_iter());
    plot.dots(ORANGE, CHOSEN_DOT, [chosen].into_iter());
    let is_high = chosen[1] > plot.y.at(0.5);
    plot.tag(chosen, if is_high { BELOW_DOT } else { ABOVE_DOT }, "this model");
    plot
}

/// The figure, and how far luck moves it either way, nine times in ten.
fn score(size: &SweepPoint) -> (f64, f64) {
    let rows = size.performance.rows() as f64;
    // A row more of each kind keeps a perfect score from looking certain.
    let percent = |share: f64| {
        let tempered = (share * rows + 1.0) / (rows + 2.0);
        (100.0 * share, 100.0 * Z * (tempered * (1.0 - tempered) / rows).sqrt())
    };
    match &size.performance {
        Metrics::Classes(confusion) => percent(confusion.accuracy()),
        Metrics::Values(errors) => {
            let variance = (errors.rmse().powi(2) - errors.mae().powi(2)).max(0.0);
            (errors.mae(), Z * (variance / rows).sqrt())
        }
        Metrics::Events(detections) => percent(detections.total().f1()),
        Metrics::Anomalies(alarms) => percent(alarms.false_alarm_rate().unwrap_or_default()),
    }
}

fn tick(octave: i32) -> (f64, String) {
    let label = match octave {
        ..KILOBYTE_OCTAVE => format!("{} B", 1 << octave),
        _ => format!("{} KB", 1 << (octave - KILOBYTE_OCTAVE)),
    };
    (octave.into(), label)
}
