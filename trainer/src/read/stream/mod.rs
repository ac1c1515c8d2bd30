//! Reading for a model that exists: its rows or windows, a batch at a time, in bounded memory.

mod files;
mod memory;

use std::collections::VecDeque;
use std::ops::Range;

use crate::data::{
    Batch, Chunk, DataError, Framing, InputSchema, Recording, Remarks, Result, Target, missing,
    place,
};
use crate::diagnostic::text::counted;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::labels::ClassIndex;
use crate::settings::TaskKind;
use crate::windows::events::background;
use crate::windows::windower::{Run, Windower};

/// About the most readings in one batch. Windows may overlap many times over.
const BATCH: usize = 1 << 20;

/// Yields chunks with the model's columns, each with the index of its source. Those come in order.
enum Reader<'a> {
    Files(Box<files::Files>),
    Memory(Box<dyn Iterator<Item = (usize, Chunk)> + Send + 'a>),
}

/// The chunk that batches are being taken from.
struct Current {
    source: usize,
    /// Its values are in `samples`.
    chunk: Chunk,
    /// Its rows' places among its source's, with those that a device would refuse.
    rows: Range<usize>,
    /// The rows that it still has, if it has lost any.
    kept: Option<Vec<usize>>,
    /// The last `carried` samples before it, in which a window may have begun, and then its own.
    samples: Vec<f32>,
    carried: usize,
    /// Those whose windows have not all been taken.
    runs: VecDeque<Run>,
}

/// The rows of some files, as a model takes them. It ends after the first error.
pub struct Batches<'a> {
    expected: InputSchema,
    reader: Reader<'a>,
    classes: ClassIndex,
    windower: Windower,
    current: Option<Current>,
    /// Each channel's latest reading.
    latest: Vec<f32>,
    /// One for each source. If labels are required of a model of events, they have the true ones so far.
    recordings: Vec<Recording>,
    /// Where each run of one group starts in those, as a source and a sample, with its name.
    group_starts: Vec<((usize, usize), String)>,
    remarks: Remarks,
    /// The first batch, read early so that opening reports a file that does not suit the model.
    first: Option<Batch>,
    has_ended: bool,
    has_failed: bool,
}

impl<'a> Batches<'a> {
    /// Fails unless the `reader` has a batch to give.
    fn new(
        reader: Reader<'a>,
        sources: &[String],
        expected: &InputSchema,
        classes: ClassIndex,
        remarks: Remarks,
    ) -> Result<Self> {
        let mut windower =
            Windower::new(expected.framing.unwrap_or(Framing::of_rows(expected.features)));
        windower.is_continuous = expected.task == TaskKind::Events;
        windower.needs_labels = classes.require_labels;
        let mut batches = Self {
            expected: expected.clone(),
            reader,
            classes,
            windower,
            current: None,
            latest: Vec::new(),
            recordings: sources.iter().map(|name| Recording::new(name, 0, 0)).collect(),
            group_starts: Vec::new(),
            remarks,
            first: None,
            has_ended: false,
            has_failed: false,
        };
        batches.first =
            Some(batches.batch()?.ok_or_else(|| batches.why_empty().in_file(&sources[0]))?);
        Ok(batches)
    }

    fn why_empty(&self) -> DataError {
        let Some(Framing { length, .. }) = self.expected.framing else {
            return DataError::new("there are no rows to use", "give files with labelled readings");
        };
        if self.windower.device_windows == 0 {
            let cause = format!("no recording has the {length} samples of a window");
            let remedy = "record for longer, with some background before and after any event";
            return DataError::new(cause, remedy);
        }
        let cause = format!("no label lasts for the {length} samples of a window");
        let longer = "record each for longer";
        let remedy = message!("{longer}; predict {} answers whatever the labels", Setting::WHEN);
        DataError::new(cause, remedy.in_python(longer))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.recordings.iter().map(|recording| &*recording.name)
    }

    /// The name of the label's column in the latest file.
    pub(crate) fn target_name(&self) -> Option<&str> {
        let Reader::Files(files) = &self.reader else { return None };
        files.expected.schema.target.as_deref()
    }

    /// Each source, with its true events so far.
    pub(crate) fn recordings(&self) -> &[Recording] {
        &self.recordings
    }

    /// The group of a sample of one of the [`recordings`](Self::recordings).
    pub(crate) fn group_at(&self, source: usize, sample: usize) -> Option<&str> {
        let begun = self.group_starts.partition_point(|(start, _)| *start <= (source, sample));
        let ((own, _), name) = self.group_starts[..begun].last()?;
        (*own == source).then_some(name)
    }

    /// The model's classes, then the labels met so far that it never saw.
    pub fn classes(&self) -> &[String] {
        &self.classes.names
    }

    /// What was skipped or filled in so far.
    pub fn notices(&self) -> Vec<Diagnostic> {
        let coverage = self.coverage().and_then(|coverage| coverage.notice());
        self.remarks.notices().chain(coverage).collect()
    }

    /// For a model of windows, once every batch has been taken: how many there were.
    pub fn coverage(&self) -> Option<Coverage> {
        (self.has_ended && self.expected.framing.is_some())
            .then(|| Coverage::new(&self.windower, self.expected.task))
    }

    fn batch(&mut self) -> Result<Option<Batch>> {
        loop {
            if let Some(batch) = self.take_batch() {
                return Ok(Some(batch));
            }
            let next = match &mut self.reader {
                Reader::Files(files) => files.read(&mut self.classes, &mut self.remarks)?,
                Reader::Memory(chunks) => chunks.next(),
            };
            let Some((source, mut chunk)) = next else {
                self.windower.end_segment(&mut self.remarks);
                self.has_ended = true;
                return Ok(None);
            };
            self.void_sparse_rows(&mut chunk)?;
            self.accept(source, chunk);
        }
    }

    /// Makes a chunk the current one.
    fn accept(&mut self, source: usize, mut chunk: Chunk) {
        let Framing { length, channels, .. } = self.windower.framing;
        let (first_row, tail) = match self.current.take().filter(|before| before.source == source) {
            Some(Current { rows, mut samples, .. }) => {
                let spent = samples.len().saturating_sub((length - 1) * channels);
                (rows.end, samples.split_off(spent))
            }
            None => {
                self.windower.reset();
                self.latest = vec![f32::NAN; channels];
                (0, Vec::new())
            }
        };
        let rows = first_row..first_row + chunk.rows();
        let kept = self.drop_failed_samples(&mut chunk);
        // True events are placed among the samples that are left, so their answers must be too.
        let is_placed_with_events =
            self.expected.background.is_some() && self.windower.needs_labels;
        let (rows, kept) = if is_placed_with_events {
            (first_row..first_row + chunk.rows(), None)
        } else {
            (rows, kept)
        };
        self.fill_missing(&mut chunk);
        if let Some(background) = self.expected.background
            && let Target::Classes { labels, .. } = &mut chunk.target
        {
            background::label_rest(labels, background);
        }
        let runs = self.windower.cut(&chunk, &mut self.remarks);
        if self.windower.needs_labels {
            self.record_events(source, &chunk, &runs);
        }
        let (carried, mut samples) = (tail.len() / channels, std::mem::take(&mut chunk.values));
        samples.splice(..0, tail);
        self.current =
            Some(Current { source, chunk, rows, kept, samples, carried, runs: runs.into() });
    }

    /// A stream refuses a sample that is not finite, and goes on with the next. It does not look at those
    /// that it skips. Returns the rows that stay, unless they all do.
    fn drop_failed_samples(&mut self, chunk: &mut Chunk) -> Option<Vec<usize>> {
        const FAILED: &str = "samples passed over for a missing reading, as a device would";
        let Framing { length, hop, .. } = self.expected.framing?;
        let mut taken = self.windower.elapsed;
        let is_taken = |row: usize| {
            let to_window_end =
                (length - 1).checked_sub(taken).unwrap_or_else(|| hop - 1 - (taken - length) % hop);
            let is_taken =
                to_window_end % self.expected.stride != 0 || !missing::has_failed(chunk.row(row));
            taken += usize::from(is_taken);
            is_taken
        };
        let is_taken = Vec::from_iter((0..chunk.rows()).map(is_taken));
        chunk.retain(|_, row| is_taken[row], FAILED, &mut self.remarks)
    }

    /// A device refuses a row that lacks most of its readings. Here those are put out of range, so that it
    /// gets no answer and the other rows keep their places.
    fn void_sparse_rows(&mut self, chunk: &mut Chunk) -> Result<()> {
        const SPARSE: &str = "rows taken as out of range, as most of their readings are missing";
        let rows = chunk.values.chunks_mut(chunk.channels).enumerate();
        let rows = rows.take_while(|_| self.expected.framing.is_none());
        for (at, row) in rows.filter(|row| missing::is_mostly_missing(row.1)) {
            if !self.expected.has_range {
                let error = DataError::new("most of the row's readings are missing", "remove it");
                return Err(error.at(chunk.origins.get(at)));
            }
            row.iter_mut().filter(|cell| cell.is_nan()).for_each(|cell| *cell = f32::MAX);
            self.remarks.add(SPARSE, 1, || place(chunk.origins.get(at)));
        }
        Ok(())
    }

    fn fill_missing(&mut self, chunk: &mut Chunk) {
        const FILLED: &str = "missing cells filled with the training median";
        let first = chunk.values.iter().position(|value| value.is_nan());
        let (what, filled) = match (self.expected.framing, first) {
            (Some(_), _) => (missing::HELD, missing::hold(&mut chunk.values, &mut self.latest)),
            (None, Some(_)) => (FILLED, missing::fill(&mut chunk.values, &self.expected.medians)),
            (None, None) => return,
        };
        let row = first.unwrap_or(0) / chunk.channels;
        self.remarks.add(what, filled, || place(chunk.origins.get(row)));
    }

    fn record_events(&mut self, source: usize, chunk: &Chunk, runs: &[Run]) {
        let Some(background) = self.expected.background else { return };
        let Target::Classes { labels, .. } = &chunk.target else { return };
        for Run { rows, follows_break, .. } in runs {
            let start = self.recordings[source].samples.end;
            let group = chunk.group_name(rows.start);
            if let Some(group) = group.filter(|_| group != self.group_at(source, start)) {
                self.group_starts.push(((source, start), group.into()));
            }
            self.recordings[source].extend(&labels[rows.clone()], background, *follows_break);
        }
    }

    /// Copies out the next windows of one run of the current chunk.
    fn take_batch(&mut self) -> Option<Batch> {
        let Current { source, chunk, rows, kept, samples, carried, runs } =
            self.current.as_mut()?;
        while runs.front()?.ends.len() == 0 {
            runs.pop_front();
        }
        let framing = self.windower.framing;
        let ends = Vec::from_iter(runs[0].ends.by_ref().take(BATCH.div_ceil(framing.readings())));
        let mut values = Vec::with_capacity(ends.len() * framing.readings());
        for after in ends.iter().map(|last| *carried + last + 1) {
            values.extend_from_slice(framing.of(samples, &(after - framing.length..after)));
        }
        Some(Batch {
            values,
            truth: chunk.target.is_labelled(ends[0]).then(|| chunk.target.truth(&ends)),
            file: self.recordings[*source].name.clone(),
            group: chunk.group_name(ends[0]).map(String::from),
            places: ends
                .iter()
                .map(|&last| rows.start + kept.as_ref().map_or(last, |kept| kept[last]))
                .collect(),
            lines: ends.iter().map(|&last| chunk.origins.locate(last).1).collect(),
            source: *source,
            step: if let Reader::Files(files) = &self.reader {
                files.step().unwrap_or(1.0)
            } else {
                1.0
            },
        })
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let next = self.first.take().map(Ok).or_else(|| self.batch().transpose());
        self.has_failed = matches!(next, Some(Err(_)));
        next
    }
}

/// The windows that were cut from some files, beside those that a device would answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// The windows that were cut, each within one label.
    pub windows: u64,
    /// The windows of a device that is given every sample, and is reset at each file or capture.
    pub device_windows: u64,
    reason: Option<&'static str>,
    /// Whether the windows were cut to be compared with their labels.
    is_scored: bool,
}

impl Coverage {
    pub(crate) fn new(windower: &Windower, task: TaskKind) -> Self {
        let Windower { windows, device_windows, is_shifted, needs_labels, .. } = *windower;
        let reason = if task == TaskKind::Regression {
            "windows that span a gap in the targets are left out, and the next starts after it"
        } else {
            "windows that span a change of label or a gap in the labels are left out, and the \
             next starts after it"
        };
        let reason = (is_shifted || windows != device_windows).then_some(reason);
        Self { windows, device_windows, reason, is_scored: needs_labels }
    }

    /// Why the windows are not the device's, if they are not.
    pub fn reason(&self) -> Option<&'static str> {
        self.reason
    }

    /// Both counts and the reason, if there is one.
    pub fn notice(&self) -> Option<Diagnostic> {
        let (windows, device) = (counted(self.windows as usize, "window"), self.device_windows);
        let (verb, reason) = (if self.is_scored { "scored" } else { "took" }, self.reason?);
        let note = format!("{verb} {windows} where a device would answer {device}: {reason}");
        Some(Diagnostic::note(note))
    }
}
