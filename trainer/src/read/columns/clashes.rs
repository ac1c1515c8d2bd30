//! Warnings about flags for reading that contradict each other, or that a file leaves without effect.

use crate::diagnostic::text::quoted;
use crate::diagnostic::{Diagnostic, Message, Setting, message};
use crate::read::ReadOptions;
use crate::read::labels::PathPart;
use crate::read::sheet::Names;
use crate::read::table::Dialect;
use crate::settings::TaskKind;

/// For any table with these columns.
pub(crate) fn clashes(names: &Names, sparse: bool, options: &ReadOptions) -> Vec<Diagnostic> {
    let (files, mut warnings) = (&options.files, Vec::new());
    let mut no_effect = |setting: Setting, reason: Message| {
        warnings.push(Diagnostic::warning(message!("{} has no effect {}", setting, reason)));
    };
    let label = names.find_optional(&files.label);
    if sparse && files.label.is_some() && label != Some(0) {
        no_effect(Setting::LABEL, "on a LIBSVM file, whose label comes first".into());
    }
    if sparse && files.header {
        no_effect(Setting::HEADER, "on a LIBSVM file, which has none".into());
    }
    if options.task == TaskKind::Regression && files.case_sensitive {
        no_effect(Setting::CASE_SENSITIVE, message!("with {}", options.task));
    }

    let label = (Setting::LABEL, Vec::from_iter(label.filter(|_| !sparse)));
    let group = (Setting::GROUP, Vec::from_iter(names.find_optional(&files.group)));
    let ignore = (Setting::IGNORE, names.find_all(&files.ignore));
    let keep = (Setting::KEEP, names.find_all(&files.keep));
    let pairs = [(&ignore, &label), (&keep, &label), (&keep, &group), (&keep, &ignore)];
    for ((weaker, columns), (stronger, taken)) in pairs {
        for &column in columns.iter().filter(|column| taken.contains(column)) {
            let title = names.title(column);
            no_effect(*weaker, message!("on {title}, which {} names too", stronger));
        }
    }
    warnings
}

/// The [`clashes`], and the flags that a model overrules: it takes the columns `features`, and no others.
pub fn overruled(dialect: &Dialect, features: &[usize], options: &ReadOptions) -> Vec<Diagnostic> {
    let sparse = dialect.format.is_sparse();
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
