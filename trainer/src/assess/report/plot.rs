//! Where a chart's parts lie. `chart.html` draws them, as inline SVG.

use std::fmt::{self, Display};

pub(super) const BLUE: &str = "#3a7be0";
pub(super) const ORANGE: &str = "#e8820c";
/// The diameter of a dot among many, in pixels.
pub(super) const SMALL_DOT: f64 = 5.0;

/// Where the axes' low and high ends are drawn, in the view box of `chart.html`.
const ACROSS: [f64; 2] = [80.0, 474.0];
const UP: [f64; 2] = [298.0, 12.0];
/// The share of its values' span that an axis adds at each end.
const MARGIN: f64 = 0.06;
/// An axis has room for this many steps between ticks, and labels of this many characters.
const MAX_STEPS: f64 = 7.0;
const MAX_TICK_CHARS: usize = 7;
/// A step between ticks is one of these times a power of ten.
const ROUND_STEPS: [f64; 4] = [1.0, 2.0, 5.0, 10.0];
/// Keeps a logarithm's rounding error from adding a decimal.
const LOG_SLACK: f64 = 1e-9;
/// The room that a character takes on a narrow screen, in pixels: across, and above and below its baseline.
const CHAR_WIDTH: f64 = 10.5;
const TAG_ASCENT: f64 = 16.0;
const TAG_DESCENT: f64 = 6.0;

pub(super) type Point = [f64; 2];

/// A coordinate in the view box.
pub(super) struct Pixel(f64);

impl Display for Pixel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}", self.0)
    }
}

pub(super) struct Axis {
    low: f64,
    high: f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis that spans the finite `values` with a margin, and has no ticks.
    pub fn around(values: impl Iterator<Item = f64>) -> Self {
        let span = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
        let values = values.filter(|value| value.is_finite());
        let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), span);
        let (low, high) = if low <= high { (low, high) } else { (0.0, 0.0) };
        let margin = MARGIN * if low < high { high - low } else { low.abs().max(1.0) };
        Self { low: low - margin, high: high + margin, ticks: Vec::new() }
    }

    /// With ticks at round numbers, each followed by `unit`.
    pub fn numbered(self, unit: &str) -> Self {
        let least = (self.high - self.low) / MAX_STEPS;
        let power = least.log10().floor();
        let steps = ROUND_STEPS.map(|digit| digit * 10f64.powf(power));
        let step = steps.into_iter().find(|&step| step >= least).unwrap_or(least);
        let decimals = (-step.log10() - LOG_SLACK).ceil().max(0.0) as usize;
        let label = |value: f64| match format!("{value:.decimals$}{unit}") {
            plain if plain.len() <= MAX_TICK_CHARS => plain,
            _ => format!("{:e}{unit}", value as f32),
        };
        let multiples = (self.low / step).ceil() as i64..=(self.high / step).floor() as i64;
        let ticks = multiples.map(|multiple| multiple as f64 * step).map(|at| (at, label(at)));
        // A label with too many digits for the margin is better left out than cut short.
        self.marked(ticks.filter(|tick| tick.1.len() <= MAX_TICK_CHARS))
    }

    /// With those of `ticks` that lie on it.
    pub fn marked(mut self, ticks: impl Iterator<Item = (f64, String)>) -> Self {
        self.ticks = ticks.filter(|(at, _)| (self.low..=self.high).contains(at)).collect();
        self
    }

    /// Without the ticks above `limit`.
    pub fn up_to(mut self, limit: f64) -> Self {
        self.ticks.retain(|&(at, _)| at as f32 <= limit as f32);
        self
    }

    /// The value `share` of the way along.
    pub fn at(&self, share: f64) -> f64 {
        self.low + share * (self.high - self.low)
    }

    /// Values beyond the ends are drawn at the ends.
    fn place(&self, value: f64, [start, end]: [f64; 2]) -> f64 {
        start + (end - start) * ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

/// Something drawn on a chart. A line's `style` is a class in `style.css`. Regions are a grid that
/// fills the frame, and its cells' `height` is negative because its lines count upwards.
pub(super) enum Mark {
    Dots { colour: &'static str, size: f64, places: Vec<(Pixel, Pixel)> },
    Line { style: &'static str, places: Vec<(Pixel, Pixel)> },
    Tag { x: Pixel, y: Pixel, text: &'static str },
    Regions { width: f64, height: f64, regions: Vec<Region> },
}

/// The cells of a grid that have one colour.
pub(super) struct Region {
    pub colour: &'static str,
    /// The first cell's column and line, and the strip's length in cells.
    pub strips: Vec<(usize, usize, usize)>,
}

pub(super) struct Plot {
    pub x: Axis,
    pub y: Axis,
    /// Later ones cover earlier ones.
    pub marks: Vec<Mark>,
}

impl Plot {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, marks: Vec::new() }
    }

    /// The frame's left, right, bottom and top.
    pub fn edges(&self) -> (f64, f64, f64, f64) {
        (ACROSS[0], ACROSS[1], UP[0], UP[1])
    }

    /// Only as many as have room for their labels.
    pub fn ticks_across(&self) -> impl Iterator<Item = (Pixel, &String)> {
        let place = |tick: &(f64, String)| self.x.place(tick.0, ACROSS);
        let longest = self.x.ticks.iter().map(|tick| tick.1.len()).max().unwrap_or(0);
        let apart =
            self.x.ticks.get(1).map_or(f64::MAX, |second| place(second) - place(&self.x.ticks[0]));
        let every = (CHAR_WIDTH * (longest + 1) as f64 / apart.max(1.0)).ceil() as usize;
        self.x.ticks.iter().step_by(every.max(1)).map(move |tick| (Pixel(place(tick)), &tick.1))
    }

    pub fn ticks_up(&self) -> impl Iterator<Item = (Pixel, &String)> {
        self.y.ticks.iter().map(|(at, label)| (Pixel(self.y.place(*at, UP)), label))
    }

    fn places(&self, points: impl Iterator<Item = Point>) -> Vec<(Pixel, Pixel)> {
        points.map(|[x, y]| (Pixel(self.x.place(x, ACROSS)), Pixel(self.y.place(y, UP)))).collect()
    }

    pub fn dots(
        &mut self,
        colour: &'static str,
        size: f64,
        points: impl IntoIterator<Item = Point>,
    ) {
        let finite = points.into_iter().filter(|point| point.iter().all(|at| at.is_finite()));
        self.marks.push(Mark::Dots { colour, size, places: self.places(finite) });
    }

    pub fn line(&mut self, style: &'static str, points: impl IntoIterator<Item = Point>) {
        self.marks.push(Mark::Line { style, places: self.places(points.into_iter()) });
    }

    /// Writes `text` at a point, `drop` pixels lower, and inside the frame.
    pub fn tag(&mut self, [x, y]: Point, drop: f64, text: &'static str) {
        let half_width = CHAR_WIDTH / 2.0 * text.len() as f64;
        let x = self.x.place(x, ACROSS).clamp(ACROSS[0] + half_width, ACROSS[1] - half_width);
        let y = (self.y.place(y, UP) + drop).clamp(UP[1] + TAG_ASCENT, UP[0] - TAG_DESCENT);
        self.marks.push(Mark::Tag { x: Pixel(x), y: Pixel(y), text });
    }

    /// Colours a grid of so many cells across and up.
    pub fn regions(&mut self, [across, up]: [usize; 2], regions: Vec<Region>) {
        let width = (ACROSS[1] - ACROSS[0]) / across as f64;
        let height = (UP[1] - UP[0]) / up as f64;
        self.marks.push(Mark::Regions { width, height, regions });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_distinct() {
        let labels = |values: [f64; 2]| {
            let ticks = Axis::around(values.into_iter()).numbered("").ticks;
            ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels([0.0, 100.0]), "0 20 40 60 80 100");
        assert_eq!(labels([1013.0, 1013.4]), "1013.0 1013.1 1013.2 1013.3 1013.4");
        assert_eq!(labels([1e-9, 5e-9]), "1e-9 2e-9 3e-9 4e-9 5e-9");
        assert_eq!(labels([50.0, 50.0]), "47 48 49 50 51 52 53");
    }
}
