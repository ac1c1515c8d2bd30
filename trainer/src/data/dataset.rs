//! The table that training starts from.

use std::sync::Arc;

use rayon::prelude::*;

use super::origins::Origins;
use super::timeline::Timeline;
use super::words::Words;
use super::{DataError, Framing, Grouping, MAX_CLASSES, MAX_FEATURES, Schema, classes};
use crate::diagnostic::text::{counted, listed, printable};
use crate::settings::TaskKind;

/// What each row should be predicted as.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// One of several classes.
    Classes {
        /// In sorted order: numerically if all are numbers.
        names: Vec<String>,
        /// Each row's index into `names`.
        labels: Vec<u16>,
    },
    /// A number.
    Values(Vec<f32>),
    /// Nothing: every row is an example of what is normal.
    Normal {
        /// How many there are.
        rows: usize,
    },
}

fn pick<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| all[row]).collect()
}

impl Target {
    /// A class for each spelling.
    pub(crate) fn of_words(mut words: Words) -> Self {
        let mut names = words.spellings.clone();
        classes::sort(&mut names);
        let mut class = vec![0; names.len()];
        (0..).zip(&names).for_each(|(index, name)| class[words.code(name) as usize] = index);
        let labels = words.codes.iter().map(|code| class[code as usize]).collect();
        Self::Classes { names, labels }
    }

    /// The targets of some rows.
    pub(crate) fn of(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { names, labels } => {
                Self::Classes { names: names.clone(), labels: pick(labels, rows) }
            }
            Self::Values(values) => Self::Values(pick(values, rows)),
            Self::Normal { .. } => Self::Normal { rows: rows.len() },
        }
    }

    /// A row's class. The rows of a task without classes are all of one.
    pub(crate) fn stratum(&self, row: usize) -> usize {
        match self {
            Self::Classes { labels, .. } => labels[row].into(),
            Self::Values(_) | Self::Normal { .. } => 0,
        }
    }
}

/// Rows of finite readings, each with a label or a target value.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) features: usize,
    /// Row after row, missing cells already filled. For windows, the samples that they are views of.
    pub(crate) values: Vec<f32>,
    /// For windows, where each starts in `values`, in rising order.
    pub(crate) starts: Option<Vec<usize>>,
    pub(crate) target: Target,
    /// Rows with the same number stay on the same side of every validation split.
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) grouping: Grouping,
    /// Each column's median, which stands in for its missing cells. Windows have none.
    pub(crate) medians: Vec<f32>,
    /// How many cells were missing.
    pub(crate) filled: usize,
    pub(crate) schema: Schema,
    /// Present when each row is a window of interleaved samples. `schema` is then the channels'.
    pub(crate) framing: Option<Framing>,
    /// Present when the task is to find events. The rows are then the windows that have a clear label.
    pub(crate) timeline: Option<Arc<Timeline>>,
    pub(crate) origins: Origins,
    /// Where the labels were read from, as a message says it.
    pub(crate) label: Option<String>,
}

impl Dataset {
    /// A table to classify. `values` holds row after row, with NaN for a missing reading.
    ///
    /// ```
    /// use tinytwin::data::Dataset;
    /// let data = Dataset::from_classes(2, vec![0.1, 0.2, 3.0, 4.0], &["idle", "running"])?;
    /// assert_eq!(data.row(1), [3.0, 4.0]);
    /// # Ok::<(), tinytwin::data::DataError>(())
    /// ```
    pub fn from_classes(
        features: usize,
        values: Vec<f32>,
        labels: &[impl AsRef<str>],
    ) -> Result<Self, DataError> {
        let mut words = Words::up_to(MAX_CLASSES);
        labels.iter().for_each(|label| words.push(label.as_ref().trim()));
        if words.overflowed() {
            return Err(classes::too_many());
        }
        Self::new(features, values, Target::of_words(words))
    }

    /// A table for regression. `values` holds row after row, with NaN for a missing reading.
    pub fn from_values(
        features: usize,
        values: Vec<f32>,
        targets: Vec<f32>,
    ) -> Result<Self, DataError> {
        Self::new(features, values, Target::Values(targets))
    }

    /// A table of normal rows, for a model that finds anomalies. `values` holds row after row, with NaN
    /// for a missing reading.
    pub fn from_normal(features: usize, values: Vec<f32>) -> Result<Self, DataError> {
        let rows = values.len().div_ceil(features.max(1));
        Self::new(features, values, Target::Normal { rows })
    }

    /// Checks the table's shape and fills its missing cells.
    pub(crate) fn new(
        features: usize,
        values: Vec<f32>,
        target: Target,
    ) -> Result<Self, DataError> {
        let mut data = Self::complete(features, values, target)?;
        data.medians = medians(&data.values, features);
        data.filled = fill(&mut data.values, &data.medians);
        Ok(data)
    }

    /// Checks the shape of a table that needs no medians, which take a copy of a column to find.
    pub(crate) fn complete(
        features: usize,
        values: Vec<f32>,
        target: Target,
    ) -> Result<Self, DataError> {
        let (rows, targets) = match &target {
            Target::Classes { labels, .. } => (labels.len(), &[][..]),
            Target::Values(targets) => (targets.len(), &targets[..]),
            Target::Normal { rows } => (*rows, &[][..]),
        };
        if !(1..=MAX_FEATURES).contains(&features) {
            let remedy = format!("use from 1 to {MAX_FEATURES}");
            return Err(DataError::new(format!("there are {features} features"), remedy));
        } else if rows == 0 {
            return Err(DataError::new("there are no labelled rows", "give rows of each class"));
        } else if values.len() != rows * features {
            let cause = format!("{} values do not make {rows} rows of {features}", values.len());
            return Err(DataError::new(cause, "give one label for each row"));
        } else if values.par_iter().any(|value| value.is_infinite())
            || !targets.iter().all(|t| t.is_finite())
        {
            return Err(DataError::new(
                "a reading or a target is not finite",
                "leave that row out",
            ));
        }
        let (starts, groups, medians, filled, schema, framing, origins, label) = Default::default();
        Ok(Self {
            features,
            values,
            starts,
            target,
            groups,
            grouping: Grouping::default(),
            timeline: None,
            medians,
            filled,
            schema,
            framing,
            origins,
            label,
        })
    }

    /// Some of the rows, with their targets, groups and origins, described by other features.
    pub(crate) fn described(&self, rows: &[usize], values: Vec<f32>) -> Result<Self, DataError> {
        let target = self.target.of(rows);
        Ok(Self {
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            grouping: self.grouping.clone(),
            timeline: self.timeline.clone(),
            schema: self.schema.clone(),
            origins: self.origins.select(rows.iter().copied()),
            label: self.label.clone(),
            ..Self::new(values.len() / rows.len(), values, target)?
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.as_ref().map_or(self.values.len() / self.features, Vec::len)
    }

    /// The number of readings in a row.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The readings of one row. Panics if there is no such row.
    pub fn row(&self, index: usize) -> &[f32] {
        let start =
            self.starts.as_ref().map_or_else(|| index * self.features, |starts| starts[index]);
        &self.values[start..][..self.features]
    }

    /// Every reading that is in a row, once however many windows share it, as runs of whole samples.
    pub(crate) fn runs(&self) -> Vec<&[f32]> {
        let Some(starts) = &self.starts else { return vec![&self.values] };
        let joined = starts.chunk_by(|start, next| next - start <= self.features);
        joined.map(|run| &self.values[run[0]..run[run.len() - 1] + self.features]).collect()
    }

    /// The name of a row's group, if the user named the groups.
    pub(crate) fn group_name(&self, row: usize) -> Option<&str> {
        Some(&self.grouping.names()?[self.groups.as_ref()?[row] as usize])
    }

    /// The labels or target values.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// What there is to learn from the rows.
    pub fn task(&self) -> TaskKind {
        match self.target {
            Target::Classes { .. } if self.timeline.is_some() => TaskKind::Events,
            Target::Classes { .. } => TaskKind::Classification,
            Target::Values(_) => TaskKind::Regression,
            Target::Normal { .. } => TaskKind::Anomaly,
        }
    }

    /// How the rows were cut from a stream, if they are windows.
    pub fn framing(&self) -> Option<Framing> {
        self.framing
    }

    /// What happens when, if the task is to find events.
    pub(crate) fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_deref()
    }

    /// For windows, the interleaved samples that they and the timeline's recordings lie in.
    pub(crate) fn samples(&self) -> &[f32] {
        &self.values
    }

    /// Whether a median stands in for any missing cell.
    pub(crate) fn has_filled_cells(&self) -> bool {
        self.filled > 0
    }

    /// The file and the line, counted from 1, that a row came from. A table that was built in
    /// memory gives an empty name and the row's number.
    pub fn origin(&self, row: usize) -> (&str, u64) {
        self.origins.get(row)
    }

    /// What was read, in two lines: the rows, the features and the label, then the class counts.
    pub fn summary(&self) -> String {
        let features = counted(self.features, "feature");
        let shape = match self.framing {
            None => format!("{}, {features}", counted(self.rows(), "row")),
            Some(Framing { length, hop, channels }) => {
                let (windows, channels) =
                    (counted(self.rows(), "window"), counted(channels, "channel"));
                let rate =
                    self.schema.rate.map(|rate| format!(" at {rate} Hz")).unwrap_or_default();
                format!("{windows}, {features} ({length} samples of {channels}{rate}, hop {hop})")
            }
        };
        let source =
            self.label.as_ref().map(|label| format!(", label from {label}")).unwrap_or_default();
        let target = match &self.target {
            Target::Classes { names, .. } if let Some(timeline) = &self.timeline => {
                let events = || timeline.recordings.iter().flat_map(|recording| &recording.events);
                let each =
                    (0..names.len()).filter(|&class| class != timeline.background).map(|class| {
                        format!(
                            "{} ({})",
                            printable(&names[class]),
                            events().filter(|event| event.class == class).count()
                        )
                    });
                format!(
                    "{} amid {}: {}",
                    counted(events().count(), "event"),
                    printable(&names[timeline.background]),
                    listed(each, 40)
                )
            }
            Target::Classes { names, labels } => {
                let mut counts = vec![0usize; names.len()];
                labels.iter().for_each(|&label| counts[usize::from(label)] += 1);
                let each =
                    names.iter().zip(counts).map(|(name, n)| format!("{} ({n})", printable(name)));
                format!("{}: {}", counted(names.len(), "class"), listed(each, 40))
            }
            Target::Values(values) => {
                let low = values.iter().copied().fold(f32::INFINITY, f32::min);
                let high = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
                format!("values from {low} to {high}")
            }
            Target::Normal { .. } => "all taken as normal".into(),
        };
        format!("{shape}{source}\n{target}")
    }
}

/// Each column's median over the cells that are present, or 0 if none is.
fn medians(values: &[f32], features: usize) -> Vec<f32> {
    let median = |column: usize| {
        let cells = values[column..].iter().step_by(features).copied();
        let mut present: Vec<f32> = cells.filter(|value| !value.is_nan()).collect();
        let count = present.len();
        if count == 0 {
            return 0.0;
        }
        let (below, &mut upper, _) = present.select_nth_unstable_by(count / 2, f32::total_cmp);
        if count % 2 == 1 {
            upper
        } else {
            below.iter().copied().fold(f32::MIN, f32::max).midpoint(upper)
        }
    };
    // Each task copies a column, so at most four run at once.
    (0..features).into_par_iter().with_min_len(features.div_ceil(4)).map(median).collect()
}

/// Replaces each NaN with its column's median, and counts them.
pub(crate) fn fill(values: &mut [f32], medians: &[f32]) -> usize {
    let cells = values.chunks_mut(medians.len()).flat_map(|row| row.iter_mut().zip(medians));
    let mut filled = 0;
    for (value, median) in cells.filter(|(value, _)| value.is_nan()) {
        *value = *median;
        filled += 1;
    }
    filled
}
