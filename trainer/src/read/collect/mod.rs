//! Reading for training: all the rows as one chunk, and then a [`Dataset`].

mod array;
mod files;

use std::path::PathBuf;

use crate::data::chunk::Chunk;
use crate::data::error::Remarks;
use crate::data::{DataError, Dataset, Framing, missing};
use crate::diagnostic::Diagnostic;
use crate::read::columns::joined::JoinedFiles;
use crate::read::options::ReadOptions;
use crate::read::source::list::{ExportSet, list};
use crate::read::source::{Source, form};
use crate::read::times::captures;
use crate::settings::TaskKind;
use crate::windows;

/// Reads labelled rows from files and folders; the path `-` is standard input.
pub fn read_files(
    paths: &[PathBuf],
    options: &ReadOptions,
) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
    let mut remarks = Remarks::default();
    let sources = list(paths, &options.files, ExportSet::Training, &mut remarks)?;
    let (windowed, notice) = form::windowed(&sources, options)?.unzip();
    let mut joined = JoinedFiles::new(&sources, windowed.as_ref().unwrap_or(options), remarks);
    joined.notices.extend(notice);
    for (file, source) in sources.iter().enumerate() {
        joined.add(file, source.open()?)?;
    }
    files::finish(joined)
}

/// Reads labelled rows from the contents of one file, which messages call `name`.
///
/// ```
/// use tinytwin::ReadOptions;
/// use tinytwin::read_bytes;
/// let text = "rms;peak;state\n0,5;1,25;idle\n2,5;7;running\n";
/// let (data, _notices) = read_bytes("pump.csv", text.as_bytes(), &ReadOptions::default())?;
/// assert_eq!(data.row(0), [0.5, 1.25]);
/// # Ok::<(), tinytwin::DataError>(())
/// ```
pub fn read_bytes(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
    let sources = [Source::named(name)];
    let mut joined = JoinedFiles::new(&sources, options, Remarks::default());
    joined.add(0, Box::new(bytes))?;
    files::finish(joined)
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
    ) -> Result<Dataset, DataError> {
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
