//! Reading data only to check it.

use std::ops::Range;
use std::path::PathBuf;

use super::{Kind, Problem, problems};
use crate::data::{DataError, Dataset, Survey};
use crate::diagnostic::{Diagnostic, message};
use crate::read::{Array, Inspector, ReadOptions, read_with};

/// What was read, and what is wrong with it.
pub struct Findings {
    pub(crate) survey: Survey<'static>,
    /// In the order of the files.
    pub problems: Vec<Problem>,
    /// What the reader said.
    pub diagnostics: Vec<Diagnostic>,
}

impl Findings {
    /// Reads files as training does, though they need no labels and no window is chosen by trial.
    pub fn of_files(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, DataError> {
        let options = ReadOptions { may_lack_labels: true, ..options.clone() };
        Self::of(|inspector| read_with(paths, &options, None, Some(inspector)))
    }

    /// Reads an array as training does.
    pub fn of_array(array: Array, options: &ReadOptions) -> Result<Self, DataError> {
        Self::of(|inspector| array.read_with(options, Some(inspector)))
    }

    /// An error after the rows are seen is only a warning, since they can still be looked at.
    fn of(
        read: impl FnOnce(Inspector) -> Result<(Dataset, Vec<Diagnostic>), DataError>,
    ) -> Result<Self, DataError> {
        let mut seen = None;
        let read = read(&mut |survey| {
            seen = Some(survey.into_owned());
            Ok(Vec::new())
        });
        let read = read.map(|(_, diagnostics)| diagnostics);
        let Some(survey) = seen else { return Err(read.expect_err("a reader shows its rows")) };
        let problems = problems(&survey);
        let diagnostics = read.unwrap_or_else(|error| {
            let is_listed = problems.iter().any(|problem| problem.kind == Kind::Rate);
            let stop = Diagnostic::warning(message!("training would stop: {}", error.message()));
            survey.notices.iter().cloned().chain((!is_listed).then_some(stop)).collect()
        });
        Ok(Self { survey, problems, diagnostics })
    }

    /// The index and the recorded rows of each file that has any.
    pub(crate) fn files(&self) -> Vec<(usize, Range<usize>)> {
        let files = self.survey.chunk.files().into_iter();
        files.map(|rows| (self.survey.file(rows.start), self.survey.unpadded(rows))).collect()
    }

    /// Each class, with its number of rows.
    pub(crate) fn class_rows(&self) -> Vec<(&str, usize)> {
        let mut classes = Vec::from_iter(self.survey.classes().iter().map(|name| (&**name, 0)));
        let stretches = self.files().into_iter().flat_map(|(_, rows)| self.survey.stretches(rows));
        stretches.for_each(|(rows, class)| classes[class].1 += rows.len());
        classes
    }
}
