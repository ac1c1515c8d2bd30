//! Where the labels and the groups are, and what they say.

mod class_index;
pub(crate) mod groups;
pub(crate) mod guess;
mod paths;

pub(crate) use class_index::ClassIndex;
pub(crate) use paths::PathPart;

use super::ReadOptions;
use crate::data::Result;
use crate::diagnostic::Setting;
use crate::read::sheet::Names;
use crate::read::source::Source;

/// Where a row's label, or its group, is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LabelSource {
    Column(usize),
    Path(PathPart),
}

impl LabelSource {
    /// What a `setting` names. A column that is called `file` or `folder` goes before the path.
    pub fn named(names: &Names, setting: Setting, wanted: &str) -> Result<Self> {
        match PathPart::parse(wanted) {
            Some(part) if names.find(wanted).is_none() => Ok(Self::Path(part)),
            _ => names.require(setting, wanted).map(Self::Column),
        }
    }

    pub fn column(self) -> Option<usize> {
        if let Self::Column(column) = self { Some(column) } else { None }
    }
}

/// The label that a flag, a list of the files or a column's name settles before any row is read.
pub(crate) fn stated_label(
    names: &Names,
    options: &ReadOptions,
    source: &Source,
) -> Result<Option<LabelSource>> {
    let files = &options.files;
    if let Some(wanted) = &files.label {
        return LabelSource::named(names, Setting::LABEL, wanted).map(Some);
    } else if source.class.is_some() {
        return Ok(Some(LabelSource::Path(PathPart::Stated)));
    }
    let mut taken = [names.find_all(&files.ignore), names.find_all(&files.keep)].concat();
    taken.extend(names.find_optional(&files.group));
    Ok(names.labels().into_iter().find(|c| !taken.contains(c)).map(LabelSource::Column))
}
