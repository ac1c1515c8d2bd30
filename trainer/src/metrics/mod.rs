//! How well answers match the truth.

mod alarms;
mod confusion;
mod detections;
mod groups;
mod residuals;

pub use alarms::Alarms;
pub(crate) use alarms::Health;
pub use confusion::Confusion;
pub(crate) use confusion::Guess;
pub(crate) use detections::{Call, Track, matches};
pub use detections::{Detections, EventCounts};
pub use groups::Group;
pub use residuals::Residuals;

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
    /// What may mislead in an evaluation of a model that has so many `classes`.
    pub(crate) fn caveats(&self, classes: usize) -> Vec<String> {
        match self {
            Self::Events(detections) => detections.caveats(classes),
            Self::Anomalies(alarms) if alarms.false_alarm_rate().is_none() => {
                vec!["no row is labelled normal, so all count as anomalies".into()]
            }
            _ => Vec::new(),
        }
    }

    /// The number of rows, or of true events, counted.
    pub fn rows(&self) -> u64 {
        match self {
            Self::Classes(confusion) => confusion.rows(),
            Self::Values(residuals) => residuals.rows(),
            Self::Events(detections) => detections.total().events(),
            Self::Anomalies(alarms) => alarms.rows(),
        }
    }

    /// The result on each group, the worst first. Empty unless the data was read with groups.
    pub fn groups(&self) -> Vec<Group> {
        match self {
            Self::Classes(confusion) => confusion.groups.worst_first(),
            Self::Values(residuals) => residuals.groups.worst_first(),
            Self::Events(detections) => detections.groups.worst_first(),
            Self::Anomalies(alarms) => alarms.confusion.groups.worst_first(),
        }
    }
}
