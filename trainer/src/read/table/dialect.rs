//! How a file is written, worked out from its first block: separator, decimal mark and header.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::blocks::{Block, too_long};
use super::printed::{self, Template};
use super::row_shape::{NumberedLine, Row, RowShape, is_numbered_header};
use super::syntax;
use super::syntax::cells;
use crate::data::{DataError, MAX_COLUMNS, MAX_LINE, Result};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Setting, message};
use crate::read::sheet::{Names, cell};
use crate::settings::{Decimal, FileOptions, MAX_FEATURES, word};

/// How many lines, spread over the first block, show what a row looks like.
const SAMPLE: usize = 200;
/// No format string prints a longer line.
const PRINTED_LINE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    /// Cells between separators.
    Plain,
    /// Cells between separators, each written as `name:value`.
    Tagged,
    /// LIBSVM's, read as a table with the label first.
    Sparse { zero_based: bool },
    /// No table, so that every column is a reading but for any label.
    Decoded,
}

impl Format {
    pub fn is_sparse(self) -> bool {
        matches!(self, Self::Sparse { .. })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    pub format: Format,
    pub separator: u8,
    pub decimal: Option<Decimal>,
    pub names: Names,
    /// The line of the first row.
    pub first_row: u64,
    /// The lines above that row, which a logger prints again when it restarts.
    pub preamble: BTreeSet<String>,
    /// Those of them that the user is told of: all but the header and the comments above it.
    pub titles: Vec<u64>,
    /// Whether labels such as `#1` start its rows, which are then no comments.
    has_hash_labels: bool,
    /// What rewrites its lines, if they are not cells as they stand.
    pub template: Option<Template>,
}

impl Dialect {
    /// `None` if the block has no row of numbers.
    pub fn sniff(block: &Block, options: &FileOptions) -> Result<Option<Self>> {
        let plain = Self::of_cells(block, options);
        let found = plain.as_ref().ok().and_then(Option::as_ref);
        let lines = block.lines().map(|line| line.1).filter(|line| line.len() <= PRINTED_LINE);
        let lines = lines.filter(|line| !syntax::is_blank(line) && syntax::comment(line).is_none());
        let mut sample = Vec::from_iter(lines.take(2 * SAMPLE));
        sample.drain(..sample.len().saturating_sub(SAMPLE));
        if found.is_some_and(|found| found.format.is_sparse()) {
            return plain;
        }
        printed::require_whole_samples(&sample)?;
        let separator = found.map_or(b',', |found| found.separator);
        let Some(template) = Template::find(&sample, separator) else { return plain };
        let rewritten = block.map_lines(|line| template.rewrite(line));
        // A header that the new cells do not fit shows that the old ones were meant.
        let fits = |printed: &Self| {
            let header =
                found.filter(|of| of.format == Format::Plain).map_or(0, |of| of.names.all().len());
            [0, printed.names.width()].contains(&header)
        };
        match Self::of_cells(&rewritten, options) {
            Ok(Some(printed)) if fits(&printed) || !printed.names.all().is_empty() => {
                Ok(Some(Self { template: Some(template), ..printed }))
            }
            _ => plain,
        }
    }

    fn of_cells(block: &Block, options: &FileOptions) -> Result<Option<Self>> {
        let lines: Vec<NumberedLine> =
            block.lines().filter(|(_, line)| !syntax::is_blank(line)).collect();
        if let Some(&(number, _)) = lines.iter().find(|(_, line)| line.len() > MAX_LINE) {
            return Err(too_long().at_line(number));
        }
        let has_hash_labels = syntax::has_hash_labels(lines.iter().map(|line| line.1));
        let mut content = lines.clone();
        content.retain(|(_, line)| !syntax::is_comment(line, has_hash_labels));
        let sample: Vec<&str> =
            content.iter().rev().step_by(content.len() / SAMPLE + 1).map(|line| line.1).collect();
        let found = match Self::sparse(&content, &sample) {
            None => Self::delimited(&lines, &content, &sample, options)?,
            sparse => sparse,
        };
        let Some(mut dialect) = found else { return Ok(None) };
        let above = lines.iter().take_while(|line| line.0 < dialect.first_row);
        dialect.preamble = above.map(|line| line.1.to_owned()).collect();
        Ok(Some(Self { has_hash_labels, ..dialect }))
    }

    pub fn is_comment(&self, line: &str) -> bool {
        syntax::is_comment(line, self.has_hash_labels)
    }

    pub fn of_decoded(names: Names) -> Self {
        Self { names, ..Self::new(Format::Decoded, b',', 0, 1) }
    }

    fn new(format: Format, separator: u8, width: usize, first_row: u64) -> Self {
        let (preamble, titles, has_hash_labels, template) = Default::default();
        let names = Names::unnamed(width);
        Self {
            format,
            separator,
            decimal: None,
            names,
            first_row,
            preamble,
            titles,
            has_hash_labels,
            template,
        }
    }

    fn sparse(content: &[NumberedLine], sample: &[&str]) -> Option<Self> {
        let indexes = |line| -> Option<Vec<usize>> {
            let item = |item| syntax::indexed(item).filter(|i| i.1.parse::<f32>().is_ok());
            syntax::sparse(line).1.map(|text| Some(item(text)?.0)).collect()
        };
        let is_row = |line| indexes(line).is_some_and(|indexes| !indexes.is_empty());
        let rows = sample.iter().filter(|line| is_row(line)).count();
        if rows <= sample.iter().filter(|line| indexes(line).is_none()).count() {
            return None;
        }
        let zero_based = content.iter().any(|line| line.1.contains(" 0:"));
        let start =
            content.iter().position(|l| is_row(l.1) || l.1.trim().parse::<f32>().is_ok())?;
        let mut dialect = Self::new(Format::Sparse { zero_based }, b' ', 1, content[start].0);
        dialect.titles = content[..start].iter().map(|line| line.0).collect();
        Some(dialect)
    }

    fn delimited(
        lines: &[NumberedLine],
        content: &[NumberedLine],
        sample: &[&str],
        options: &FileOptions,
    ) -> Result<Option<Self>> {
        let Some(shape) = RowShape::find(sample) else { return Ok(None) };
        if shape.width > MAX_COLUMNS {
            return Err(too_wide(shape.width));
        }
        let split = |line| -> Row { cells(line, shape.separator).collect() };
        let start = content.iter().position(|line| shape.is_row(&split(line.1)));
        let Some(mut start) = start else { return Ok(None) };
        let above = &lines[..lines.partition_point(|line| line.0 < content[start].0)];
        let mut header = if options.no_header { None } else { shape.header(above) };
        let first = split(content[start].1);
        let is_header = options.header || !options.no_header && is_numbered_header(&first);
        if header.is_none() && is_header {
            header = Some((content[start].0, first.clone()));
            start += 1;
        }
        if let Some((line, _)) = header {
            // Below a header, even a damaged row is a row: it is reported, not passed over.
            let has_number = |line| split(line).iter().any(|cell| shape.cell(cell).is_number());
            let below = content[..start].iter().position(|l| l.0 > line && has_number(l.1));
            start = below.unwrap_or(start);
        }
        let rows @ &[(first_row, _), ..] = &content[start..] else { return Ok(None) };

        let format = if shape.tagged { Format::Tagged } else { Format::Plain };
        let mut dialect = Self::new(format, shape.separator, shape.width, first_row);
        dialect.decimal = match options.decimal {
            None => decimal_mark(rows, shape.separator)?,
            given => given,
        };
        // A comment below the header may be a row, so the user hears of it.
        let is_reported = |&&(number, line): &&NumberedLine| match header {
            Some((header, _)) if number >= header => number > header,
            _ => syntax::comment(line).is_none(),
        };
        let above = lines.iter().take_while(|line| line.0 < first_row);
        dialect.titles = above.filter(is_reported).map(|line| line.0).collect();
        if let Some((line, header)) = header {
            dialect.names = shape.names(&header, rows).map_err(|error| error.at_line(line))?;
        } else if let names =
            Vec::from_iter(lines.iter().filter_map(|line| syntax::attribute(line.1)))
            && names.len() == shape.width
        {
            dialect.names = Names::new(names);
        } else if shape.tagged {
            let name = |cell: &Cow<str>| syntax::tagged(cell).map_or("", |tag| tag.0).to_owned();
            dialect.names = Names::new(first.iter().take(shape.width).map(name).collect());
        }
        Ok(Some(dialect))
    }
}

pub(crate) fn too_wide(columns: usize) -> DataError {
    let cause = format!("{columns} columns are over the limit of {MAX_FEATURES} features");
    let remedy = message!("use fewer, or put one sample on each line and pass {}", Setting::WINDOW);
    DataError::new(cause, remedy)
}

/// The decimal mark that the rows prove, or `None` if either may be taken as one.
fn decimal_mark(rows: &[NumberedLine], separator: u8) -> Result<Option<Decimal>> {
    if separator == b',' && !rows.iter().any(|row| row.1.contains('"')) {
        return Ok(Some(Decimal::Point));
    }
    let (mut point, mut comma, mut unclear) = (false, false, None);
    for &(line, row) in rows {
        for cell in cells(row, separator).filter(|cell| cell.contains([',', '.'])) {
            let is_number = |mark| cell::localised(&cell, mark).is_some();
            match (is_number(Decimal::Point), is_number(Decimal::Comma)) {
                (true, false) => point = true,
                (false, true) => comma = true,
                (true, true) if cell.contains(',') => _ = unclear.get_or_insert((line, cell)),
                _ => {}
            }
        }
    }
    match (point, comma, unclear) {
        (true, false, None) => Ok(Some(Decimal::Point)),
        (true, false, Some(_)) if separator != b';' => Ok(Some(Decimal::Point)),
        (false, true, _) => Ok(Some(Decimal::Comma)),
        (false, false, Some(_)) if separator == b';' => Ok(Some(Decimal::Comma)),
        (_, _, None) => Ok(None),
        (_, _, Some((line, cell))) => {
            let cause = format!("the comma in {} may mark decimals or thousands", quoted(&cell));
            let [comma, point] =
                [Decimal::Comma, Decimal::Point].map(|mark| Setting::DECIMAL.set_to(word(mark)));
            Err(DataError::new(cause, message!("pass {} or {}", comma, point)).at_line(line))
        }
    }
}
