//! Where output goes. Unlike `println!`, none of this panics on a closed pipe or a full disk.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use tinytwin::data::Notice;
use tinytwin::{Report, write_atomically};

use super::Usage;

/// Writes a result, and a line break, to standard output.
pub fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{text}")
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{text}");
}

pub fn notices(notices: &[Notice]) {
    notices.iter().for_each(|notice| note(format_args!("note: {notice}")));
}

/// Refuses, before any long work, an output path that cannot be written or that would destroy an input.
pub fn check_destination<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    let shown = output.display();
    if output.is_dir() {
        bail!("cannot write {shown}: it is a folder; give a file name");
    }
    let absolute = std::path::absolute(output)?;
    if !absolute.parent().is_some_and(Path::is_dir) {
        bail!("cannot write {shown}: its folder does not exist");
    }
    let target = output.canonicalize().unwrap_or(absolute);
    for input in inputs {
        let source = input.canonicalize().or_else(|_| std::path::absolute(input))?;
        let is_data_in_folder = || {
            target.starts_with(&source)
                && target.exists()
                && tinytwin::Model::open(&target).is_err()
        };
        if source == target || is_data_in_folder() {
            bail!(Usage(format!(
                "{shown} is also an input or another output, and would be overwritten; choose another name"
            )));
        }
    }
    Ok(())
}

pub fn write_report(report: &Report, title: &str, path: &Path) -> Result<(), tinytwin::Error> {
    write_atomically(path, report.to_html(title)?.as_bytes())?;
    note(format_args!("Wrote the report {}", path.display()));
    Ok(())
}

/// A path without its folders.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// A path as it would be typed in a shell.
pub fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let plain = text.chars().all(|c| c.is_alphanumeric() || "_-./:\\".contains(c));
    if plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Users' text, without the characters that would steer a terminal or break a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        text.replace(char::is_control, "\u{fffd}").into()
    } else {
        text.into()
    }
}
