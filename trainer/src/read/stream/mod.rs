//! Reading for a model that exists: its rows or windows, a batch at a time, in bounded memory.

pub(crate) mod coverage;
mod files;
mod memory;

use std::collections::VecDeque;

use self::coverage::Coverage;
use crate::data::chunk::Chunk;
use crate::data::error::{Remarks, place};
use crate::data::timeline::Recording;
use crate::data::{Batch, DataError, Framing, InputSchema, Target, missing};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::labels::class_index::ClassIndex;
use crate::settings::TaskKind;
use crate::windows::events::background;
use crate::windows::windower::{Run, Windower};

/// About the most readings in one batch. Windows may overlap many times over.
const BATCH: usize = 1 << 20;

/// Yields chunks with the model's columns, each with the index of its source. Those come in order.
trait Reader: Send {
    fn read(
        &mut self,
        classes: &mut ClassIndex,
        remarks: &mut Remarks,
    ) -> Result<Option<(usize, Chunk)>, DataError>;

    /// The name of the label's column in the latest file.
    fn target_name(&self) -> Option<&str> {
        None
    }
}

/// The chunk that batches are being taken from.
struct Current {
    source: usize,
    /// Its values are in `samples`.
    chunk: Chunk,
    /// The place of its first row among its source's.
    first_row: usize,
    /// The last `carried` samples before it, in which a window may have begun, and then its own.
    samples: Vec<f32>,
    carried: usize,
    /// Those whose windows have not all been taken.
    runs: VecDeque<Run>,
}

/// The rows of some files, as a model takes them. It ends after the first error.
pub struct Batches<'a> {
    expected: InputSchema,
    reader: Box<dyn Reader + 'a>,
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
        reader: impl Reader + 'a,
        sources: &[String],
        expected: &InputSchema,
        classes: ClassIndex,
        remarks: Remarks,
    ) -> Result<Self, DataError> {
        let mut windower =
            Windower::new(expected.framing.unwrap_or(Framing::of_rows(expected.features)));
        windower.is_continuous = expected.task == TaskKind::Events;
        windower.needs_labels = classes.require_labels;
        let mut batches = Self {
            expected: expected.clone(),
            reader: Box::new(reader),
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
            return DataError::new(cause, "record for longer");
        }
        let remedy = message!(
            "record each for longer; predict {} answers whatever the labels",
            Setting::WHEN
        );
        let cause = format!("no label lasts for the {length} samples of a window");
        DataError::new(cause, remedy.in_python("record each for longer"))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.recordings.iter().map(|recording| &*recording.name)
    }

    /// The name of the label's column in the latest file.
    pub(crate) fn target_name(&self) -> Option<&str> {
        self.reader.target_name()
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
        self.remarks
            .notices()
            .chain(self.coverage().and_then(|coverage| coverage.notice()))
            .collect()
    }

    /// For a model of windows, once every batch has been taken: how many there were.
    pub fn coverage(&self) -> Option<Coverage> {
        (self.has_ended && self.expected.framing.is_some())
            .then(|| Coverage::new(&self.windower, self.expected.task))
    }

    fn batch(&mut self) -> Result<Option<Batch>, DataError> {
        loop {
            let (framing, recordings) = (self.windower.framing, &self.recordings);
            if let Some(batch) =
                self.current.as_mut().and_then(|current| current.take(framing, recordings))
            {
                return Ok(Some(batch));
            }
            match self.reader.read(&mut self.classes, &mut self.remarks)? {
                Some((source, chunk)) => self.accept(source, chunk),
                None => {
                    self.windower.end_segment(&mut self.remarks);
                    self.has_ended = true;
                    return Ok(None);
                }
            }
        }
    }

    /// Makes a chunk the current one.
    fn accept(&mut self, source: usize, mut chunk: Chunk) {
        let Framing { length, channels, .. } = self.windower.framing;
        let (first_row, tail) = match self.current.take().filter(|before| before.source == source) {
            Some(Current { first_row, chunk, mut samples, .. }) => {
                let spent = samples.len().saturating_sub((length - 1) * channels);
                (first_row + chunk.rows(), samples.split_off(spent))
            }
            None => {
                self.windower.reset();
                self.latest = vec![f32::NAN; channels];
                (0, Vec::new())
            }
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
            Some(Current { source, chunk, first_row, samples, carried, runs: runs.into() });
    }

    fn fill_missing(&mut self, chunk: &mut Chunk) {
        const FILLED: &str = "missing cells filled with the training median";
        let first = chunk.values.iter().position(|value| value.is_nan());
        let (what, filled) = match (self.expected.framing, first) {
            (Some(_), _) => (missing::HELD, missing::hold(&mut chunk.values, &mut self.latest)),
            (None, Some(_)) => (FILLED, missing::fill(&mut chunk.values, &self.expected.medians)),
            (None, None) => return,
        };
        self.remarks
            .add(what, filled, || place(chunk.origins.get(first.unwrap_or(0) / chunk.channels)));
    }

    fn record_events(&mut self, source: usize, chunk: &Chunk, runs: &[Run]) {
        let (Some(background), Target::Classes { labels, .. }) =
            (self.expected.background, &chunk.target)
        else {
            return;
        };
        for Run { rows, follows_break, .. } in runs {
            let start = self.recordings[source].samples.end;
            let group = chunk.group_name(rows.start);
            if let Some(group) = group.filter(|_| group != self.group_at(source, start)) {
                self.group_starts.push(((source, start), group.into()));
            }
            self.recordings[source].extend(&labels[rows.clone()], background, *follows_break);
        }
    }
}

impl Current {
    /// Copies out the next windows of one run.
    fn take(&mut self, framing: Framing, sources: &[Recording]) -> Option<Batch> {
        while self.runs.front()?.ends.len() == 0 {
            self.runs.pop_front();
        }
        let ends =
            Vec::from_iter(self.runs[0].ends.by_ref().take(BATCH.div_ceil(framing.readings())));
        let mut values = Vec::with_capacity(ends.len() * framing.readings());
        for after in ends.iter().map(|last| self.carried + last + 1) {
            values.extend_from_slice(framing.of(&self.samples, &(after - framing.length..after)));
        }
        let target = &self.chunk.target;
        Some(Batch {
            values,
            truth: target.is_labelled(ends[0]).then(|| target.truth(&ends)),
            file: sources[self.source].name.clone(),
            group: self.chunk.group_name(ends[0]).map(String::from),
            places: ends.iter().map(|last| self.first_row + last).collect(),
            source: self.source,
        })
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Batch, DataError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let next = self.first.take().map(Ok).or_else(|| self.batch().transpose());
        self.has_failed = matches!(next, Some(Err(_)));
        next
    }
}
