//! Reading for training: all the rows as one chunk, and then a [`Dataset`].

mod cut;
mod files;
mod labels;
mod only;
mod survey;
mod window;

use std::path::PathBuf;

use super::{Array, ReadOptions};
use crate::data::{DataError, Dataset, Remarks, Result, Schema, Survey, Target};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::source::{ExportSet, Source, form, list};
use crate::read::times::signal::Signal;
use crate::read::wav::Hearing;
use crate::settings::TaskKind;
use cut::Cut;
pub(crate) use survey::Inspector;
use window::Probe;

/// A dataset, and all that the user should know of how it was read.
type Loaded = (Dataset, Vec<Diagnostic>);

/// Reads labelled rows from files and folders; the path `-` is standard input. Rows stay rows unless the
/// options or the files' form ask for windows: [`Params::read`](crate::Params::read) chooses one.
pub fn read_files(paths: &[PathBuf], options: &ReadOptions) -> Result<Loaded> {
    read_with(paths, options, None, None)
}

/// With a `probe`, rows that are consecutive samples may get a window.
pub(crate) fn read_with(
    paths: &[PathBuf],
    options: &ReadOptions,
    probe: Option<Probe>,
    inspector: Option<Inspector>,
) -> Result<Loaded> {
    let mut remarks = Remarks::default();
    let sources = list(paths, &options.files, ExportSet::Training, &mut remarks)?;
    let options = &form::with_stated_task(&sources, options)?;
    let (windowed, notice) = form::windowed(&sources, options)?.unzip();
    let options = windowed.as_ref().unwrap_or(options);
    match inspector {
        // Whoever only checks sound looks at its samples, and labels them as their files count them.
        Some(inspect) if options.hearing.is_some() && options.may_lack_labels => {
            let mut plain = ReadOptions { hearing: Some(Hearing::default()), ..options.clone() };
            (plain.windows.window, plain.windows.rate) = (None, None);
            let mut was_shown = false;
            let show = &mut |survey: Survey| {
                was_shown = inspect(survey).is_ok();
                Err(DataError::new("only the samples were wanted", ""))
            };
            let shown = read_sources(&sources, &plain, Remarks::default(), None, None, Some(show));
            if was_shown {
                read_sources(&sources, options, remarks, notice, probe, None)
            } else {
                shown
            }
        }
        inspector => read_sources(&sources, options, remarks, notice, probe, inspector),
    }
}

fn read_sources(
    sources: &[Source],
    options: &ReadOptions,
    remarks: Remarks,
    notice: Option<Diagnostic>,
    probe: Option<Probe>,
    inspector: Option<Inspector>,
) -> Result<Loaded> {
    let mut joined = JoinedFiles::new(sources, options, remarks);
    for source in sources {
        joined.add(source, source.open()?)?;
    }
    let unlabelled = ReadOptions { task: TaskKind::Anomaly, ..options.clone() };
    let no_labels = options.may_lack_labels.then(|| joined.do_without_labels(&unlabelled));
    files::finish(joined, notice.into_iter().chain(no_labels.flatten()).collect(), probe, inspector)
}

/// Reads labelled rows from the contents of one file, which messages call `name`.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let sources = [Source::named(name)];
    let mut joined = JoinedFiles::new(&sources, options, Remarks::default());
    joined.add(&sources[0], Box::new(bytes))?;
    files::finish(joined, Vec::new(), None, None)
}

impl Array {
    /// Reads it for training. Of the options, only the task and the windows apply.
    pub fn read(self, options: &ReadOptions) -> Result<Loaded> {
        self.read_with(options, None)
    }

    pub(crate) fn read_with(
        self,
        options: &ReadOptions,
        inspector: Option<Inspector>,
    ) -> Result<Loaded> {
        let (rows, task, wanted) = (self.rows()?, options.task, &options.windows);
        let target = match (task, &self.classes, &self.targets) {
            (TaskKind::Anomaly, ..) => Target::Normal { rows },
            (TaskKind::Regression, _, Some(targets)) => Target::Values(self.each_row(targets)),
            (_, Some(classes), _) if task.has_classes() => Target::of_words(self.words(classes))?,
            _ => return Err(DataError::new("there are no labels", "give one for each case")),
        };
        // The columns of the file that it stands for.
        let (columns, has_label) = (self.columns, task != TaskKind::Anomaly);
        let unlabelled = columns + usize::from(self.groups.is_some());
        let (width, label) = (unlabelled + usize::from(has_label), has_label.then_some(unlabelled));
        let mut schema = Schema::new(&self.names, width, &Vec::from_iter(0..columns), label);
        schema.rate = wanted.rate.map(|rate| rate as f32);

        let (capture, chunk) = (self.capture, self.into_chunk(target));
        if chunk.groups.as_ref().is_some_and(|groups| groups.names.len() < 2) {
            let remedy = "give several, such as the people or the recordings, or none";
            return Err(DataError::new("there is only one group", remedy));
        }
        let length = wanted.window.or(capture).filter(|&rows| rows > 1 && task != TaskKind::Events);
        let hop = |length: usize| wanted.hop.or(capture).unwrap_or(length.div_ceil(2));
        let (mut remarks, mut notices) = (Remarks::default(), Vec::new());
        let cut = Cut::new(options, columns, length.map(|length| [length, hop(length)]))?;
        let cut = Cut { rate: wanted.rate, has_sure_breaks: true, ..cut };
        if let Some(inspect) = inspector {
            chunk.check()?;
            let survey = survey::of(&chunk, schema.names.clone(), &[], options, Vec::new())?;
            notices.extend(inspect(Survey { are_samples: cut.makes_windows(), ..survey })?);
        }
        // A program that gives rows expects an answer for each, so no window is chosen for it.
        let is_open = wanted.window.is_none() && !cut.makes_windows();
        let signal = is_open.then(|| Signal::find(&chunk, &schema.names, wanted.rate)).flatten();
        notices.extend(signal.filter(|signal| signal.is_sure).map(|Signal { window, .. }| {
            Diagnostic::warning(message!(
                "the rows look like consecutive samples of a signal, and a model of single samples can look far \
                 better in validation than it is; if they are, pass {}, or {} if not",
                Setting::WINDOW.set_to(window),
                Setting::WINDOW.set_to(1)
            ))
        }));
        let data = cut.dataset(chunk, &schema.names, &mut remarks, &mut notices)?;
        Ok((Dataset { schema, ..data }, remarks.notices().chain(notices).collect()))
    }
}
