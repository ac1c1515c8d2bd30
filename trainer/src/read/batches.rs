//! Reading for a model that exists: its columns, a batch at a time, in bounded memory.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use super::dialect::Format;
use super::gaps;
use super::label::Label;
use super::matching::{Columns, Matcher};
use super::parser::{Opened, Parser};
use super::sheet::{MAX_SPELLINGS, Sheet};
use super::source::{Naming, Source};
use super::spans::Happenings;
use super::table::UNLABELLED_ROWS;
use super::text::Blocks;
use super::{ReadOptions, groups, source};
use crate::data::classes::UNLABELLED;
use crate::data::dataset::fill;
use crate::data::error::{Remarks, place};
use crate::data::{Batch, DataError, Expected, Framing, Notice, Task, Truth, classes};
use crate::windows::{self, Coverage, Cutter, blocks};

/// Consecutive rows that all have a target or all lack one. Samples also have the same class.
struct Stretch {
    values: Vec<f32>,
    /// A value or a class index; NaN for none.
    targets: Vec<f32>,
    /// Whether it starts a file or a capture.
    fresh: bool,
    start: Start,
    group: Option<String>,
}

/// Where a stretch starts.
#[derive(Clone, Copy, Default)]
struct Start {
    /// An index into the sources.
    file: usize,
    line: u64,
    /// Among the file's data rows.
    row: usize,
    /// The samples since the start of the file or the capture, whatever their labels.
    elapsed: usize,
}

/// The file that is being read.
struct Current {
    parser: Parser,
    blocks: Blocks<'static>,
    columns: Columns,
    /// The column with each row's group, or else the whole file's group.
    group_column: Option<usize>,
    group: Option<String>,
    /// Whether blank lines end recordings.
    captures: bool,
    /// Whether the next row starts one.
    fresh: bool,
    /// Whether it follows a blank line that divides events.
    divided: bool,
    /// The data rows so far.
    rows: usize,
    /// Those of them that are in the current capture.
    elapsed: usize,
    /// Each channel's latest reading.
    latest: Vec<f32>,
}

impl Current {
    /// At a blank line between captures. A device that finds events is not reset there.
    fn divide(&mut self) {
        self.divided = true;
        if self.captures {
            (self.fresh, self.elapsed) = (true, 0);
        }
    }
}

/// The rows of some files, as a model takes them. It ends after the first error.
pub struct Batches {
    expected: Expected,
    options: ReadOptions,
    sources: Vec<Source>,
    /// Each one's group, if a pattern gives it.
    groups: Option<Vec<String>>,
    next_file: usize,
    file: Option<Current>,
    runs: VecDeque<Stretch>,
    cutter: Option<Cutter>,
    /// Where the cutter's recording started.
    recording: Start,
    /// The group of its latest samples.
    group: Option<String>,
    coverage: Coverage,
    /// Whether the last batch has been made. Until then, the device's windows are counted ahead.
    ended: bool,
    /// The first batch, read early so that `open` reports a file that does not suit the model.
    first: Option<Batch>,
    classes: Vec<String>,
    /// Each class's index, under its own spelling and under what its spellings have in common.
    index: HashMap<String, u16>,
    remarks: Remarks,
    /// For a model of events, each file's so far.
    pub(crate) happenings: Vec<Happenings>,
}

impl Batches {
    /// Lists the files and checks the first against the model. The path `-` is standard input.
    pub fn open(
        paths: &[PathBuf],
        expected: &Expected,
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let mut remarks = Remarks::default();
        let keys =
            expected.classes.iter().map(|name| classes::key(name, options.case_sensitive)).zip(0..);
        let sources = source::list(paths, &mut remarks)?;
        let mut batches = Self {
            expected: expected.clone(),
            options: options.clone(),
            groups: groups::of_paths(options, &sources)?,
            happenings: sources.iter().map(|source| Happenings::of(&source.name)).collect(),
            sources,
            next_file: 0,
            file: None,
            runs: VecDeque::new(),
            cutter: expected.framing.map(Cutter::new),
            recording: Start::default(),
            group: None,
            coverage: Coverage::new(expected.task, options.require_labels),
            ended: false,
            first: None,
            classes: expected.classes.clone(),
            index: keys.chain(expected.classes.iter().cloned().zip(0..)).collect(),
            remarks,
        };
        batches.first = batches.batch()?;
        if batches.first.is_none() {
            let error = match expected.framing {
                None => {
                    DataError::new("there are no rows to use", "give files with labelled readings")
                }
                Some(Framing { length, .. }) if batches.coverage.device_windows > 0 => {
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
            return Err(error.in_file(&batches.sources[0].name));
        }
        Ok(batches)
    }

    /// The model's classes, then the labels met so far that it never saw.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// What was skipped or filled in so far.
    pub fn notices(&self) -> Vec<Notice> {
        self.remarks
            .notices()
            .chain(self.coverage().and_then(|coverage| coverage.notice()))
            .collect()
    }

    /// For a model of windows, once every batch has been taken: how many there were.
    pub fn coverage(&self) -> Option<Coverage> {
        (self.ended && self.expected.framing.is_some()).then_some(self.coverage)
    }

    fn batch(&mut self) -> Result<Option<Batch>, DataError> {
        let task = self.expected.task;
        loop {
            let truth = |targets: &[f32]| truth(targets, task);
            let file = &self.sources[self.recording.file].name;
            if let Some(windows) = self.cutter.as_mut().and_then(|cutter| cutter.take(file, truth))
            {
                self.coverage.windows += windows.places.len() as u64;
                return Ok(Some(Batch {
                    group: self.group.clone(),
                    source: self.recording.file,
                    ..windows
                }));
            }
            self.refill()?;
            let run = self.runs.pop_front();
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
                            matches!(task, Task::Classification | Task::Anomaly),
                        )
                    })
            };
            if !run.as_ref().is_some_and(continues) {
                let (file, line) = (&self.sources[self.recording.file].name, self.recording.line);
                self.remarks.add(windows::SHORT, cutter.end().into(), || place((file, line)));
                self.recording = run.as_ref().map(|run| run.start).unwrap_or_default();
                self.coverage.shifted |= !self.recording.elapsed.is_multiple_of(framing.hop);
            }
            let Some(run) = run else {
                self.ended = true;
                return Ok(None);
            };
            cutter.push(run.start.row, &run.values, &run.targets);
            self.group = run.group;
        }
    }

    /// Reads until a run is queued or the files end.
    fn refill(&mut self) -> Result<(), DataError> {
        while self.runs.is_empty() {
            if let Some(mut file) = self.file.take() {
                let sheets = file.parser.parse_more(&mut file.blocks)?;
                if !sheets.is_empty() {
                    sheets.into_iter().try_for_each(|sheet| self.queue(sheet, &mut file))?;
                    self.file = Some(file);
                }
            } else if let Some(source) = self.sources.get(self.next_file).cloned() {
                self.next_file += 1;
                self.start(&source).map_err(|error| error.in_file(&source.name))?;
            } else {
                break;
            }
        }
        Ok(())
    }

    fn start(&mut self, source: &Source) -> Result<(), DataError> {
        let (position, input) = ((0, self.sources.len()), source.open()?);
        let opened = Opened::new(&source.name, position, input, &self.options, &mut self.remarks)?;
        let Some(Opened { mut parser, first, rest }) = opened else { return Ok(()) };
        if let Format::Sparse { zero_based } = &mut parser.dialect.format {
            *zero_based |= self.expected.schema.zero_based;
        }
        parser.spelled = parser.order.iter().map(|&column| (column, MAX_SPELLINGS)).collect();
        let mut columns = Matcher {
            expected: &self.expected,
            options: &self.options,
            dialect: &parser.dialect,
            head: &parser.parse(&first)?,
            source,
            sources: &self.sources,
        }
        .columns()?;
        self.remarks.warn(super::flags::overruled(
            &parser.dialect,
            &columns.features,
            &self.expected,
            &self.options,
        ));
        if self.options.ignore_labels && !self.options.require_labels {
            columns.label = None;
        }
        parser.spelled = match columns.label {
            Some(Label::Column(column)) if self.expected.has_labels() => {
                vec![(column, usize::MAX)]
            }
            None if self.options.require_labels => {
                let remedy =
                    "name the label column with --label, or start each file's name with its class";
                return Err(DataError::new("it has no labels to compare with", remedy));
            }
            _ => Vec::new(),
        };
        let wanted = self.options.group.as_deref().filter(|_| self.options.require_labels);
        let group_column = wanted.and_then(|word| parser.dialect.names.find(word));
        parser.spelled.extend(group_column.map(|column| (column, usize::MAX)));
        let group = match &self.groups {
            Some(groups) => self.options.require_labels.then(|| groups[self.next_file - 1].clone()),
            None => wanted.and_then(Naming::parse).map(|naming| naming.group(source).into()),
        };
        let head = parser.parse(&first)?;
        let captures = self.expected.framing.is_some_and(|framing| {
            self.expected.task != Task::Events
                && gaps::are_recordings(&blocks(0..head.rows, &head.breaks), framing.length)
        });
        let latest = vec![f32::NAN; columns.features.len()];
        let mut file = Current {
            parser,
            blocks: rest,
            columns,
            group_column,
            group,
            captures,
            fresh: true,
            divided: false,
            rows: 0,
            elapsed: 0,
            latest,
        };
        self.queue(head, &mut file)?;
        self.file = Some(file);
        Ok(())
    }

    fn queue(&mut self, mut sheet: Sheet, file: &mut Current) -> Result<(), DataError> {
        let values = self.values(&mut sheet, file)?;
        let mut targets = self.targets(&sheet, &file.parser, file.columns.label)?;
        if let Some(background) = self.expected.background {
            targets
                .iter_mut()
                .filter(|target| target.is_nan())
                .for_each(|target| *target = background as f32);
        }
        let by_class = self.cutter.is_some() && self.expected.has_labels();
        // Events that are labelled by their file's name can only be told apart by blank lines.
        let divides = file.captures
            || self.expected.task == Task::Events
                && matches!(file.columns.label, Some(Label::Path(_)));
        let breaks = if divides { &sheet.breaks[..] } else { &[] };
        let features = file.columns.features.len();
        let words = file.group_column.and_then(|column| sheet.columns[column].words.as_ref());
        let groups =
            words.map_or_else(|| vec![0; sheet.rows], |words| words.codes.iter().collect());
        let marks: Vec<(f32, u32)> = targets.into_iter().zip(groups).collect();
        for block in blocks(0..sheet.rows, breaks) {
            let mut row = block.start;
            if breaks.binary_search(&row).is_ok() {
                file.divide();
            }
            if let Some(framing) = self.expected.framing {
                let samples = file.elapsed..file.elapsed + block.len();
                self.coverage.device_windows += framing.ending_in(samples) as u64;
            }
            for run in marks[block].chunk_by(|a, b| alike(a.0, b.0, by_class) && a.1 == b.1) {
                let (target, group) = run[0];
                let (name, line) = sheet.origins.get(row);
                let group = words
                    .map(|words| &words.spellings[group as usize])
                    .or(file.group.as_ref())
                    .cloned();
                if let Some(background) =
                    self.expected.background.filter(|_| self.options.require_labels)
                {
                    let (class, divided) =
                        (Some(target as usize), std::mem::take(&mut file.divided));
                    self.happenings[self.next_file - 1].extend(
                        run.len(),
                        class.filter(|&class| class != background),
                        divided,
                        group.as_deref(),
                    );
                }
                if target.is_nan() && self.options.require_labels {
                    self.remarks.add(UNLABELLED_ROWS, run.len(), || place((name, line)));
                    file.fresh = true;
                } else {
                    self.runs.push_back(Stretch {
                        values: values[row * features..][..run.len() * features].to_vec(),
                        targets: run.iter().map(|mark| mark.0).collect(),
                        group,
                        fresh: std::mem::take(&mut file.fresh),
                        start: Start {
                            file: self.next_file - 1,
                            line,
                            row: file.rows,
                            elapsed: file.elapsed,
                        },
                    });
                }
                row += run.len();
                file.rows += run.len();
                file.elapsed += run.len();
            }
        }
        if breaks.last() == Some(&sheet.rows) {
            file.divide();
        }
        Ok(())
    }

    /// The model's columns of a sheet, with missing cells filled.
    fn values(&mut self, sheet: &mut Sheet, file: &mut Current) -> Result<Vec<f32>, DataError> {
        let Current { parser, columns, latest, .. } = file;
        sheet.origins.files = vec![parser.name.clone()];
        self.remarks.merge(std::mem::take(&mut sheet.remarks));
        if let (Format::Sparse { .. }, Some(&last)) =
            (parser.dialect.format, columns.features.last())
        {
            let beyond =
                (last + 1..sheet.width()).flat_map(|c| sheet.column(c)).filter(|&v| v != 0.0);
            self.remarks.add(
                "values ignored beyond the model's last feature",
                beyond.count(),
                || parser.name.clone(),
            );
            sheet.widen(last + 1);
        }
        for &column in &columns.features {
            sheet.require_numbers(column, &parser.dialect.names, "fix or empty the cell")?;
        }
        let rows = sheet.values.chunks(sheet.width());
        let mut values: Vec<f32> =
            rows.flat_map(|row| columns.features.iter().map(|&c| row[c])).collect();
        let features = columns.features.len();
        let gap = values.iter().position(|value| value.is_nan()).unwrap_or_default() / features;
        let (what, filled) = match self.cutter {
            Some(_) => (gaps::HELD, gaps::hold(&mut values, latest)),
            None => (
                "missing cells filled with the training median",
                fill(&mut values, &self.expected.medians),
            ),
        };
        self.remarks.add(what, filled, || place(sheet.origins.get(gap)));
        Ok(values)
    }

    /// Each row's target value or class index, and NaN where it has none.
    fn targets(
        &mut self,
        sheet: &Sheet,
        parser: &Parser,
        label: Option<Label>,
    ) -> Result<Vec<f32>, DataError> {
        let column = match label {
            None => return Ok(vec![f32::NAN; sheet.rows]),
            Some(Label::Column(column)) => column,
            Some(Label::Path(naming)) => {
                let name = naming.class(&self.sources[self.next_file - 1]).to_owned();
                return Ok(vec![self.target(&name)?; sheet.rows]);
            }
        };
        let Some(words) = &sheet.columns[column].words else {
            if self.options.require_labels {
                sheet.require_numbers(
                    column,
                    &parser.dialect.names,
                    "fix the cell or check --label",
                )?;
            }
            return Ok(sheet.column(column).collect());
        };
        let targets = words.spellings.iter().map(|spelling| self.target(spelling));
        let targets: Vec<f32> = targets.collect::<Result<_, _>>().map_err(|error| {
            error.in_file(&parser.name).in_column(parser.dialect.names.title(column))
        })?;
        Ok(words.codes.iter().map(|code| targets[code as usize]).collect())
    }

    fn target(&mut self, label: &str) -> Result<f32, DataError> {
        if !self.expected.has_labels() {
            return Ok(classes::number(label).map_or(f32::NAN, |number| number as f32));
        }
        let class = self.class(label)?;
        Ok(if class == UNLABELLED { f32::NAN } else { f32::from(class) })
    }

    fn class(&mut self, label: &str) -> Result<u16, DataError> {
        let full = self.classes.len() >= MAX_SPELLINGS;
        let key = classes::key(label, self.options.case_sensitive);
        if let Some(&class) = self.index.get(label).or(self.index.get(&key)) {
            Ok(class)
        } else if classes::is_absent(label, classes::all_numbers(&self.expected.classes))
            || !self.options.require_labels && full
        {
            Ok(UNLABELLED)
        } else if full {
            Err(classes::too_many())
        } else {
            self.index.insert(key, self.classes.len() as u16);
            self.classes.push(label.to_owned());
            Ok(self.classes.len() as u16 - 1)
        }
    }
}

impl Iterator for Batches {
    type Item = Result<Batch, DataError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.first.take().map(Ok).or_else(|| self.batch().transpose());
        if let Some(Err(_)) = next {
            (self.file, self.cutter, self.next_file) = (None, None, self.sources.len());
            self.runs.clear();
        }
        next
    }
}

/// Whether two rows both have a target or both lack one and, `by_class`, have the same.
fn alike(a: f32, b: f32, by_class: bool) -> bool {
    a.is_nan() == b.is_nan() && (!by_class || a.is_nan() || a == b)
}

fn truth(targets: &[f32], task: Task) -> Option<Truth> {
    targets.first().is_none_or(|target| !target.is_nan()).then(|| match task {
        Task::Classification | Task::Events | Task::Anomaly => {
            Truth::Classes(targets.iter().map(|&class| class as u16).collect())
        }
        Task::Regression => Truth::Values(targets.to_vec()),
    })
}
