//! A model's window features, in words.

use serde::Serialize;
use tinytwin_runtime::features::{CORRELATED, PER_SIGNAL};
use tinytwin_runtime::format::Mask;

use crate::Model;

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
    /// The features that the model computes, such as `ax deviation`.
    pub features: Vec<String>,
}

/// A signal's features, in the catalogue's order.
fn kinds() -> Vec<String> {
    let numbered =
        |kind: &'static str, count| (1..=count).map(move |number| format!("{kind} {number}"));
    let plain = ["mean", "deviation", "rms", "minimum", "maximum", "change", "crossings"];
    let kinds: Vec<String> = (plain.into_iter().map(String::from))
        .chain(numbered("segment", 4))
        .chain(["centroid".into()])
        .chain(numbered("band", 12))
        .collect();
    debug_assert_eq!(kinds.len(), PER_SIGNAL);
    kinds
}

impl Model {
    /// `None` if the model takes rows of features.
    pub(crate) fn windowing(&self) -> Option<Windowing> {
        let (window, mask) = (self.runtime().window()?, Mask(self.message().mask));
        let mut channels = self.expected().schema.names;
        if channels.is_empty() {
            channels = (1..=window.channels()).map(|number| format!("channel{number}")).collect();
        }
        let magnitude = |&first: &u8| format!("|{}|", channels[first.into()..][..3].join(","));
        let signals = channels.iter().cloned().chain(window.groups().iter().map(magnitude));
        let mut names: Vec<String> = signals
            .flat_map(|signal| kinds().into_iter().map(move |kind| format!("{signal} {kind}")))
            .collect();
        for (index, second) in channels.iter().enumerate().take(CORRELATED) {
            names.extend(
                channels[..index].iter().map(|first| format!("{first}*{second} correlation")),
            );
        }
        let features = mask.used(0..names.len()).map(|input| names[input].clone()).collect();
        Some(Windowing {
            length: window.length(),
            hop: window.hop(),
            channels: window.channels(),
            features,
        })
    }
}
