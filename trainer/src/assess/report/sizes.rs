//! What a larger or a smaller model would do.

use std::ops::Range;

use askama::Template;

use super::Context;
use super::numbers::Count;
use super::plot::{Axis, BLUE, ORANGE, Plot, Point};
use crate::diagnostic::Setting;
use crate::math::statistics::Z;
use crate::metrics::Summary;
use crate::metrics::figure::Quantity;
use crate::search::SweepPoint;
use crate::settings::Core;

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
pub(super) struct Sizes {
    /// What the headings and the upright axis call the score.
    subject: &'static str,
    measure: String,
    /// The bytes of the smallest model that validation cannot tell from the best.
    enough: Count,
    is_smallest: bool,
    core: Core,
    by_bytes: Plot,
    by_instructions: Plot,
}

/// A size that was tried.
struct Scored<'a> {
    size: &'a SweepPoint,
    /// Its main figure, with a share as a percentage.
    score: f64,
    /// How far luck moves that either way, nine times in ten.
    margin: f64,
}

impl<'a> Scored<'a> {
    fn of(size: &'a SweepPoint) -> Self {
        let Summary { main, standard_error, .. } = size.metrics.summary(None);
        let (score, scale) = match main.value {
            Some(Quantity::Error(error)) => (error, 1.0),
            Some(Quantity::Share(share)) => (share, 100.0),
            _ => (0.0, 100.0),
        };
        Self { size, score: scale * score, margin: scale * Z * standard_error }
    }
}

impl Sizes {
    /// `None` unless training tried several sizes.
    pub fn new(page: &Context) -> Option<Self> {
        let (fit, target) = (page.fit?, &page.target);
        let [first, _, ..] = &fit.sizes[..] else { return None };
        let main = first.metrics.summary(None).main;
        let is_share = !matches!(main.value, Some(Quantity::Error(_)));
        let measure = match is_share {
            true if main.key == page.summary.main.key => format!("validation {}", main.title),
            true => format!("{} on single windows", main.title),
            false => format!("{} of {target}", main.title),
        };

        let sizes = Vec::from_iter(fit.sizes.iter().map(Scored::of));
        let model_bytes = fit.model.as_bytes().len();
        let chosen = sizes.iter().min_by_key(|tried| tried.size.bytes.abs_diff(model_bytes))?;
        let merit = |tried: &Scored| if is_share { tried.score } else { -tried.score };
        let best = sizes.iter().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        let enough = sizes.iter().position(|tried| merit(tried) >= merit(best) - best.margin)?;

        let octave = |size: &SweepPoint| (size.bytes as f64).log2();
        let octaves = fit.sizes.iter().flat_map(|size| [octave(size), octave(size).round()]);
        let bytes = Axis::around(octaves).marked(OCTAVES.map(tick));
        let thousands = |size: &SweepPoint| size.instructions as f64 / 1000.0;
        let instructions = Axis::around(fit.sizes.iter().map(thousands)).numbered("k");
        Some(Self {
            subject: if is_share { "Accuracy" } else { "Error" },
            measure,
            enough: fit.sizes[enough].bytes.into(),
            is_smallest: enough == 0,
            core: fit.budget.core,
            by_bytes: chart(&sizes, chosen, is_share, bytes, octave),
            by_instructions: chart(&sizes, chosen, is_share, instructions, thousands),
        })
    }
}

fn chart(
    sizes: &[Scored],
    chosen: &Scored,
    is_share: bool,
    across: Axis,
    place: impl Fn(&SweepPoint) -> f64,
) -> Plot {
    let point = |tried: &Scored| [place(tried.size), tried.score];
    let error_bar = |&Scored { size, score, margin }: &Scored| {
        let most = if is_share { 100.0 } else { f64::MAX };
        [score - margin, score + margin].map(|end| [place(size), end.clamp(0.0, most)])
    };
    let scores = Axis::around(sizes.iter().flat_map(error_bar).map(|[_, score]| score));
    let scores = if is_share { scores.numbered("%").up_to(100.0) } else { scores.numbered("") };
    let mut points: Vec<Point> = sizes.iter().map(point).collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));

    let (mut plot, chosen) = (Plot::new(across, scores), point(chosen));
    sizes.iter().for_each(|tried| plot.line("luck", error_bar(tried)));
    plot.line("line", points.clone());
    plot.dots(BLUE, DOT, points);
    plot.dots(ORANGE, CHOSEN_DOT, [chosen]);
    let is_high = chosen[1] > plot.y.at(0.5);
    plot.tag(chosen, if is_high { BELOW_DOT } else { ABOVE_DOT }, "this model");
    plot
}

fn tick(octave: i32) -> (f64, String) {
    let label = match octave {
        ..KILOBYTE_OCTAVE => format!("{} B", 1 << octave),
        _ => format!("{} KB", 1 << (octave - KILOBYTE_OCTAVE)),
    };
    (octave.into(), label)
}
