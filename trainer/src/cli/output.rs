//! Where output goes. Unlike `println!`, none of this panics on a closed pipe or a full disk.
//!
//! Text for people goes out a line at a time, through [`printable`], so no caller can forget it.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::printable;
use serde::Serialize;

/// Writes one line of a result to standard output.
pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", printable(&line.to_string()))
}

pub fn print_lines(lines: impl IntoIterator<Item: Display>) -> io::Result<()> {
    lines.into_iter().try_for_each(print)
}

/// Writes JSON to standard output. For a terminal, more characters are escaped than JSON requires.
pub fn print_json(json: &impl Serialize) -> io::Result<()> {
    let mut text = serde_json::to_string(json)?;
    if io::stdout().is_terminal() {
        let escaped = |c: char| match printable(c.encode_utf8(&mut [0; 4])) {
            Cow::Borrowed(_) => c.to_string(),
            Cow::Owned(_) => format!("\\u{:04x}", u32::from(c)),
        };
        text = text.chars().map(escaped).collect();
    }
    writeln!(io::stdout().lock(), "{text}")
}

/// A name in output that programs read: exact, unless standard output is a terminal.
pub fn verbatim(name: &str) -> Cow<'_, str> {
    if io::stdout().is_terminal() { printable(name) } else { name.into() }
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
