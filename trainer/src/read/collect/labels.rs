//! The label and the group of each row of the training files.

use crate::data::health::{flags_as_words, is_healthy};
use crate::data::{DataError, NamedGroups, Result, Target, UNLABELLED, Words, classes};
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::labels::guess::{LabelKind, MANY_CODES, not_classes};
use crate::read::labels::{LabelSource, PathPart};
use crate::read::source::groups_of_paths;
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
            return self.normal_rows(label, notices);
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
                let is_stated = options.files.label.is_some() || part == PathPart::Stated;
                if !is_stated && options.task.has_classes() {
                    part.require_sure(sources)?;
                }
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

    /// The rows that an anomaly model may learn have class 0, and the others none.
    fn normal_rows(&self, label: LabelSource, notices: &mut Vec<Diagnostic>) -> Result<Target> {
        let (sources, named) = (self.sources, self.options.windows.background.as_deref());
        let health = |word: &str| match named {
            Some(named) => Some(classes::key(word, false) == classes::key(named, false)),
            None => is_healthy(word),
        };
        let kept = label.column().and_then(|column| self.sheet.words(column));
        let mut words = kept.filter(|words| !words.overflowed()).cloned();
        if let Some((words, column)) = words.as_mut().zip(label.column())
            && named.is_none()
            && self.names.health_flags().contains(&column)
        {
            words.spellings = flags_as_words(&self.names.all()[column], &words.spellings)?;
        }
        let of_paths = [PathPart::Stated, PathPart::Folder]
            .map(|part| self.path_words(sources.iter().map(|source| part.class(source))));
        // The folder speaks where the files' names only tell states or days apart.
        let speaks = |words: &&Words| {
            let said = Vec::from_iter(words.spellings.iter().map(|word| health(word)));
            said.contains(&Some(true)) || named.is_none() && said.contains(&Some(false))
        };
        let of_paths = of_paths.iter().filter(|words| words.spellings.len() > 1).find(speaks);
        let Some(words) = words.as_ref().or(of_paths) else {
            return Ok(Target::Normal { rows: self.sheet.rows });
        };
        let present = || words.spellings.iter().filter(|word| !classes::is_absent(word, false));
        let names = |all: Vec<&String>| listed(all.into_iter().map(|word| quoted(word)), 6);
        let has_normal = present().any(|word| health(word) == Some(true));
        let is_learnt =
            |word: &String| health(word).unwrap_or(!has_normal || classes::is_absent(word, false));
        let (learnt, others): (Vec<_>, Vec<_>) = present().partition(|word| is_learnt(word));
        if learnt.is_empty() && !others.is_empty() || !speaks(&words) && learnt.len() > 1 {
            let cause = format!("it is unclear which of {} is normal", names(present().collect()));
            let ignore = Setting::IGNORE.set_to(self.names.argument(label.column().unwrap_or(0)));
            let name = message!("name that label with {}", Setting::BACKGROUND);
            return Err(DataError::new(cause, message!("{}, or pass {} if all are", name, ignore)));
        } else if !others.is_empty() {
            let (learnt, others) = (names(learnt), names(others));
            notices.push(Diagnostic::note(format!("learnt {learnt} as normal, and not {others}")));
        }
        let class = |word| if is_learnt(word) { 0 } else { UNLABELLED };
        Ok(Target::of_indexes(
            words.codes.look_up(&Vec::from_iter(words.spellings.iter().map(class))),
        ))
    }

    /// The groups that a flag names.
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
