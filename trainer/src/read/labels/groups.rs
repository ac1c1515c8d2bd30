//! Noticing that the paths of files name people, machines or days.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::data::Dataset;
use crate::diagnostic::text::listed;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::source::capture;
use crate::settings::TaskKind;

/// Proposes a pattern, if a part of the paths recurs across classes and would hold out more at a
/// time than is held out now.
pub(crate) fn suggestion(data: &Dataset) -> Option<Diagnostic> {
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
    let has_kinds = data.task().has_classes() || held.iter().any(|file| file.1 > 1);
    let wanted = if has_kinds { 2 } else { 1 };
    patterns(&files[0]).into_iter().find_map(|pattern| {
        let (regex, mut classes) = (Regex::new(&pattern).ok()?, BTreeMap::<_, BTreeSet<_>>::new());
        for &(file, class) in held.iter().filter(|held| Some(held.1) != background) {
            classes.entry(capture(&regex, &files[file])?).or_default().insert(class);
        }
        let shared = classes.values().filter(|classes| classes.len() >= wanted).count();
        let note = message!(
            "the paths name {}; if those are people, machines or days, pass {} '{pattern}' \
             to learn how the model does on new ones",
            listed(classes.keys().map(|name| name.to_string()), 3),
            Setting::GROUP_FROM
        );
        let recurs = (2..now).contains(&classes.len()) && 2 * shared > classes.len();
        recurs.then(|| Diagnostic::note(note))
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
