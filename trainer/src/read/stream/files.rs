//! Batches of files: finding the model's columns in each, and making a chunk of each of its sheets.

use std::iter::repeat_n;
use std::path::PathBuf;

use super::{Batches, Reader};
use crate::data::{
    Chunk, DataError, Framing, InputSchema, NamedGroups, Remarks, Result, Schema, Target,
    UNLABELLED, health, split,
};
use crate::diagnostic::text::counted;
use crate::diagnostic::{Setting, message};
use crate::read::ReadOptions;
use crate::read::columns::clashes::overruled;
use crate::read::columns::matching::{Columns, Matcher};
use crate::read::labels::{ClassIndex, LabelSource, PathPart};
use crate::read::sheet::{MAX_SPELLINGS, Sheet};
use crate::read::source::{ExportSet, Source, form, groups_of_paths, list};
use crate::read::table::{Format, Input, Live, Opened};
use crate::read::times::captures::are_recordings;
use crate::read::times::rate::FileTimes;
use crate::read::times::window_line::WindowLine;
use crate::read::wav::Hearing;
use crate::settings::TaskKind;

impl Batches<'_> {
    /// Lists the files and checks the first against the model. The path `-` is standard input.
    pub fn open(paths: &[PathBuf], expected: &InputSchema, options: &ReadOptions) -> Result<Self> {
        let mut remarks = Remarks::default();
        let is_test = options.require_labels && !options.new_classes;
        let set = if is_test { ExportSet::Testing } else { ExportSet::Both };
        let sources = list(paths, &options.files, set, &mut remarks)?;
        let names = Vec::from_iter(sources.iter().map(|source| source.name.clone()));
        let groups = groups_of_paths(&options.files, &sources)?;
        let mut classes =
            ClassIndex::new(expected, options.require_labels, options.files.case_sensitive);
        classes.others.take_if(|_| options.new_classes);
        let mut options = ReadOptions { task: expected.task, ..options.clone() };
        options.windows.rate = expected.schema.rate.map(f64::from);
        let rate = options.windows.rate;
        options.hearing = expected.takes_sound.then_some(Hearing { rate, sound: None });
        // Clips are padded to the model's window.
        options.windows.window = expected.framing.map(|framing| framing.length);
        let files =
            Files { expected: expected.clone(), options, sources, groups, next: 0, file: None };
        Self::new(Reader::Files(Box::new(files)), &names, expected, classes, remarks)
    }

    /// Where each recording's label file would stand. Fails if one has a label file already.
    pub(crate) fn new_label_files(&self) -> Result<Vec<PathBuf>> {
        let Reader::Files(files) = &self.reader else { return Ok(Vec::new()) };
        let path = |source: &Source| match (&source.path, &source.label_file) {
            (Some(path), None) => Ok(path.with_extension("labels.csv")),
            (None, _) => {
                Err(DataError::new("a label file needs a recording beside it", "name a file"))
            }
            (_, Some(old)) => {
                let cause = format!("it has labels already, in {}", old.display());
                Err(DataError::new(cause, "move those away first").in_file(&source.name))
            }
        };
        files.sources.iter().map(path).collect()
    }
}

pub(super) struct Files {
    /// Its schema has the name of the label's column in the latest file.
    pub expected: InputSchema,
    options: ReadOptions,
    sources: Vec<Source>,
    /// Each one's group, if a pattern gives it.
    groups: Option<Vec<String>>,
    /// The source that is opened next.
    next: usize,
    file: Option<OpenFile>,
}

struct OpenFile {
    opened: Opened<'static>,
    columns: Columns,
    /// The column with each row's group, or else the whole file's group.
    group_column: Option<usize>,
    group: Option<String>,
    /// Whether its breaks end captures. The first sheet decides.
    has_captures: Option<bool>,
    /// For a model of windows, unless they are ignored.
    times: Option<FileTimes>,
}

impl Files {
    /// The latest file's own samples for each of its rows.
    pub fn step(&self) -> Option<f64> {
        self.file.as_ref()?.opened.parser.decoded.as_ref()?.step
    }

    /// The next chunk, and the index of its source.
    pub fn read(
        &mut self,
        classes: &mut ClassIndex,
        remarks: &mut Remarks,
    ) -> Result<Option<(usize, Chunk)>> {
        loop {
            if let Some(mut file) = self.file.take()
                && let Some(mut sheet) = file.opened.next_sheet()?
            {
                file.times.iter_mut().for_each(|times| times.add(&sheet, 0));
                // Such a file is read whole, and turned round.
                while let Some(times) = file.times.as_mut().filter(|times| times.is_newest_first())
                    && let Some(more) = file.opened.next_sheet()?
                {
                    times.add(&more, sheet.rows);
                    sheet.append(more)?;
                }
                let chunk = self.chunk(&mut file, sheet, classes, remarks);
                let chunk = chunk.map_err(|error| error.in_file(&file.opened.parser.name))?;
                self.file = Some(file);
                return Ok(Some((self.next - 1, chunk)));
            } else if self.next == self.sources.len() {
                return Ok(None);
            }
            let opened = self.open(self.next, remarks);
            self.file = opened.map_err(|error| error.in_file(&self.sources[self.next].name))?;
            self.next += 1;
        }
    }

    /// `None` for an empty file among several.
    fn open(&mut self, file: usize, remarks: &mut Remarks) -> Result<Option<OpenFile>> {
        let (source, options) = (&self.sources[file], &self.options);
        let bytes = match source.path.is_none() && !options.require_labels {
            true => Box::new(Live::new(std::io::stdin())),
            false => source.open()?,
        };
        let (expected, sources) = (&self.of_a_line()?, &self.sources);
        let input = Input { bytes, is_alone: sources.len() == 1, least_columns: expected.features };
        let Some(mut opened) = form::open(source, input, options, remarks)? else {
            return Ok(None);
        };
        if let Format::Sparse { zero_based } = &mut opened.parser.dialect.format {
            *zero_based |= self.expected.schema.zero_based;
        }
        opened.parser.spelled =
            Vec::from_iter(opened.parser.order.iter().map(|&at| (at, MAX_SPELLINGS)));
        let (head, label_column) = (&opened.head()?, opened.label_column());
        let parser = &mut opened.parser;
        let mut columns =
            Matcher { expected, options, head, parser, source, sources, label_column }.columns()?;
        remarks.warn(overruled(&parser.dialect, &columns.features, options));
        if options.ignore_labels && !options.require_labels {
            columns.label = None;
        }
        parser.spelled.clear();
        match columns.label {
            Some(LabelSource::Column(column)) => {
                self.expected.schema.target = parser.dialect.names.get(column).map(String::from);
                parser.spelled.extend(self.expected.has_labels().then_some((column, usize::MAX)));
            }
            None if options.require_labels => {
                let name = message!("name the label column with {}", Setting::LABEL);
                let rename = "start each file's name with its class";
                let remedy = message!("{}, {rename}, or pass {}", name, Setting::LABEL_FROM);
                return Err(DataError::new("it has no labels to compare with", remedy));
            }
            _ => {}
        }

        let wanted = options.files.group.as_deref().filter(|_| options.require_labels);
        let group_column = wanted.and_then(|word| parser.dialect.names.find(word));
        parser.spelled.extend(group_column.map(|column| (column, usize::MAX)));
        let group = match &self.groups {
            Some(groups) => options.require_labels.then(|| groups[file].clone()),
            None => wanted.and_then(PathPart::parse).map(|part| part.group(source).into()),
        };
        let is_signal = self.expected.framing.is_some() && options.files.channels.is_none();
        let rate = self.expected.schema.rate;
        let times = is_signal.then(|| times(&mut opened, &columns.features, rate, options));
        let times = times.transpose()?.flatten();
        Ok(Some(OpenFile { opened, columns, group_column, group, has_captures: None, times }))
    }

    /// What the model takes from one line, which may hold a whole window.
    fn of_a_line(&self) -> Result<InputSchema> {
        let mut expected = self.expected.clone();
        match (self.options.files.channels, expected.framing) {
            (None, _) => {}
            (Some(channels), Some(framing)) if channels == framing.channels => {
                let all = Vec::from_iter(0..framing.readings());
                // A label that is a number can only be told from a reading by its place.
                let label = (!expected.has_labels()).then_some(all.len());
                let width = all.len() + usize::from(label.is_some());
                expected.features = all.len();
                expected.schema = Schema::new(&[], width, &all, label);
            }
            (Some(_), framing) => {
                let takes = framing.map_or("rows".into(), |of| counted(of.channels, "channel"));
                let remedy = message!("check {}", Setting::CHANNELS);
                return Err(DataError::new(format!("the model takes {takes}"), remedy));
            }
        }
        Ok(expected)
    }

    fn chunk(
        &self,
        file: &mut OpenFile,
        mut sheet: Sheet,
        classes: &mut ClassIndex,
        remarks: &mut Remarks,
    ) -> Result<Chunk> {
        let has_captures = file.has_captures.unwrap_or_else(|| self.shows_captures(file, &sheet));
        file.has_captures = Some(has_captures);
        let (parser, features) = (&file.opened.parser, &file.columns.features);
        sheet.origins.files = vec![parser.name.clone()];
        remarks.merge(std::mem::take(&mut sheet.remarks));
        if let Some(&last) = features.last().filter(|_| parser.dialect.format.is_sparse()) {
            const BEYOND: &str = "values ignored beyond the model's last feature";
            let beyond = (last + 1..sheet.width()).flat_map(|column| sheet.column(column));
            remarks.add(BEYOND, beyond.filter(|&value| value != 0.0).count(), || &*parser.name);
            sheet.widen(last + 1);
        }
        for &column in features {
            sheet.require_numbers(column, &parser.dialect.names, "fix or empty the cell")?;
        }
        let target = self.target(file, &sheet, classes)?;
        let groups = match file.group_column.and_then(|column| sheet.columns[column].words.take()) {
            Some(words) => Some(words.into()),
            None => file.group.as_ref().map(|name| NamedGroups::one(name, sheet.rows)),
        };
        let mut chunk = Chunk { groups, ..sheet.take_chunk(features, target) };
        if let Some(line) = WindowLine::new(features.len(), &self.options)? {
            line.unfold(&mut chunk);
        }
        if !has_captures {
            chunk.breaks.clear();
        }
        if let Some(times) = &mut file.times {
            chunk.breaks.append(&mut times.pauses);
            chunk.breaks.sort_unstable();
            times.gaps.clear();
            if times.is_newest_first() {
                chunk.reverse(0..chunk.rows());
            }
        }
        Ok(chunk)
    }

    fn shows_captures(&self, file: &OpenFile, head: &Sheet) -> bool {
        match self.expected.framing {
            None => false,
            // Events that are labelled by their file's name can only be told apart by blank lines.
            Some(_) if self.expected.task == TaskKind::Events => {
                matches!(file.columns.label, Some(LabelSource::Path(_)))
            }
            Some(Framing { length, .. }) => {
                file.opened.parser.decoded.is_some()
                    || self.options.files.channels.is_some()
                    || head.rows > 0 && are_recordings(&split(0..head.rows, &head.breaks), length)
            }
        }
    }

    fn target(&self, file: &OpenFile, sheet: &Sheet, classes: &mut ClassIndex) -> Result<Target> {
        let names = &file.opened.parser.dialect.names;
        match file.columns.label {
            None => Ok(Target::of_indexes(vec![UNLABELLED; sheet.rows])),
            Some(LabelSource::Path(part)) => {
                classes.target(&[part.class(&self.sources[self.next - 1])], repeat_n(0, sheet.rows))
            }
            Some(LabelSource::Column(column)) if let Some(words) = sheet.words(column) => {
                let name = names.get(column).unwrap_or_default();
                let spellings = match self.expected.task {
                    TaskKind::Anomaly => &health::flags_as_words(name, &words.spellings)?,
                    _ => &words.spellings,
                };
                let target = classes.target(spellings, words.codes.iter());
                target.map_err(|error| error.in_column(names.title(column)))
            }
            Some(LabelSource::Column(column)) => {
                if self.options.require_labels {
                    let remedy = message!("fix the cell or check {}", Setting::LABEL);
                    sheet.require_numbers(column, names, remedy)?;
                }
                Ok(Target::Values(sheet.column(column).collect()))
            }
        }
    }
}

/// A file's times, unless they are ignored. Fails if it begins at another rate than the model's.
fn times(
    opened: &mut Opened,
    features: &[usize],
    rate: Option<f32>,
    options: &ReadOptions,
) -> Result<Option<FileTimes>> {
    let times = FileTimes::of(opened)?;
    let ignored = opened.parser.dialect.names.find_all(&options.files.ignore);
    if times.is_a_reading(features)
        || times.column().is_some_and(|column| ignored.contains(&column))
    {
        return Ok(None);
    }
    let mut first = times.clone();
    first.add(&opened.head()?, 0);
    rate.map_or(Ok(()), |rate| first.require(rate))?;
    Ok(Some(times))
}
