//! Reading for training: all the rows as one chunk, and then a [`Dataset`].

mod files;
mod labels;
mod survey;
mod window;

use std::path::PathBuf;

use super::{Array, ReadOptions};
use crate::data::{
    Chunk, DataError, Dataset, Framing, Remarks, Result, Schema, Survey, Target, glitches, missing,
};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::source::{ExportSet, Source, form, list};
use crate::read::times::captures;
use crate::read::times::signal::Signal;
use crate::settings::TaskKind;
use crate::windows;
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
    let mut joined = JoinedFiles::new(&sources, windowed.as_ref().unwrap_or(options), remarks);
    for source in &sources {
        joined.add(source, source.open()?)?;
    }
    let unlabelled = ReadOptions { task: TaskKind::Anomaly, ..joined.options.clone() };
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

/// How a chunk becomes the rows that training learns from.
#[derive(Clone, Copy)]
struct Cut<'a> {
    options: &'a ReadOptions,
    /// `None` for a table, and for events, whose window depends on them.
    framing: Option<Framing>,
    /// Whether the chunk's breaks are known to end captures, and are not just blank lines.
    has_sure_breaks: bool,
}

impl Cut<'_> {
    fn makes_windows(&self) -> bool {
        self.framing.is_some() || self.options.task == TaskKind::Events
    }

    fn dataset(
        self,
        mut chunk: Chunk,
        remarks: &mut Remarks,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Dataset> {
        const SPARSE_ROWS: &str = "rows left out, as most of their readings are missing";
        chunk.check()?;
        if !self.options.keep_glitches {
            let usual = if self.makes_windows() { glitches::USUAL_SPAN } else { 1 };
            glitches::remove(&mut chunk, self.framing.map_or(usual, |of| of.length), remarks);
        }
        if !self.makes_windows() {
            chunk.retain(
                |chunk, row| !missing::is_mostly_missing(chunk.row(row)),
                SPARSE_ROWS,
                remarks,
            );
            return Dataset::table(chunk).map(Dataset::grouped_by_file);
        }
        if let Some(framing) = self.framing.filter(|_| !self.has_sure_breaks) {
            captures::drop_stray_breaks(&mut chunk, framing.length, remarks);
        }
        missing::mend_signal(&mut chunk, remarks);
        chunk.check()?;
        let Some(framing) = self.framing else {
            if self.options.windows.no_captures {
                chunk.breaks.clear();
            }
            return windows::events::cut(chunk, &self.options.windows, notices);
        };
        windows::training::cut(chunk, framing, remarks)
    }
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
        let framing = length.map(|length| Framing::new(length, hop(length), columns));
        let framing = framing.transpose()?;
        let (mut remarks, mut notices) = (Remarks::default(), Vec::new());
        let cut = Cut { options, framing, has_sure_breaks: true };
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
        let data = Dataset { schema, ..cut.dataset(chunk, &mut remarks, &mut notices)? };
        Ok((data, remarks.notices().chain(notices).collect()))
    }
}
