//! Reading for a model that exists: its columns, a batch at a time, in bounded memory.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use super::feed::Current;
use super::source::{Part, Source};
use super::spans::Happenings;
use super::stretches::{Piece, Position, Start, Stretch, Stretches, alike};
use super::{Array, ReadOptions, groups, source};
use crate::data::error::{Remarks, place};
use crate::data::{Batch, DataError, Framing, InputSchema, Truth, classes};
use crate::diagnostic::Diagnostic;
use crate::settings::TaskKind;
use crate::windows::{self, Coverage, Cutter};

/// The rows of some files, as a model takes them. It ends after the first error.
pub struct Batches {
    pub(super) expected: InputSchema,
    pub(super) options: ReadOptions,
    pub(super) sources: Vec<Source>,
    /// Each one's group, if a pattern gives it.
    pub(super) groups: Option<Vec<String>>,
    pub(super) next_file: usize,
    pub(super) file: Option<Current>,
    pub(super) stretches: Stretches,
    pub(super) cutter: Option<Cutter>,
    /// Where the cutter's recording started.
    recording: Start,
    /// The group of its latest samples.
    group: Option<String>,
    /// Whether the last batch has been made. Until then, the device's windows are counted ahead.
    ended: bool,
    /// The first batch, read early so that `open` reports a file that does not suit the model.
    first: Option<Batch>,
    pub(super) classes: Vec<String>,
    /// Each class's index, under its own spelling and under what its spellings have in common.
    pub(super) index: HashMap<String, u16>,
}

impl Batches {
    /// Lists the files and checks the first against the model. The path `-` is standard input.
    pub fn open(
        paths: &[PathBuf],
        expected: &InputSchema,
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let mut remarks = Remarks::default();
        let part = match (options.require_labels, options.new_classes) {
            (true, false) => Part::Testing,
            _ => Part::Both,
        };
        let sources = source::list(paths, (options, part), &mut remarks)?;
        Self::new(sources, expected, options, remarks)?.begun()
    }

    /// The same for readings in memory, whose columns are the model's. Its labels count if it has them.
    pub fn of_array(array: Array, expected: &InputSchema) -> Result<Self, DataError> {
        let (rows, sources) = (array.rows()?, vec![Source::named(&array.name)]);
        expected.check_shape(array.columns, array.capture).map_err(|e| e.in_file(&array.name))?;
        let require_labels = array.classes.is_some() || array.targets.is_some();
        let options = ReadOptions { require_labels, case_sensitive: true, ..Default::default() };
        let mut batches = Self::new(sources, expected, &options, Remarks::default())?;
        let targets = match (&array.classes, &array.targets) {
            (Some(classes), _) => batches.spelled_targets(&array.words(classes))?,
            (_, Some(targets)) if !expected.has_labels() => array.each_row(targets),
            _ => vec![f32::NAN; rows],
        };
        let groups = array.groups.as_ref().map(|groups| array.words(groups));
        let (origins, breaks, mut values) = (array.origins(rows), array.breaks(rows), array.values);
        batches.fill(&mut values, &mut vec![f32::NAN; array.columns], &origins);
        let piece =
            Piece { values, targets, groups: groups.as_ref(), breaks: &breaks, origins: &origins };
        let mut position = Position::new(0, None, expected.task != TaskKind::Events);
        batches.stretches.add(piece, &mut position, expected);
        batches.next_file = 1;
        batches.begun()
    }

    fn new(
        sources: Vec<Source>,
        expected: &InputSchema,
        options: &ReadOptions,
        remarks: Remarks,
    ) -> Result<Self, DataError> {
        let keys =
            expected.classes.iter().map(|name| classes::key(name, options.case_sensitive)).zip(0..);
        Ok(Self {
            expected: expected.clone(),
            // Clips are padded to the model's window.
            options: ReadOptions {
                window: expected.framing.map(|framing| framing.length),
                events: expected.task == TaskKind::Events,
                ..options.clone()
            },
            groups: groups::of_paths(options, &sources)?,
            stretches: Stretches {
                waiting: VecDeque::new(),
                require_labels: options.require_labels,
                coverage: Coverage::new(expected.task, options.require_labels),
                happenings: sources.iter().map(|source| Happenings::of(&source.name)).collect(),
                remarks,
            },
            sources,
            next_file: 0,
            file: None,
            cutter: expected.framing.map(Cutter::new),
            recording: Start::default(),
            group: None,
            ended: false,
            first: None,
            classes: expected.classes.clone(),
            index: keys.chain(expected.classes.iter().cloned().zip(0..)).collect(),
        })
    }

    fn begun(mut self) -> Result<Self, DataError> {
        self.first = self.batch()?;
        if self.first.is_none() {
            let error = match self.expected.framing {
                None => {
                    DataError::new("there are no rows to use", "give files with labelled readings")
                }
                Some(Framing { length, .. }) if self.stretches.coverage.device_windows > 0 => {
                    DataError::new(
                        format!("no label lasts for the {length} samples of a window"),
                        "record each for longer; predict --when answers whatever the labels",
                    )
                }
                Some(Framing { length, .. }) => DataError::new(
                    format!("no recording has the {length} samples of a window"),
                    "record for longer",
                ),
            };
            return Err(error.in_file(&self.sources[0].name));
        }
        Ok(self)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(|source| &*source.name)
    }

    /// The name of the label's column in the latest file.
    pub(crate) fn target_name(&self) -> Option<&str> {
        self.expected.schema.target.as_deref()
    }

    /// For a model of events, each file's so far.
    pub(crate) fn happenings(&self) -> &[Happenings] {
        &self.stretches.happenings
    }

    /// The model's classes, then the labels met so far that it never saw.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// What was skipped or filled in so far.
    pub fn notices(&self) -> Vec<Diagnostic> {
        self.stretches
            .remarks
            .notices()
            .chain(self.coverage().and_then(|coverage| coverage.notice()))
            .collect()
    }

    /// For a model of windows, once every batch has been taken: how many there were.
    pub fn coverage(&self) -> Option<Coverage> {
        (self.ended && self.expected.framing.is_some()).then_some(self.stretches.coverage)
    }

    fn batch(&mut self) -> Result<Option<Batch>, DataError> {
        let task = self.expected.task;
        loop {
            let truth = |targets: &[f32]| truth(targets, task);
            let file = &self.sources[self.recording.file].name;
            if let Some(windows) = self.cutter.as_mut().and_then(|cutter| cutter.take(file, truth))
            {
                self.stretches.coverage.windows += windows.places.len() as u64;
                return Ok(Some(Batch {
                    group: self.group.clone(),
                    source: self.recording.file,
                    ..windows
                }));
            }
            self.refill()?;
            let run = self.stretches.waiting.pop_front();
            let (Some(cutter), Some(framing)) = (&mut self.cutter, self.expected.framing) else {
                return Ok(run.map(|Stretch { values, targets, start, group, .. }| Batch {
                    group,
                    source: start.file,
                    values,
                    truth: truth(&targets),
                    file: self.sources[start.file].name.clone(),
                    places: (start.row..start.row + targets.len()).collect(),
                }));
            };
            let continues = |run: &Stretch| {
                !run.fresh
                    && cutter.target().is_some_and(|last| {
                        alike(
                            last,
                            run.targets[0],
                            matches!(task, TaskKind::Classification | TaskKind::Anomaly),
                        )
                    })
            };
            if !run.as_ref().is_some_and(continues) {
                let (file, line) = (&self.sources[self.recording.file].name, self.recording.line);
                self.stretches
                    .remarks
                    .add(windows::SHORT, cutter.end().into(), || place((file, line)));
                self.recording = run.as_ref().map(|run| run.start).unwrap_or_default();
                self.stretches.coverage.shifted |=
                    !self.recording.elapsed.is_multiple_of(framing.hop);
            }
            let Some(run) = run else {
                self.ended = true;
                return Ok(None);
            };
            cutter.push(run.start.row, &run.values, &run.targets);
            self.group = run.group;
        }
    }
}

impl Iterator for Batches {
    type Item = Result<Batch, DataError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.first.take().map(Ok).or_else(|| self.batch().transpose());
        if let Some(Err(_)) = next {
            (self.file, self.cutter, self.next_file) = (None, None, self.sources.len());
            self.stretches.waiting.clear();
        }
        next
    }
}

fn truth(targets: &[f32], task: TaskKind) -> Option<Truth> {
    targets.first().is_none_or(|target| !target.is_nan()).then(|| match task {
        TaskKind::Classification | TaskKind::Events | TaskKind::Anomaly => {
            Truth::Classes(targets.iter().map(|&class| class as u16).collect())
        }
        TaskKind::Regression => Truth::Values(targets.to_vec()),
    })
}
