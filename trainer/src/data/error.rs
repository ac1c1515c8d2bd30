//! What the readers tell the user: errors that stop them, and notices that do not.

use std::borrow::Cow;
use std::fmt;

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
pub struct Notice {
    text: String,
    is_warning: bool,
}

impl Notice {
    pub(crate) fn note(text: String) -> Self {
        Self { text, is_warning: false }
    }

    pub(crate) fn warning(text: String) -> Self {
        Self { text, is_warning: true }
    }

    pub(crate) fn of_flag(flag: &str, problem: String) -> Self {
        Self::warning(format!("{flag} {problem}"))
    }

    /// Whether it says that an option had no effect, or that the data may not mean what it was taken to.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.text))
    }
}

/// Users' text with U+FFFD for each character that would steer a terminal, break the line or reorder
/// what follows. Joiners and direction marks stay, since emoji and several scripts need them.
///
/// ```
/// use tinytwin::data::printable;
/// assert_eq!(printable("idle\u{9b}2J\u{202e}"), "idle\u{fffd}2J\u{fffd}");
/// assert_eq!(printable("走る"), "走る");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| match c {
        // The line and paragraph separators.
        '\u{2028}' | '\u{2029}' => true,
        // Embeddings and overrides of direction; isolates, and the obsolete controls of shaping.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}' => true,
        // Annotations, which may hide the text between them.
        '\u{fff9}'..='\u{fffb}' => true,
        _ => c.is_control(),
    };
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

/// Users' text as a message shows it: quoted, short and [`printable`].
pub(crate) fn quoted(text: &str) -> String {
    const MOST_SHOWN: usize = 48;
    let mut chars = text.chars();
    let start: String = chars.by_ref().take(MOST_SHOWN).collect();
    format!("\"{}{}\"", printable(&start), if chars.next().is_some() { "..." } else { "" })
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
pub(crate) struct Remarks {
    counted: Vec<(&'static str, usize, String)>,
    warnings: Vec<Notice>,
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
    pub fn warn(&mut self, warnings: Vec<Notice>) {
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

    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        let counted = self.counted.iter().map(|(what, count, place)| {
            Notice::note(format!(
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
