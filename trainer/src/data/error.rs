//! What the readers tell the user: errors that stop them, and notices that do not.

use std::fmt;

/// Why data could not be read. It prints as place, cause and remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}{}; {}", .0.place(), .0.cause, .0.remedy)]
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

    /// The file at fault, if one is.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1, if one is.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }
}

/// Something that the reader decided or repaired, which the user should know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice(pub(crate) String);

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Users' text as a message shows it: quoted, short and free of control characters.
pub(crate) fn quoted(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c });
    let start: String = chars.by_ref().take(48).collect();
    format!("\"{start}{}\"", if chars.next().is_some() { "..." } else { "" })
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// The first `most` items, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The same remark about many files or lines, to be made once.
#[derive(Debug, Default)]
pub(crate) struct Remarks(Vec<(&'static str, usize, String)>);

impl Remarks {
    /// Counts `count` more cases of `what`, the first of them at `place`.
    pub fn add(&mut self, what: &'static str, count: usize, place: impl FnOnce() -> String) {
        match self.0.iter_mut().find(|remark| remark.0 == what) {
            Some(remark) => remark.1 += count,
            None if count > 0 => self.0.push((what, count, place())),
            None => {}
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (what, count, place) in other.0 {
            self.add(what, count, || place);
        }
    }

    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        self.0.iter().map(|(what, count, place)| {
            Notice(format!("{what}: {count} ({}{place})", if *count > 1 { "first: " } else { "" }))
        })
    }
}

/// A file and line as a remark shows them.
pub(crate) fn place((file, line): (&str, u64)) -> String {
    format!("{file}, line {line}")
}
