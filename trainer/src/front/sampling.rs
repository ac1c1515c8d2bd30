//! The first stage of every front end for windows: readings become 15-bit samples.

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::features::{OFFSET_BITS, SAMPLE_LIMIT, Samples};

use crate::data::{DataError, Dataset, Framing};
use crate::diagnostic::text::quoted;
use crate::math::statistics::quantile;
use itertools::Itertools;

/// Readings that span fewer of a sample's steps than this have lost their shape.
const LEAST_STEPS: f64 = 4.0;
/// The share of a class's windows, at each end, that its range need not cover.
const UNUSUAL_SHARE: f64 = 0.05;
/// The windows of each class whose resolution is checked.
const CHECKED: usize = 100;
/// Three axes share a scale about zero, unless that takes this many times the range of the widest.
const MOST_AXIS_OFFSET: f64 = 256.0;

/// The range that a channel's samples must cover.
#[derive(Clone, Copy)]
struct ChannelRange {
    centre: f64,
    radius: f64,
}

impl ChannelRange {
    fn of(readings: impl Iterator<Item = f32>) -> Self {
        let (low, high) = readings.map(f64::from).minmax().into_option().unwrap_or_default();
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

/// The first channel of each three-axis group. Named axes must lie near zero, and others have about the same range.
fn groups(names: &[String], ranges: &[ChannelRange]) -> Vec<usize> {
    let share_a_scale = |three: &[ChannelRange]| {
        let widest = three.iter().map(|range| range.radius).fold(0.0, f64::max);
        match names.is_empty() {
            false => three.iter().all(|range| range.reach() <= MOST_AXIS_OFFSET * widest),
            true => three.iter().all(|a| three.iter().all(|b| a.reach() <= 16.0 * b.radius)),
        }
    };
    let all = crate::data::axes(names, ranges.len()).into_iter();
    all.filter(|axes| share_a_scale(&ranges[axes.clone()])).map(|axes| axes.start).collect()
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
    /// On scales that cover every reading of `data`. Fails if those leave too little of the usual ones.
    pub fn fit(data: &Dataset, framing: Framing) -> Result<Self, DataError> {
        let (runs, channels) = (data.runs(), framing.channels);
        if data.sound.is_some() {
            // Frames are whole numbers within a sample's range.
            return Ok(Self::new(
                framing,
                vec![Scaling { shift: 0, offset: 0 }; channels],
                Vec::new(),
            ));
        }
        let range = |channel: usize| {
            ChannelRange::of(
                runs.iter().flat_map(|run| run[channel..].iter().step_by(channels)).copied(),
            )
        };
        let ranges: Vec<_> = (0..channels).into_par_iter().map(range).collect();
        let mut scalings = Vec::from_iter(ranges.iter().map(|range| range.scaling()));
        let groups = groups(&data.schema.names, &ranges);
        for &first in &groups {
            // A magnitude needs its axes on one scale, with their zero kept.
            let reach =
                ranges[first..first + 3].iter().map(|range| range.reach()).fold(0.0, f64::max);
            scalings[first..first + 3].fill(Scaling::of_reach(reach));
        }
        let sampling = Self::new(framing, scalings, groups);
        sampling.require_resolution(data, &ranges).map(|()| sampling)
    }

    /// Fails if the scales flatten a channel in every class, or two classes in every channel.
    fn require_resolution(&self, data: &Dataset, ranges: &[ChannelRange]) -> Result<(), DataError> {
        let (channels, classes) = (
            self.framing.channels,
            (0..data.rows()).into_group_map_by(|&row| data.target.stratum(row)),
        );
        // Each channel's lowest and highest usual reading in these windows.
        let usual = |rows: &Vec<usize>| -> Vec<[f64; 2]> {
            let of = |channel: usize| {
                let window = |&row: &usize| {
                    let range = ChannelRange::of(
                        data.row(row)[channel..].iter().step_by(channels).copied(),
                    );
                    (range.centre - range.radius, range.centre + range.radius)
                };
                let (mut lows, mut highs): (Vec<_>, Vec<_>) =
                    rows.iter().step_by(rows.len().div_ceil(CHECKED)).map(window).unzip();
                [quantile(&mut lows, UNUSUAL_SHARE), quantile(&mut highs, 1.0 - UNUSUAL_SHARE)]
            };
            (0..channels).map(of).collect()
        };
        let usual = Vec::from_iter(classes.iter().sorted().map(|(_, rows)| usual(rows)));
        let steps = |classes: &[&Vec<[f64; 2]>], channel: usize| {
            let ends = classes.iter().flat_map(|class| class[channel]);
            let (low, high) = ends.minmax().into_option().unwrap_or_default();
            (high - low) * f64::from(self.scalings[channel].shift).exp2()
        };
        let is_lost = |classes: &[_], channel| {
            (f64::MIN_POSITIVE..LEAST_STEPS).contains(&steps(classes, channel))
        };
        let is_flat =
            |classes: &[_]| (0..channels).all(|channel| steps(classes, channel) < LEAST_STEPS);
        let (all, flat) =
            (usual.iter().collect_vec(), usual.iter().filter(|class| is_flat(&[*class])));
        let pairs = flat.collect_vec().into_iter().combinations(2).filter(|pair| is_flat(pair));
        // An axis may be quiet beside the other two, whose scale it has.
        let is_axis =
            |channel| self.groups.iter().any(|&first| (first..first + 3).contains(&channel));
        let alone = (0..channels)
            .find(|&channel| is_lost(&all, channel) && (is_flat(&all) || !is_axis(channel)));
        let Some(channel) = alone.or_else(|| {
            pairs
                .into_iter()
                .find_map(|pair| (0..channels).find(|&channel| is_lost(&pair, channel)))
        }) else {
            return Ok(());
        };
        let name =
            data.schema.names.get(channel).map_or((channel + 1).to_string(), |name| quoted(name));
        let (reach, usual) =
            (ranges[channel].reach(), "its usual readings would round to one value");
        let cause =
            format!("channel {name} reaches {reach}, and on a scale that holds that, {usual}");
        Err(DataError::new(
            cause,
            "leave out the recordings that go so far, or bring them to the others' units",
        ))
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
            window
                .compute(&window.frames(&samples), &[], features, scratch)
                .expect("the buffers are long enough");
            row.iter_mut().zip(features).for_each(|(value, feature)| *value = *feature as f32);
        },
    );
    values
}

/// The interleaved samples that a stream would keep of a window.
pub fn kept(window: &Window, readings: &[f32]) -> Vec<i16> {
    let (samples, channels) = (window.sampled(readings), window.kept_channels());
    (0..window.stream_len()).map(|index| samples.at(index / channels, index % channels)).collect()
}
