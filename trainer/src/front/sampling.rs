//! The first stage of every front end for windows: readings become 15-bit samples.

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::features::{Frames, OFFSET_BITS, SAMPLE_LIMIT};

use crate::data::{Dataset, Framing};

/// The readings of a channel from which its range is judged.
const SAMPLE: usize = 200_000;

/// The range that a channel's samples must cover.
#[derive(Clone, Copy)]
struct ChannelRange {
    centre: f64,
    radius: f64,
}

impl ChannelRange {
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

    /// Only a channel far from zero, like air pressure, gets an offset.
    fn scaling(self) -> Scaling {
        if self.radius == 0.0 || self.reach() < 8.0 * self.radius {
            return Scaling::of_reach(self.reach());
        }
        let step = f64::from(1u32 << OFFSET_BITS);
        let shift = shift_within(self.radius, ROOM - step / 2.0)
            .min(shift_within(self.reach(), f64::from(i16::MAX) * step));
        Scaling { shift, offset: (self.centre * f64::from(shift).exp2() / step).round() as i16 }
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
fn groups(names: &[String], ranges: &[ChannelRange]) -> Vec<usize> {
    if !names.is_empty() {
        let triples = names.windows(3).enumerate();
        return triples.filter(|(_, names)| are_axes(names)).map(|(first, _)| first).collect();
    }
    let is_even = |&first: &usize| {
        let three = &ranges[first..first + 3];
        three.iter().all(|a| three.iter().all(|b| a.reach() <= 16.0 * b.radius))
    };
    let inertial = matches!(ranges.len(), 3 | 6 | 9);
    (0..ranges.len()).step_by(3).filter(|first| inertial && is_even(first)).collect()
}

/// sample = reading × 2^shift − offset × 2^OFFSET_BITS
#[derive(Clone, Copy)]
struct Scaling {
    shift: i8,
    offset: i16,
}

impl Scaling {
    /// For readings that lie within `reach` of zero.
    fn of_reach(reach: f64) -> Self {
        Self { shift: shift_within(reach, ROOM), offset: 0 }
    }
}

/// The size of a window, each channel's scale, and which channels are three-axis groups.
#[derive(Clone)]
pub struct Sampling {
    pub framing: Framing,
    scalings: Vec<Scaling>,
    /// The first channel of each.
    groups: Vec<usize>,
    /// All of that as a model's `window` field, which the runtime's `Window` borrows.
    pub bytes: Vec<u8>,
}

impl Sampling {
    /// On scales that suit `data`.
    pub fn fit(data: &Dataset, framing: Framing) -> Self {
        let (runs, channels) = (data.runs(), framing.channels);
        let ranges: Vec<_> =
            (0..channels).into_par_iter().map(|c| ChannelRange::of(&runs, c, channels)).collect();
        let mut scalings = Vec::from_iter(ranges.iter().map(|range| range.scaling()));
        let groups = groups(&data.schema.names, &ranges);
        for &first in &groups {
            // A magnitude needs its axes on one scale, with their zero kept.
            let reach =
                ranges[first..first + 3].iter().map(|range| range.reach()).fold(0.0, f64::max);
            scalings[first..first + 3].fill(Scaling::of_reach(reach));
        }
        Self::new(framing, scalings, groups)
    }

    fn new(framing: Framing, scalings: Vec<Scaling>, groups: Vec<usize>) -> Self {
        let mut bytes =
            [framing.length, framing.hop].map(|count| (count as u16).to_le_bytes()).concat();
        bytes.extend([framing.channels as u8, groups.len() as u8]);
        bytes.extend(scalings.iter().map(|scaling| scaling.shift as u8));
        bytes.extend(groups.iter().map(|&first| first as u8));
        if scalings.iter().any(|scaling| scaling.offset != 0) {
            bytes.extend(scalings.iter().flat_map(|scaling| scaling.offset.to_le_bytes()));
        }
        Self { framing, scalings, groups, bytes }
    }

    /// The runtime's view of it, with the catalogue's features.
    pub fn window(&self) -> Window<'_> {
        Window::from_bytes(&self.bytes).expect("a Framing is within the runtime's limits")
    }

    /// The window as it looks to a stream that reads one sample in `stride`.
    pub fn strided(&self, stride: u8) -> Self {
        let framing = Framing { length: self.framing.length / usize::from(stride), ..self.framing };
        Self::new(framing, self.scalings.clone(), self.groups.clone())
    }

    /// The readings of a window that such a stream reads. They end with its last sample.
    pub fn read(&self, stride: u8, readings: &[f32]) -> Vec<f32> {
        let (Framing { length, channels, .. }, stride) = (self.framing, usize::from(stride));
        let samples = readings.chunks(channels).skip(length % stride + stride - 1);
        samples.step_by(stride).flatten().copied().collect()
    }
}

/// The `width` features that the runtime computes of each of `count` windows, row after row.
/// `readings` gives each window by its number.
pub fn tabulate<W: AsRef<[f32]>>(
    window: &Window,
    width: usize,
    count: usize,
    readings: impl Fn(usize) -> W + Sync,
) -> Vec<f32> {
    let mut values = vec![0.0; count * width];
    values.par_chunks_mut(width).enumerate().for_each_init(
        || (vec![0; width], vec![0; window.scratch_len()]),
        |(features, scratch), (index, row)| {
            crate::stop::checkpoint();
            let samples = kept(window, readings(index).as_ref());
            let frames = Frames { runs: [&samples[..], &[]], channels: window.kept_channels() };
            window.compute(&frames, &[], features, scratch).expect("the buffers are long enough");
            row.iter_mut().zip(features).for_each(|(value, feature)| *value = *feature as f32);
        },
    );
    values
}

/// The interleaved samples that a stream would keep of a window.
pub fn kept(window: &Window, readings: &[f32]) -> Vec<i16> {
    let (sample, channels) = (window.sampled(readings).0, window.kept_channels());
    (0..window.stream_len()).map(|index| sample(index / channels, index % channels)).collect()
}
