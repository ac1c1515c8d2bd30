//! What a model of windows looks at.

use std::collections::BTreeSet;

use serde::Serialize;
use tinytwin_runtime::internal::features::{Feature, Window};

use super::weights::weights;
use super::wording::Wording;
use crate::front;
use crate::model::Model;

/// A summary gives this many clues a line, and names this many signals or channels in another.
const LINES: usize = 8;
const NAMED_SIGNALS: usize = 3;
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
    /// The features that the model computes, in its order. A format 1 model's have short names such
    /// as `ax deviation`, and those of others have the words of their [`FeatureImportance`].
    pub features: Vec<String>,
    /// The same in words, those of most weight first.
    pub looks_at: Vec<FeatureImportance>,
    /// The channels that make no difference to the answer.
    pub unread_channels: Vec<String>,
    /// The samples that a stream averages into one. It is 1 unless the model lowers the rate.
    pub samples_averaged: usize,
    /// Before that, it reads one sample in this many.
    pub stride: usize,
    /// The least capacity of a stream.
    pub stream_len: usize,
}

/// One thing that a model looks at. Features that the same words describe make one clue.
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
    /// A line for each of the clues of most weight and one for the rest, each with its weight.
    pub fn summary(&self) -> Vec<(f64, String)> {
        let told = if self.looks_at.len() > LINES + 1 { LINES } else { self.looks_at.len() };
        let (first, rest) = self.looks_at.split_at(told);
        let mut lines: Vec<_> =
            first.iter().map(|clue| (clue.weight, clue.words.clone())).collect();
        if !rest.is_empty() {
            let signals = merged(
                rest.iter()
                    .map(|clue| FeatureImportance { words: clue.signal.clone(), ..clue.clone() }),
            );
            let count = |clues: &[FeatureImportance]| {
                clues.iter().map(|clue| clue.features.len()).sum::<usize>()
            };
            let (named, others) = signals.split_at(signals.len().min(NAMED_SIGNALS));
            let of =
                |clue: &FeatureImportance| format!("{} of {}", clue.features.len(), clue.signal);
            let mut parts: Vec<String> = named.iter().map(of).collect();
            match others {
                [] => {}
                [only] => parts.push(of(only)),
                _ => parts.push(format!("{} of {} other signals", count(others), others.len())),
            }
            let words = format!("{} more features: {}", count(rest), parts.join(", "));
            lines.push((rest.iter().map(|clue| clue.weight).sum(), words));
        }
        lines
    }

    /// Sentences on the sample rate and on the channels that the model never reads, where they apply.
    pub fn remarks(&self) -> Vec<String> {
        let (unread, averaged) = (&self.unread_channels, self.samples_averaged);
        let mut remarks = Vec::new();
        remarks
            .extend(self.sample_rate.map(|rate| format!("The device must sample at {rate} Hz.")));
        if !unread.is_empty() {
            let (named, others) = unread.split_at(unread.len().min(NAMED_CHANNELS));
            let more =
                if others.is_empty() { "".into() } else { format!(" and {} more", others.len()) };
            remarks.push(format!("It never reads {}{more}.", named.join(", ")));
        }
        if self.stride > 1 {
            remarks.push(format!("It reads one sample in {}, to save instructions.", self.stride));
        }
        if averaged > 1 {
            remarks.push(format!(
                "It lowers the rate, by averaging every {averaged} samples into one."
            ));
        }
        remarks
    }
}

/// One clue for all that have the same words, those of most weight first.
fn merged(clues: impl Iterator<Item = FeatureImportance>) -> Vec<FeatureImportance> {
    let mut clues: Vec<FeatureImportance> = clues.collect();
    clues.sort_by(|a, b| a.words.cmp(&b.words));
    clues.dedup_by(|later, first| {
        let is_same = later.words == first.words;
        if is_same {
            first.weight += later.weight;
            first.features.append(&mut later.features);
        }
        is_same
    });
    clues.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    clues
}

impl Model {
    /// `None` if the model takes rows of features.
    pub(crate) fn windowing(&self) -> Option<Windowing> {
        let (window, message) = (self.runtime().window()?, self.message());
        let (channels, features) = (self.channel_names(), self.window_features());
        let wording = Wording { window, channels: &channels };
        let clue = |(at, (feature, weight))| FeatureImportance {
            signal: wording.signal(feature),
            words: wording.words(feature),
            weight,
            features: vec![at],
        };
        let clues: Vec<FeatureImportance> =
            features.iter().zip(weights(&message)).enumerate().map(clue).collect();
        let read: BTreeSet<usize> = features.iter().flat_map(|f| channels_of(&window, f)).collect();
        let unread = (0..channels.len()).filter(|channel| !read.contains(channel));
        Some(Windowing {
            length: window.length(),
            hop: window.hop(),
            channels: window.channels(),
            // By way of its digits, so that 49.9 is not 49.900001525878906.
            sample_rate: self.sample_rate().and_then(|rate| rate.to_string().parse().ok()),
            features: match window.is_listed() {
                true => clues.iter().map(|clue| clue.words.clone()).collect(),
                false => wording.catalogue_names(message.mask),
            },
            looks_at: merged(clues.into_iter()),
            unread_channels: unread.map(|channel| channels[channel].clone()).collect(),
            samples_averaged: 1 << window.halvings(),
            stride: window.stride(),
            stream_len: window.stream_len(),
        })
    }

    /// A window's channels, numbered if the model holds no names.
    pub(super) fn channel_names(&self) -> Vec<String> {
        let expected = self.expected();
        let mut names = expected.schema.names;
        names.extend((names.len()..expected.features).map(|at| format!("channel{}", at + 1)));
        names
    }

    /// Empty if the model takes rows of features.
    pub(super) fn window_features(&self) -> Vec<Feature> {
        let (window, mask) = (self.runtime().window(), self.message().mask);
        window.iter().flat_map(|window| window.selected(mask)).collect()
    }
}

/// The channels that a feature reads, numbered as the data has them.
pub(super) fn channels_of(window: &Window, feature: &Feature) -> Vec<usize> {
    front::channels(feature).into_iter().map(|place| window.kept(place.into())).collect()
}
