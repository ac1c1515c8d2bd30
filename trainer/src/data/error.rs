//! What the readers tell the user: errors that stop them, and notices that do not.

use crate::diagnostic::text::printable;
use crate::diagnostic::{Diagnostic, Message, Spelled, message};

/// Why data could not be read. It prints as place, cause and remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub struct DataError(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    file: Option<String>,
    line: Option<u64>,
    column: Option<String>,
    cause: Message,
    remedy: Message,
}

impl DataError {
    pub(crate) fn new(cause: impl Into<Message>, remedy: impl Into<Message>) -> Self {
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

    /// Adds another remedy, if there is one.
    pub(crate) fn or_try(mut self, remedy: Option<Message>) -> Self {
        if let Some(remedy) = remedy {
            self.0.remedy = message!("{}; {}", self.0.remedy, remedy);
        }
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
        let Details { file, line, column, cause, remedy } = &*self.0;
        let at = match (file, *line) {
            (Some(file), Some(line)) => Some(place((file, line))),
            (None, Some(line)) => Some(message!("line {line}")),
            (file, None) => file.clone().map(Message::from),
        };
        let at = at.into_iter().chain(column.clone().map(Message::from));
        let at = at.reduce(|a, b| message!("{}, {}", a, b)).map(|at| message!("{}: ", at));
        let at = at.unwrap_or_default();
        let whole = message!("{}{}; {}", at, cause, remedy);
        Message::of(|interface| printable(&whole.spelled(interface)).into())
    }

    /// The line at fault, counted from 1, if one is.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }
}

/// Counts what happens in many files or lines, so that each kind is mentioned once.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    /// What happened, how often, and where it first did.
    counted: Vec<(&'static str, usize, Message)>,
    warnings: Vec<Diagnostic>,
}

impl Remarks {
    /// Counts `count` more cases of `what`, the first of them at `place`.
    pub fn add<P: Into<Message>>(
        &mut self,
        what: &'static str,
        count: usize,
        place: impl FnOnce() -> P,
    ) {
        match self.counted.iter_mut().find(|remark| remark.0 == what) {
            Some(remark) => remark.1 += count,
            None if count > 0 => self.counted.push((what, count, place().into())),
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
            let first = if *count > 1 { "first: " } else { "" };
            Diagnostic::note(message!("{what}: {count} ({first}{})", place))
        });
        self.warnings.iter().cloned().chain(counted)
    }
}

/// A file and line as a message shows them. Python has only arrays, whose lines are indexes.
pub(crate) fn place((file, line): (&str, u64)) -> Message {
    message!("{file}, line {line}").in_python(message!("{file}[{line}]"))
}
