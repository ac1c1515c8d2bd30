//! Readings that a program has in memory. Nothing about them is guessed: every column is a reading, and
//! labels that differ are different classes.

use std::iter::repeat_n;

use crate::data::{Chunk, DataError, Origins, Result, Target, Words};
use crate::diagnostic::text::counted;

/// A word for each case, such as its class or its person.
#[derive(Clone, Debug, Default)]
pub struct Coded {
    /// The different words.
    pub names: Vec<String>,
    /// Each case's index into `names`.
    pub codes: Vec<u32>,
}

/// What one file would hold, with its readings first, then its groups and then its labels. It trains
/// the same model as that file does.
///
/// A *case* is a row or, if there are captures, one of those. Messages give a case's index as its line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Array {
    /// What messages call it.
    pub name: String,
    /// The readings in a row.
    pub columns: usize,
    /// Row after row, with NaN for a missing reading.
    pub values: Vec<f32>,
    /// Every column's name, or none.
    pub names: Vec<String>,
    /// The rows are separate captures of this many samples.
    pub capture: Option<usize>,
    /// Each case's class.
    pub classes: Option<Coded>,
    /// In place of that, each case's value.
    pub targets: Option<Vec<f32>>,
    /// Each case's person, machine or day.
    pub groups: Option<Coded>,
}

impl Array {
    /// Rows with no labels.
    pub fn new(name: &str, columns: usize, values: Vec<f32>) -> Self {
        Self { name: name.into(), columns, values, ..Self::default() }
    }

    /// The number of rows, if all the parts agree on it.
    pub(crate) fn rows(&self) -> Result<usize> {
        let case = self.columns * self.capture.unwrap_or(1);
        let cases = self.values.len().checked_div(case).unwrap_or(0);
        let fits = |Coded { names, codes }: &Coded| {
            codes.len() == cases && codes.iter().all(|&code| (code as usize) < names.len())
        };
        let cause = if cases == 0 || cases * case != self.values.len() {
            format!("{} make no whole cases of {case}", counted(self.values.len(), "reading"))
        } else if ![0, self.columns].contains(&self.names.len()) {
            format!("there are {} for {} columns", counted(self.names.len(), "name"), self.columns)
        } else if !self.classes.iter().chain(&self.groups).all(fits)
            || self.targets.as_ref().is_some_and(|targets| targets.len() != cases)
        {
            format!("the labels or groups are not one for each of {}", counted(cases, "case"))
        } else {
            return Ok(self.values.len() / self.columns);
        };
        Err(DataError::new(cause, "check the shapes").in_file(&self.name))
    }

    pub(crate) fn each_row<T: Copy>(&self, of_cases: &[T]) -> Vec<T> {
        of_cases.iter().flat_map(|&item| repeat_n(item, self.capture.unwrap_or(1))).collect()
    }

    /// Each row's word, numbered in order of appearance as a file's are.
    pub(crate) fn words(&self, Coded { names, codes }: &Coded) -> Words {
        let mut words = Words::up_to(usize::MAX);
        for &code in codes {
            let code = words.code(&names[code as usize]);
            words.codes.extend(repeat_n(code, self.capture.unwrap_or(1)));
        }
        words
    }

    /// With this `target` for its rows, of which there must be as many as [`rows`](Self::rows) gave.
    pub(crate) fn into_chunk(self, target: Target) -> Chunk {
        let (rows, case) = (target.rows(), self.capture.unwrap_or(1));
        let mut origins = Origins::new(vec![self.name.clone()]);
        (0..rows).for_each(|row| origins.push((0, (row / case) as u64)));
        Chunk {
            groups: self.groups.as_ref().map(|groups| self.words(groups).into()),
            origins,
            breaks: self.capture.map_or_else(Vec::new, |_| (case..rows).step_by(case).collect()),
            ..Chunk::new(self.columns, self.values, target)
        }
    }
}
