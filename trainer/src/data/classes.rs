//! From the spellings of labels to a sorted list of classes.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::{DataError, MAX_CLASSES, Result, Target, Words};
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Diagnostic, Message, Setting, message};
use crate::settings::TaskKind;

/// The code of a row that has no label.
pub(crate) const UNLABELLED: u16 = u16::MAX;

/// The value of a label that is a number, under either decimal mark.
pub(crate) fn number(label: &str) -> Option<f64> {
    let plain = label.replace(',', ".").replace('\u{2212}', "-");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// What the spellings of one class have in common: `Walk` and `walk`, `1`, `+1` and `1.0`.
pub(crate) fn key(label: &str, case_sensitive: bool) -> String {
    let label: &str = &label.nfkc().collect::<String>();
    let bare = Some(label.trim_end_matches('.')).filter(|bare| !bare.is_empty()).unwrap_or(label);
    let words = || bare.split_whitespace().collect::<Vec<_>>().join(" ");
    match number(label) {
        // 1.1 and 1.10 may be two versions.
        Some(number) if number.fract() != 0.0 => {
            label.trim_start_matches('+').replace(',', ".").replace('\u{2212}', "-")
        }
        // Longer numbers are codes, which a float would round together.
        Some(number) if label.len() < 16 && !label.contains(['e', 'E']) => {
            (number + 0.0).to_string()
        }
        _ if case_sensitive => words(),
        _ => words().to_lowercase(),
    }
}

/// Whether a cell stands for no label. Words such as `none` are classes, except among numbers.
pub(crate) fn is_absent(label: &str, among_numbers: bool) -> bool {
    ["", "?", "NA", "N/A", "#N/A", "NaN", "nan"].contains(&label)
        || among_numbers && ["na", "n/a", "null", "-"].contains(&&*label.to_lowercase())
}

/// Whether every label that is present is a number.
pub(crate) fn all_numbers(labels: &[String]) -> bool {
    labels.iter().all(|label| is_absent(label, true) || number(label).is_some())
}

/// Sorts class names: numerically if all are numbers.
pub(crate) fn sort(names: &mut [String]) {
    names.sort();
    if names.iter().all(|name| number(name).is_some()) {
        names.sort_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
    }
}

/// The class of this name, in any letter case unless one is spelled just so.
pub(crate) fn find(names: &[String], name: &str) -> Option<usize> {
    let exact = names.iter().position(|own| own == name);
    exact.or_else(|| names.iter().position(|own| key(own, false) == key(name, false)))
}

pub(crate) fn too_many() -> DataError {
    let cause = format!("there are more labels than the limit of {MAX_CLASSES} classes");
    let estimate = message!("{} to estimate a number", TaskKind::Regression);
    let remedy = message!("pass {}, or name another column with {}", estimate, Setting::LABEL);
    DataError::new(cause, remedy.in_python(message!("use {}", estimate)))
}

/// The sorted class names and each row's class. A class takes its most common spelling.
pub(crate) fn assign(
    Words { spellings, codes, .. }: &Words,
    case_sensitive: bool,
    notices: &mut Vec<Diagnostic>,
) -> Result<Target> {
    let mut counts = vec![0usize; spellings.len()];
    codes.iter().for_each(|code| counts[code as usize] += 1);
    let among_numbers = all_numbers(spellings);
    let mut alike: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (code, spelling) in spellings.iter().enumerate() {
        if spelling.contains('\u{fffd}') {
            let label = quoted(spelling);
            let cause = format!("the label {label} is in another encoding than the file's start");
            return Err(DataError::new(cause, "save the file as UTF-8"));
        }
        if counts[code] > 0 && !is_absent(spelling, among_numbers) {
            alike.entry(key(spelling, case_sensitive)).or_default().push(code);
        }
    }
    if alike.len() > MAX_CLASSES {
        return Err(too_many());
    }
    alike.values_mut().for_each(|codes| codes.sort_by_key(|&code| std::cmp::Reverse(counts[code])));
    let mut names: Vec<String> = alike.values().map(|codes| spellings[codes[0]].clone()).collect();
    sort(&mut names);

    let mut classes = vec![UNLABELLED; spellings.len()];
    let mut merged = BTreeSet::new();
    for codes in alike.values() {
        let name = &spellings[codes[0]];
        let class = names.iter().position(|other| other == name).unwrap_or_default();
        codes.iter().for_each(|&code| classes[code] = class as u16);
        let others = codes[1..].iter().map(|&code| quoted(&spellings[code]));
        merged.extend(others.map(|other| format!("{other} as {}", quoted(name))));
    }
    if !merged.is_empty() {
        let mut note = Message::from(format!("read the label {}", listed(merged, 6)));
        if !among_numbers {
            note = message!("{}; {} keeps letter cases apart", note, Setting::CASE_SENSITIVE);
        }
        notices.push(Diagnostic::note(note));
    }
    Ok(Target::Classes { names, labels: codes.look_up(&classes) })
}
