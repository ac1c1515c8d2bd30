//! Tables with a whole window on each line, as NanoEdge AI Studio and the UCR archive write them.

use crate::data::{Chunk, DataError, Framing, Result};
use crate::diagnostic::text::counted;
use crate::diagnostic::{Message, Setting, message};
use crate::read::ReadOptions;

/// A shorter window may well go into the number of channels by chance.
pub(crate) const LONG: usize = 16;

/// The shape of a line.
#[derive(Clone, Copy)]
pub(crate) struct WindowLine {
    channels: usize,
    length: usize,
    is_planar: bool,
}

impl WindowLine {
    /// If the options say that each line, of so many `readings`, is a window.
    pub fn new(readings: usize, options: &ReadOptions) -> Result<Option<Self>> {
        let Some(channels) = options.files.channels else { return Ok(None) };
        if channels == 0 || !readings.is_multiple_of(channels) {
            let (readings, channels) = (counted(readings, "reading"), counted(channels, "channel"));
            let cause = format!("a line has {readings}, which {channels} cannot share equally");
            let other = message!("any other column with {} or {}", Setting::LABEL, Setting::IGNORE);
            let remedy = message!("check {}, and name {}", Setting::CHANNELS, other);
            return Err(DataError::new(cause, remedy));
        }
        Ok(Some(Self { channels, length: readings / channels, is_planar: options.files.planar }))
    }

    /// How a model takes these lines: whole, unless the options cut them further.
    pub fn framing(self, options: &ReadOptions) -> Result<Framing> {
        let length = options.windows.window.unwrap_or(self.length);
        let usual = if length == self.length { length } else { length.div_ceil(2) };
        Framing::new(length, options.windows.hop.unwrap_or(usual), self.channels)
    }

    /// Makes a row of each sample, and a capture of each line.
    pub fn unfold(self, chunk: &mut Chunk) {
        for line in chunk.values.chunks_mut(chunk.channels).filter(|_| self.is_planar) {
            let planes = line.to_vec();
            for (at, reading) in line.iter_mut().enumerate() {
                *reading = planes[at % self.channels * self.length + at / self.channels];
            }
        }
        let samples = 0..chunk.rows() * self.length;
        chunk.channels = self.channels;
        chunk.breaks = samples.clone().step_by(self.length).collect();
        chunk.relabel_from(&Vec::from_iter(samples.map(|sample| sample / self.length)));
    }
}

/// A remedy for a table of so many `columns`, if each of its lines could be a window of `length` samples.
pub(crate) fn hint(columns: usize, length: usize) -> Option<Message> {
    (length > 1 && columns.is_multiple_of(length)).then(|| {
        let channels = columns / length;
        let hint =
            message!("if each line is one window, pass {}", Setting::CHANNELS.set_to(channels));
        match channels {
            ..=1 => hint,
            _ => message!(
                "{}, and {} if a line gives one channel after another",
                hint,
                Setting::PLANAR.enabled()
            ),
        }
    })
}
