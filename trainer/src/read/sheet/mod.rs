//! Every cell of a file as a number, before any column has a role.

pub(crate) mod cell;
mod decoded;
mod names;
pub(crate) mod non_features;

pub(crate) use cell::Cell;
pub use cell::csv_cell;
pub(crate) use decoded::{Case, Decoded, LabelSpan};
pub(crate) use names::{Names, is_in, is_label_name};
pub(crate) use non_features::{NonFeature, is_time_step, non_feature};

use std::mem::take;

use crate::data::{
    Chunk, DataError, MAX_CLASSES, Origins, Remarks, Result, Target, Words, missing,
};
use crate::diagnostic::Message;
use crate::diagnostic::text::quoted;
use crate::settings::Decimal;

/// Several spellings may turn out to be one class.
pub(crate) const MAX_SPELLINGS: usize = 4 * MAX_CLASSES;
/// A LIBSVM file is made dense, up to this many cells.
const MAX_SPARSE_CELLS: usize = 1 << 29;

/// What a column holds besides numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    pub missing: usize,
    pub texts: usize,
    /// The row and content of the first cell of text.
    pub first_text: Option<(usize, String)>,
    pub words: Option<Words>,
}

#[derive(Debug, Default)]
pub(crate) struct Sheet {
    pub columns: Vec<Column>,
    /// Row after row; NaN where a cell is missing or text.
    pub values: Vec<f32>,
    pub rows: usize,
    pub origins: Origins,
    /// The rows that follow a blank line, in order. May end with `rows`.
    pub breaks: Vec<usize>,
    pub remarks: Remarks,
    /// Each row's time, if the parser reads one. [`append`](Self::append) leaves them behind.
    pub times: Vec<f64>,
}

impl Sheet {
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f32> + Clone {
        self.values.iter().skip(column).step_by(self.width()).copied()
    }

    /// A column's spellings, if they were kept.
    pub fn words(&self, column: usize) -> Option<&Words> {
        self.columns[column].words.as_ref()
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
        remedy: impl Into<Message>,
    ) -> Result<()> {
        let Some((row, text)) = &self.columns[column].first_text else { return Ok(()) };
        let is_number = text.parse::<f64>().is_ok();
        let fault = if is_number { "is infinite or too large" } else { "is not a number" };
        let error = DataError::new(format!("{} {fault}", quoted(text)), remedy);
        Err(error.at(self.origins.get(*row)).in_column(names.title(column)))
    }

    /// Gives up its rows, with only the columns that are `features`. It keeps its counts of cells.
    pub fn take_chunk(&mut self, features: &[usize], target: Target) -> Chunk {
        self.columns.iter_mut().for_each(|column| column.words = None);
        // In place, so that a large table is never held twice.
        let (mut values, mut row) = (take(&mut self.values), Vec::new());
        for at in 0..self.rows {
            row.clear();
            row.extend(features.iter().map(|&column| values[at * self.width() + column]));
            values[at * features.len()..][..features.len()].copy_from_slice(&row);
        }
        values.truncate(self.rows * features.len());
        values.shrink_to_fit();
        let (origins, breaks) = (take(&mut self.origins), take(&mut self.breaks));
        Chunk { origins, breaks, ..Chunk::new(features.len(), values, target) }
    }

    /// Notes a blank line before `row`.
    pub fn mark_break(&mut self, row: usize) {
        if self.breaks.last() != Some(&row) {
            self.breaks.push(row);
        }
    }

    /// Adds the rows of `other`, as those of the latest file. Only sparse sheets can differ in width.
    pub fn append(&mut self, mut other: Self) -> Result<()> {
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

    /// Fills a column anew from `spans`, which are in order and count so many rows `before` these.
    pub fn put_labels(&mut self, column: usize, spans: &[LabelSpan], before: usize) {
        self.columns[column] = self.columns[column].emptied();
        for row in before..before + take(&mut self.rows) {
            let span = spans.get(spans.partition_point(|span| span.0.end <= row));
            self.put(
                column,
                span.filter(|span| span.0.start <= row).map_or("", |span| &span.1),
                None,
            );
            self.rows += 1;
        }
    }

    /// Stores a cell of the row that is being added.
    #[inline]
    pub fn put(&mut self, column: usize, text: &str, decimal: Option<Decimal>) {
        let at = self.rows * self.width() + column;
        let column = &mut self.columns[column];
        if let Some(words) = &mut column.words {
            words.push(text);
        }
        self.values[at] = match Cell::parse(text, decimal) {
            Cell::Number(number) => number,
            Cell::Missing => {
                column.missing += 1;
                if text.is_empty() { missing::EMPTY } else { f32::NAN }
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
    /// Whether its spellings are still being kept.
    pub fn is_spelled(&self) -> bool {
        self.words.as_ref().is_some_and(|words| !words.overflowed())
    }

    fn emptied(&self) -> Self {
        let words = self.words.as_ref().map(|words| Words::up_to(words.limit));
        Self { words, ..Self::default() }
    }
}

pub(crate) fn too_sparse() -> DataError {
    let cause = "the table is too large once its zeros are filled in";
    DataError::new(cause, "use fewer features or rows")
}
