//! The classes and groups that the user's regular expressions find in paths.

use regex::Regex;

use super::Source;
use crate::data::DataError;
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Setting, message};
use crate::settings::FileOptions;

/// Each file's group, if the options have a pattern for it.
pub(crate) fn groups_of_paths(
    options: &FileOptions,
    sources: &[Source],
) -> Result<Option<Vec<String>>, DataError> {
    let Some(pattern) = &options.group_from else { return Ok(None) };
    if options.group.is_some() {
        let cause = message!("{} and {} both name the groups", Setting::GROUP_FROM, Setting::GROUP);
        return Err(DataError::new(cause, "pass one"));
    }
    let example = r"put the group's part of the path in brackets, as in '\.(p\d+)-'";
    captured(sources, pattern, Setting::GROUP_FROM, "group", example).map(Some)
}

/// Each file's class, if the options have a pattern for it.
pub(crate) fn classes_of_paths(
    options: &FileOptions,
    sources: &[Source],
) -> Result<Option<Vec<String>>, DataError> {
    let Some(pattern) = &options.label_from else { return Ok(None) };
    if options.label.is_some() {
        let cause = message!("{} and {} both name the labels", Setting::LABEL_FROM, Setting::LABEL);
        return Err(DataError::new(cause, "pass one"));
    }
    let example = "put the class's part of the path in brackets, as in '(nod|shake)'";
    captured(sources, pattern, Setting::LABEL_FROM, "class", example).map(Some)
}

fn captured(
    sources: &[Source],
    pattern: &str,
    setting: Setting,
    what: &str,
    remedy: &str,
) -> Result<Vec<String>, DataError> {
    let regex = Regex::new(pattern).map_err(|error| {
        // The lines before the last draw the pattern.
        let text = error.to_string();
        let reason = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        DataError::new(
            message!("{} {} is no regular expression: {reason}", setting, quoted(pattern)),
            remedy,
        )
    })?;
    let part = |source: &Source| {
        let cause = || message!("{} {} finds no {what} in this path", setting, quoted(pattern));
        capture(&regex, &source.name)
            .map(String::from)
            .ok_or_else(|| DataError::new(cause(), remedy).in_file(&source.name))
    };
    sources.iter().map(part).collect()
}

/// The first capture, or the whole match of a pattern that has none.
pub(crate) fn capture<'a>(regex: &Regex, path: &'a str) -> Option<&'a str> {
    let found = regex.captures(path)?;
    let first = if found.len() == 1 { found.get(0) } else { found.iter().skip(1).flatten().next() };
    first.map(|part| part.as_str()).filter(|part| !part.is_empty())
}
