//! Reading for training: all the rows as one chunk, and then a [`Dataset`].

mod files;
mod labels;

use std::path::PathBuf;

use super::{Array, ReadOptions};
use crate::data::{Chunk, DataError, Dataset, Framing, Remarks, Result, Schema, Target, missing};
use crate::diagnostic::Diagnostic;
use crate::read::columns::joined::JoinedFiles;
use crate::read::source::{ExportSet, Source, form, list};
use crate::read::times::{captures, signal};
use crate::settings::TaskKind;
use crate::windows;

/// A dataset, and all that the user should know of how it was read.
type Loaded = (Dataset, Vec<Diagnostic>);

/// Reads labelled rows from files and folders; the path `-` is standard input.
pub fn read_files(paths: &[PathBuf], options: &ReadOptions) -> Result<Loaded> {
    let mut remarks = Remarks::default();
    let sources = list(paths, &options.files, ExportSet::Training, &mut remarks)?;
    let (windowed, notice) = form::windowed(&sources, options)?.unzip();
    let mut joined = JoinedFiles::new(&sources, windowed.as_ref().unwrap_or(options), remarks);
    for source in &sources {
        joined.add(source, source.open()?)?;
    }
    files::finish(joined, Vec::from_iter(notice))
}

/// Reads labelled rows from the contents of one file, which messages call `name`.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Loaded> {
    let sources = [Source::named(name)];
    let mut joined = JoinedFiles::new(&sources, options, Remarks::default());
    joined.add(&sources[0], Box::new(bytes))?;
    files::finish(joined, Vec::new())
}

/// How a chunk becomes the rows that training learns from.
struct Cut<'a> {
    options: &'a ReadOptions,
    /// `None` for a table, and for events, whose window depends on them.
    framing: Option<Framing>,
    /// Whether the chunk's breaks are known to end captures, and are not just blank lines.
    has_sure_breaks: bool,
    /// The rows that follow some that were left out.
    skips: Vec<usize>,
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
        if !self.makes_windows() {
            return Dataset::table(chunk);
        }
        let channels = chunk.channels;
        for rows in chunk.files() {
            let samples = &mut chunk.values[rows.start * channels..rows.end * channels];
            let held = missing::hold(samples, &mut vec![f32::NAN; channels]);
            remarks.add(missing::HELD, held, || chunk.origins.get(rows.start).0);
        }
        chunk.check()?;
        let Some(framing) = self.framing else {
            if self.options.windows.no_captures {
                chunk.breaks.clear();
            }
            return windows::events::cut(chunk, &self.options.windows, notices);
        };
        if !self.has_sure_breaks {
            captures::drop_stray_breaks(&mut chunk, framing.length, remarks);
        }
        chunk.breaks.extend(self.skips);
        windows::training::cut(chunk, framing, remarks)
    }
}

impl Array {
    /// Reads it for training. Of the options, only the task and the windows apply.
    pub fn read(self, options: &ReadOptions) -> Result<Loaded> {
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
        let length = wanted.window.or(capture).filter(|_| task != TaskKind::Events);
        let hop = |length: usize| wanted.hop.or(capture).unwrap_or(length.div_ceil(2));
        let framing = length.map(|length| Framing::new(length, hop(length), columns));
        let framing = framing.transpose()?;
        let (mut remarks, mut notices) = (Remarks::default(), Vec::new());
        let cut = Cut { options, framing, has_sure_breaks: true, skips: Vec::new() };
        let data = Dataset { schema, ..cut.dataset(chunk, &mut remarks, &mut notices)? };
        notices.extend(signal::warning(&data, wanted.rate));
        Ok((data, remarks.notices().chain(notices).collect()))
    }
}
