//! Rows on their way to a model that exists.

use serde::Serialize;
use tinytwin_runtime::internal::features::bands::FRAME;

use super::{DataError, Framing, Result, Schema};
use crate::diagnostic::text::{counted, listed, quoted};
use crate::settings::TaskKind;

/// What a model needs from a file.
#[derive(Clone, Debug)]
pub struct InputSchema {
    /// The columns of a row: for a model of windows, the channels.
    pub(crate) features: usize,
    pub(crate) schema: Schema,
    /// What stands in for a missing cell of each feature.
    pub(crate) medians: Vec<f32>,
    /// Whether a model of rows gives no answer for one that is out of range.
    pub(crate) has_range: bool,
    pub(crate) task: TaskKind,
    /// The names of the classes, or of the two verdicts on anomalies.
    pub(crate) classes: Vec<String>,
    pub(crate) framing: Option<Framing>,
    /// A stream reads one sample in this many.
    pub(crate) stride: usize,
    /// For a model of events, the class that means "nothing happens".
    pub(crate) background: Option<usize>,
    /// The class of every label that it does not name, if it has one.
    pub(crate) others: Option<u16>,
    pub(crate) takes_sound: bool,
}

impl InputSchema {
    /// Fails unless the model takes rows of so many `columns`, in captures of so many samples.
    pub(crate) fn check_shape(&self, columns: usize, capture: Option<usize>) -> Result<()> {
        let noun = if self.framing.is_some() { "channel" } else { "feature" };
        // What is left over of a frame of sound does not count.
        let frame = if self.takes_sound { FRAME } else { 1 };
        let (given, taken) = match (capture, self.framing) {
            (Some(_), None) => ("windows".into(), "rows".into()),
            _ if columns != self.features => (counted(columns, noun), self.features.to_string()),
            (Some(given), Some(Framing { length, .. }))
                if given / frame != length / frame && self.task != TaskKind::Events =>
            {
                (format!("windows of {}", counted(given, "sample")), length.to_string())
            }
            _ => return Ok(()),
        };
        let cause = format!("it has {given} and the model takes {taken}");
        Err(DataError::new(cause, "lay it out like the training data"))
    }

    /// Where each of the model's columns is among these `names`, or `None` if it knows no names.
    pub fn locate(&self, names: &[String]) -> Result<Option<Vec<usize>>> {
        let Schema { names: wanted, fingerprint, .. } = &self.schema;
        let found = match fingerprint {
            Some(print) => print.locate(names, self.features, &[Vec::new()]),
            None if wanted.is_empty() => return Ok(None),
            None if wanted == names => Some((0..names.len()).collect()),
            None => wanted.iter().map(|name| names.iter().position(|n| n == name)).collect(),
        };
        let remedy = match listed(wanted.iter().map(|name| quoted(name)), 8) {
            listed if listed.is_empty() => "name and order them as in the training data".into(),
            listed => format!("it needs {listed}"),
        };
        found.map(Some).ok_or_else(|| DataError::new("the columns are not the model's", remedy))
    }

    /// Whether the truth is a label, and not a number.
    pub(crate) fn has_labels(&self) -> bool {
        self.task != TaskKind::Regression
    }
}

/// The right answers for a batch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Truth {
    /// Indexes into [`Batches::classes`](crate::read::Batches::classes).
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
    /// Each row's place among the file's data rows, counted from 0. A window has its last sample's. Sound
    /// is counted at the model's rate.
    pub places: Vec<usize>,
    /// The person, machine or day, if the options name groups and require labels.
    pub group: Option<String>,
    /// The line of each of `places`.
    pub(crate) lines: Vec<u64>,
    /// The file's place among those that are read.
    pub(crate) source: usize,
    /// The file's own samples for each of those, which differs from 1 if it was resampled.
    pub(crate) step: f64,
}

/// Where an answer is in a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Place {
    pub file: String,
    #[serde(skip)]
    pub line: u64,
    /// A table's row or a window's last sample, counted from 0 as the file itself counts them.
    pub sample: usize,
    /// The same at the model's rate.
    #[serde(skip)]
    pub resampled: usize,
}

impl Batch {
    /// Of one of its rows or windows.
    pub(crate) fn place(&self, at: usize) -> Place {
        let (line, resampled) = (self.lines[at], self.places[at]);
        Place { file: self.file.clone(), line, sample: self.in_file(resampled), resampled }
    }

    /// A place as the file itself counts it.
    pub(crate) fn in_file(&self, place: usize) -> usize {
        (place as f64 * self.step) as usize
    }
}
