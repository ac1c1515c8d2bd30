//! The lines of one file as sheets, parsed on all cores.

use rayon::prelude::*;

use super::blocks::{Block, too_long};
use super::syntax::cells;
use super::{Blocks, Dialect, Format, syntax, too_wide};
use crate::data::{DataError, MAX_COLUMNS, MAX_LINE, Result, Words, place};
use crate::diagnostic::text::{counted, quoted};
use crate::read::sheet::{Decoded, Sheet, cell, is_in, too_sparse};
use crate::settings::Decimal;

/// The most cells that one block of a LIBSVM file may grow to.
const MAX_SPARSE_BLOCK: usize = 1 << 26;
/// The rows that are read with all their digits, to see what `f32` loses.
const EXACT_ROWS: usize = 200;

/// Where a sheet's times are read from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Times {
    /// One of the file's.
    Column(usize),
    /// What a serial monitor put before each line.
    Stamps,
}

/// Turns the blocks of one file into sheets, whose origins number that file 0.
pub(crate) struct Parser {
    pub name: String,
    pub dialect: Dialect,
    /// The sheet's column for each of the file's.
    pub order: Vec<usize>,
    /// The sheet's columns whose spellings are kept, each with the most that are.
    pub spelled: Vec<(usize, usize)>,
    /// So many columns at the end are not on the lines.
    pub added: usize,
    pub timed: Option<Times>,
    /// The whole file, if it is no table. Its one block then stands for this.
    pub decoded: Option<Decoded>,
}

impl Parser {
    pub fn new(name: &str, dialect: Dialect) -> Self {
        let order = (0..dialect.names.width()).collect();
        let (spelled, added, timed, decoded) = Default::default();
        Self { name: name.into(), dialect, order, spelled, added, timed, decoded }
    }

    /// Parses the next few blocks in parallel. None are left when the result is empty.
    pub fn parse_more(&self, blocks: &mut Blocks) -> Result<Vec<Sheet>> {
        let sparse = self.dialect.format.is_sparse();
        let count = if sparse { 2 } else { (4 * rayon::current_num_threads()).min(32) };
        let mut batch = Vec::new();
        for block in std::iter::from_fn(|| blocks.next().transpose()).take(count) {
            let has_more = block.as_ref().is_ok_and(|block| !block.is_latest);
            batch.push(block.map_err(|error| error.in_file(&self.name)));
            if !has_more {
                break;
            }
        }
        let sheets: Vec<_> = batch.into_par_iter().map(|block| self.parse(&block?)).collect();
        // Collected in order, so that the error reported is the file's first.
        sheets.into_iter().collect()
    }

    /// The block with a row of cells on each line, if it does not have that already.
    fn rewritten(&self, block: &Block) -> Option<Block> {
        self.dialect
            .template
            .as_ref()
            .map(|template| block.map_lines(|line| template.rewrite(line)))
    }

    pub fn parse(&self, block: &Block) -> Result<Sheet> {
        let rewritten = self.rewritten(block);
        let block = rewritten.as_ref().unwrap_or(block);
        let mut sheet = Sheet::default();
        sheet.widen(self.width(block)?);
        for &(column, limit) in &self.spelled {
            sheet.columns[column].words = Some(Words::up_to(limit));
        }
        if let Some(decoded) = &self.decoded {
            decoded.fill(&mut sheet, &self.order);
        }
        let (open_line, total_line) = (block.open_line(), self.total_line(block));
        let first_row = self.dialect.first_row;
        for (number, (stamp, line)) in block.stamped_lines().filter(|line| line.0 >= first_row) {
            let here = || place((&self.name, number));
            if line.len() > MAX_LINE {
                return Err(too_long().at((&self.name, number)));
            } else if syntax::is_blank(line) {
                sheet.mark_break(sheet.rows);
            } else if self.dialect.preamble.contains(line) {
                sheet.remarks.add("repeated header lines skipped", 1, here);
                sheet.mark_break(sheet.rows);
            } else if self.dialect.is_comment(line) {
                sheet.remarks.add("comment lines skipped among the rows", 1, here);
            } else if total_line == Some(number) {
                sheet.remarks.add("rows of totals skipped", 1, here);
            } else if open_line == Some(number) && self.is_short(line) {
                sheet.remarks.add("last lines left out as cut off", 1, here);
            } else {
                sheet.values.resize(sheet.values.len() + sheet.width(), 0.0);
                match self.dialect.format {
                    Format::Sparse { zero_based } => self.sparse_row(line, zero_based, &mut sheet),
                    _ => self.row(line, &mut sheet),
                }
                .map_err(|error| error.at((&self.name, number)))?;
                sheet.times.extend(self.timed.map(|times| {
                    match times {
                        Times::Stamps => cell::exact(stamp, None),
                        Times::Column(column) => (cells(line, self.dialect.separator).nth(column))
                            .map_or(f64::NAN, |cell| self.exact(&cell)),
                    }
                }));
                sheet.origins.push((0, number));
                sheet.rows += 1;
            }
        }
        Ok(sheet)
    }

    /// The block's lines from the table's first row on.
    fn rows<'a>(&self, block: &'a Block) -> impl Iterator<Item = (u64, &'a str)> {
        block.lines().filter(|line| line.0 >= self.dialect.first_row)
    }

    fn exact(&self, cell: &str) -> f64 {
        let tag = syntax::tagged(cell).filter(|_| self.dialect.format == Format::Tagged);
        cell::exact(tag.map_or(cell, |tag| tag.1), self.dialect.decimal)
    }

    /// A delimited table's first rows, with all their digits.
    pub fn exact_rows(&self, block: &Block) -> Vec<Vec<f64>> {
        let rewritten = self.rewritten(block);
        let rows = self.rows(rewritten.as_ref().unwrap_or(block)).take(EXACT_ROWS);
        let row = |line| cells(line, self.dialect.separator).map(|cell| self.exact(&cell));
        rows.map(|line| row(line.1).collect()).collect()
    }

    /// The sheet's column for each cell of a line.
    fn on_line(&self) -> &[usize] {
        &self.order[..self.order.len() - self.added]
    }

    fn width(&self, block: &Block) -> Result<usize> {
        let Format::Sparse { zero_based } = self.dialect.format else {
            return Ok(self.order.len());
        };
        let (mut width, mut rows) = (self.order.len(), 0);
        for (number, line) in self.rows(block) {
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

    /// The block's last line, if it is a spreadsheet's row of totals and not a row of that class.
    fn total_line(&self, block: &Block) -> Option<u64> {
        const SUMMARIES: [&str; 5] = ["totals", "grand total", "sum", "average", "mean"];
        let line = block.text.trim_end().rsplit('\n').next()?;
        let (word, _) = cells(line, self.dialect.separator).zip(0..).find(|(cell, column)| {
            is_in("Total TOTAL", cell) || *column == 0 && SUMMARIES.contains(&&*cell.to_lowercase())
        })?;
        let mut rows = self.rows(block).filter(|row| row.1.contains(&*word));
        let (number, _) = rows.next()?;
        (number > self.dialect.first_row + 3 && rows.next().is_none()).then_some(number)
    }

    fn is_short(&self, line: &str) -> bool {
        !self.dialect.format.is_sparse()
            && cells(line, self.dialect.separator).count() < self.on_line().len()
    }

    fn row(&self, line: &str, sheet: &mut Sheet) -> Result<()> {
        let mut rest = cells(line, self.dialect.separator);
        let mut found = 0;
        let start = sheet.rows * sheet.width();
        let plain = self.dialect.decimal != Some(Decimal::Comma);
        for &column in self.on_line() {
            if plain
                && !sheet.columns[column].is_spelled()
                && let Some(number) = rest.number()
            {
                sheet.values[start + column] = number;
                found += 1;
                continue;
            }
            let Some(cell) = rest.next() else { break };
            let mut text = &*cell;
            if self.dialect.format == Format::Tagged
                && let Some((name, value)) = syntax::tagged(text)
                && self.dialect.names.get(found) == Some(name)
            {
                text = value;
            }
            sheet.put(column, text, self.dialect.decimal);
            found += 1;
        }
        if found == self.on_line().len() && rest.all(|cell| cell.is_empty()) {
            return Ok(());
        }
        let found = counted(cells(line, self.dialect.separator).count(), "cell");
        let cause =
            format!("{} has {found} where the table has {}", quoted(line), self.on_line().len());
        Err(DataError::new(cause, "complete or remove the line, or start it with #"))
    }

    fn sparse_row(&self, line: &str, zero_based: bool, sheet: &mut Sheet) -> Result<()> {
        let (label, items) = syntax::sparse(line);
        sheet.put(0, label, self.dialect.decimal);
        let mut seen = vec![false; sheet.width()];
        for item in items {
            let cell = syntax::indexed(item).map(|(at, text)| (at + usize::from(zero_based), text));
            let Some((column, text)) = cell.filter(|cell| cell.0 > 0 && !seen[cell.0]) else {
                let cause = format!("{} is not a new index:value pair", quoted(item));
                return Err(DataError::new(cause, "give each index, from 1 up, at most once"));
            };
            seen[column] = true;
            sheet.put(column, text, self.dialect.decimal);
        }
        Ok(())
    }
}
