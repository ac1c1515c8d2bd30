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

/// How a model did on labelled rows, for any [`Task`](crate::Task).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Performance {
    /// Of a classifier.
    Classes(Confusion),
    /// Of a regression model.
    Values(Residuals),
    /// Of a model that finds events.
    Events(Detections),
    /// Of a model that finds anomalies.
    Anomalies(Alarms),
}

impl Performance {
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

/// The [`Performance`] of a classifier or a regression model. It will never have another variant.
///
/// Events are counted as classes: a miss was taken for the background, and a false alarm was the background.
/// So are the verdicts on anomalies, as `normal` and `anomaly`.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there is one per model")]
pub enum Evaluation {
    /// Of a classifier.
    Classes(Confusion),
    /// Of a regression model.
    Values(Residuals),
}

impl Evaluation {
    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        match self {
            Self::Classes(confusion) => confusion.rows(),
            Self::Values(residuals) => residuals.rows(),
        }
    }

    pub(crate) fn of(performance: Performance) -> Self {
        match performance {
            Performance::Classes(confusion) => Self::Classes(confusion),
            Performance::Values(residuals) => Self::Values(residuals),
            Performance::Events(detections) => Self::Classes(detections.confusion),
            Performance::Anomalies(alarms) => Self::Classes(alarms.confusion),
        }
    }
}

impl From<Evaluation> for Performance {
    fn from(evaluation: Evaluation) -> Self {
        match evaluation {
            Evaluation::Classes(confusion) => Self::Classes(confusion),
            Evaluation::Values(residuals) => Self::Values(residuals),
        }
    }
}
