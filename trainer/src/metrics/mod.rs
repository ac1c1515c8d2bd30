//! How well answers match the truth. Each task has its own counts, and a summary of them.

mod alarms;
mod clusters;
mod confusion;
mod detections;
mod episodes;
pub(crate) mod figure;
mod residuals;
mod summary;

pub use alarms::Alarms;
pub(crate) use alarms::Health;
pub(crate) use clusters::{Clusters, Site, Tally};
pub use confusion::Confusion;
pub(crate) use confusion::Guess;
pub(crate) use detections::{Call, Mistake, Track, matches};
pub use detections::{Detections, EventCounts};
pub(crate) use episodes::{Episode, Episodes, Outcome};
pub use residuals::Residuals;
pub(crate) use summary::{Measured, Row, Summary};

use crate::diagnostic::Diagnostic;

/// The most mistakes or alarms that are kept to be listed.
pub(crate) const MOST_LISTED: usize = 500;

/// How a model did on labelled rows, for any [`TaskKind`](crate::settings::TaskKind).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Metrics {
    /// Of a classifier.
    Classes(Confusion),
    /// Of a regression model.
    Values(Residuals),
    /// Of a model that finds events.
    Events(Detections),
    /// Of a model that finds anomalies.
    Anomalies(Alarms),
}

impl Metrics {
    /// The figures and their wording. `rate` is in samples a second.
    pub(crate) fn summary(&self, rate: Option<f64>) -> Summary<'_> {
        match self {
            Self::Classes(confusion) => confusion.summary(),
            Self::Values(residuals) => residuals.summary(),
            Self::Events(detections) => detections.summary(rate),
            Self::Anomalies(alarms) => alarms.summary(rate),
        }
    }

    /// Why an evaluation's figures may mislead. The model has the first `known_classes`.
    pub(crate) fn caveats(&self, known_classes: usize) -> Vec<Diagnostic> {
        match self {
            Self::Events(detections) => detections.caveats(known_classes),
            Self::Anomalies(alarms) if alarms.false_alarm_rate().is_none() => {
                vec![Diagnostic::warning("no row is labelled normal, so all count as anomalies")]
            }
            _ => Vec::new(),
        }
    }

    /// The number of rows, or of true events, counted.
    pub fn rows(&self) -> u64 {
        self.summary(None).count
    }
}
