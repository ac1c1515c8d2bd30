//! The classes and groups that the user's regular expressions find in paths.

use regex::Regex;

use super::Source;
use crate::data::{DataError, Result};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Setting, message};
use crate::settings::FileOptions;

/// Each file's class or group, if the options have a pattern for it.
type Captured = Result<Option<Vec<String>>>;

pub(crate) fn groups_of_paths(options: &FileOptions, sources: &[Source]) -> Captured {
    let Some(pattern) = &options.group_from else { return Ok(None) };
    if options.group.is_some() {
        let cause = message!("{} and {} both name the groups", Setting::GROUP_FROM, Setting::GROUP);
        return Err(DataError::new(cause, "pass one"));
    }
    captured(sources, pattern, Setting::GROUP_FROM, "group", r"\.(p\d+)-")
}

pub(crate) fn classes_of_paths(options: &FileOptions, sources: &[Source]) -> Captured {
    let Some(pattern) = &options.label_from else { return Ok(None) };
    if options.label.is_some() {
        let cause = message!("{} and {} both name the labels", Setting::LABEL_FROM, Setting::LABEL);
        return Err(DataError::new(cause, "pass one"));
    }
    captured(sources, pattern, Setting::LABEL_FROM, "class", "(nod|shake)")
}

fn captured(files: &[Source], pattern: &str, flag: Setting, what: &str, example: &str) -> Captured {
    let refused = |problem: String| {
        let remedy = format!("put the {what}'s part of the path in brackets, as in '{example}'");
        DataError::new(message!("{} {} {problem}", flag, quoted(pattern)), remedy)
    };
    let regex = Regex::new(pattern).map_err(|error| {
        // The lines before the last draw the pattern.
        let text = error.to_string();
        let reason = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        refused(format!("is no regular expression: {reason}"))
    })?;
    let part = |Source { name, .. }: &Source| {
        let part = capture(&regex, name).map(String::from);
        part.ok_or_else(|| refused(format!("finds no {what} in this path")).in_file(name))
    };
    files.iter().map(part).collect::<Result<_>>().map(Some)
}

/// The first capture, or the whole match of a pattern that has none.
pub(crate) fn capture<'a>(regex: &Regex, path: &'a str) -> Option<&'a str> {
    let found = regex.captures(path)?;
    let first = if found.len() == 1 { found.get(0) } else { found.iter().skip(1).flatten().next() };
    first.map(|part| part.as_str()).filter(|part| !part.is_empty())
}
