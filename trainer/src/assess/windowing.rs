//! What a model of windows looks at.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;
use tinytwin_runtime::internal::features::bands::FRAME;
use tinytwin_runtime::internal::features::{Feature, Window};
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Message, Metric};

use super::responses::responses;
use super::wording::Wording;
use crate::diagnostic::text::{duration, listed};
use crate::front;
use crate::model::Model;

/// The entries of [`Windowing::looks_at`] that get a line each in a summary.
const MAX_LINES: usize = 8;
/// The signals that its last line names.
const NAMED_SIGNALS: usize = 3;
/// The unread channels that a remark names.
const NAMED_CHANNELS: usize = 8;

/// How a model turns raw samples into features.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Windowing {
    /// The samples in a window.
    pub length: usize,
    /// The samples from one prediction to the next.
    pub hop: usize,
    /// The readings in a sample.
    pub channels: usize,
    /// The samples in a second, if the training data said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample_rate: Option<f64>,
    /// The words for each feature that the model computes, in its order.
    pub features: Vec<String>,
    /// How much each counts, those of most weight first.
    pub looks_at: Vec<FeatureImportance>,
    /// The channels that make no difference to the answer.
    pub unread_channels: Vec<String>,
    /// The samples that a stream averages into one. It is 1 unless the model lowers the rate.
    pub samples_averaged: usize,
    /// Before that, it reads one sample in this many.
    pub stride: usize,
    /// The least capacity of a stream.
    pub stream_len: usize,
    /// For sound, the ends of each band: in hertz or, if the rate is not known, as shares of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bands: Vec<[f64; 2]>,
}

/// One thing that a model looks at. Features that the same words describe share an entry.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FeatureImportance {
    /// A channel, or what is made of several.
    pub signal: String,
    /// Such as `gyro_z, a rise over 15 samples, first half`.
    pub words: String,
    /// Its share of the distances by which the model tells windows apart. All add up to 1.
    pub weight: f64,
    /// Places in [`Windowing::features`].
    pub features: Vec<usize>,
}

impl Windowing {
    /// `None` if the model takes rows of features.
    pub(super) fn of(model: &Model) -> Option<Self> {
        let (window, message) = (model.runtime().window()?, model.message());
        let rate = model.sample_rate().map(f64::from);
        let bands = window.sound().map(|bands| {
            let ends = (0..bands.channels()).filter_map(|channel| bands.ends(channel));
            Vec::from_iter(ends.map(|ends| ends.map(|end| f64::from(end) / 65_536.0)))
        });
        let channels =
            bands.as_ref().map_or_else(|| channel_names(model), |bands| band_names(bands, rate));
        let features = window.selected(message.mask).collect_vec();
        let wording = Wording { window, channels: &channels, rate };
        let learnt = responses(&window);
        let words = learnt.iter().map(|response| (response.source, wording.learnt(response)));
        let words =
            words.chain(features.iter().map(|feature| (feature.source, wording.words(feature))));
        let entry = |(at, ((source, words), weight))| FeatureImportance {
            signal: wording.signal(source),
            words,
            weight,
            features: vec![at],
        };
        let entries = words.zip(weights(&message)).enumerate().map(entry).collect_vec();
        let filtered = (0..window.kept_channels())
            .filter(|_| !learnt.is_empty())
            .map(|place| window.kept(place));
        let read: BTreeSet<usize> =
            channels_of(&window, message.mask).into_iter().flatten().chain(filtered).collect();
        let unread =
            (0..channels.len()).filter(|channel| !read.contains(channel) && bands.is_none());
        Some(Self {
            length: window.length(),
            hop: window.hop(),
            channels: window.channels(),
            // By way of its digits, so that 49.9 is not 49.900001525878906.
            sample_rate: model.sample_rate().and_then(|rate| rate.to_string().parse().ok()),
            features: entries.iter().map(|entry| entry.words.clone()).collect(),
            looks_at: merged(entries.into_iter()),
            unread_channels: unread.map(|channel| channels[channel].clone()).collect(),
            samples_averaged: 1 << window.halvings(),
            stride: window.stride(),
            stream_len: window.stream_len(),
            bands: bands
                .iter()
                .flatten()
                .map(|ends| ends.map(|end| end * rate.unwrap_or(1.0)))
                .collect(),
        })
    }

    /// How often it answers, and from how much.
    pub(crate) fn pace(&self) -> String {
        let [hop, length] =
            [self.hop, self.length].map(|samples| duration(samples, self.sample_rate));
        let rate = self.sample_rate.map(|rate| format!(" of samples at {rate} Hz"));
        format!("It answers every {hop}, from the last {length}{}", rate.unwrap_or_default())
    }

    /// A line for each of the features of most weight and one for the rest, each with its weight.
    pub(crate) fn summary(&self) -> Vec<(f64, String)> {
        let all = &self.looks_at;
        let (top, rest) =
            all.split_at(if all.len() > MAX_LINES + 1 { MAX_LINES } else { all.len() });
        let mut lines = top.iter().map(|entry| (entry.weight, entry.words.clone())).collect_vec();
        if rest.is_empty() {
            return lines;
        }
        let by_signal =
            |entry: FeatureImportance| FeatureImportance { words: entry.signal.clone(), ..entry };
        let signals = merged(rest.iter().cloned().map(by_signal));
        let count = |of: &[FeatureImportance]| of.iter().flat_map(|entry| &entry.features).count();
        let (named, others) = signals.split_at(signals.len().min(NAMED_SIGNALS));
        let of =
            |entry: &FeatureImportance| format!("{} of {}", entry.features.len(), entry.signal);
        let last = match others {
            [] | [_] => others.first().map(of),
            _ => Some(format!("{} of {} other signals", count(others), others.len())),
        };
        let parts = named.iter().map(of).chain(last).join(", ");
        let weight = rest.iter().map(|entry| entry.weight).sum();
        lines.push((weight, format!("{} more features: {parts}", count(rest))));
        lines
    }

    /// Sentences on the sample rate and on the channels that the model never reads, where they apply.
    pub fn remarks(&self) -> Vec<String> {
        let (stride, averaged, bands) = (self.stride, self.samples_averaged, self.bands.len());
        let unread = listed(self.unread_channels.clone(), NAMED_CHANNELS);
        let remarks = [
            self.sample_rate.map(|rate| format!("The device must sample at {rate} Hz.")),
            (!self.unread_channels.is_empty()).then(|| format!("It never reads {unread}.")),
            (stride > 1).then(|| format!("It reads one sample in {stride}, to save instructions.")),
            (bands > 0).then(|| {
                format!(
                    "It takes sound, as {bands} bands of every {}.",
                    duration(FRAME, self.sample_rate)
                )
            }),
            (averaged > 1).then(|| {
                let what = if bands > 0 { "frames" } else { "samples" };
                format!("It lowers the rate, by averaging every {averaged} {what} into one.")
            }),
        ];
        remarks.into_iter().flatten().collect()
    }
}

/// Joins the entries that have the same words, and puts those of most weight first.
fn merged(entries: impl Iterator<Item = FeatureImportance>) -> Vec<FeatureImportance> {
    let mut entries = entries.sorted_by(|a, b| a.words.cmp(&b.words)).collect_vec();
    entries.dedup_by(|later, first| {
        let is_same = later.words == first.words;
        if is_same {
            first.weight += later.weight;
            first.features.append(&mut later.features);
        }
        is_same
    });
    entries.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    entries
}

/// The channels of a frame of sound, whose `bands` end at shares of the `rate`.
fn band_names(bands: &[[f64; 2]], rate: Option<f64>) -> Vec<String> {
    let name = |&[from, to]: &[f64; 2]| match rate {
        Some(rate) => format!("{:.0} to {:.0} Hz", from * rate, to * rate),
        None => format!("{:.1} to {:.1}% of the sample rate", 100.0 * from, 100.0 * to),
    };
    ["the loudness".into()].into_iter().chain(bands.iter().map(name)).collect()
}

/// A window's channels, numbered if the model holds no names.
pub(super) fn channel_names(model: &Model) -> Vec<String> {
    let expected = model.expected();
    let mut names = expected.schema.names;
    names.extend((names.len()..expected.features).map(|at| format!("channel{}", at + 1)));
    names
}

/// The channels that each feature reads, or reads most, numbered as the data has them.
pub(super) fn channels_of(window: &Window, mask: &[u8]) -> Vec<Vec<usize>> {
    let learnt =
        responses(window).into_iter().map(|response| Feature::centroid(response.source, 0));
    let kept = |feature| {
        front::listed::channels(&feature)
            .into_iter()
            .map(|place| window.kept(place.into()))
            .collect()
    };
    learnt.chain(window.selected(mask)).map(kept).collect()
}

/// Each used input's share of the squared distances that the kernel is taken of.
///
/// Where an input has a coordinate of its own, that is the variance of the basis vectors along it.
/// Under a projection it is the squared length of the input's column, which takes the scaled inputs
/// to be about equally spread.
pub(super) fn weights(message: &Message) -> Vec<f64> {
    type Decode = fn(&[u8]) -> Vec<f64>;
    let Dimensions { used, dims, outputs, metric, .. } = message.dimensions();
    let (layout, arrays) = message.laid_out();
    let (decode, basis, stride): (Decode, _, _) = match message.arithmetic {
        Arithmetic::Int(_) => (integers, layout.basis, dims),
        Arithmetic::Float(_) => (floats, layout.records, dims + 1 + outputs),
    };
    let (matrix, basis) = (decode(&arrays[layout.metric]), decode(&arrays[basis]));
    let weight = |input: usize| -> f64 {
        if metric == Metric::Projection {
            return matrix[input..].iter().step_by(used).map(|weight| weight * weight).sum();
        }
        let along = || basis[input..].iter().step_by(stride);
        let mean = along().sum::<f64>() / along().len() as f64;
        along().map(|coordinate| (coordinate - mean).powi(2)).sum()
    };
    let weights: Vec<f64> = (0..used).map(weight).collect();
    let total: f64 = weights.iter().sum();
    // A lone basis vector has no variance.
    let share = |weight: f64| if total.is_normal() { weight / total } else { 1.0 / used as f64 };
    weights.into_iter().map(share).collect()
}

/// Signed bytes, which are stored with 128 added.
fn integers(bytes: &[u8]) -> Vec<f64> {
    bytes.iter().map(|&byte| f64::from(byte) - 128.0).collect()
}

fn floats(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into()).collect()
}
