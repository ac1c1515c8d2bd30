//! Every cell of a file as a number, before any column has a role.

use std::collections::HashMap;

use rayon::prelude::*;

use super::cell::Cell;
use super::dialect::{Dialect, Format, too_wide};
use super::error::{Remarks, counted, place, quoted};
use super::names::Names;
use super::origins::Origins;
use super::syntax::{self, cells};
use super::text::{Block, Blocks, too_long};
use super::{DataError, MAX_CLASSES, MAX_COLUMNS, MAX_LINE};

/// Several spellings may turn out to be one class.
pub(super) const MAX_SPELLINGS: usize = 4 * MAX_CLASSES;
/// A LIBSVM file is made dense. These bound what one block, and all blocks, may grow to.
const MAX_SPARSE_BLOCK: usize = 1 << 26;
const MAX_SPARSE_CELLS: usize = 1 << 29;

/// The spellings in a column that may be a label or a group.
#[derive(Clone, Debug, Default)]
pub(super) struct Words {
    /// In order of appearance.
    pub spellings: Vec<String>,
    /// Each row's index into `spellings`; empty once there are too many.
    pub codes: Vec<u32>,
    index: HashMap<String, u32>,
    limit: usize,
}

impl Words {
    pub fn up_to(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn overflowed(&self) -> bool {
        self.spellings.len() > self.limit
    }

    pub fn code(&mut self, word: &str) -> u32 {
        self.index.get(word).copied().unwrap_or_else(|| {
            let code = self.spellings.len() as u32;
            self.index.insert(word.to_owned(), code);
            self.spellings.push(word.to_owned());
            code
        })
    }

    fn push(&mut self, word: &str) {
        if !self.overflowed() {
            let code = self.code(word);
            self.codes.push(code);
        }
    }

    fn append(&mut self, other: &Self) {
        if !self.overflowed() {
            let codes: Vec<u32> = other.spellings.iter().map(|word| self.code(word)).collect();
            self.codes.extend(other.codes.iter().map(|&code| codes[code as usize]));
        }
        if self.overflowed() {
            self.codes = Vec::new();
        }
    }
}

/// What a column holds besides numbers.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub missing: usize,
    pub texts: usize,
    /// The row and content of the first cell of text.
    pub first_text: Option<(usize, String)>,
    pub words: Option<Words>,
}

#[derive(Debug, Default)]
pub(super) struct Sheet {
    pub columns: Vec<Column>,
    /// Row after row; NaN where a cell is missing or text.
    pub values: Vec<f32>,
    pub rows: usize,
    pub origins: Origins,
    /// The rows that follow a blank line or start a file, in order. May end with `rows`.
    pub breaks: Vec<usize>,
    pub remarks: Remarks,
}

impl Sheet {
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f32> + Clone {
        self.values.iter().skip(column).step_by(self.width()).copied()
    }

    /// Whether a column has more text than numbers.
    pub fn is_text(&self, column: usize) -> bool {
        let Column { texts, missing, .. } = self.columns[column];
        texts > self.rows - texts - missing
    }

    /// Fails at the first cell of text in a column that must hold numbers.
    pub fn require_numbers(
        &self,
        column: usize,
        names: &Names,
        remedy: &str,
    ) -> Result<(), DataError> {
        let Some((row, text)) = &self.columns[column].first_text else { return Ok(()) };
        let fault = if text.parse::<f64>().is_ok() {
            "is infinite or too large"
        } else {
            "is not a number"
        };
        let error = DataError::new(format!("{} {fault}", quoted(text)), remedy);
        Err(error.at(self.origins.get(*row)).in_column(names.title(column)))
    }

    pub fn mark_break(&mut self, row: usize) {
        if self.breaks.last() != Some(&row) {
            self.breaks.push(row);
        }
    }

    /// Adds the rows of `other`. Only sparse sheets can differ in width.
    pub fn append(&mut self, mut other: Self) -> Result<(), DataError> {
        if self.columns.is_empty() {
            self.columns = other.columns.iter().map(Column::emptied).collect();
        }
        let width = self.width().max(other.width());
        if self.width() != other.width() && (self.rows + other.rows) * width > MAX_SPARSE_CELLS {
            return Err(too_sparse());
        }
        self.widen(width);
        other.widen(width);
        for (column, more) in self.columns.iter_mut().zip(other.columns) {
            column.missing += more.missing;
            column.texts += more.texts;
            if column.first_text.is_none() {
                column.first_text = more.first_text.map(|(row, text)| (self.rows + row, text));
            }
            if let (Some(words), Some(more)) = (&mut column.words, &more.words) {
                words.append(more);
            }
        }
        other.breaks.iter().for_each(|row| self.mark_break(self.rows + row));
        self.values.extend_from_slice(&other.values);
        self.origins.append(&other.origins);
        self.remarks.merge(other.remarks);
        self.rows += other.rows;
        Ok(())
    }

    /// Adds columns of zeros, up to `width`.
    pub fn widen(&mut self, width: usize) {
        let old = self.width();
        if width > old {
            self.columns.resize_with(width, Column::default);
            self.values.resize(self.rows * width, 0.0);
            for row in (0..self.rows).rev() {
                self.values.copy_within(row * old..(row + 1) * old, row * width);
                self.values[row * width + old..(row + 1) * width].fill(0.0);
            }
        }
    }

    /// Stores a cell of the row that is being added.
    #[inline]
    fn put(&mut self, column: usize, text: &str, dialect: &Dialect) {
        let at = self.rows * self.width() + column;
        let column = &mut self.columns[column];
        if let Some(words) = &mut column.words {
            words.push(text);
        }
        self.values[at] = match Cell::parse(text, dialect.decimal) {
            Cell::Number(number) => number,
            Cell::Missing => {
                column.missing += 1;
                f32::NAN
            }
            Cell::Text => {
                column.texts += 1;
                column.first_text.get_or_insert_with(|| (self.rows, text.to_owned()));
                f32::NAN
            }
        };
    }
}

impl Column {
    fn emptied(&self) -> Self {
        Self {
            words: self.words.as_ref().map(|words| Words::up_to(words.limit)),
            ..Self::default()
        }
    }
}

fn too_sparse() -> DataError {
    DataError::new(
        "the table is too large once its zeros are filled in",
        "use fewer features or rows",
    )
}

/// Turns the blocks of one file into sheets.
pub(super) struct Parser {
    pub name: String,
    /// The file's index among those being read.
    pub file: usize,
    pub dialect: Dialect,
    /// The sheet's column for each of the file's.
    pub order: Vec<usize>,
    /// The sheet's columns whose spellings are kept, each with the most that are.
    pub spelled: Vec<(usize, usize)>,
}

impl Parser {
    pub fn new(name: &str, file: usize, dialect: Dialect) -> Self {
        let order = (0..dialect.names.width()).collect();
        Self { name: name.to_owned(), file, dialect, order, spelled: Vec::new() }
    }

    /// Parses the next few blocks in parallel. None are left when the result is empty.
    pub fn parse_more(&self, blocks: &mut Blocks) -> Result<Vec<Sheet>, DataError> {
        let sparse = matches!(self.dialect.format, Format::Sparse { .. });
        let count = if sparse { 2 } else { (4 * rayon::current_num_threads()).min(32) };
        let next = std::iter::from_fn(|| blocks.next().transpose());
        let mut batch = Vec::new();
        for block in next.take(count) {
            batch.push(block.map_err(|error| error.in_file(&self.name)));
            if batch.last().is_some_and(Result::is_err) {
                break;
            }
        }
        let sheets: Vec<_> = batch.into_par_iter().map(|block| self.parse(&block?)).collect();
        // Collected in order, so that the error reported is the file's first.
        sheets.into_iter().collect()
    }

    pub fn parse(&self, block: &Block) -> Result<Sheet, DataError> {
        let mut sheet = Sheet::default();
        sheet.widen(self.width(block)?);
        for &(column, limit) in &self.spelled {
            sheet.columns[column].words = Some(Words::up_to(limit));
        }
        let open_line = block.open_line();
        for (number, line) in block.lines().filter(|line| line.0 >= self.dialect.first_row) {
            let here = || place((&self.name, number));
            if line.len() > MAX_LINE {
                return Err(too_long().at((&self.name, number)));
            } else if syntax::is_blank(line) {
                sheet.mark_break(sheet.rows);
            } else if self.dialect.preamble.contains(line) {
                sheet.remarks.add("repeated header lines skipped", 1, here);
                sheet.mark_break(sheet.rows);
            } else if syntax::comment(line).is_some() {
                sheet.remarks.add("comment lines skipped among the rows", 1, here);
            } else if open_line == Some(number) && self.is_short(line) {
                sheet.remarks.add("last lines left out as cut off", 1, here);
            } else {
                sheet.values.resize(sheet.values.len() + sheet.width(), 0.0);
                match self.dialect.format {
                    Format::Sparse { zero_based } => self.sparse_row(line, zero_based, &mut sheet),
                    _ => self.row(line, &mut sheet),
                }
                .map_err(|error| error.at((&self.name, number)))?;
                sheet.origins.push((self.file, number));
                sheet.rows += 1;
            }
        }
        Ok(sheet)
    }

    fn width(&self, block: &Block) -> Result<usize, DataError> {
        let Format::Sparse { zero_based } = self.dialect.format else {
            return Ok(self.order.len());
        };
        let (mut width, mut rows) = (self.order.len(), 0);
        for (number, line) in block.lines().filter(|line| line.0 >= self.dialect.first_row) {
            let last = syntax::sparse(line).1.filter_map(syntax::indexed).map(|item| item.0).max();
            width = width.max(last.unwrap_or(0).saturating_add(1 + usize::from(zero_based)));
            rows += 1;
            if width > MAX_COLUMNS {
                return Err(too_wide(width - 1).at((&self.name, number)));
            } else if rows * width > MAX_SPARSE_BLOCK {
                return Err(too_sparse().at((&self.name, number)));
            }
        }
        Ok(width)
    }

    fn is_short(&self, line: &str) -> bool {
        !matches!(self.dialect.format, Format::Sparse { .. })
            && cells(line, self.dialect.separator).count() < self.order.len()
    }

    fn row(&self, line: &str, sheet: &mut Sheet) -> Result<(), DataError> {
        let mut rest = cells(line, self.dialect.separator);
        let mut found = 0;
        for (&column, cell) in self.order.iter().zip(&mut rest) {
            let mut text = &*cell;
            if self.dialect.format == Format::Tagged
                && let Some((name, value)) = syntax::tagged(text)
                && self.dialect.names.get(found) == Some(name)
            {
                text = value;
            }
            sheet.put(column, text, &self.dialect);
            found += 1;
        }
        if found == self.order.len() && rest.all(|cell| cell.is_empty()) {
            return Ok(());
        }
        let found = counted(cells(line, self.dialect.separator).count(), "cell");
        let cause =
            format!("{} has {found} where the table has {}", quoted(line), self.order.len());
        Err(DataError::new(cause, "complete or remove the line, or start it with #"))
    }

    fn sparse_row(&self, line: &str, zero_based: bool, sheet: &mut Sheet) -> Result<(), DataError> {
        let (label, items) = syntax::sparse(line);
        sheet.put(0, label, &self.dialect);
        let mut seen = vec![false; sheet.width()];
        for item in items {
            let cell =
                syntax::indexed(item).map(|(index, text)| (index + usize::from(zero_based), text));
            match cell {
                Some((column, text))
                    if column > 0 && !std::mem::replace(&mut seen[column], true) =>
                {
                    sheet.put(column, text, &self.dialect);
                }
                _ => {
                    let cause = format!("{} is not a new index:value pair", quoted(item));
                    return Err(DataError::new(cause, "give each index, from 1 up, at most once"));
                }
            }
        }
        Ok(())
    }
}

/// A file whose first block has been looked at.
pub(super) struct Opened<'a> {
    pub parser: Parser,
    pub first: Block,
    pub rest: Blocks<'a>,
}

impl<'a> Opened<'a> {
    /// `None` for an empty file among several; alone, it is an error.
    pub fn new(
        name: &str,
        (file, files): (usize, usize),
        input: Box<dyn std::io::Read + Send + 'a>,
        options: &super::ReadOptions,
        remarks: &mut Remarks,
    ) -> Result<Option<Self>, DataError> {
        let named = |error: DataError| error.in_file(name);
        let mut rest = Blocks::new(input).map_err(named)?;
        let first = rest.next().map_err(named)?;
        let dialect = first.as_ref().map(|first| Dialect::sniff(first, options)).transpose();
        match (first, dialect.map_err(named)?.flatten()) {
            (Some(first), Some(dialect)) => {
                let titles = &dialect.titles;
                remarks.add("lines skipped above the table", titles.len(), || {
                    place((name, titles[0]))
                });
                Ok(Some(Self { parser: Parser::new(name, file, dialect), first, rest }))
            }
            (first, _) => {
                let lines = first.iter().flat_map(Block::lines);
                let content: Vec<_> =
                    lines.filter(|line| !syntax::is_blank(line.1)).take(2).collect();
                if files > 1 && content.len() < 2 {
                    remarks.add("files passed over as empty", 1, || name.to_owned());
                    return Ok(None);
                }
                let cause = match content.last() {
                    None => "the file is empty".to_owned(),
                    Some((_, line)) => {
                        format!("there are no rows of numbers, only lines like {}", quoted(line))
                    }
                };
                let remedy = "give one row of readings a line, separated by commas, semicolons, tabs or spaces";
                Err(named(DataError::new(cause, remedy)))
            }
        }
    }
}
