//! Charts, as inline SVG.

use std::fmt::{Display, Write};

use super::html::{Text, shortened};

const SIZE: [f64; 2] = [510.0, 340.0];
/// Where the axes' low and high ends are drawn.
pub(super) const ACROSS: [f64; 2] = [66.0, 496.0];
pub(super) const UP: [f64; 2] = [298.0, 8.0];

pub(super) type Point = [f64; 2];

pub(super) struct Axis {
    title: String,
    low: f64,
    high: f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis that spans the finite `values` with a margin, and has no ticks.
    pub fn around(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let span = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
        let values = values.filter(|value| value.is_finite());
        let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), span);
        let (low, high) = if low <= high { (low, high) } else { (0.0, 0.0) };
        let margin = 0.06 * if low < high { high - low } else { low.abs().max(1.0) };
        Self { title: title.into(), low: low - margin, high: high + margin, ticks: Vec::new() }
    }

    /// With ticks at round numbers, each followed by `unit`.
    pub fn numbered(self, unit: &str) -> Self {
        let least = (self.high - self.low) / 7.0;
        let power = least.log10().floor();
        let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10f64.powf(power));
        let step = steps.into_iter().find(|&step| step >= least).unwrap_or(least);
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let label = |value: f64| match format!("{value:.decimals$}{unit}") {
            plain if plain.len() <= 7 => plain,
            _ => format!("{:e}{unit}", value as f32),
        };
        let multiples = (self.low / step).ceil() as i64..=(self.high / step).floor() as i64;
        self.marked(multiples.map(|multiple| multiple as f64 * step).map(|at| (at, label(at))))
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

pub(super) struct Plot {
    pub x: Axis,
    pub y: Axis,
    svg: String,
}

impl Plot {
    pub fn new(description: &str, x: Axis, y: Axis) -> Self {
        let ([width, height], [left, right], [bottom, top]) = (SIZE, ACROSS, UP);
        let mut svg = format!(
            r#"<svg viewBox="0 0 {width} {height}" role="img" aria-label="{description}">
<path class="grid" d="M{left} {top}H{right}V{bottom}H{left}Z"/>
<text x="{}" y="{}">{}</text><text transform="translate(12 {}) rotate(-90)">{}</text>"#,
            left.midpoint(right),
            height - 6.0,
            Text(&shortened(&x.title, 60)),
            bottom.midpoint(top),
            Text(&shortened(&y.title, 40)),
        );
        for (value, label) in &x.ticks {
            let (at, below) = (x.place(*value, ACROSS), bottom + 16.0);
            let _ = write!(svg, r#"<path class="grid" d="M{at:.1} {top}V{bottom}"/>"#);
            let _ = write!(svg, r#"<text x="{at:.1}" y="{below}">{label}</text>"#);
        }
        for (value, label) in &y.ticks {
            let (at, beside) = (y.place(*value, UP), left - 5.0);
            let _ = write!(svg, r#"<path class="grid" d="M{left} {at:.1}H{right}"/>"#);
            let _ =
                write!(svg, r#"<text class="end" x="{beside}" y="{at:.1}" dy="4">{label}</text>"#);
        }
        Self { x, y, svg }
    }

    pub fn add(&mut self, markup: impl Display) {
        let _ = write!(self.svg, "\n{markup}");
    }

    fn place(&self, [x, y]: Point) -> String {
        format!("{:.1} {:.1}", self.x.place(x, ACROSS), self.y.place(y, UP))
    }

    pub fn dots(&mut self, colour: &str, size: f64, points: impl Iterator<Item = Point>) {
        let points = points.filter(|point| point.iter().all(|value| value.is_finite()));
        let path: String = points.map(|point| format!("M{}h0", self.place(point))).collect();
        self.add(format_args!(
            r#"<path class="dots" stroke="{colour}" stroke-width="{size}" d="{path}"/>"#
        ));
    }

    pub fn line(&mut self, class: &str, points: impl Iterator<Item = Point>) {
        let path: Vec<String> = points.map(|point| self.place(point)).collect();
        self.add(format_args!(r#"<path class="{class}" d="M{}"/>"#, path.join("L")));
    }

    /// Writes `text` at a point, `drop` pixels lower, and inside the frame.
    pub fn tag(&mut self, [x, y]: Point, drop: f64, text: &str) {
        let text = shortened(text, 16);
        let half_width = 3.8 * text.chars().count() as f64;
        let x = self.x.place(x, ACROSS).clamp(ACROSS[0] + half_width, ACROSS[1] - half_width);
        let y = (self.y.place(y, UP) + drop).clamp(UP[1] + 12.0, UP[0] - 4.0);
        self.add(format_args!(r#"<text class="tag" x="{x:.1}" y="{y:.1}">{}</text>"#, Text(&text)));
    }

    pub fn finish(self) -> String {
        self.svg + "</svg>"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_distinct() {
        let labels = |values: [f64; 2]| {
            let ticks = Axis::around("", values.into_iter()).numbered("").ticks;
            ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels([0.0, 100.0]), "0 20 40 60 80 100");
        assert_eq!(labels([1013.0, 1013.4]), "1013.0 1013.1 1013.2 1013.3 1013.4");
        assert_eq!(labels([1e-9, 5e-9]), "1e-9 2e-9 3e-9 4e-9 5e-9");
        assert_eq!(labels([50.0, 50.0]), "47 48 49 50 51 52 53");
    }
}
