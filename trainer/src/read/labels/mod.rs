//! Where the labels and the groups are, and what they say.

pub(crate) mod class_index;
pub(crate) mod groups;
pub(crate) mod guess;
pub(crate) mod paths;
pub(crate) mod target;

use self::paths::PathPart;
use crate::data::DataError;
use crate::diagnostic::Setting;
use crate::read::options::ReadOptions;

use crate::read::sheet::names::Names;
use crate::read::source::Source;

/// Where a row's label, or its group, is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LabelSource {
    Column(usize),
    Path(PathPart),
}

impl LabelSource {
    /// What a `setting` names. A column that is called `file` or `folder` goes before the path.
    pub fn named(names: &Names, setting: Setting, wanted: &str) -> Result<Self, DataError> {
        match PathPart::parse(wanted) {
            Some(part) if names.find(wanted).is_none() => Ok(Self::Path(part)),
            _ => names.require(setting, wanted).map(Self::Column),
        }
    }
}

/// The label that a flag, a list of the files or a column's name settles before any row is read.
pub(crate) fn stated_label(
    names: &Names,
    options: &ReadOptions,
    source: &Source,
) -> Result<Option<LabelSource>, DataError> {
    let Some(wanted) = &options.files.label else {
        if source.class.is_some() {
            return Ok(Some(LabelSource::Path(PathPart::Stated)));
        }
        let mut taken = names.find_all(&options.files.ignore);
        taken.extend(names.find_all(&options.files.keep));
        taken.extend(options.files.group.iter().filter_map(|group| names.find(group)));
        return Ok(names
            .labels()
            .into_iter()
            .find(|c| !taken.contains(c))
            .map(LabelSource::Column));
    };
    LabelSource::named(names, Setting::LABEL, wanted).map(Some)
}
