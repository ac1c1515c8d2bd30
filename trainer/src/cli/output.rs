//! Where output goes. Unlike `println!`, none of this panics on a closed pipe or a full disk.
//!
//! Text for people goes out a line at a time, through [`printable`], so no caller can forget it.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::printable;
use crate::progress::Progress;

/// Writes one line of a result to standard output.
pub fn print(line: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout().lock(), "{}", printable(&line.to_string()))?)
}

pub fn print_lines(lines: impl IntoIterator<Item: Display>) -> anyhow::Result<()> {
    lines.into_iter().try_for_each(print)
}

/// Writes JSON to standard output. For a terminal, more characters are escaped than JSON requires.
pub fn print_json(json: Value) -> anyhow::Result<()> {
    let mut text = json.to_string();
    if io::stdout().is_terminal() {
        let escaped = |c: char| match printable(c.encode_utf8(&mut [0; 4])) {
            Cow::Borrowed(_) => c.to_string(),
            Cow::Owned(_) => format!("\\u{:04x}", u32::from(c)),
        };
        text = text.chars().map(escaped).collect();
    }
    Ok(writeln!(io::stdout().lock(), "{text}")?)
}

/// Writes one line to standard error. If that fails there is nowhere left to say so.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{}", printable(&line.to_string()));
}

pub fn warn(line: impl Display) {
    note(format_args!("warning: {line}"));
}

pub fn notices(notices: &[Diagnostic]) {
    for notice in notices {
        if notice.is_warning() { warn(notice) } else { note(format_args!("note: {notice}")) }
    }
}

/// A path without its folders.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// A path as it would be typed in a shell.
pub fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = printable(&text);
    let plain = text.chars().all(|c| c.is_alphanumeric() || "_-./:\\".contains(c));
    if plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The progress bar. indicatif draws it on standard error, and only if that is a terminal.
pub struct Bar(ProgressBar);

impl Bar {
    /// The bar disappears when it is dropped.
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%")
            .expect("a valid template");
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn stage(&self, name: &str, steps: u64) {
        self.0.reset();
        self.0.set_length(steps);
        self.0.set_message(name.to_owned());
    }

    fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }
}
