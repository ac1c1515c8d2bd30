//! Tables with a whole window on each line, as NanoEdge AI Studio and the UCR archive write them.

use super::ReadOptions;
use super::gaps::Gaps;
use super::rows::Rows;
use crate::data::{DataError, Framing, Schema};
use crate::diagnostic::text::counted;

/// A shorter window may well go into the number of channels by chance.
pub(super) const LONG: usize = 16;

/// The shape of a line.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub channels: usize,
    pub length: usize,
    is_planar: bool,
}

impl Lines {
    /// If the options say that each line, of so many `readings`, is a window.
    pub fn new(readings: usize, options: &ReadOptions) -> Result<Option<Self>, DataError> {
        let Some(channels) = options.channels else { return Ok(None) };
        if channels == 0 || !readings.is_multiple_of(channels) {
            let (readings, channels) = (counted(readings, "reading"), counted(channels, "channel"));
            return Err(DataError::new(
                format!("a line has {readings}, which {channels} cannot share equally"),
                "check --channels, and name any other column with --label or --ignore",
            ));
        }
        Ok(Some(Self { channels, length: readings / channels, is_planar: options.planar }))
    }

    /// How a model takes these lines: whole, unless the options cut them further.
    pub fn framing(self, options: &ReadOptions) -> Result<Framing, DataError> {
        let length = options.window.unwrap_or(self.length);
        let usual = if length == self.length { length } else { length.div_ceil(2) };
        Framing::new(length, options.hop.unwrap_or(usual), self.channels)
    }

    /// Puts whole lines of readings in the order of their samples.
    pub fn interleave(self, values: &mut [f32]) {
        for line in values.chunks_mut(self.channels * self.length).filter(|_| self.is_planar) {
            let planes = line.to_vec();
            for (at, reading) in line.iter_mut().enumerate() {
                *reading = planes[at % self.channels * self.length + at / self.channels];
            }
        }
    }

    /// For each sample of so many lines, its line.
    pub fn owners(self, lines: usize) -> Vec<usize> {
        (0..lines * self.length).map(|sample| sample / self.length).collect()
    }

    /// The first sample of each line.
    pub fn starts(self, lines: usize) -> Vec<usize> {
        (0..lines).map(|line| line * self.length).collect()
    }

    /// A row for each sample, and a recording for each line.
    pub fn unfold(self, mut rows: Rows) -> Rows {
        let lines = rows.values.len() / rows.columns;
        let (owners, starts) = (self.owners(lines), self.starts(lines));
        self.interleave(&mut rows.values);
        let files =
            rows.gaps.files.iter().map(|file| file.start * self.length..file.end * self.length);
        let channels = Vec::from_iter(0..self.channels);
        Rows {
            columns: self.channels,
            target: rows.target.of(&owners),
            groups: rows
                .groups
                .map(|(codes, names)| (owners.iter().map(|&line| codes[line]).collect(), names)),
            schema: Schema::new((&[], self.channels), &channels, None, false),
            origins: rows.origins.select(owners.into_iter()),
            gaps: Gaps {
                files: files.collect(),
                blanks: starts,
                skips: Vec::new(),
                are_sure: true,
            },
            ..rows
        }
    }
}

/// A remedy for a table of so many `columns`, if each of its lines could be a window of `length` samples.
pub(super) fn hint(columns: usize, length: usize) -> Option<String> {
    (length > 1 && columns.is_multiple_of(length)).then(|| {
        let channels = columns / length;
        let planar = if channels > 1 {
            ", and --planar if a line gives one channel after another"
        } else {
            ""
        };
        format!("if each line is one window, pass --channels {channels}{planar}")
    })
}
