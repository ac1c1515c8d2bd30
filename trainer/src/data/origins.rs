//! The file and line that each row came from, kept as runs of evenly spaced lines.

use std::collections::BTreeMap;
use std::path::Path;

use super::place;
use crate::diagnostic::{Message, message};

#[derive(Clone, Copy, Debug)]
struct EvenLines {
    row: usize,
    line: u64,
    file: u32,
    step: u32,
}

impl EvenLines {
    fn line_of(&self, row: usize) -> u64 {
        self.line + (row - self.row) as u64 * u64::from(self.step)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Origins {
    pub files: Vec<String>,
    runs: Vec<EvenLines>,
    rows: usize,
}

impl Origins {
    pub fn new(files: Vec<String>) -> Self {
        Self { files, ..Self::default() }
    }

    /// Records the next row.
    pub fn push(&mut self, (file, line): (usize, u64)) {
        let (row, file) = (self.rows, file as u32);
        self.rows += 1;
        if let Some(run) = self.runs.last_mut().filter(|run| run.file == file) {
            if row == run.row + 1 {
                run.step = line.saturating_sub(run.line) as u32;
            }
            if line == run.line_of(row) {
                return;
            }
        }
        self.runs.push(EvenLines { row, line, file, step: 1 });
    }

    /// Records all of `other`'s rows as those of the last of the `files`.
    pub fn append(&mut self, other: &Self) {
        let (before, file) = (self.rows, self.files.len() as u32 - 1);
        let moved = |run: &EvenLines| EvenLines { row: before + run.row, file, ..*run };
        self.runs.extend(other.runs.iter().map(moved));
        self.rows += other.rows;
    }

    /// The file's index and the line. Rows that came from no file count from 1.
    pub fn locate(&self, row: usize) -> (usize, u64) {
        let run = self.runs[..self.runs.partition_point(|run| run.row <= row)].last();
        run.map_or((0, row as u64 + 1), |run| (run.file as usize, run.line_of(row)))
    }

    pub fn get(&self, row: usize) -> (&str, u64) {
        let (file, line) = self.locate(row);
        (self.files.get(file).map_or("", String::as_str), line)
    }

    /// Where the first run of consecutive `rows` is, as a message says it.
    pub fn first_run(&self, rows: impl Iterator<Item = usize>) -> Message {
        let mut rows = rows.peekable();
        let first = rows.peek().copied().unwrap_or(0);
        let last = first + rows.zip(first..).take_while(|(row, next)| row == next).skip(1).count();
        let ((file, from), (last_file, to)) = (self.get(first), self.get(last));
        match to > from && file == last_file {
            true => message!("{file}, lines {from} to {to}").in_python(place((file, from))),
            false => place((file, from)),
        }
    }

    /// The rows whose file is not that of the row before.
    pub fn file_changes(&self) -> Vec<usize> {
        let changes = self.runs.windows(2).filter(|pair| pair[0].file != pair[1].file);
        changes.map(|pair| pair[1].row).collect()
    }

    /// For each file, a number that it shares with those whose names are the same up to the first dot,
    /// as `slow.monday.csv` and `slow.friday.csv` are. Files that are like no other share the number 0.
    pub fn kinds(&self) -> Vec<usize> {
        let mut alike = BTreeMap::<_, Vec<usize>>::new();
        for (at, file) in self.files.iter().enumerate() {
            alike.entry(Path::new(file).file_prefix()).or_default().push(at);
        }
        let mut kinds = vec![0; self.files.len().max(1)];
        for (files, kind) in alike.values().filter(|files| files.len() > 1).zip(1..) {
            files.iter().for_each(|&file| kinds[file] = kind);
        }
        kinds
    }

    /// The origins of some of the rows.
    pub fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        let mut selected = Self::new(self.files.clone());
        rows.for_each(|row| selected.push(self.locate(row)));
        selected
    }
}
