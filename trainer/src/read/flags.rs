//! Warnings about flags for reading that contradict each other, or that a file leaves without effect.

use super::ReadOptions;
use super::dialect::{Dialect, Format};
use super::names::Names;
use super::naming::Naming;
use crate::data::InputSchema;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::quoted;

/// For any table with these columns.
pub(super) fn clashes(
    names: &Names,
    sparse: bool,
    regression: bool,
    options: &ReadOptions,
) -> Vec<Diagnostic> {
    let other_label = options.label.as_ref().is_some_and(|label| names.find(label) != Some(0));
    let idle = [
        (sparse && other_label, "--label", "on a LIBSVM file, whose label comes first"),
        (sparse && options.header == Some(true), "--header", "on a LIBSVM file, which has none"),
        (regression && options.case_sensitive, "--case-sensitive", "with --task regression"),
    ];
    let mut warnings: Vec<Diagnostic> = idle
        .into_iter()
        .filter(|(is_idle, ..)| *is_idle)
        .map(|(_, flag, reason)| Diagnostic::warning(format!("{flag} has no effect {reason}")))
        .collect();

    let label =
        ("--label", column(names, &options.label).filter(|_| !sparse).into_iter().collect());
    let group = ("--group", column(names, &options.group).into_iter().collect());
    let ignore = ("--ignore", names.find_all(&options.ignore));
    let keep = ("--keep", names.find_all(&options.keep));
    for ((weaker, columns), (stronger, taken)) in
        [(&ignore, &label), (&keep, &label), (&keep, &group), (&keep, &ignore)]
    {
        warnings.extend(columns.iter().filter(|column| taken.contains(column)).map(|&column| {
            let title = names.title(column);
            Diagnostic::warning(format!(
                "{weaker} has no effect on {title}, which {stronger} names too"
            ))
        }));
    }
    warnings
}

/// The same, and the flags that a model overrules: it takes the columns `features`, and no others.
pub(super) fn overruled(
    dialect: &Dialect,
    features: &[usize],
    expected: &InputSchema,
    options: &ReadOptions,
) -> Vec<Diagnostic> {
    let sparse = matches!(dialect.format, Format::Sparse { .. });
    let widened = Names::unnamed(features.last().map_or(1, |last| last + 1));
    let names = if sparse { &widened } else { &dialect.names };
    let mut warnings = clashes(names, sparse, !expected.has_labels(), options);
    let is_column = |word: &&str| Naming::parse(word).is_none() || names.find(word).is_some();
    let label = options.label.as_deref().filter(is_column).filter(|_| !sparse);
    let group = options.group.as_deref().filter(is_column);
    let named = (label.map(|word| ("--label", word)).into_iter())
        .chain(group.map(|word| ("--group", word)))
        .chain(names.split_lists(&options.ignore).map(|word| ("--ignore", word)))
        .chain(names.split_lists(&options.keep).map(|word| ("--keep", word)));
    for (flag, word) in named {
        let problem = match names.find(word).map(|c| (names.title(c), features.contains(&c))) {
            None => format!("{} has no effect on a file with no such column", quoted(word)),
            Some((title, false)) if flag == "--keep" => {
                format!("has no effect on {title}, which the model does not take")
            }
            Some((title, true)) if flag != "--keep" => {
                format!("names {title}, which the model takes as a feature all the same")
            }
            Some(_) => continue,
        };
        warnings.push(Diagnostic::warning(format!("{flag} {problem}")));
    }
    warnings
}

fn column(names: &Names, wanted: &Option<String>) -> Option<usize> {
    names.find(wanted.as_ref()?)
}
