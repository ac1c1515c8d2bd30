//! The label and the group of each row of the training files.

use super::LabelSource;
use super::guess::{LabelKind, MANY_CODES, not_classes};
use super::paths::PathPart;
use crate::data::chunk::NamedGroups;
use crate::data::words::Words;
use crate::data::{DataError, Target, classes};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::options::ReadOptions;
use crate::read::sheet::Sheet;
use crate::read::sheet::names::Names;
use crate::read::source::Source;
use crate::read::source::patterns::groups_of_paths;
use crate::settings::TaskKind;

/// More different numbers than this are classes only if each is repeated often enough.
const FEW_NUMBERS: usize = 20;

pub(crate) struct Labeller<'a> {
    pub sheet: &'a Sheet,
    pub names: &'a Names,
    pub sources: &'a [Source],
    pub options: &'a ReadOptions,
}

impl Labeller<'_> {
    /// Each row's word, given each file's.
    fn path_words<'w>(&self, of_files: impl Iterator<Item = &'w str>) -> Words {
        let mut words = Words::up_to(usize::MAX);
        let codes: Vec<u32> = of_files.map(|word| words.code(word)).collect();
        words.codes.extend((0..self.sheet.rows).map(|row| codes[self.sheet.origins.locate(row).0]));
        words
    }

    pub fn target(
        &self,
        label: LabelSource,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Target, DataError> {
        let Self { sheet, names, options, .. } = *self;
        if options.task == TaskKind::Anomaly {
            notices.extend(self.all_normal(label));
            return Ok(Target::Normal { rows: self.sheet.rows });
        }
        let from_paths;
        let words = match label {
            LabelSource::Column(column) if options.task == TaskKind::Regression => {
                sheet.require_numbers(
                    column,
                    names,
                    message!(
                        "regression needs a number here; fix the cell or check {}",
                        Setting::LABEL
                    ),
                )?;
                return Ok(Target::Values(sheet.column(column).collect()));
            }
            LabelSource::Column(column) => {
                let words =
                    sheet.columns[column].words.as_ref().filter(|words| !words.overflowed());
                let words = words.ok_or_else(|| not_classes(sheet, names, column))?;
                let count = words.spellings.len();
                if count > FEW_NUMBERS && LabelKind::of(sheet, column) == LabelKind::Other {
                    return Err(not_classes(sheet, names, column));
                } else if count > MANY_CODES && !sheet.is_text(column) {
                    let title = names.title(column);
                    notices.push(Diagnostic::note(message!(
                        "{title} has {count} different numbers, each taken as a class; \
                         if they are a quantity, pass {}",
                        TaskKind::Regression
                    )));
                }
                words
            }
            LabelSource::Path(path_part) => {
                let guessed = self.guessed_part(label);
                notices.extend(
                    guessed
                        .and_then(|part| part.repeats_warning(self.sources))
                        .map(Diagnostic::warning),
                );
                from_paths =
                    self.path_words(self.sources.iter().map(|source| path_part.class(source)));
                &from_paths
            }
        };
        if options.task == TaskKind::Regression {
            let value = |name: &String| {
                classes::number(name).ok_or_else(|| {
                    let remedy = message!(
                        "name the target column with {}, or its part of the paths with {}",
                        Setting::LABEL,
                        Setting::LABEL_FROM
                    );
                    DataError::new(format!("the name {} is not a number", quoted(name)), remedy)
                })
            };
            let values: Vec<f64> = words.spellings.iter().map(value).collect::<Result<_, _>>()?;
            return Ok(Target::Values(
                words.codes.iter().map(|code| values[code as usize] as f32).collect(),
            ));
        }
        let (names, labels) =
            classes::assign(&words.spellings, &words.codes, options.files.case_sensitive, notices)?;
        Ok(Target::Classes { names, labels })
    }

    /// The part of the paths that was taken for the class, unless the user said so.
    pub fn guessed_part(&self, label: LabelSource) -> Option<PathPart> {
        let LabelSource::Path(part) = label else { return None };
        let is_stated = self.options.files.label.is_some() || part == PathPart::Stated;
        (!is_stated && self.options.task.has_classes()).then_some(part)
    }

    /// What to say of labels that training on normal data passes over.
    fn all_normal(&self, label: LabelSource) -> Option<Diagnostic> {
        let is_normal =
            |source: &&Source| classes::key(PathPart::File.class(source), false) == "normal";
        match label {
            LabelSource::Column(column) => Some(Diagnostic::note(format!(
                "left out {}: every row is taken as normal, whatever its label",
                self.names.title(column)
            ))),
            LabelSource::Path(_) => {
                self.sources.iter().find(is_normal)?;
                let other = self.sources.iter().find(|source| !is_normal(source))?;
                Some(Diagnostic::note(format!("every file is taken as normal, {} too", other.name)))
            }
        }
    }

    pub fn groups(&self, group: Option<LabelSource>) -> Result<Option<NamedGroups>, DataError> {
        let (words, setting) = match (groups_of_paths(&self.options.files, self.sources)?, group) {
            (Some(names), _) => {
                (Some(self.path_words(names.iter().map(String::as_str))), Setting::GROUP_FROM)
            }
            (_, Some(LabelSource::Path(part))) => (
                Some(self.path_words(self.sources.iter().map(|source| part.group(source)))),
                Setting::GROUP,
            ),
            (_, Some(LabelSource::Column(column))) => {
                (self.sheet.columns[column].words.clone(), Setting::GROUP)
            }
            (None, None) => return Ok(None),
        };
        let remedy = "name a column or a part of the paths with several values, such as the subject or the recording";
        let words = words.filter(|words| words.spellings.len() > 1);
        words
            .map(|words| Some(words.into()))
            .ok_or_else(|| DataError::new(message!("{} makes only one group", setting), remedy))
    }
}
