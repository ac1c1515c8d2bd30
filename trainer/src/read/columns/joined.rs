//! Joining the rows of all the training files in one sheet, with their columns lined up.

use std::io::Read;

use super::precision::PrecisionLoss;
use crate::data::DataError;
use crate::data::error::Remarks;
use crate::data::origins::Origins;
use crate::data::words::Words;
use crate::diagnostic::text::counted;
use crate::diagnostic::{Diagnostic, Setting};
use crate::read::labels::guess::not_classes;
use crate::read::labels::paths::PathPart;
use crate::read::labels::{LabelSource, stated_label};
use crate::read::options::ReadOptions;
use crate::read::sheet::names::Names;
use crate::read::sheet::non_features::non_feature;
use crate::read::sheet::{MAX_SPELLINGS, Sheet};
use crate::read::source::{Source, form};
use crate::read::table::dialect::Format;
use crate::read::table::open::{Input, Opened};
use crate::read::times::rate::FileTimes;

pub(crate) struct JoinedFiles<'a> {
    pub sources: &'a [Source],
    pub options: &'a ReadOptions,
    pub sheet: Sheet,

    /// These are the first file's, which later files must agree with.
    pub names: Names,
    pub format: Option<Format>,
    spelled: Vec<(usize, usize)>,
    pub label: Option<LabelSource>,
    pub notices: Vec<Diagnostic>,
    pub times: Vec<FileTimes>,
    /// The columns whose first rows lose something as 32-bit floats.
    pub losses: Vec<(usize, PrecisionLoss)>,
}

impl<'a> JoinedFiles<'a> {
    pub fn new(sources: &'a [Source], options: &'a ReadOptions, remarks: Remarks) -> Self {
        let origins = Origins::new(sources.iter().map(|source| source.name.clone()).collect());
        let sheet = Sheet { origins, remarks, ..Sheet::default() };
        let (names, format, spelled, label, notices, times, losses) = Default::default();
        Self { sources, options, sheet, names, format, spelled, label, notices, times, losses }
    }

    pub fn add(&mut self, file: usize, bytes: Box<dyn Read + Send + '_>) -> Result<(), DataError> {
        let source = &self.sources[file];
        let input = Input { bytes, file, is_alone: self.sources.len() == 1, least_columns: 0 };
        match form::open(source, input, self.options, &mut self.sheet.remarks)? {
            Some(opened) => self.add_rows(opened).map_err(|error| error.in_file(&source.name)),
            None => Ok(()),
        }
    }

    fn add_rows(&mut self, mut opened: Opened) -> Result<(), DataError> {
        let mut file_times = FileTimes::of(&mut opened)?;
        match self.format {
            None => self.start(&opened)?,
            Some(format) => self.align(&mut opened, format)?,
        }
        opened.parser.spelled.clone_from(&self.spelled);
        while let Some(sheet) = opened.next_sheet()? {
            file_times.add(&sheet, self.sheet.rows);
            self.sheet.append(sheet)?;
            if let Some(LabelSource::Column(column)) = self.label
                && self.options.task.has_classes()
                && self.sheet.columns[column].words.as_ref().is_some_and(Words::overflowed)
            {
                return Err(not_classes(&self.sheet, &self.names, column));
            }
        }
        self.times.push(file_times);
        Ok(())
    }

    /// Takes the columns from the first file, and picks those whose spellings may be needed.
    fn start(&mut self, opened: &Opened) -> Result<(), DataError> {
        let (options, dialect) = (self.options, &opened.parser.dialect);
        (self.names, self.format) = (dialect.names.clone(), Some(dialect.format));
        if let Format::Sparse { .. } = dialect.format {
            (self.label, self.spelled) = (Some(LabelSource::Column(0)), vec![(0, MAX_SPELLINGS)]);
            return Ok(());
        }
        self.label = stated_label(&self.names, options, &self.sources[opened.parser.file])?;
        if let Some(decoded) = &opened.parser.decoded {
            let path_part = PathPart::guess(self.sources).unwrap_or(PathPart::File);
            let own = if decoded.has_labels {
                LabelSource::Column(decoded.channels)
            } else {
                LabelSource::Path(path_part)
            };
            self.label.get_or_insert(own);
        }
        let exact = opened.parser.exact_rows(&opened.first);
        let loss =
            |column| PrecisionLoss::of(exact.iter().filter_map(|row| row.get(column).copied()));
        self.losses =
            (0..self.names.width()).filter_map(|column| Some((column, loss(column)?))).collect();
        let (head, group) = (opened.head()?, self.group()?);
        let ignored = self.names.require_all(Setting::IGNORE, &options.files.ignore)?;
        let mut spelled: Vec<usize> = (0..head.width()).filter(|&c| head.is_text(c)).collect();
        match self.label {
            Some(LabelSource::Column(column)) => spelled.push(column),
            Some(LabelSource::Path(_)) => {}
            None => {
                let free: Vec<usize> = (0..head.width())
                    .filter(|c| !ignored.contains(c) && group != Some(LabelSource::Column(*c)))
                    .collect();
                let is_feature = |&&c: &&usize| non_feature(&head, &self.names, c).is_none();
                // Two from each end, since the rest of the file may change a column's role.
                spelled.extend(free.iter().take(2).chain(free.iter().rev().take(2)));
                spelled.extend(
                    free.iter().find(is_feature).into_iter().chain(free.iter().rfind(is_feature)),
                );
                spelled.extend(self.names.likely_labels());
            }
        }
        self.spelled = spelled.into_iter().map(|column| (column, MAX_SPELLINGS)).collect();
        if let Some(LabelSource::Column(column)) = group {
            self.spelled.push((column, usize::MAX));
        }
        Ok(())
    }

    /// Puts a later file's columns in the order of the first's.
    fn align(&self, opened: &mut Opened, format: Format) -> Result<(), DataError> {
        let (dialect, first) = (&mut opened.parser.dialect, self.sheet.origins.get(0).0);
        let differs = |what: String| {
            let remedy = "give files with the same columns, or move this one away";
            Err(DataError::new(format!("{what}, unlike {first}"), remedy))
        };
        match (format, dialect.format) {
            (Format::Sparse { .. }, Format::Sparse { .. }) => {
                dialect.format = format;
                return Ok(());
            }
            (Format::Sparse { .. }, _) => return differs("it is not in LIBSVM's format".into()),
            (_, Format::Sparse { .. }) => return differs("it is in LIBSVM's format".into()),
            _ => {}
        }
        let by_name = !dialect.names.all().is_empty() && !self.names.all().is_empty();
        let found = if by_name { dialect.names.locate(self.names.all()) } else { Vec::new() };
        if let Some(column) = found.iter().position(Option::is_none) {
            return differs(format!("it has no {}", self.names.title(column)));
        }
        if dialect.names.width() != self.names.width() {
            return differs(format!("it has {}", counted(dialect.names.width(), "column")));
        }
        for (column, here) in found.into_iter().flatten().enumerate() {
            opened.parser.order[here] = column;
        }
        Ok(())
    }

    pub fn group(&self) -> Result<Option<LabelSource>, DataError> {
        let named = |wanted| LabelSource::named(&self.names, Setting::GROUP, wanted);
        self.options.files.group.as_deref().map(named).transpose()
    }
}
