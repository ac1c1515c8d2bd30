//! What the readers tell the user: errors that stop them, and notices that do not.

use crate::diagnostic::text::printable;
use crate::diagnostic::{Diagnostic, Message};

/// Why data could not be read. It prints as place, cause and remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}", printable(&format!("{}{}; {}", .0.place(), .0.cause, .0.remedy)))]
pub struct DataError(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    file: Option<String>,
    line: Option<u64>,
    column: Option<String>,
    cause: String,
    remedy: String,
}

impl Details {
    fn place(&self) -> String {
        let line = self.line.map(|line| format!("line {line}"));
        let parts: Vec<_> =
            [self.file.clone(), line, self.column.clone()].into_iter().flatten().collect();
        if parts.is_empty() { String::new() } else { parts.join(", ") + ": " }
    }
}

impl DataError {
    pub(crate) fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), remedy: remedy.into(), ..Details::default() }))
    }

    pub(crate) fn io(error: &std::io::Error) -> Self {
        Self::new(format!("cannot be read: {error}"), "check the path and its permissions")
    }

    /// Names the file, unless the error already does.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    pub(crate) fn or_try(mut self, remedy: Option<String>) -> Self {
        self.0.remedy.extend(remedy.map(|remedy| format!("; {remedy}")));
        self
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn at(self, (file, line): (&str, u64)) -> Self {
        self.in_file(file).at_line(line)
    }

    pub(crate) fn in_column(mut self, title: String) -> Self {
        self.0.column = Some(title);
        self
    }

    /// Place, cause and remedy, for any interface.
    pub fn message(&self) -> Message {
        self.to_string().into()
    }

    /// The file at fault, if one is.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1, if one is.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }
}

/// The same remark about many files or lines, to be made once.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    counted: Vec<(&'static str, usize, String)>,
    warnings: Vec<Diagnostic>,
}

impl Remarks {
    /// Counts `count` more cases of `what`, the first of them at `place`.
    pub fn add(&mut self, what: &'static str, count: usize, place: impl FnOnce() -> String) {
        match self.counted.iter_mut().find(|remark| remark.0 == what) {
            Some(remark) => remark.1 += count,
            None if count > 0 => self.counted.push((what, count, place())),
            None => {}
        }
    }

    /// Keeps those of the warnings that are new.
    pub fn warn(&mut self, warnings: Vec<Diagnostic>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.warn(other.warnings);
        for (what, count, place) in other.counted {
            self.add(what, count, || place);
        }
    }

    pub fn notices(&self) -> impl Iterator<Item = Diagnostic> {
        let counted = self.counted.iter().map(|(what, count, place)| {
            Diagnostic::note(format!(
                "{what}: {count} ({}{place})",
                if *count > 1 { "first: " } else { "" }
            ))
        });
        self.warnings.iter().cloned().chain(counted)
    }
}

/// A file and line as a remark shows them.
pub(crate) fn place((file, line): (&str, u64)) -> String {
    format!("{file}, line {line}")
}
