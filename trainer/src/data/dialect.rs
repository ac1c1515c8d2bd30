//! How a file is written, worked out from its first block: separator, decimal mark and header.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::cell::{Cell, is_number_with};
use super::error::quoted;
use super::names::{Names, is_label_name};
use super::syntax::{self, cells};
use super::text::{Block, too_long};
use super::{DataError, Decimal, MAX_COLUMNS, MAX_FEATURES, MAX_LINE, ReadOptions};

/// In order of preference, since a comma or a space may also stand inside a cell.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];
/// How many lines, spread over the first block, show what a row looks like.
const SAMPLE: usize = 200;

type Line<'a> = (u64, &'a str);
type Row<'a> = Vec<Cow<'a, str>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    /// Cells between separators.
    Plain,
    /// The same, with cells written as `name:value`.
    Tagged,
    /// LIBSVM's, read as a table with the label first.
    Sparse { zero_based: bool },
}

#[derive(Clone, Debug)]
pub(super) struct Dialect {
    pub format: Format,
    pub separator: u8,
    pub decimal: Option<Decimal>,
    pub names: Names,
    /// The line of the first row.
    pub first_row: u64,
    /// The lines above that row, which a logger prints again when it restarts.
    pub preamble: BTreeSet<String>,
    /// Those of them that are neither the header nor a comment.
    pub titles: Vec<u64>,
}

impl Dialect {
    /// `None` if the block has no row of numbers.
    pub fn sniff(block: &Block, options: &ReadOptions) -> Result<Option<Self>, DataError> {
        let lines: Vec<Line> = block.lines().filter(|(_, line)| !syntax::is_blank(line)).collect();
        if let Some(&(number, _)) = lines.iter().find(|(_, line)| line.len() > MAX_LINE) {
            return Err(too_long().at_line(number));
        }
        let content: Vec<Line> =
            lines.iter().copied().filter(|(_, line)| syntax::comment(line).is_none()).collect();
        let sample: Vec<&str> =
            content.iter().rev().step_by(content.len() / SAMPLE + 1).map(|line| line.1).collect();
        let Some(mut dialect) = Self::sparse(&content, &sample)
            .map_or_else(|| Self::delimited(&lines, &content, &sample, options), |d| Ok(Some(d)))?
        else {
            return Ok(None);
        };
        let above = lines.iter().take_while(|line| line.0 < dialect.first_row);
        dialect.preamble = above.map(|line| line.1.to_owned()).collect();
        Ok(Some(dialect))
    }

    fn new(format: Format, separator: u8, width: usize, first_row: u64) -> Self {
        let (preamble, titles) = Default::default();
        let names = Names::unnamed(width);
        Self { format, separator, decimal: None, names, first_row, preamble, titles }
    }

    fn sparse(content: &[Line], sample: &[&str]) -> Option<Self> {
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
        lines: &[Line],
        content: &[Line],
        sample: &[&str],
        options: &ReadOptions,
    ) -> Result<Option<Self>, DataError> {
        let Some(body) = Body::find(sample) else { return Ok(None) };
        if body.width > MAX_COLUMNS {
            return Err(too_wide(body.width));
        }
        let split = |line| -> Row { cells(line, body.separator).collect() };
        let Some(mut start) = content.iter().position(|line| body.is_row(&split(line.1))) else {
            return Ok(None);
        };
        let mut header = match options.header {
            Some(false) => None,
            _ => body.header(&lines[..lines.partition_point(|line| line.0 < content[start].0)]),
        };
        let first = split(content[start].1);
        if header.is_none() && options.header.unwrap_or_else(|| is_numbered_header(&first)) {
            header = Some((content[start].0, first.clone()));
            start += 1;
        }
        if let Some((line, _)) = header {
            // Below a header, even a damaged row is a row: it is reported, not passed over.
            let has_number = |line| split(line).iter().any(|cell| body.cell(cell).is_number());
            let below = content[..start].iter().position(|l| l.0 > line && has_number(l.1));
            start = below.unwrap_or(start);
        }
        let Some(&(first_row, _)) = content.get(start) else { return Ok(None) };
        let rows = &content[start..];

        let format = if body.tagged { Format::Tagged } else { Format::Plain };
        let mut dialect = Self::new(format, body.separator, body.width, first_row);
        dialect.decimal = match options.decimal {
            None => decimal_mark(rows, body.separator)?,
            given => given,
        };
        let header_line = header.as_ref().map(|header| header.0);
        dialect.titles =
            content[..start].iter().map(|l| l.0).filter(|&l| Some(l) != header_line).collect();
        if let Some((line, header)) = header {
            dialect.names = body.names(&header, rows).map_err(|error| error.at_line(line))?;
        } else if body.tagged {
            let name = |cell: &Cow<str>| syntax::tagged(cell).map_or("", |tag| tag.0).to_owned();
            dialect.names = Names::new(first.iter().take(body.width).map(name).collect());
        }
        Ok(Some(dialect))
    }
}

pub(super) fn too_wide(columns: usize) -> DataError {
    let cause = format!("{columns} columns are over the limit of {MAX_FEATURES} features");
    DataError::new(cause, "use fewer, or put one sample on each line and pass --window")
}

/// The number of cells up to the last that is not empty.
fn filled_width(row: &[Cow<str>]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// What the rows of the table have in common.
struct Body {
    separator: u8,
    tagged: bool,
    /// Without the empty cell after a trailing separator.
    width: usize,
    /// With it.
    full_width: usize,
    /// Which columns hold numbers.
    numeric: Vec<bool>,
}

impl Body {
    /// Tries each separator, and takes the one under which most of the sample is numbers.
    fn find(sample: &[&str]) -> Option<Self> {
        let mut best: Option<((bool, f64), Self)> = None;
        for (tagged, separator) in
            [false, true].into_iter().flat_map(|t| SEPARATORS.map(|s| (t, s)))
        {
            let mut body = Self { separator, tagged, width: 0, full_width: 0, numeric: Vec::new() };
            if let Some(score) = body.measure(sample)
                && best.as_ref().is_none_or(|best| score > best.0)
            {
                best = Some((score, body));
            }
        }
        best.map(|best| best.1)
    }

    fn measure(&mut self, sample: &[&str]) -> Option<(bool, f64)> {
        let mut by_width: BTreeMap<usize, (usize, Vec<Vec<Cell>>, usize)> = BTreeMap::new();
        for line in sample {
            let row: Row = cells(line, self.separator).collect();
            let kinds: Vec<Cell> = row.iter().map(|cell| self.cell(cell)).collect();
            let numbers = kinds.iter().filter(|cell| cell.is_number()).count();
            if numbers > 0 {
                let (total, rows, filled) = by_width.entry(row.len()).or_default();
                *total += numbers;
                *filled = filled_width(&row).max(*filled);
                rows.push(kinds);
            }
        }
        let (full_width, (numbers, rows, width)) = by_width.into_iter().max_by_key(|w| w.1.0)?;
        let count =
            |column: usize, kind: fn(Cell) -> bool| rows.iter().filter(|r| kind(r[column])).count();
        self.numeric =
            (0..width).map(|c| count(c, Cell::is_number) > count(c, |c| c == Cell::Text)).collect();
        (self.width, self.full_width) = (width, full_width);
        let texts = rows.iter().flatten().filter(|&&cell| cell == Cell::Text).count();
        let most_lines = rows.len() * 4 > sample.len();
        Some((width > 1 && most_lines, (numbers as f64).powi(2) / (numbers + texts) as f64))
    }

    fn cell(&self, text: &str) -> Cell {
        let tag = syntax::tagged(text).filter(|_| self.tagged);
        Cell::parse(tag.map_or(text, |tag| tag.1), None)
    }

    /// Whether a line at the top of the file is the first row, not a title or a header.
    fn is_row(&self, row: &[Cow<str>]) -> bool {
        let readings = row.iter().zip(&self.numeric).filter(|(_, numeric)| **numeric);
        let kinds: Vec<Cell> = readings.map(|(cell, _)| self.cell(cell)).collect();
        let texts = kinds.iter().filter(|&&cell| cell == Cell::Text).count();
        let numbers = kinds.iter().filter(|cell| cell.is_number()).count();
        let padded_title = filled_width(row) * 2 <= self.width && self.cell(&row[0]) == Cell::Text;
        let all_missing = texts == 0 && filled_width(row) == self.width;
        row.len() >= self.width && (numbers > texts || all_missing) && !padded_title
    }

    /// The line above the rows that best names the columns.
    fn header<'a>(&self, above: &[Line<'a>]) -> Option<(u64, Row<'a>)> {
        let candidates = above.iter().filter_map(|&(number, line)| {
            let comment = syntax::comment(line);
            let row: Row = cells(comment.unwrap_or(line), self.separator).collect();
            let (width, has_label) = (filled_width(&row), row.iter().any(|n| is_label_name(n)));
            let words = row.iter().filter(|cell| Cell::parse(cell, None) == Cell::Text).count();
            let fits = match comment {
                Some(_) => width == self.width && (self.separator != b' ' || has_label),
                None => width >= self.width || width > 1 && width + 1 == self.width,
            };
            let could_be_prose = comment.is_some() || self.separator == b' ' || width != self.width;
            let is_sentence =
                could_be_prose && !has_label && row.iter().any(|n| n.ends_with([':', '.']));
            let too_wide = width > self.full_width && self.separator == b' ';
            if !fits || is_sentence || too_wide || !(words * 2 >= width || has_label) {
                return None;
            }
            let names = row.iter().filter(|name| !is_unit(name)).collect::<BTreeSet<_>>().len();
            let rank = (comment.is_none(), width <= self.full_width, has_label, names);
            Some((rank, number, row))
        });
        candidates.max_by_key(|candidate| candidate.0).map(|(_, number, row)| (number, row))
    }

    fn names(&self, header: &[Cow<str>], rows: &[Line]) -> Result<Names, DataError> {
        let mut names: Vec<String> =
            header[..filled_width(header)].iter().map(|name| name.to_string()).collect();
        if names.len() + 1 == self.width {
            // R writes no name for its column of row names.
            let firsts = rows.iter().filter_map(|row| cells(row.1, self.separator).next());
            let is_row_name = |cell: &Cow<str>| !cell.contains('.') || !self.cell(cell).is_number();
            if firsts.filter(is_row_name).collect::<BTreeSet<_>>().len() == rows.len() {
                names.insert(0, String::new());
            } else if header.len() >= self.width {
                names.push(String::new());
            }
        }
        if !(self.width..=self.full_width.min(MAX_COLUMNS)).contains(&names.len()) {
            let cause = format!(
                "the header has {} names but the rows have {} cells",
                names.len(),
                self.width
            );
            let remedy = "give each column one name, or pass --no-header if this line is a title";
            return Err(DataError::new(cause, remedy));
        }
        Ok(Names::new(names))
    }
}

/// Whether a header cell is empty or a unit, as in a second row under the names.
fn is_unit(cell: &str) -> bool {
    const UNITS: [&str; 12] = ["", "-", "%", "s", "ms", "g", "mg", "m", "cm", "mm", "Hz", "dps"];
    cell.starts_with(['(', '[', '°']) || cell.contains("/s") || UNITS.contains(&cell)
}

/// Whether a line of numbers is a header all the same: `400,410,420,label`, or pandas' `0,1,2,3`.
fn is_numbered_header(row: &[Cow<str>]) -> bool {
    let numbers = &row[usize::from(row[0].is_empty())..];
    let counts_up = numbers.iter().enumerate().all(|(index, cell)| *cell == index.to_string());
    let names_label = |cell: &Cow<str>| ["label", "class"].contains(&&*cell.to_lowercase());
    counts_up && numbers.len() > 3 || row.iter().any(names_label)
}

/// The decimal mark that the rows prove, or `None` if either may be taken as one.
fn decimal_mark(rows: &[Line], separator: u8) -> Result<Option<Decimal>, DataError> {
    if separator == b',' && !rows.iter().any(|row| row.1.contains('"')) {
        return Ok(Some(Decimal::Point));
    }
    let (mut point, mut comma, mut unclear) = (false, false, None);
    for &(line, row) in rows {
        for cell in cells(row, separator).filter(|cell| cell.contains([',', '.'])) {
            match (is_number_with(&cell, Decimal::Point), is_number_with(&cell, Decimal::Comma)) {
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
            Err(DataError::new(cause, "pass --decimal comma or --decimal point").at_line(line))
        }
    }
}
