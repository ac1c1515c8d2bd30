//! The label and the group of each row of the training files.

use crate::data::{DataError, NamedGroups, Result, Target, Words, classes};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::labels::guess::{LabelKind, MANY_CODES, not_classes};
use crate::read::labels::{LabelSource, PathPart};
use crate::read::source::{Source, groups_of_paths};
use crate::settings::TaskKind;

/// More different numbers than this are classes only if each is repeated often enough.
const FEW_NUMBERS: usize = 20;

impl JoinedFiles<'_> {
    /// Each row's word, given each file's.
    fn path_words<'w>(&self, of_files: impl Iterator<Item = &'w str>) -> Words {
        let mut words = Words::up_to(usize::MAX);
        let codes: Vec<u32> = of_files.map(|word| words.code(word)).collect();
        words.codes.extend((0..self.sheet.rows).map(|row| codes[self.sheet.origins.locate(row).0]));
        words
    }

    pub fn target(&self, label: LabelSource, notices: &mut Vec<Diagnostic>) -> Result<Target> {
        let Self { sheet, names, options, sources, .. } = self;
        if options.task == TaskKind::Anomaly {
            notices.extend(self.all_normal(label).map(Diagnostic::note));
            return Ok(Target::Normal { rows: sheet.rows });
        }
        let words = match label {
            LabelSource::Column(column) if options.task == TaskKind::Regression => {
                let need = "regression needs a number here";
                let remedy = message!("{need}; fix the cell or check {}", Setting::LABEL);
                sheet.require_numbers(column, names, remedy)?;
                return Ok(Target::Values(sheet.column(column).collect()));
            }
            LabelSource::Column(column) => {
                let words = sheet.words(column).filter(|words| !words.overflowed());
                let words = words.ok_or_else(|| not_classes(sheet, names, column))?;
                let count = words.spellings.len();
                if count > FEW_NUMBERS && LabelKind::of(sheet, column) == LabelKind::Other {
                    return Err(not_classes(sheet, names, column));
                } else if count > MANY_CODES && !sheet.is_text(column) {
                    let has = format!("{} has {count} different numbers", names.title(column));
                    let hint = message!("if they are a quantity, pass {}", TaskKind::Regression);
                    let note = message!("{has}, each taken as a class; {}", hint);
                    notices.push(Diagnostic::note(note));
                }
                words
            }
            LabelSource::Path(part) => {
                let repeats = self.guessed_part(label).and_then(|_| part.repeats_warning(sources));
                notices.extend(repeats.map(Diagnostic::warning));
                &self.path_words(sources.iter().map(|source| part.class(source)))
            }
        };
        if options.task != TaskKind::Regression {
            return classes::assign(words, options.files.case_sensitive, notices);
        }
        let paths = message!("its part of the paths with {}", Setting::LABEL_FROM);
        let remedy = message!("name the target column with {}, or {}", Setting::LABEL, paths);
        let value = |name: &String| {
            let cause = || format!("the name {} is not a number", quoted(name));
            let number = classes::number(name).map(|number| number as f32);
            number.ok_or_else(|| DataError::new(cause(), remedy.clone()))
        };
        let values: Vec<f32> = words.spellings.iter().map(value).collect::<Result<_>>()?;
        Ok(Target::Values(words.codes.look_up(&values)))
    }

    /// The part of the paths that was taken for the class, unless the user said so.
    pub fn guessed_part(&self, label: LabelSource) -> Option<PathPart> {
        let LabelSource::Path(part) = label else { return None };
        let is_stated = self.options.files.label.is_some() || part == PathPart::Stated;
        (!is_stated && self.options.task.has_classes()).then_some(part)
    }

    /// What to say of labels that training on normal data passes over.
    fn all_normal(&self, label: LabelSource) -> Option<String> {
        if let LabelSource::Column(column) = label {
            let why = "every row is taken as normal, whatever its label";
            return Some(format!("left out {}: {why}", self.names.title(column)));
        }
        let is_normal = |source: &&Source| classes::key(&source.stem, false) == "normal";
        self.sources.iter().find(is_normal)?;
        let other = self.sources.iter().find(|source| !is_normal(source))?;
        Some(format!("every file is taken as normal, {} too", other.name))
    }

    pub fn groups(&self) -> Result<Option<NamedGroups>> {
        let captured = groups_of_paths(&self.options.files, self.sources)?;
        let setting = if captured.is_some() { Setting::GROUP_FROM } else { Setting::GROUP };
        let words = match (captured, self.group()?) {
            (Some(names), _) => Some(self.path_words(names.iter().map(String::as_str))),
            (_, Some(LabelSource::Path(part))) => {
                Some(self.path_words(self.sources.iter().map(|source| part.group(source))))
            }
            (_, Some(LabelSource::Column(column))) => self.sheet.words(column).cloned(),
            (None, None) => return Ok(None),
        };
        let Some(words) = words.filter(|words| words.spellings.len() > 1) else {
            let remedy = "name a column or a part of the paths with several values, such as the \
                          subject or the recording";
            return Err(DataError::new(message!("{} makes only one group", setting), remedy));
        };
        Ok(Some(words.into()))
    }
}
