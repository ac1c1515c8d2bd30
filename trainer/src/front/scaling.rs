//! Choosing how readings become 15-bit samples, and which channels are three-axis groups.

use rayon::prelude::*;
use tinytwin_runtime::internal::features::{OFFSET_BITS, SAMPLE_LIMIT};

use crate::data::{Dataset, Framing};

/// The readings of a channel from which its range is judged.
const SAMPLE: usize = 200_000;

/// The range that a channel's samples must cover.
#[derive(Clone, Copy)]
struct Span {
    centre: f64,
    radius: f64,
}

impl Span {
    /// All the readings, unless a few glitches lie so far out that they would cost the rest its bits.
    fn of(runs: &[&[f32]], channel: usize, channels: usize) -> Self {
        let all = runs.iter().flat_map(|run| run[channel..].iter().step_by(channels)).copied();
        let count = runs.iter().map(|run| run.len() / channels).sum::<usize>();
        let (least, most) =
            all.clone().fold((f32::MAX, f32::MIN), |(low, high), v| (low.min(v), high.max(v)));
        let mut some: Vec<f32> = all.step_by((count / SAMPLE) | 1).collect();
        some.sort_unstable_by(f32::total_cmp);
        let tail = some.len() / 1000;
        let (low, high) = (f64::from(some[tail]), f64::from(some[some.len() - 1 - tail]));
        let margin = if high > low { 8.0 * (high - low) } else { f64::INFINITY };
        let (low, high) = (f64::from(least).max(low - margin), f64::from(most).min(high + margin));
        Self { centre: low.midpoint(high), radius: (high - low) / 2.0 }
    }

    /// The distance from zero to its far end.
    fn reach(self) -> f64 {
        self.centre.abs() + self.radius
    }

    /// The shift and the offset. Only a channel far from zero, like air pressure, gets an offset.
    fn scaling(self) -> (i8, i16) {
        if self.radius == 0.0 || self.reach() < 8.0 * self.radius {
            return (shift_within(self.reach(), ROOM), 0);
        }
        let step = f64::from(1u32 << OFFSET_BITS);
        let shift = shift_within(self.radius, ROOM - step / 2.0)
            .min(shift_within(self.reach(), f64::from(i16::MAX) * step));
        (shift, (self.centre * f64::from(shift).exp2() / step).round() as i16)
    }
}

/// Training readings use half of a sample's range, which leaves the rest for larger ones.
const ROOM: f64 = SAMPLE_LIMIT as f64 / 2.0;

/// The largest shift that keeps `value` within `limit`.
fn shift_within(value: f64, limit: f64) -> i8 {
    if value > 0.0 { (limit / value).log2().floor() as i8 } else { 0 }
}

/// Whether three names differ only by an x, a y and a z.
fn are_axes(names: &[String]) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| names[axis].to_lowercase());
    x.match_indices('x').any(|(at, _)| {
        let with = |letter: char| format!("{}{letter}{}", &x[..at], &x[at + 1..]);
        y == with('y') && z == with('z')
    })
}

/// The first channel of each three-axis group. Without names, 3, 6 or 9 channels are taken as an
/// inertial sensor's, wherever three have about the same range.
fn groups(names: &[String], spans: &[Span]) -> Vec<usize> {
    if !names.is_empty() {
        let triples = names.windows(3).enumerate();
        return triples.filter(|(_, names)| are_axes(names)).map(|(first, _)| first).collect();
    }
    let is_even = |&first: &usize| {
        let three = &spans[first..first + 3];
        three.iter().all(|a| three.iter().all(|b| a.reach() <= 16.0 * b.radius))
    };
    let inertial = matches!(spans.len(), 3 | 6 | 9);
    (0..spans.len()).step_by(3).filter(|first| inertial && is_even(first)).collect()
}

/// The model's `window` field.
pub(super) fn plan(data: &Dataset, framing: Framing) -> Vec<u8> {
    let Framing { length, hop, channels } = framing;
    let runs = data.runs();
    let spans: Vec<Span> =
        (0..channels).into_par_iter().map(|c| Span::of(&runs, c, channels)).collect();
    let mut scalings: Vec<(i8, i16)> = spans.iter().map(|span| span.scaling()).collect();
    let groups = groups(&data.schema.names, &spans);
    for &first in &groups {
        // A magnitude needs its axes on one scale, with their zero kept.
        let reach = spans[first..first + 3].iter().map(|span| span.reach()).fold(0.0, f64::max);
        scalings[first..first + 3].fill((shift_within(reach, ROOM), 0));
    }
    let mut bytes = [(length as u16).to_le_bytes(), (hop as u16).to_le_bytes()].concat();
    bytes.extend([channels as u8, groups.len() as u8]);
    bytes.extend(scalings.iter().map(|&(shift, _)| shift as u8));
    bytes.extend(groups.iter().map(|&first| first as u8));
    if scalings.iter().any(|&(_, offset)| offset != 0) {
        bytes.extend(scalings.iter().flat_map(|(_, offset)| offset.to_le_bytes()));
    }
    bytes
}
