//! What a label file says: Audacity's, Imagimob's, a CSV with a header, or one label for each row.

use std::fs::File;
use std::path::Path;

use itertools::Itertools;

use crate::data::{DataError, Result};
use crate::diagnostic::text::quoted;
use crate::read::sheet::non_features::{stated_unit, words};
use crate::read::sheet::{cell, is_in};
use crate::read::table::{Blocks, cells, has_hash_labels, is_blank, is_comment};

const STARTS: &str = "start begin onset from time";
const ENDS: &str = "end stop offset to finish";
const LENGTHS: &str = "length duration";
const LABELS: &str = "label class event activity gesture name annotation";
const SAMPLES: &str = "sample samples row rows index frame";
const FORM: &str =
    "give a start, an end and a label on each line, under the header start,end,label";

/// From its start up to its end, which is not in it.
pub(super) struct Stretch {
    pub start: f64,
    pub end: f64,
    pub label: String,
    pub line: u64,
}

/// What the starts and ends count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Seconds,
    Samples,
}

/// The columns of a label file.
struct Columns {
    start: usize,
    end: usize,
    label: usize,
    /// Whether the end is given as a length.
    is_length: bool,
    /// The seconds that 1 stands for, or `None` for samples.
    seconds: Option<f64>,
}

impl Columns {
    const UNNAMED: Self = Self { start: 0, end: 1, label: 2, is_length: false, seconds: Some(1.0) };

    fn of(header: &[String]) -> Option<Self> {
        let names = Vec::from_iter(header.iter().map(|name| words(name)));
        let find = |list: &str| {
            list.split(' ')
                .find_map(|word| names.iter().position(|name| name.iter().any(|own| own == word)))
        };
        let (start, end) = (find(STARTS)?, find(ENDS).or(find(LENGTHS))?);
        let label = find(LABELS).or((0..names.len()).find(|at| ![start, end].contains(at)))?;
        let are_samples = names[start].iter().any(|word| is_in(SAMPLES, word));
        let seconds = (!are_samples).then(|| stated_unit(&names[start]).unwrap_or(1.0));
        Some(Self { start, end, label, is_length: find(ENDS).is_none(), seconds })
    }

    fn stretch(&self, line: u64, row: &[String]) -> Result<Stretch> {
        let text = |column: usize| row.get(column).map_or("", String::as_str);
        let [start, end] =
            [self.start, self.end].map(|at| time(text(at)) * self.seconds.unwrap_or(1.0));
        let end = if self.is_length { start + end } else { end };
        // An apostrophe keeps a spreadsheet from running a label as a formula.
        let label = text(self.label);
        let label = label
            .strip_prefix('\'')
            .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
            .unwrap_or(label);
        let fault = if start.is_nan() || end.is_nan() {
            "has no start and end"
        } else if label.is_empty() {
            "has no label"
        } else if end <= start {
            "does not end after it starts"
        } else {
            return Ok(Stretch { start, end, label: label.into(), line });
        };
        Err(DataError::new(format!("{} {fault}", quoted(&row.join(", "))), FORM).at_line(line))
    }
}

/// Seconds, as `62.5`, `62,5`, `1:02.5` or a time of day. NaN for anything else.
fn time(text: &str) -> f64 {
    let text = text.replace(',', ".");
    cell::exact(&if text.matches(':').count() == 1 { format!("0:{text}") } else { text }, None)
}

/// The cells of each line, with its number.
fn rows(path: &Path) -> Result<Vec<(u64, Vec<String>)>> {
    let file = File::open(path).map_err(|error| DataError::io(&error))?;
    let (mut blocks, mut lines) = (Blocks::new(Box::new(file))?, Vec::new());
    while let Some(block) = blocks.next()? {
        // Audacity puts a label's frequencies on a line of their own, after a backslash.
        let content = block.lines().filter(|line| !is_blank(line.1) && !line.1.starts_with('\\'));
        lines.extend(content.map(|(number, line)| (number, line.to_owned())));
    }
    let has_hash_labels = has_hash_labels(lines.iter().map(|line| &*line.1));
    lines.retain(|line| !is_comment(&line.1, has_hash_labels));
    let last = lines.last().map_or("", |line| &line.1);
    let is_separator =
        |&separator: &u8| cells(last, separator).count() > 2 - usize::from(separator != b' ');
    let separator = b"\t;, ".iter().copied().find(is_separator).unwrap_or(b'\t');
    let row = |line: &str| cells(line, separator).map(String::from).collect();
    Ok(lines.iter().map(|(number, line)| (*number, row(line))).collect())
}

/// In order of their starts. A file with a label for each row must be for so many `samples`.
pub(super) fn read(path: &Path, samples: usize) -> Result<(Vec<Stretch>, Unit)> {
    let rows = rows(path)?;
    let header = rows.iter().enumerate().find_map(|(at, row)| Some((at + 1, Columns::of(&row.1)?)));
    if header.is_none() && !rows.is_empty() && rows.iter().all(|row| row.1.len() < 3) {
        return of_each_row(&rows, samples).map(|stretches| (stretches, Unit::Samples));
    }
    let (first, columns) = header.unwrap_or((0, Columns::UNNAMED));
    let stretches = rows[first..].iter().map(|(line, row)| columns.stretch(*line, row));
    let mut stretches: Vec<Stretch> = stretches.try_collect()?;
    stretches.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok((stretches, if columns.seconds.is_some() { Unit::Seconds } else { Unit::Samples }))
}

/// The last cell of each line is a row's label. There may be a header above them, and a count before them.
fn of_each_row(rows: &[(u64, Vec<String>)], samples: usize) -> Result<Vec<Stretch>> {
    let labels = &rows[usize::from(rows.len() == samples + 1)..];
    if labels.len() != samples {
        let cause = format!("it has {} labels for {samples} rows", rows.len());
        return Err(DataError::new(cause, format!("give one for each row, or {FORM}")));
    }
    let stretch = |((line, row), at): (&(u64, Vec<String>), u32)| {
        let (start, label) = (f64::from(at), row.last().cloned().unwrap_or_default());
        Stretch { start, end: start + 1.0, label, line: *line }
    };
    Ok(labels.iter().zip(0..).map(stretch).collect())
}
