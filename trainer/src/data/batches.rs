//! Reading for a model that exists: its columns, a batch at a time, in bounded memory.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use super::classes::{self, UNLABELLED};
use super::dataset::fill;
use super::dialect::Format;
use super::error::{Remarks, place};
use super::label::Label;
use super::matching::{Columns, Matcher};
use super::sheet::{MAX_SPELLINGS, Opened, Parser, Sheet};
use super::source::{self, Source};
use super::table::UNLABELLED_ROWS;
use super::text::Blocks;
use super::{DataError, Notice, ReadOptions, Schema};

/// What a model needs from a file.
#[derive(Clone, Debug)]
pub struct Expected {
    pub(crate) features: usize,
    pub(crate) schema: Schema,
    /// What stands in for a missing cell of each feature.
    pub(crate) medians: Vec<f32>,
    /// Empty for regression.
    pub(crate) classes: Vec<String>,
}

/// The right answers for a batch.
#[derive(Clone, Debug, PartialEq)]
pub enum Truth {
    /// Indexes into [`Batches::classes`].
    Classes(Vec<u16>),
    /// Target values.
    Values(Vec<f32>),
}

/// Consecutive rows of one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// Row after row in the model's column order, missing cells already filled.
    pub values: Vec<f32>,
    /// Present if these rows have labels.
    pub truth: Option<Truth>,
}

/// The rows of some files, as a model takes them. It ends after the first error.
pub struct Batches {
    expected: Expected,
    options: ReadOptions,
    sources: Vec<Source>,
    next_file: usize,
    file: Option<(Parser, Blocks<'static>, Columns)>,
    ready: VecDeque<Batch>,
    classes: Vec<String>,
    /// Each class's index, under its own spelling and under what its spellings have in common.
    index: HashMap<String, u16>,
    remarks: Remarks,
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
        let mut batches = Self {
            expected: expected.clone(),
            options: options.clone(),
            sources: source::list(paths, &mut remarks)?,
            next_file: 0,
            file: None,
            ready: VecDeque::new(),
            classes: expected.classes.clone(),
            index: keys.chain(expected.classes.iter().cloned().zip(0..)).collect(),
            remarks,
        };
        batches.refill()?;
        if batches.ready.is_empty() {
            let error =
                DataError::new("there are no rows to use", "give files with readings in them");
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
        self.remarks.notices().collect()
    }

    /// Reads until a batch is ready or the files end.
    fn refill(&mut self) -> Result<(), DataError> {
        while self.ready.is_empty() {
            if let Some((parser, mut blocks, columns)) = self.file.take() {
                let sheets = parser.parse_more(&mut blocks)?;
                if !sheets.is_empty() {
                    sheets.into_iter().try_for_each(|sheet| self.take(sheet, &parser, &columns))?;
                    self.file = Some((parser, blocks, columns));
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
        let columns = Matcher {
            expected: &self.expected,
            options: &self.options,
            dialect: &parser.dialect,
            head: &parser.parse(&first)?,
            source,
            sources: &self.sources,
        }
        .columns()?;
        parser.spelled = match columns.label {
            Some(Label::Column(column)) if !self.classes.is_empty() => vec![(column, usize::MAX)],
            None if self.options.require_labels => {
                let remedy =
                    "name the label column with --label, or start each file's name with its class";
                return Err(DataError::new("it has no labels to compare with", remedy));
            }
            _ => Vec::new(),
        };
        self.take(parser.parse(&first)?, &parser, &columns)?;
        self.file = Some((parser, rest, columns));
        Ok(())
    }

    /// Queues the rows of a sheet.
    fn take(
        &mut self,
        mut sheet: Sheet,
        parser: &Parser,
        columns: &Columns,
    ) -> Result<(), DataError> {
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
        let filled = fill(&mut values, &self.expected.medians);
        self.remarks.add("missing cells filled with the training median", filled, || {
            place(sheet.origins.get(gap))
        });

        let targets = self.targets(&sheet, parser, columns.label)?;
        let mut start = 0;
        for run in targets.chunk_by(|a, b| a.is_nan() == b.is_nan()) {
            let values = values[start * features..][..run.len() * features].to_vec();
            if !run[0].is_nan() {
                self.ready.push_back(Batch { values, truth: Some(self.truth(run)) });
            } else if self.options.require_labels {
                self.remarks.add(UNLABELLED_ROWS, run.len(), || place(sheet.origins.get(start)));
            } else {
                self.ready.push_back(Batch { values, truth: None });
            }
            start += run.len();
        }
        Ok(())
    }

    fn truth(&self, targets: &[f32]) -> Truth {
        if self.classes.is_empty() {
            Truth::Values(targets.to_vec())
        } else {
            Truth::Classes(targets.iter().map(|&class| class as u16).collect())
        }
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
        Ok(words.codes.iter().map(|&code| targets[code as usize]).collect())
    }

    fn target(&mut self, label: &str) -> Result<f32, DataError> {
        if self.classes.is_empty() {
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
        if let Err(error) = self.refill() {
            (self.file, self.next_file) = (None, self.sources.len());
            self.ready.clear();
            return Some(Err(error));
        }
        self.ready.pop_front().map(Ok)
    }
}
