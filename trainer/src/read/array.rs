//! Readings that a program has in memory. Nothing about them is guessed: every column is a reading, and
//! labels that differ are different classes.

use std::iter::repeat_n;

use super::gaps::Gaps;
use super::rows::Rows;
use super::{ReadOptions, samples};
use crate::data::error::Remarks;
use crate::data::origins::Origins;
use crate::data::words::Words;
use crate::data::{DataError, Dataset, Framing, MAX_CLASSES, Schema, Target, classes};
use crate::diagnostic::Diagnostic;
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
///
/// ```
/// use tinytwin::data::{Array, Coded, ReadOptions};
///
/// let mut array = Array::new("pump", 2, vec![0.1, 0.2, 3.0, 4.0]);
/// array.classes = Some(Coded { names: vec!["idle".into(), "running".into()], codes: vec![0, 1] });
/// let (data, _notices) = array.read(&ReadOptions::default())?;
/// assert_eq!(data.row(1), [3.0, 4.0]);
/// # Ok::<(), tinytwin::data::DataError>(())
/// ```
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

    /// Reads it for training. Of the options, only the task, the windows and the rate apply.
    pub fn read(self, options: &ReadOptions) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
        let rows = self.rows()?;
        let target = match (&self.classes, &self.targets) {
            _ if options.anomaly => Target::Normal { rows },
            (Some(classes), _) if !options.regression => self.sorted(classes)?,
            (_, Some(targets)) if options.regression => Target::Values(self.each_row(targets)),
            _ => return Err(DataError::new("there are no labels", "give one for each case")),
        };
        let groups = self.groups.as_ref().map(|groups| self.words(groups));
        if groups.as_ref().is_some_and(|groups| groups.spellings.len() < 2) {
            let remedy = "give several, such as the people or the recordings, or none";
            return Err(DataError::new("there is only one group", remedy));
        }
        let length = options.window.or(self.capture).filter(|_| !options.events);
        let hop = |length: usize| options.hop.or(self.capture).unwrap_or(length.div_ceil(2));
        let framing = length.map(|length| Framing::new(length, hop(length), self.columns));

        let label = (!options.anomaly).then_some(self.columns + usize::from(groups.is_some()));
        let width = self.columns + usize::from(groups.is_some()) + usize::from(label.is_some());
        let features = Vec::from_iter(0..self.columns);
        let (mut remarks, mut notices) = (Remarks::default(), Vec::new());
        let data = Rows {
            schema: Schema {
                rate: options.rate.map(|rate| rate as f32),
                ..Schema::new((&self.names, width), &features, label, false)
            },
            origins: self.origins(rows),
            gaps: Gaps {
                files: [0..rows; 1].into(),
                blanks: self.breaks(rows),
                skips: Vec::new(),
                are_sure: true,
            },
            groups: groups.map(|groups| (groups.codes.iter().collect(), groups.spellings)),
            label: None,
            target,
            columns: self.columns,
            values: self.values,
        }
        .dataset(framing.transpose()?, options, &mut remarks, &mut notices)?;
        notices.extend(samples::warning(&data, options.rate));
        Ok((data, remarks.notices().chain(notices).collect()))
    }

    /// The number of rows, if all the parts agree on it.
    pub(super) fn rows(&self) -> Result<usize, DataError> {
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

    pub(super) fn each_row<T: Copy>(&self, of_cases: &[T]) -> Vec<T> {
        of_cases.iter().flat_map(|&item| repeat_n(item, self.capture.unwrap_or(1))).collect()
    }

    /// Each row's word, numbered in order of appearance as a file's are.
    pub(super) fn words(&self, Coded { names, codes }: &Coded) -> Words {
        let mut words = Words::up_to(usize::MAX);
        for &code in codes {
            let code = words.code(&names[code as usize]);
            words.codes.extend(repeat_n(code, self.capture.unwrap_or(1)));
        }
        words
    }

    pub(super) fn origins(&self, rows: usize) -> Origins {
        let mut origins = Origins::new(vec![self.name.clone()]);
        (0..rows).for_each(|row| origins.push((0, (row / self.capture.unwrap_or(1)) as u64)));
        origins
    }

    /// The rows that start a capture.
    pub(super) fn breaks(&self, rows: usize) -> Vec<usize> {
        self.capture.map_or_else(Vec::new, |length| (length..rows).step_by(length).collect())
    }

    fn sorted(&self, classes: &Coded) -> Result<Target, DataError> {
        let words = self.words(classes);
        if words.spellings.len() > MAX_CLASSES {
            return Err(classes::too_many());
        }
        Ok(Target::of_words(words))
    }
}
