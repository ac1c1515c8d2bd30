//! How well answers match the truth. Each task has a tally, which counts answers and words its figures.

mod alarms;
mod confusion;
mod detections;
pub(crate) mod figure;
mod groups;
mod residuals;
mod summary;

pub use alarms::Alarms;
pub(crate) use alarms::Health;
pub use confusion::Confusion;
pub(crate) use confusion::Guess;
pub use detections::Detections;
pub(crate) use detections::{Call, Track, matches};
pub use residuals::Residuals;
pub(crate) use summary::{Row, Summary};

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

/// One task's counts.
trait Tally {
    fn summary(&self, rate: Option<f64>) -> Summary<'_>;

    fn caveats(&self, _known_classes: usize) -> Vec<String> {
        Vec::new()
    }
}

impl Metrics {
    fn tally(&self) -> &dyn Tally {
        match self {
            Self::Classes(confusion) => confusion,
            Self::Values(residuals) => residuals,
            Self::Events(detections) => detections,
            Self::Anomalies(alarms) => alarms,
        }
    }

    /// The figures and their wording. `rate` is in samples a second.
    pub(crate) fn summary(&self, rate: Option<f64>) -> Summary<'_> {
        self.tally().summary(rate)
    }

    /// Why an evaluation's figures may mislead, as sentences. The model has the first `known_classes`.
    pub(crate) fn caveats(&self, known_classes: usize) -> Vec<String> {
        self.tally().caveats(known_classes)
    }

    /// The number of rows, or of true events, counted.
    pub fn rows(&self) -> u64 {
        self.summary(None).count
    }
}
