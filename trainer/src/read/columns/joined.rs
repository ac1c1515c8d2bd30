//! Joining the rows of all the training files in one sheet, with their columns lined up.

use super::precision::PrecisionLoss;
use crate::data::{DataError, Remarks, Result, Words};
use crate::diagnostic::Setting;
use crate::diagnostic::text::counted;
use crate::read::ReadOptions;
use crate::read::labels::guess::not_classes;
use crate::read::labels::{LabelSource, PathPart, stated_label};
use crate::read::sheet::{MAX_SPELLINGS, Names, Sheet, non_feature};
use crate::read::source::{Source, form};
use crate::read::table::{Bytes, Format, Input, Opened};
use crate::read::times::rate::FileTimes;

pub(crate) struct JoinedFiles<'a> {
    pub sources: &'a [Source],
    pub options: &'a ReadOptions,
    /// One of them that has a label file.
    labelled: Option<&'a Source>,
    pub sheet: Sheet,
    /// These are the first file's, which later files must agree with.
    pub names: Names,
    pub format: Option<Format>,
    spelled: Vec<(usize, usize)>,
    pub label: Option<LabelSource>,
    pub times: Vec<FileTimes>,
    /// The columns whose first rows lose something as 32-bit floats.
    pub losses: Vec<(usize, PrecisionLoss)>,
}

impl<'a> JoinedFiles<'a> {
    pub fn new(sources: &'a [Source], options: &'a ReadOptions, remarks: Remarks) -> Self {
        let sheet = Sheet { remarks, ..Sheet::default() };
        let (names, format, spelled, label, times, losses) = Default::default();
        let labelled = sources.iter().find(|source| source.label_file.is_some());
        Self { sources, options, labelled, sheet, names, format, spelled, label, times, losses }
    }

    /// Takes the next of the sources.
    pub fn add(&mut self, source: &Source, bytes: Bytes) -> Result<()> {
        self.sheet.origins.files.push(source.name.clone());
        let input = Input { bytes, is_alone: self.sources.len() == 1, least_columns: 0 };
        let opened = form::open(source, input, self.options, &mut self.sheet.remarks)?;
        let Some(opened) = opened else { return Ok(()) };
        self.add_rows(source, opened).map_err(|error| error.in_file(&source.name))
    }

    fn add_rows(&mut self, source: &Source, mut opened: Opened) -> Result<()> {
        if let Some(labelled) = self.labelled.filter(|_| opened.label_column().is_none())
            && opened.parser.dialect.names.labels().is_empty()
        {
            let label = self.whole_label(source, labelled);
            if label.is_err() && self.options.may_lack_labels {
                self.sheet.remarks.add(
                    "recordings with no label file yet, for which training would stop",
                    1,
                    || &*source.name,
                );
                opened.label(Vec::new())?;
            } else {
                opened.label(vec![(0..usize::MAX, label?)])?;
            }
        }
        let mut file_times = FileTimes::of(&mut opened)?;
        match self.format {
            None => self.start(source, &opened)?,
            Some(format) => self.align(&mut opened, format)?,
        }
        opened.parser.spelled.clone_from(&self.spelled);
        while let Some(sheet) = opened.next_sheet()? {
            file_times.add(&sheet, self.sheet.rows);
            self.sheet.append(sheet)?;
            if let Some(LabelSource::Column(column)) = self.label
                && self.options.task.has_classes()
                && self.sheet.words(column).is_some_and(Words::overflowed)
            {
                return Err(not_classes(&self.sheet, &self.names, column));
            }
        }
        self.times.push(file_times);
        Ok(())
    }

    /// The label of a recording that has no label file where others do. Its name must be a class for sure,
    /// since it may only be waiting for its labels.
    fn whole_label(&self, source: &Source, labelled: &Source) -> Result<String> {
        let background = self.options.windows.background.as_deref().unwrap_or("none");
        let is_shared = |part: &PathPart| {
            let own = part.class(source);
            let alike = self.sources.iter().filter(|other| part.class(other) == own).count();
            own.eq_ignore_ascii_case(background)
                || alike > 1
                    && PathPart::guess(self.sources) == Some(*part)
                    && !part.is_serial(self.sources)
        };
        let part = [PathPart::File, PathPart::Folder].into_iter().find(is_shared);
        part.map(|part| part.class(source).to_owned()).ok_or_else(|| {
            let cause = format!("it has no label file, unlike {}", labelled.name);
            DataError::new(
                cause,
                "label it, give it an empty one if nothing happens in it, or move it away",
            )
        })
    }

    /// Takes the columns from the first file, and picks those whose spellings may be needed.
    fn start(&mut self, source: &Source, opened: &Opened) -> Result<()> {
        let (options, dialect) = (self.options, &opened.parser.dialect);
        (self.names, self.format) = (dialect.names.clone(), Some(dialect.format));
        if let Format::Sparse { .. } = dialect.format {
            (self.label, self.spelled) = (Some(LabelSource::Column(0)), vec![(0, MAX_SPELLINGS)]);
            return Ok(());
        }
        self.label = match opened.label_column() {
            Some(column) => Some(LabelSource::Column(column)),
            None => stated_label(&self.names, options, source)?,
        };
        if let Some(decoded) = &opened.parser.decoded {
            self.label.get_or_insert(match decoded.has_labels {
                true => LabelSource::Column(decoded.channels),
                false => LabelSource::Path(PathPart::guess(self.sources).unwrap_or(PathPart::File)),
            });
        }
        let exact = opened.parser.exact_rows(&opened.first);
        for column in 0..self.names.width() {
            let loss = PrecisionLoss::of(exact.iter().filter_map(|row| row.get(column).copied()));
            self.losses.extend(loss.map(|loss| (column, loss)));
        }
        let (head, group) = (opened.head()?, self.group()?.and_then(LabelSource::column));
        let ignored = self.names.require_all(Setting::IGNORE, &options.files.ignore)?;
        let mut spelled: Vec<usize> = (0..head.width()).filter(|&c| head.is_text(c)).collect();
        spelled.extend(self.label.and_then(LabelSource::column));
        if self.label.is_none() {
            let free = (0..head.width()).filter(|c| !ignored.contains(c) && group != Some(*c));
            let is_feature = |&c: &usize| non_feature(&head, &self.names, c).is_none();
            // Two from each end, since the rest of the file may change a column's role.
            spelled.extend(free.clone().take(2).chain(free.clone().rev().take(2)));
            spelled.extend(free.clone().find(is_feature));
            spelled.extend(free.rev().find(is_feature));
            spelled.extend([self.names.likely_labels(), self.names.health_flags()].concat());
        }
        self.spelled = spelled.into_iter().map(|column| (column, MAX_SPELLINGS)).collect();
        self.spelled.extend(group.map(|column| (column, usize::MAX)));
        Ok(())
    }

    /// Puts a later file's columns in the order of the first's.
    fn align(&self, opened: &mut Opened, format: Format) -> Result<()> {
        let (dialect, first) = (&mut opened.parser.dialect, self.sheet.origins.get(0).0);
        let differs = |what: String| {
            let remedy = "give files with the same columns, or move this one away";
            Err(DataError::new(format!("{what}, unlike {first}"), remedy))
        };
        if format.is_sparse() != dialect.format.is_sparse() {
            let is = if format.is_sparse() { "is not" } else { "is" };
            return differs(format!("it {is} in LIBSVM's format"));
        } else if format.is_sparse() {
            dialect.format = format;
            return Ok(());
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

    pub fn group(&self) -> Result<Option<LabelSource>> {
        let named = |wanted| LabelSource::named(&self.names, Setting::GROUP, wanted);
        self.options.files.group.as_deref().map(named).transpose()
    }
}
