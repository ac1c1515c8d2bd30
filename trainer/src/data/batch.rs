//! Rows on their way to a model that exists.

use super::{Framing, Schema, Task};

/// What a model needs from a file.
#[derive(Clone, Debug)]
pub struct Expected {
    /// The columns of a row: for a model of windows, the channels.
    pub(crate) features: usize,
    pub(crate) schema: Schema,
    /// What stands in for a missing cell of each feature.
    pub(crate) medians: Vec<f32>,
    pub(crate) task: Task,
    /// The names of the classes, or of the two verdicts on anomalies.
    pub(crate) classes: Vec<String>,
    pub(crate) framing: Option<Framing>,
    /// For a model of events, the class that means "nothing happens".
    pub(crate) background: Option<usize>,
}

impl Expected {
    /// Whether the truth is a label, and not a number.
    pub(crate) fn has_labels(&self) -> bool {
        self.task != Task::Regression
    }
}

/// The right answers for a batch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Truth {
    /// Indexes into [`Batches::classes`](super::Batches::classes).
    Classes(Vec<u16>),
    /// Target values.
    Values(Vec<f32>),
}

/// Consecutive rows of one file or, for a model of windows, consecutive windows of one recording.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// Row after row in the model's column order, missing cells already filled.
    pub values: Vec<f32>,
    /// Present if these rows have labels.
    pub truth: Option<Truth>,
    /// The file, as messages name it.
    pub file: String,
    /// Each row's place among the file's data rows, counted from 0. A window has its last sample's.
    pub places: Vec<usize>,
    /// The person, machine or day, if the options name groups and require labels.
    pub group: Option<String>,
    /// The file's place among those that are read.
    pub(crate) source: usize,
}
