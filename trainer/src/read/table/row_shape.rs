//! Telling a table's rows from the titles and the header above them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::syntax;
use super::syntax::cells;
use crate::data::{DataError, MAX_COLUMNS, Result};
use crate::diagnostic::{Setting, message};
use crate::read::sheet::{Cell, Names, is_label_name};

/// In order of preference, since a comma or a space may also stand inside a cell.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

pub(crate) type NumberedLine<'a> = (u64, &'a str);
pub(crate) type Row<'a> = Vec<Cow<'a, str>>;

/// The number of cells up to the last that is not empty.
fn filled_width(row: &[Cow<str>]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The sampled lines that have the same number of cells.
#[derive(Default)]
struct LinesOfWidth {
    rows: Vec<Vec<Cell>>,
    numbers: usize,
    texts: usize,
    /// Up to the last column that is not empty throughout.
    width: usize,
}

/// What the rows of the table have in common.
#[derive(Default)]
pub(crate) struct RowShape {
    pub separator: u8,
    pub tagged: bool,
    /// Without the empty cell after a trailing separator.
    pub width: usize,
    /// With it.
    full_width: usize,
    /// Which columns hold numbers.
    numeric: Vec<bool>,
}

impl RowShape {
    /// Tries each separator, and takes the one under which most of the sample is numbers.
    pub fn find(sample: &[&str]) -> Option<Self> {
        let tries = [false, true].into_iter().flat_map(|tagged| SEPARATORS.map(|s| (tagged, s)));
        let scored = tries.filter_map(|(tagged, separator)| {
            let mut shape = Self { separator, tagged, ..Self::default() };
            Some((shape.measure(sample)?, shape))
        });
        scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }

    /// Fills in the rows' shape, and scores it: several columns beat one, then numbers beat text.
    fn measure(&mut self, sample: &[&str]) -> Option<(bool, f64)> {
        let mut by_width: BTreeMap<usize, LinesOfWidth> = BTreeMap::new();
        for line in sample {
            let row: Row = cells(line, self.separator).collect();
            let kinds: Vec<Cell> = row.iter().map(|cell| self.cell(cell)).collect();
            if kinds.iter().any(|cell| cell.is_number()) {
                let tally = by_width.entry(row.len()).or_default();
                let texts = row.iter().zip(&kinds).filter(|(_, kind)| **kind == Cell::Text);
                // Text with another separator in it is likely to be several cells.
                tally.texts +=
                    texts.map(|(text, _)| text.split([',', ';', '\t']).count()).sum::<usize>();
                tally.numbers += kinds.iter().filter(|cell| cell.is_number()).count();
                tally.width = filled_width(&row).max(tally.width);
                tally.rows.push(kinds);
            }
        }
        let (full_width, LinesOfWidth { rows, numbers, texts, width }) =
            by_width.into_iter().max_by_key(|(_, tally)| tally.numbers)?;
        let count =
            |column: usize, kind: fn(Cell) -> bool| rows.iter().filter(|r| kind(r[column])).count();
        self.numeric =
            (0..width).map(|c| count(c, Cell::is_number) > count(c, |c| c == Cell::Text)).collect();
        (self.width, self.full_width) = (width, full_width);
        let most_lines = rows.len() * 4 > sample.len();
        Some((width > 1 && most_lines, (numbers as f64).powi(2) / (numbers + texts) as f64))
    }

    pub fn cell(&self, text: &str) -> Cell {
        let tag = syntax::tagged(text).filter(|_| self.tagged);
        let text = tag.map_or(text, |tag| tag.1);
        match Cell::parse(text, None) {
            // A number that is too large still shows where the rows are.
            Cell::Text if text.parse().is_ok_and(f64::is_finite) => Cell::Number(f32::MAX),
            cell => cell,
        }
    }

    /// Whether a line at the top of the file is the first row, not a title or a header.
    pub fn is_row(&self, row: &[Cow<str>]) -> bool {
        let readings = row.iter().zip(&self.numeric).filter(|(_, numeric)| **numeric);
        let kinds: Vec<Cell> = readings.map(|(cell, _)| self.cell(cell)).collect();
        let texts = kinds.iter().filter(|&&cell| cell == Cell::Text).count();
        let numbers = kinds.iter().filter(|cell| cell.is_number()).count();
        let padded_title = filled_width(row) * 2 <= self.width && self.cell(&row[0]) == Cell::Text;
        let is_units = row.iter().all(|cell| is_unit(cell));
        let all_missing = texts == 0 && filled_width(row) == self.width && !is_units;
        row.len() >= self.width && (numbers > texts || all_missing) && !padded_title
    }

    /// The line above the rows that best names the columns.
    pub fn header<'a>(&self, above: &[NumberedLine<'a>]) -> Option<(u64, Row<'a>)> {
        let candidates = above.iter().filter_map(|&(number, line)| {
            let comment = syntax::comment(line);
            let row: Row = cells(comment.unwrap_or(line), self.separator).collect();
            let (width, has_label) = (filled_width(&row), row.iter().any(|n| is_label_name(n)));
            let words = row.iter().filter(|cell| Cell::parse(cell, None) == Cell::Text).count();
            let numbers = row.iter().filter(|cell| Cell::parse(cell, None).is_number()).count();
            let fits = match comment {
                Some(_) => width == self.width && (self.separator != b' ' || has_label),
                None => width >= self.width || width > 1 && width + 1 == self.width,
            };
            let could_be_prose = comment.is_some() || self.separator == b' ' || width != self.width;
            let is_sentence =
                could_be_prose && !has_label && row.iter().any(|n| n.ends_with([':', '.']));
            let too_wide = width > self.full_width && self.separator == b' ';
            let has_names = words > 2 * numbers && words * 2 >= width || has_label;
            if !fits || is_sentence || too_wide || !has_names {
                return None;
            }
            let names = row.iter().filter(|name| !is_unit(name)).collect::<BTreeSet<_>>().len();
            let rank = (comment.is_none(), width <= self.full_width, has_label, names);
            Some((rank, number, row))
        });
        candidates.max_by_key(|candidate| candidate.0).map(|(_, number, row)| (number, row))
    }

    pub fn names(&self, header: &[Cow<str>], rows: &[NumberedLine]) -> Result<Names> {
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
            let (found, width) = (names.len(), self.width);
            let cause = format!("the header has {found} names but the rows have {width} cells");
            let title = message!("pass {} if this line is a title", Setting::NO_HEADER);
            let remedy = message!("give each column one name, or {}", title);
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
pub(crate) fn is_numbered_header(row: &[Cow<str>]) -> bool {
    let numbers = &row[usize::from(row[0].is_empty())..];
    let counts_up = numbers.iter().enumerate().all(|(index, cell)| *cell == index.to_string());
    let names_label = |cell: &Cow<str>| ["label", "class"].contains(&&*cell.to_lowercase());
    counts_up && numbers.len() > 3 || row.iter().any(names_label)
}
