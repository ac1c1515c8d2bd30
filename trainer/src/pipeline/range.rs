//! What is out of range for a model: its `b` section, and a regression's `V`. runtime/FORMAT.md specifies both.

use itertools::Itertools;
use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::features::range::{
    BAND_BITS, FIRST_PROBES, least_of, most_probes, probe_time,
};
use tinytwin_runtime::internal::features::{SAMPLE_LIMIT, Samples};
use tinytwin_runtime::internal::format::range::{EDGE_BITS, UNIT_LIMIT, USUAL_LIMIT, ordered};
use tinytwin_runtime::internal::format::{Arithmetic, INT_LIMIT};

use super::kernel::QuantisedKernel;
use crate::data::Dataset;
use crate::fit::scale::Column;
use crate::model::{TYPICAL_SIZE_STEPS, root_mean_squares};

/// A reading may lie this many times as far from the centre as any in training. The factor is the
/// farthest one's distance in standard deviations, since a long tail goes on beyond what was recorded.
const LEAST_FACTOR: f64 = 3.0;
const MOST_FACTOR: f64 = 16.0;
/// A channel's band is this many times as wide as in training, and at least reaches half its level further.
const BAND_FACTOR: f64 = 2.0;
/// A window may move this many times less than any in training, or be so much fainter.
const FAINTNESS: f64 = 2.5;
/// The least is trusted as far as the window with this many below it comes near.
const RUNNER_UP: usize = 4;

/// How far one input went in training.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    low: f64,
    high: f64,
    deviation: f64,
}

impl Extent {
    /// Of each column, over the first so many `rows` of a table.
    pub fn all(table: &Dataset, rows: usize) -> Vec<Self> {
        let mut sums = vec![[f64::MAX, f64::MIN, 0.0, 0.0]; table.features];
        for row in 0..rows {
            let readings = table.row(row).iter().zip(table.row(0));
            for ([low, high, sum, squares], (&x, &first)) in sums.iter_mut().zip(readings) {
                let (x, step) = (f64::from(x), f64::from(x) - f64::from(first));
                (*low, *high) = (low.min(x), high.max(x));
                (*sum, *squares) = (*sum + step, *squares + step * step);
            }
        }
        let extent = |[low, high, sum, squares]: [f64; 4]| {
            let variance = squares / rows as f64 - (sum / rows as f64).powi(2);
            Self { low, high, deviation: variance.max(0.0).sqrt() }
        };
        sums.into_iter().map(extent).collect()
    }

    /// The limit that is nearest to this input's margin.
    fn limit(self, column: &Column) -> u8 {
        let radius = (self.high - column.centre).max(column.centre - self.low);
        let factor = (radius / self.deviation).clamp(LEAST_FACTOR, MOST_FACTOR);
        let doublings = (factor * radius / column.range).log2().round().max(0.0);
        UNIT_LIMIT.saturating_add(doublings as u8)
    }
}

/// The `b` section of a model of rows. Unless it is `wanted` anyway, a model does without if the usual limit
/// leaves each input a good part of its margin.
pub fn limits(kernel: &QuantisedKernel, extents: &[Extent], wanted: bool) -> Option<Vec<u8>> {
    let limit = |column: &Column| Some(extents.get(column.input)?.limit(column));
    let limits: Vec<u8> = kernel.columns.iter().map(limit).collect::<Option<_>>()?;
    let is_needed = limits.iter().any(|&limit| limit > USUAL_LIMIT + 1);
    (is_needed || wanted).then_some(limits)
}

/// The `V` section. An input that has no extent yet is not held.
pub fn edges(kernel: &QuantisedKernel, extents: &[Extent]) -> Vec<u8> {
    let of_column = |column: &Column| {
        let scaled = |end: f64| ((end - column.centre) / column.range).clamp(-1.0, 1.0);
        let ends = |extent: &Extent| [extent.low, extent.high].map(scaled);
        let [low, high] = extents.get(column.input).map_or([-1.0, 1.0], ends);
        if let Arithmetic::Int(_) = kernel.arithmetic {
            let steps = f64::from(INT_LIMIT) / f64::from(1 << EDGE_BITS);
            return [low, high].map(|end| (end * steps).round() as i8 as u8).into();
        }
        let [low, high] = [low, high].map(|end| ordered((end as f32).to_bits() as i32));
        [low, high].map(|end| (((end + 0x8000) >> 16) as i16).to_le_bytes()).concat()
    };
    kernel.columns.iter().flat_map(of_column).collect()
}

/// The `b` section of a model of windows that is not yet calibrated. Nothing is out of range.
pub fn open_channels(kept: u8) -> Vec<u8> {
    [vec![0], [i8::MIN as u8, i8::MAX as u8, 0, 0].repeat(kept.into())].concat()
}

/// The `b` section that suits the windows of `data`.
pub fn channels(window: &Window, data: &Dataset) -> Vec<u8> {
    let (mut sizes, mut section) = (vec![0; data.rows()], vec![0]);
    let count = most_probes(window.kept_length());
    let typical = root_mean_squares(data.runs(), window.channels());
    for place in 0..window.kept_channels() {
        // A window's first probes in sum, its movement, and its ends without the outermost probes.
        let survey = |row: usize| {
            let samples = window.sampled(data.row(row));
            let probe =
                |probe| i32::from(samples.at(probe_time(probe, window.kept_length()), place));
            let mut probes = Vec::from_iter((0..count).map(probe));
            let size: i32 = probes[..FIRST_PROBES].iter().map(|probe| probe.abs()).sum();
            probes.sort_unstable();
            [size, probes[count - 1] - probes[0], probes[1], probes[count - 2]]
        };
        let surveys: Vec<[i32; 4]> = (0..data.rows()).into_par_iter().map(survey).collect();
        let each = |at: usize| surveys.iter().map(move |survey| survey[at]);
        sizes.iter_mut().zip(each(0)).for_each(|(sum, size)| *sum += size);
        section.extend(band(each(2).min().unwrap_or(0), each(3).max().unwrap_or(0)));
        section.push(least(each(1).collect(), 1));
        let channel = window.kept(place);
        let doublings = typical[channel].log2() + f64::from(window.shift(channel));
        section.push((doublings * TYPICAL_SIZE_STEPS).round() as u8);
    }
    section[0] = least(sizes, window.kept_channels());
    section
}

/// The same for sound, which may be of any loudness and colour. Only a microphone that has stopped is out of
/// range, and only if no window of `data` is as still.
pub fn of_sound(window: &Window, data: &Dataset) -> Vec<u8> {
    let (length, mut section) = (window.kept_length(), open_channels(1));
    let moves = |row: usize| {
        let samples = window.sampled(data.row(row));
        !(0..most_probes(length)).map(|probe| samples.at(probe_time(probe, length), 0)).all_equal()
    };
    let [.., movement, _] = &mut section[..] else { unreachable!("it has a channel") };
    *movement = (0..data.rows()).into_par_iter().all(moves).into();
    section
}

/// A band around these ends. Samples that saturate lie outside it, unless those of training came near.
fn band(low: i32, high: i32) -> [u8; 2] {
    let [low, high] = [low, high].map(f64::from);
    let margin = ((BAND_FACTOR - 1.0) * (high - low) / 2.0).max(low.midpoint(high).abs() / 2.0);
    let end = |reached: f64| {
        let is_near_rail = reached > 0.75 * f64::from(SAMPLE_LIMIT);
        let step = ((reached + margin) / f64::from(1 << BAND_BITS)).ceil() as i8;
        if is_near_rail { i8::MAX } else { step.min(i8::MAX - 1) }
    };
    [!end(-low) as u8, end(high) as u8]
}

/// The byte for a floor well below all `figures`, once that is multiplied by `count`.
fn least(mut figures: Vec<i32>, count: usize) -> u8 {
    figures.sort_unstable();
    let [least, next] = [0, RUNNER_UP].map(|at| f64::from(figures[at.min(figures.len() - 1)]));
    let floor = least / FAINTNESS * (least / next.max(1.0)) / count as f64;
    (0..=u8::MAX).rfind(|&stored| f64::from(least_of(stored)) <= floor).unwrap_or(0)
}
