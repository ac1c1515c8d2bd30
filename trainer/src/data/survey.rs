//! Every row as it was read, before any is left out, mended or cut into windows.

use std::borrow::Cow;
use std::ops::Range;

use super::{Chunk, Target, UNLABELLED, split};
use crate::diagnostic::Diagnostic;

/// What the checks and their page look at.
pub(crate) struct Survey<'a> {
    pub chunk: Cow<'a, Chunk>,
    /// The channels' names, or none.
    pub names: Vec<String>,
    /// The times of each of the chunk's files, by its index in the origins.
    pub timings: Vec<Timing>,
    /// Whether the rows follow each other in time.
    pub are_samples: bool,
    /// Whether they are sound: its samples if there is one channel, and otherwise its frames.
    pub is_sound: bool,
    /// The label of "nothing happens", if the user has named one.
    pub background: Option<String>,
    /// Whether a line of a file is a whole window, and so many rows.
    pub has_window_lines: bool,
    /// What the reader has said so far.
    pub notices: Vec<Diagnostic>,
}

/// What a file's clock says.
#[derive(Clone, Default)]
pub(crate) struct Timing {
    /// In samples a second.
    pub rate: Option<f64>,
    /// The chunk's rows that follow lost samples, with the seconds since the row before.
    pub gaps: Vec<(usize, f64)>,
    /// The rows that follow a longer step, which may be a pause on purpose.
    pub pauses: Vec<usize>,
    /// Whether the file has its rows in the opposite order to the chunk.
    pub is_newest_first: bool,
}

impl Survey<'_> {
    pub fn into_owned(self) -> Survey<'static> {
        Survey { chunk: Cow::Owned(self.chunk.into_owned()), ..self }
    }

    /// The index of a row's file.
    pub fn file(&self, row: usize) -> usize {
        self.chunk.origins.locate(row).0
    }

    /// The middle one of the files' rates.
    pub fn rate(&self) -> Option<f64> {
        let mut rates = Vec::from_iter(self.timings.iter().filter_map(|timing| timing.rate));
        rates.sort_by(f64::total_cmp);
        rates.get(rates.len().saturating_sub(1) / 2).copied()
    }

    /// Its name, or its place among the channels from 1.
    pub fn channel_name(&self, channel: usize) -> String {
        self.names.get(channel).cloned().unwrap_or_else(|| (channel + 1).to_string())
    }

    pub fn classes(&self) -> &[String] {
        if let Target::Classes { names, .. } = &self.chunk.target { names } else { &[] }
    }

    /// The runs of one class among some `rows`, with its index. Rows with no class are in none.
    pub fn stretches(&self, rows: Range<usize>) -> Vec<(Range<usize>, usize)> {
        let Target::Classes { labels, names } = &self.chunk.target else { return Vec::new() };
        let mut stretches = Vec::new();
        for part in split(rows, &self.chunk.breaks).into_iter().filter(|_| !names.is_empty()) {
            let mut start = part.start;
            for run in labels[part].chunk_by(|a, b| a == b) {
                let rows = start..start + run.len();
                start = rows.end;
                stretches.extend((run[0] != UNLABELLED).then_some((rows, run[0].into())));
            }
        }
        stretches
    }

    /// A clip's `rows` without the padding that makes it a window long, which repeats its mean.
    pub fn unpadded(&self, rows: Range<usize>) -> Range<usize> {
        let last = self.chunk.row(rows.end - 1);
        let padding = rows.clone().rev().take_while(|&row| self.chunk.row(row) == last).count();
        let recorded = rows.start..rows.end - padding;
        let sum = || recorded.clone().map(|row| f64::from(self.chunk.row(row)[0])).sum::<f64>();
        if padding > 1 && (sum() / recorded.len() as f64) as f32 == last[0] {
            recorded
        } else {
            rows
        }
    }
}
