//! What every form of file becomes: consecutive rows, with their labels, groups and origins.

use std::ops::Range;

use rayon::prelude::*;

use super::target::pick;
use super::{DataError, Origins, Remarks, Result, Target, Words, place};
use crate::settings::MAX_FEATURES;

/// Blocks of fewer rows than this between blank lines are a log's spacing, not captures.
pub(crate) const MIN_CAPTURE: usize = 4;
pub(crate) const UNLABELLED_ROWS: &str = "rows left out for having no label";

/// Each row's person, machine or day.
#[derive(Clone)]
pub(crate) struct NamedGroups {
    /// Indexes into `names`.
    pub codes: Vec<u32>,
    pub names: Vec<String>,
}

impl NamedGroups {
    /// So many rows of one group.
    pub fn one(name: &str, rows: usize) -> Self {
        Self { codes: vec![0; rows], names: vec![name.into()] }
    }
}

impl From<Words> for NamedGroups {
    fn from(words: Words) -> Self {
        Self { codes: words.codes.iter().collect(), names: words.spellings }
    }
}

/// Rows of a table, or samples of recordings. Training collects all its files in one chunk. A model
/// that exists is given each file in several, to bound the memory.
#[derive(Clone)]
pub(crate) struct Chunk {
    /// The readings in a row.
    pub channels: usize,
    /// Row after row, with NaN for a missing reading.
    pub values: Vec<f32>,
    /// A row with no label has [`UNLABELLED`](super::classes::UNLABELLED) or NaN. On the way to a model
    /// that exists, labels are indexes into its classes, and there are no names here.
    pub target: Target,
    pub groups: Option<NamedGroups>,
    pub origins: Origins,
    /// The rows that do not continue the one before, in order. May end with the number of rows.
    pub breaks: Vec<usize>,
    /// The rows that follow some that were left out, in any order.
    pub gaps: Vec<usize>,
}

impl Chunk {
    pub fn new(channels: usize, values: Vec<f32>, target: Target) -> Self {
        let (groups, origins, breaks, gaps) = Default::default();
        Self { channels, values, target, groups, origins, breaks, gaps }
    }

    pub fn rows(&self) -> usize {
        self.target.rows()
    }

    pub fn group_name(&self, row: usize) -> Option<&str> {
        self.groups.as_ref().map(|groups| &*groups.names[groups.codes[row] as usize])
    }

    pub fn group(&self, row: usize) -> Option<u32> {
        self.groups.as_ref().map(|groups| groups.codes[row])
    }

    /// The rows whose group is not that of the row before.
    pub fn group_changes(&self) -> Vec<usize> {
        (1..self.rows()).filter(|&row| self.group(row) != self.group(row - 1)).collect()
    }

    /// The rows of each file that has any.
    pub fn files(&self) -> Vec<Range<usize>> {
        split(0..self.rows(), &self.origins.file_changes())
    }

    /// Fails unless it can be trained on.
    pub fn check(&self) -> Result<()> {
        let (Self { channels, values, target, .. }, rows) = (self, self.rows());
        let targets = if let Target::Values(targets) = target { &targets[..] } else { &[] };
        Err(if !(1..=MAX_FEATURES).contains(channels) {
            let remedy = format!("use from 1 to {MAX_FEATURES}");
            DataError::new(format!("there are {channels} features"), remedy)
        } else if rows == 0 {
            DataError::new("there are no labelled rows", "give rows of each class")
        } else if values.len() != rows * channels {
            let cause = format!("{} values do not make {rows} rows of {channels}", values.len());
            DataError::new(cause, "give one label for each row")
        } else if values.par_iter().any(|value| value.is_infinite())
            || !targets.iter().all(|target| target.is_finite())
        {
            DataError::new("a reading or a target is not finite", "leave that row out")
        } else {
            return Ok(());
        })
    }

    /// Gives the rows the labels, groups and origins that these `rows` have now.
    pub fn relabel_from(&mut self, rows: &[usize]) {
        self.target = self.target.of(rows);
        self.origins = self.origins.select(rows.iter().copied());
        if let Some(groups) = &mut self.groups {
            groups.codes = pick(&groups.codes, rows);
        }
    }

    /// Leaves out the rows that fail a test, in place, and counts them as `what`. Returns the rows that
    /// stay, unless they all do.
    pub fn retain(
        &mut self,
        stays: impl Fn(&Self, usize) -> bool,
        what: &'static str,
        remarks: &mut Remarks,
    ) -> Option<Vec<usize>> {
        let first = (0..self.rows()).find(|&row| !stays(self, row))?;
        let (kept, width) =
            (Vec::from_iter((0..self.rows()).filter(|&row| stays(self, row))), self.channels);
        remarks.add(what, self.rows() - kept.len(), || place(self.origins.get(first)));
        for (to, &from) in kept.iter().enumerate() {
            self.values.copy_within(from * width..(from + 1) * width, to * width);
        }
        self.values.truncate(kept.len() * width);
        self.values.shrink_to_fit();
        self.relabel_from(&kept);
        self.breaks.iter_mut().for_each(|row| *row = kept.partition_point(|kept| kept < row));
        self.breaks.dedup();
        self.gaps.iter_mut().for_each(|row| *row = kept.partition_point(|kept| kept < row));
        self.gaps.extend((1..kept.len()).filter(|&row| kept[row] != kept[row - 1] + 1));
        Some(kept)
    }

    /// Turns these rows round, for a log that has its newest row first.
    pub fn reverse(&mut self, rows: Range<usize>) {
        let values = &mut self.values[rows.start * self.channels..rows.end * self.channels];
        values.reverse();
        values.chunks_mut(self.channels).for_each(<[f32]>::reverse);
        let mirrored = |row: usize| rows.start + rows.end - row;
        let source = |row| if rows.contains(&row) { mirrored(row) - 1 } else { row };
        self.relabel_from(&Vec::from_iter((0..self.rows()).map(source)));
        let ends = self.breaks.iter_mut().chain(&mut self.gaps);
        ends.filter(|row| (rows.start + 1..rows.end).contains(row))
            .for_each(|row| *row = mirrored(*row));
        self.breaks.sort_unstable();
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.channels..][..self.channels]
    }

    pub fn channel(&self, channel: usize) -> impl Iterator<Item = f32> + Clone {
        self.values.iter().skip(channel).step_by(self.channels).copied()
    }
}

/// The runs of `rows` between the `breaks`, which are in order. None is empty.
pub(crate) fn split(rows: Range<usize>, breaks: &[usize]) -> Vec<Range<usize>> {
    let inner = breaks[breaks.partition_point(|&row| row <= rows.start)..].iter();
    let ends = inner.copied().take_while(|&row| row < rows.end).chain([rows.end]);
    let runs = ends.scan(rows.start, |start, end| Some(std::mem::replace(start, end)..end));
    runs.filter(|run| !run.is_empty()).collect()
}

/// Whether there is at most one label among these.
pub(crate) fn is_uniform(labels: &[u16]) -> bool {
    labels.iter().all(|&label| label == labels[0])
}
