//! Gathering the rows of all training files into one sheet.

use std::io::Read;

use super::clock::Pace;
use super::dialect::Format;
use super::digits::Loss;
use super::label::Label;
use super::names::Names;
use super::naming::Naming;
use super::parser::Opened;
use super::sheet::{MAX_SPELLINGS, Sheet};
use super::source::Source;
use super::{ReadOptions, label, roles};
use crate::data::DataError;
use crate::data::error::Remarks;
use crate::data::origins::Origins;
use crate::data::words::Words;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::counted;

pub(super) struct Table<'a> {
    pub sources: &'a [Source],
    pub options: &'a ReadOptions,
    pub sheet: Sheet,
    /// The first row of each file.
    pub starts: Vec<usize>,
    /// These are the first file's, which later files must agree with.
    pub names: Names,
    pub format: Option<Format>,
    spelled: Vec<(usize, usize)>,
    pub label: Option<Label>,
    pub notices: Vec<Diagnostic>,
    pub paces: Vec<Pace>,
    /// The columns whose first rows lose something as 32-bit floats.
    pub losses: Vec<(usize, Loss)>,
    /// What to suggest, if the lines may be whole windows.
    pub hint: Option<String>,
    /// A warning that the classes may be takes.
    pub doubt: Option<Diagnostic>,
}

impl<'a> Table<'a> {
    pub fn new(sources: &'a [Source], options: &'a ReadOptions, remarks: Remarks) -> Self {
        let origins = Origins::new(sources.iter().map(|source| source.name.clone()).collect());
        let sheet = Sheet { origins, remarks, ..Sheet::default() };
        let (starts, names, format, spelled, label, notices, paces, losses) = Default::default();
        Self {
            sources,
            options,
            sheet,
            starts,
            names,
            format,
            spelled,
            label,
            notices,
            paces,
            losses,
            hint: None,
            doubt: None,
        }
    }

    pub fn add(&mut self, file: usize, input: Box<dyn Read + Send + '_>) -> Result<(), DataError> {
        let (source, position) = (&self.sources[file], (file, self.sources.len()));
        match Opened::new(source, position, (input, 0), self.options, &mut self.sheet.remarks)? {
            Some(opened) => self.add_rows(opened).map_err(|error| error.in_file(&source.name)),
            None => Ok(()),
        }
    }

    fn add_rows(&mut self, mut opened: Opened) -> Result<(), DataError> {
        let mut pace = Pace::of(&mut opened.parser, &opened.first)?;
        match self.format {
            None => self.start(&opened)?,
            Some(format) => self.align(&mut opened, format)?,
        }
        let Opened { mut parser, first, mut rest } = opened;
        parser.spelled.clone_from(&self.spelled);
        self.starts.push(self.sheet.rows);
        let mut sheets = vec![parser.parse(&first)?];
        while !sheets.is_empty() {
            for sheet in sheets {
                pace.add(&sheet, self.sheet.rows);
                self.sheet.append(sheet)?;
            }
            if let (Some(Label::Column(column)), false) =
                (self.label, self.options.regression || self.options.anomaly)
                && self.sheet.columns[column].words.as_ref().is_some_and(Words::overflowed)
            {
                return Err(label::not_classes(&self.sheet, &self.names, column));
            }
            sheets = parser.parse_more(&mut rest)?;
        }
        self.paces.push(pace);
        Ok(())
    }

    /// Takes the columns from the first file, and picks those whose spellings may be needed.
    fn start(&mut self, opened: &Opened) -> Result<(), DataError> {
        let (options, dialect) = (self.options, &opened.parser.dialect);
        (self.names, self.format) = (dialect.names.clone(), Some(dialect.format));
        if let Format::Sparse { .. } = dialect.format {
            (self.label, self.spelled) = (Some(Label::Column(0)), vec![(0, MAX_SPELLINGS)]);
            return Ok(());
        }
        self.label = label::stated(&self.names, options, &self.sources[opened.parser.file])?;
        if let Some(decoded) = &opened.parser.decoded {
            let naming = Naming::guess(self.sources).unwrap_or(Naming::File);
            let own = if decoded.has_labels {
                Label::Column(decoded.channels)
            } else {
                Label::Path(naming)
            };
            self.label.get_or_insert(own);
        }
        let exact = opened.parser.exact_rows(&opened.first);
        let loss = |column| Loss::of(exact.iter().filter_map(|row| row.get(column).copied()));
        self.losses =
            (0..self.names.width()).filter_map(|column| Some((column, loss(column)?))).collect();
        let (head, group) = (opened.parser.parse(&opened.first)?, self.group()?);
        let ignored = self.names.require_all("--ignore", &options.ignore)?;
        let mut spelled: Vec<usize> = (0..head.width()).filter(|&c| head.is_text(c)).collect();
        match self.label {
            Some(Label::Column(column)) => spelled.push(column),
            Some(Label::Path(_)) => {}
            None => {
                let free: Vec<usize> = (0..head.width())
                    .filter(|c| !ignored.contains(c) && group != Some(Label::Column(*c)))
                    .collect();
                let is_feature = |&&c: &&usize| roles::aside(&head, &self.names, c).is_none();
                // Two from each end, since the rest of the file may change a column's role.
                spelled.extend(free.iter().take(2).chain(free.iter().rev().take(2)));
                spelled.extend(
                    free.iter().find(is_feature).into_iter().chain(free.iter().rfind(is_feature)),
                );
                spelled.extend(self.names.likely_labels());
            }
        }
        self.spelled = spelled.into_iter().map(|column| (column, MAX_SPELLINGS)).collect();
        if let Some(Label::Column(column)) = group {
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

    pub fn group(&self) -> Result<Option<Label>, DataError> {
        let find = |wanted: &String| match Naming::parse(wanted) {
            Some(naming) if self.names.find(wanted).is_none() => Ok(Label::Path(naming)),
            _ => self.names.require("--group", wanted).map(Label::Column),
        };
        self.options.group.as_ref().map(find).transpose()
    }
}
