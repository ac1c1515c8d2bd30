//! People, machines, days or classes that are named in the paths of files.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::ReadOptions;
use super::source::Source;
use crate::data::{DataError, Dataset};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::{listed, quoted};
use crate::settings::TaskKind;

const FLAG: &str = "--group-from";
const EXAMPLE: &str = r"put the group's part of the path in brackets, as in '\.(p\d+)-'";

/// Each file's group, if the options have a pattern for it.
pub(super) fn of_paths(
    options: &ReadOptions,
    sources: &[Source],
) -> Result<Option<Vec<String>>, DataError> {
    let Some(pattern) = &options.group_from else { return Ok(None) };
    if options.group.is_some() {
        return Err(DataError::new(format!("{FLAG} and --group both name the groups"), "pass one"));
    }
    captured(sources, pattern, (FLAG, "group", EXAMPLE)).map(Some)
}

/// Each file's class, if the options have a pattern for it.
pub(super) fn classes_of_paths(
    options: &ReadOptions,
    sources: &[Source],
) -> Result<Option<Vec<String>>, DataError> {
    let Some(pattern) = &options.label_from else { return Ok(None) };
    if options.label.is_some() {
        return Err(DataError::new("--label-from and --label both name the labels", "pass one"));
    }
    let example = "put the class's part of the path in brackets, as in '(nod|shake)'";
    captured(sources, pattern, ("--label-from", "class", example)).map(Some)
}

fn captured(
    sources: &[Source],
    pattern: &str,
    (flag, what, remedy): (&str, &str, &str),
) -> Result<Vec<String>, DataError> {
    let regex = Regex::new(pattern).map_err(|error| {
        // The lines before the last draw the pattern.
        let text = error.to_string();
        let reason = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        DataError::new(
            format!("{flag} {} is no regular expression: {reason}", quoted(pattern)),
            remedy,
        )
    })?;
    let part = |source: &Source| {
        let cause = || format!("{flag} {} finds no {what} in this path", quoted(pattern));
        capture(&regex, &source.name)
            .map(String::from)
            .ok_or_else(|| DataError::new(cause(), remedy).in_file(&source.name))
    };
    sources.iter().map(part).collect()
}

/// The first capture, or the whole match of a pattern that has none.
pub(super) fn capture<'a>(regex: &Regex, path: &'a str) -> Option<&'a str> {
    let found = regex.captures(path)?;
    let first = if found.len() == 1 { found.get(0) } else { found.iter().skip(1).flatten().next() };
    first.map(|part| part.as_str()).filter(|part| !part.is_empty())
}

/// Proposes a pattern, if a part of the paths recurs across classes and would hold out more at a
/// time than is held out now.
pub(super) fn suggestion(data: &Dataset) -> Option<Diagnostic> {
    let files = &data.origins.files;
    if data.grouping.names().is_some() || files.len() < 2 {
        return None;
    }
    // The states of normal data stand in for classes.
    let kinds = (data.task() == TaskKind::Anomaly).then(|| data.origins.kinds());
    let class = |row: usize, file: usize| {
        kinds.as_ref().map_or(data.target.stratum(row), |kinds| kinds[file])
    };
    let rows = (0..data.rows()).map(|row| (row, data.origins.locate(row).0));
    let held: BTreeSet<(usize, usize)> = rows.map(|(row, file)| (file, class(row, file))).collect();
    // Every recording has the background, so it shows nothing.
    let background = data.timeline.as_ref().map(|timeline| timeline.background);
    let now = data.groups.as_ref().map_or(usize::MAX, |all| BTreeSet::from_iter(all).len());
    let wanted =
        if data.task().has_classes() || held.iter().any(|file| file.1 > 1) { 2 } else { 1 };
    patterns(&files[0]).into_iter().find_map(|pattern| {
        let (regex, mut classes) = (Regex::new(&pattern).ok()?, BTreeMap::<_, BTreeSet<_>>::new());
        for &(file, class) in held.iter().filter(|held| Some(held.1) != background) {
            classes.entry(capture(&regex, &files[file])?).or_default().insert(class);
        }
        let shared = classes.values().filter(|classes| classes.len() >= wanted).count();
        ((2..now).contains(&classes.len()) && 2 * shared > classes.len()).then(|| {
            Diagnostic::note(format!(
                "the paths name {}; if those are people, machines or days, pass {FLAG} '{pattern}' \
                 to learn how the model does on new ones",
                listed(classes.into_keys().map(String::from), 3)
            ))
        })
    })
}

/// Patterns that capture each word of a path's last three parts, from left to right.
fn patterns(path: &str) -> Vec<String> {
    let start = path.rmatch_indices(['/', '\\']).nth(2).map_or(0, |(at, _)| at);
    let pieces = Regex::new(r"([\W_]*)([^\W_]+)").expect("it is valid");
    let words: Vec<[&str; 2]> =
        pieces.captures_iter(&path[start..]).map(|found| found.extract().1).collect();
    // Such a mark needs no backslash here, and a quote could not be typed between quotes.
    let mark = |text: &str| regex::escape(text).replace(r"\-", "-").replace('\'', ".");
    let mut patterns = Vec::new();
    for (at, pair) in words.windows(2).enumerate() {
        let ([before, word], [after, _]) = (pair[0].map(mark), pair[1].map(mark));
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        if letters.len() < word.len() {
            patterns.push(format!(r"{before}({letters}\d+){after}"));
        }
        let rest: String = words[at + 1..].iter().map(|[gap, _]| mark(gap) + r"\w+").collect();
        patterns.push(format!(r"{before}(\w+){rest}$"));
    }
    patterns
}
