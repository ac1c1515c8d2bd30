//! From windows of raw samples to a table of features, which the runtime computes.

pub mod augment;
pub mod pool;
mod scaling;
pub mod select;
pub mod teacher;
pub mod watch;
pub mod work;

use std::collections::BTreeSet;

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::features::{Feature, Frames, Kind, Source, write_list};

use crate::data::{Dataset, Framing};

/// What turns a window into a row of a table.
#[derive(Clone, Debug)]
pub struct Front {
    /// A model's `window` field.
    pub field: Vec<u8>,
    /// Without one, the table's columns are the catalogue.
    pub list: Option<List>,
}

#[derive(Clone, Debug)]
pub struct List {
    pub rate: Rate,
    /// In sorted order, with channels numbered as the data has them.
    pub features: Vec<Feature>,
}

/// How a stream lowers its rate: it reads one sample in `stride`, and then averages pairs of those.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// Skipping saves instructions too, but lets fast ripples pass for slow ones.
    pub stride: u8,
    pub averagings: u8,
}

impl Front {
    /// The whole catalogue, on a scale that suits `data`.
    pub fn catalogue(data: &Dataset, framing: Framing) -> Self {
        Self { field: scaling::plan(data, framing), list: None }
    }

    /// The window, with the catalogue's features.
    pub fn window(&self) -> Window<'_> {
        Window::from_bytes(&self.field).expect("a Framing is within the runtime's limits")
    }

    /// The same window as it looks to a stream that skips samples.
    pub fn thinned(&self, stride: u8) -> Self {
        let length = self.window().length() as u16 / u16::from(stride);
        Self { field: [&length.to_le_bytes(), &self.field[2..]].concat(), list: None }
    }

    /// The readings of a window that such a stream reads.
    pub fn read(&self, stride: u8, readings: &[f32]) -> Vec<f32> {
        let (length, stride) = (self.window().length(), usize::from(stride));
        let samples = readings.chunks(self.window().channels()).skip(length % stride + stride - 1);
        samples.step_by(stride).flatten().copied().collect()
    }

    /// The features of `count` windows, row after row. `readings` gives each window by its number.
    pub fn tabulate<W: AsRef<[f32]>>(
        &self,
        count: usize,
        readings: impl Fn(usize) -> W + Sync,
    ) -> Vec<f32> {
        let section = self.list.as_ref().map(|list| list.section(0..list.features.len()));
        let (window, width) = match &section {
            Some(section) => self.window().listing(section).expect("the pool is within the window"),
            None => (self.window(), self.window().catalogue_len()),
        };
        let mut values = vec![0.0; count * width];
        values.par_chunks_mut(width).enumerate().for_each_init(
            || (vec![0; width], vec![0; window.scratch_len()]),
            |(features, scratch), (index, row)| {
                crate::stop::checkpoint();
                let samples = kept(&window, readings(index).as_ref());
                let frames = Frames { runs: [&samples[..], &[]], channels: window.kept_channels() };
                window
                    .compute(&frames, &[], features, scratch)
                    .expect("the buffers are long enough");
                row.iter_mut().zip(features).for_each(|(value, feature)| *value = *feature as f32);
            },
        );
        values
    }
}

/// The interleaved samples that a stream would keep of a window.
fn kept(window: &Window, readings: &[f32]) -> Vec<i16> {
    let (sample, channels) = (window.sampled(readings).0, window.kept_channels());
    (0..window.stream_len()).map(|index| sample(index / channels, index % channels)).collect()
}

impl List {
    /// The `F` section of a model that uses the features at these places, in rising order. Its
    /// stream keeps only the channels that they read.
    pub fn section(&self, used: impl IntoIterator<Item = usize>) -> Vec<u8> {
        let mut features: Vec<Feature> = used.into_iter().map(|at| self.features[at]).collect();
        let kept = Vec::from_iter(features.iter().flat_map(channels).collect::<BTreeSet<u8>>());
        let place = |channel: u8| kept.partition_point(|&other| other < channel) as u8;
        for feature in &mut features {
            feature.source = match feature.source {
                Source::Channel(only) => Source::Channel(place(only)),
                Source::Magnitude(first) => Source::Magnitude(place(first)),
                Source::Sum(a, b) => Source::Sum(place(a), place(b)),
                Source::Difference(a, b) => Source::Difference(place(a), place(b)),
            };
            if feature.kind == Kind::Correlation {
                *feature =
                    Feature::correlation(feature.source, feature.level, place(feature.other()));
            }
        }
        let mut section =
            [&[self.rate.averagings | (self.rate.stride - 1) << 3, kept.len() as u8], &kept[..]]
                .concat();
        write_list(&features, |bytes| section.extend(bytes));
        section
    }
}

/// The channels that a feature reads.
pub fn channels(feature: &Feature) -> Vec<u8> {
    let mut channels = match feature.source {
        Source::Channel(only) => vec![only],
        Source::Magnitude(first) => vec![first, first + 1, first + 2],
        Source::Sum(a, b) | Source::Difference(a, b) => vec![a, b],
    };
    channels.extend((feature.kind == Kind::Correlation).then(|| feature.other()));
    channels
}
