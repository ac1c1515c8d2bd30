//! Warnings about flags for reading that contradict each other, or that a file leaves without effect.

use crate::diagnostic::text::quoted;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::labels::paths::PathPart;
use crate::read::options::ReadOptions;
use crate::read::sheet::names::Names;
use crate::read::table::dialect::{Dialect, Format};
use crate::settings::TaskKind;

/// For any table with these columns.
pub(crate) fn clashes(names: &Names, sparse: bool, options: &ReadOptions) -> Vec<Diagnostic> {
    let files = &options.files;
    let other_label = files.label.as_ref().is_some_and(|label| names.find(label) != Some(0));
    let regression = TaskKind::Regression;
    let idle = [
        (
            sparse && other_label,
            Setting::LABEL,
            message!("on a LIBSVM file, whose label comes first"),
        ),
        (sparse && files.header, Setting::HEADER, message!("on a LIBSVM file, which has none")),
        (
            options.task == regression && files.case_sensitive,
            Setting::CASE_SENSITIVE,
            message!("with {}", regression),
        ),
    ];
    let mut warnings: Vec<Diagnostic> = idle
        .into_iter()
        .filter(|(is_idle, ..)| *is_idle)
        .map(|(_, setting, reason)| {
            Diagnostic::warning(message!("{} has no effect {}", setting, reason))
        })
        .collect();

    let label = (
        Setting::LABEL,
        column(names, &options.files.label).filter(|_| !sparse).into_iter().collect(),
    );
    let group = (Setting::GROUP, column(names, &options.files.group).into_iter().collect());
    let ignore = (Setting::IGNORE, names.find_all(&options.files.ignore));
    let keep = (Setting::KEEP, names.find_all(&options.files.keep));
    for ((weaker, columns), (stronger, taken)) in
        [(&ignore, &label), (&keep, &label), (&keep, &group), (&keep, &ignore)]
    {
        warnings.extend(columns.iter().filter(|column| taken.contains(column)).map(|&column| {
            let title = names.title(column);
            Diagnostic::warning(message!(
                "{} has no effect on {title}, which {} names too",
                weaker,
                stronger
            ))
        }));
    }
    warnings
}

/// The [`clashes`], and the flags that a model overrules: it takes the columns `features`, and no others.
pub(crate) fn overruled(
    dialect: &Dialect,
    features: &[usize],

    options: &ReadOptions,
) -> Vec<Diagnostic> {
    let sparse = matches!(dialect.format, Format::Sparse { .. });
    let widened = Names::unnamed(features.last().map_or(1, |last| last + 1));
    let names = if sparse { &widened } else { &dialect.names };
    let mut warnings = clashes(names, sparse, options);
    let is_column = |word: &&str| PathPart::parse(word).is_none() || names.find(word).is_some();
    let label = options.files.label.as_deref().filter(is_column).filter(|_| !sparse);
    let group = options.files.group.as_deref().filter(is_column);
    let named = (label.map(|word| (Setting::LABEL, word)).into_iter())
        .chain(group.map(|word| (Setting::GROUP, word)))
        .chain(names.split_lists(&options.files.ignore).map(|word| (Setting::IGNORE, word)))
        .chain(names.split_lists(&options.files.keep).map(|word| (Setting::KEEP, word)));
    for (setting, word) in named {
        let problem = match names.find(word).map(|c| (names.title(c), features.contains(&c))) {
            None => format!("{} has no effect on a file with no such column", quoted(word)),
            Some((title, false)) if setting == Setting::KEEP => {
                format!("has no effect on {title}, which the model does not take")
            }
            Some((title, true)) if setting != Setting::KEEP => {
                format!("names {title}, which the model takes as a feature all the same")
            }
            Some(_) => continue,
        };
        warnings.push(Diagnostic::warning(message!("{} {problem}", setting)));
    }
    warnings
}

fn column(names: &Names, wanted: &Option<String>) -> Option<usize> {
    names.find(wanted.as_ref()?)
}
