//! The table that training starts from.

use std::sync::Arc;

use itertools::Itertools;
use tinytwin_runtime::internal::features::bands::FRAME;

use super::target::pick;
use super::{
    Chunk, Framing, MAX_CLASSES, NamedGroups, Origins, Result, Schema, Sound, Target, Timeline,
    Words, classes, missing,
};
use crate::diagnostic::text::{listed, printable};
use crate::settings::TaskKind;

/// How the rows of a [`Dataset`] lie in its values.
#[derive(Clone, Debug)]
pub(crate) enum Layout {
    /// One after another. Medians stand in for `filled` missing cells.
    Table { filled: usize },
    /// Each is a view of interleaved samples, from one of the `starts`, which are in rising order.
    Windows { framing: Framing, starts: Vec<usize> },
}

/// Rows of finite readings, each with a label or a target value.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) features: usize,
    /// Row after row, missing cells already filled. For windows, the samples that they are views of.
    pub(crate) values: Vec<f32>,
    pub(crate) layout: Layout,
    pub(crate) target: Target,
    /// Rows with the same number stay on the same side of every validation split.
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) grouping: Grouping,
    /// The mean share of a row that no earlier one has: less than 1 where windows overlap.
    pub(crate) independent_share: f64,
    /// Each column's median, which stands in for its missing cells. Windows have none.
    pub(crate) medians: Vec<f32>,
    /// For windows, that of the channels.
    pub(crate) schema: Schema,
    /// Present when the task is to find events. The rows are then the windows that have a clear label.
    pub(crate) timeline: Option<Arc<Timeline>>,
    pub(crate) origins: Origins,
    /// Where the labels were read from, as a message says it.
    pub(crate) label: Option<String>,
    /// Present for sound. Its samples are then frames, which a model makes of the readings.
    pub(crate) sound: Option<Sound>,
    /// The class that stands for all labels but a few.
    pub(crate) others: Option<u16>,
}

impl Dataset {
    /// A table to classify. `values` holds row after row, with NaN for a missing reading.
    ///
    /// ```
    /// use tinytwin::Dataset;
    /// let data = Dataset::from_classes(2, vec![0.1, 0.2, 3.0, 4.0], &["idle", "running"])?;
    /// assert_eq!(data.row(1), [3.0, 4.0]);
    /// # Ok::<(), tinytwin::DataError>(())
    /// ```
    pub fn from_classes(
        features: usize,
        values: Vec<f32>,
        labels: &[impl AsRef<str>],
    ) -> Result<Self> {
        let mut words = Words::up_to(MAX_CLASSES);
        labels.iter().for_each(|label| words.push(label.as_ref().trim()));
        Self::table(Chunk::new(features, values, Target::of_words(words)?))
    }

    /// A table for regression. `values` holds row after row, with NaN for a missing reading.
    pub fn from_values(features: usize, values: Vec<f32>, targets: Vec<f32>) -> Result<Self> {
        Self::table(Chunk::new(features, values, Target::Values(targets)))
    }

    /// A table of normal rows, for a model that finds anomalies. `values` holds row after row, with NaN
    /// for a missing reading.
    pub fn from_normal(features: usize, values: Vec<f32>) -> Result<Self> {
        let rows = values.len().div_ceil(features.max(1));
        Self::table(Chunk::new(features, values, Target::Normal { rows }))
    }

    /// Checks the shape of a chunk whose rows all have labels, and fills its missing cells.
    pub(crate) fn table(chunk: Chunk) -> Result<Self> {
        chunk.check()?;
        let Chunk { channels, mut values, target, groups, origins, .. } = chunk;
        let medians = missing::medians(&values, channels);
        let layout = Layout::Table { filled: missing::fill(&mut values, &medians) };
        let mut data = Self { medians, origins, ..Self::new(channels, values, layout, target) };
        if let Some(NamedGroups { codes, names }) = groups {
            (data.groups, data.grouping) = (Some(codes), Grouping::Named(names));
        }
        Ok(data)
    }

    /// Has validation hold out a table's files whole, if it has no groups and each class is in several.
    pub(crate) fn grouped_by_file(self) -> Self {
        const LEAST_FILES: usize = 3;
        if self.groups.is_some()
            || self.task() != TaskKind::Classification
            || self.origins.files.len() < LEAST_FILES
        {
            return self;
        }
        let files = Vec::from_iter((0..self.rows()).map(|row| self.origins.locate(row).0 as u32));
        let held = files.iter().enumerate().map(|(row, file)| (self.target.stratum(row), file));
        match held.dedup().unique().map(|(class, _)| class).counts().into_values().min() {
            Some(LEAST_FILES..) => Self { groups: Some(files), grouping: Grouping::Files, ..self },
            _ => self,
        }
    }

    /// Windows of the `samples` from each of the `starts`, as yet with no groups or origins.
    pub(crate) fn of_windows(
        samples: Vec<f32>,
        framing: Framing,
        starts: Vec<usize>,
        target: Target,
    ) -> Self {
        let new = starts.windows(2).map(|pair| pair[1].abs_diff(pair[0]).min(framing.length));
        let independent_share = (framing.length + new.sum::<usize>()) as f64
            / (framing.length * starts.len().max(1)) as f64;
        Self {
            independent_share,
            ..Self::new(framing.readings(), samples, Layout::Windows { framing, starts }, target)
        }
    }

    fn new(features: usize, values: Vec<f32>, layout: Layout, target: Target) -> Self {
        let (groups, grouping, medians, schema, timeline, origins, label, sound, others) =
            Default::default();
        Self {
            features,
            values,
            layout,
            target,
            groups,
            grouping,
            independent_share: 1.0,
            medians,
            schema,
            timeline,
            origins,
            label,
            sound,
            others,
        }
    }

    /// Some of the rows, with their targets, groups and origins, described by other features.
    pub(crate) fn described(&self, rows: &[usize], values: Vec<f32>) -> Result<Self> {
        let target = self.target.of(rows);
        Ok(Self {
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            grouping: self.grouping.clone(),
            independent_share: self.independent_share,
            timeline: self.timeline.clone(),
            schema: self.schema.clone(),
            origins: self.origins.select(rows.iter().copied()),
            label: self.label.clone(),
            sound: self.sound.clone(),
            others: self.others,
            ..Self::table(Chunk::new(values.len() / rows.len(), values, target))?
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.target.rows()
    }

    /// The memory that its readings take.
    pub(crate) fn bytes(&self) -> u64 {
        size_of_val(&self.values[..]) as u64
    }

    /// The number of readings in a row.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The readings of one row. Panics if there is no such row.
    pub fn row(&self, index: usize) -> &[f32] {
        let start = match &self.layout {
            Layout::Table { .. } => index * self.features,
            Layout::Windows { framing, starts } => starts[index] * framing.channels,
        };
        &self.values[start..][..self.features]
    }

    /// Every reading that is in a row, once however many windows share it, as runs of whole samples.
    pub(crate) fn runs(&self) -> Vec<&[f32]> {
        let Layout::Windows { framing, starts } = &self.layout else { return vec![&self.values] };
        let joined = starts.chunk_by(|start, next| next - start <= framing.length);
        let samples = joined.map(|run| run[0]..run[run.len() - 1] + framing.length);
        samples.map(|samples| framing.of(&self.values, &samples)).collect()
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

    /// How the rows were cut from a stream, if they are windows. For sound it counts frames of 256
    /// samples, and their channels are the level and the bands.
    pub fn framing(&self) -> Option<Framing> {
        match self.layout {
            Layout::Table { .. } => None,
            Layout::Windows { framing, .. } => Some(framing),
        }
    }

    /// The answers that a device gives in a second, if the rate is known.
    pub(crate) fn answer_rate(&self) -> Option<f64> {
        let hop = self.framing().map_or(1, |framing| framing.hop * self.frame());
        Some(f64::from(self.schema.rate?) / hop as f64)
    }

    /// The sensor's samples in each of those that the windows are of.
    pub(crate) fn frame(&self) -> usize {
        if self.sound.is_some() { FRAME } else { 1 }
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
        matches!(self.layout, Layout::Table { filled: 1.. })
    }

    /// The file and the line, counted from 1, that a row came from. A table that was built in
    /// memory gives an empty name and the row's number.
    pub fn origin(&self, row: usize) -> (&str, u64) {
        self.origins.get(row)
    }
}

/// The most names that a sentence lists.
const MOST_NAMED: usize = 8;

/// What keeps rows together in validation, which decides what its figures cover.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Grouping {
    /// A table has no groups, so neighbouring rows stay together.
    #[default]
    Stretches,
    /// Some class has so few recordings that they were cut.
    PartsOfRecordings,
    Recordings,
    Files,
    /// The user's groups, by their numbers.
    Named(Vec<String>),
}

impl Grouping {
    /// What validation holds out.
    pub fn held_out(&self) -> String {
        match self {
            Self::Stretches => "stretches of neighbouring rows".into(),
            Self::PartsOfRecordings => "parts of the recordings".into(),
            Self::Recordings => "whole recordings".into(),
            Self::Files => "whole files".into(),
            Self::Named(names) => {
                let mut names = Vec::from_iter(names.iter().map(|name| printable(name).into()));
                classes::sort(&mut names);
                format!("whole groups ({})", listed(names, MOST_NAMED))
            }
        }
    }

    /// Each group's name, if the user named them.
    pub fn names(&self) -> Option<&[String]> {
        if let Self::Named(names) = self { Some(names) } else { None }
    }
}
