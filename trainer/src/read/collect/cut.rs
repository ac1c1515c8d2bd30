//! How a chunk becomes the rows that training learns from.

use tinytwin_runtime::internal::features::MAX_LENGTH;
use tinytwin_runtime::internal::features::bands::FRAME;

use super::only;
use crate::data::{Chunk, DataError, Dataset, Framing, Remarks, Result, Sound, glitches, missing};
use crate::diagnostic::text::counted;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::ReadOptions;
use crate::read::times::captures;
use crate::settings::{Front, TaskKind};
use crate::windows;

/// The samples in a window of sound, unless something else sets that.
const SOUND_WINDOW: usize = 32 * FRAME;
/// Vibration from this rate on may be better taken as sound.
const FAST_VIBRATION: f64 = 4000.0;

#[derive(Clone, Copy)]
pub(super) struct Cut<'a> {
    pub options: &'a ReadOptions,
    /// `None` for a table, and for events, whose window depends on them.
    pub framing: Option<Framing>,
    /// Whether the windows are of frames of sound.
    pub is_sound: bool,
    /// In samples a second.
    pub rate: Option<f64>,
    /// Whether the chunk's breaks are known to end captures, and are not just blank lines.
    pub has_sure_breaks: bool,
}

impl<'a> Cut<'a> {
    /// For rows of so many `channels`, and any window's length and hop in samples.
    pub fn new(
        options: &'a ReadOptions,
        channels: usize,
        size: Option<[usize; 2]>,
    ) -> Result<Self> {
        let (is_asked, is_heard) = (options.front == Some(Front::Sound), options.hearing.is_some());
        if is_asked && channels > 1 && !is_heard {
            let cause =
                format!("sound has one channel, and there are {}", counted(channels, "channel"));
            let remedy = message!("leave out the others with {}", Setting::IGNORE);
            return Err(DataError::new(cause, remedy.in_python("leave out the others")));
        }
        let length = size.map(|[length, _]| length).or(options.windows.window);
        let is_long = options.front.is_none() && channels == 1 && length > Some(MAX_LENGTH);
        let is_sound = is_asked || is_heard || is_long;
        let usual = [SOUND_WINDOW, options.windows.hop.unwrap_or(SOUND_WINDOW / 2)];
        let framing = match size.or(is_sound.then_some(usual)) {
            _ if options.task == TaskKind::Events => None,
            Some([length, hop]) if is_sound => Some(Sound::framing(length, hop)?),
            Some([length, hop]) => Some(Framing::new(length, hop, channels)?),
            None => None,
        };
        Ok(Self { options, framing, is_sound, rate: None, has_sure_breaks: false })
    }

    pub fn makes_windows(&self) -> bool {
        self.framing.is_some() || self.options.task == TaskKind::Events
    }

    /// The very same windows as sound, if they are of vibration that is fast enough.
    pub fn as_sound(&self) -> Option<Self> {
        let Framing { length, hop, channels } = self.framing?;
        let is_open = !self.is_sound && self.options.front.is_none();
        let suits = channels == 1 && self.rate? >= FAST_VIBRATION && (length | hop) % FRAME == 0;
        let framing = Sound::framing(length, hop).ok().filter(|_| is_open && suits)?;
        Some(Self { framing: Some(framing), is_sound: true, ..*self })
    }

    pub fn dataset(
        self,
        mut chunk: Chunk,
        names: &[String],
        remarks: &mut Remarks,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Dataset> {
        chunk.check()?;
        let others = only::merge_others(&mut chunk.target, self.options)?;
        let data = self.rows(chunk, names, remarks, notices)?;
        Ok(Dataset { others: others.and_then(|name| only::class(&data.target, name)), ..data })
    }

    fn rows(
        self,
        mut chunk: Chunk,
        names: &[String],
        remarks: &mut Remarks,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Dataset> {
        const SPARSE_ROWS: &str = "rows left out, as most of their readings are missing";
        let mut sound = self.options.hearing.as_ref().and_then(|hearing| hearing.sound.clone());
        let frame = if self.is_sound && sound.is_none() { FRAME } else { 1 };
        let length = self.framing.map(|framing| framing.length * frame);
        if !self.options.keep_glitches {
            let usual = if self.makes_windows() { glitches::USUAL_SPAN * frame } else { 1 };
            glitches::remove(&mut chunk, length.unwrap_or(usual), remarks);
        }
        if !self.makes_windows() {
            chunk.retain(
                |chunk, row| !missing::is_mostly_missing(chunk.row(row)),
                SPARSE_ROWS,
                remarks,
            );
            return Dataset::table(chunk).map(Dataset::grouped_by_file);
        }
        if let Some(length) = length.filter(|_| !self.has_sure_breaks) {
            captures::drop_stray_breaks(&mut chunk, length, remarks);
        }
        missing::mend_signal(&mut chunk, remarks);
        if frame > 1 {
            chunk = sound.insert(Sound::covering(&chunk.values, self.rate)).framed(chunk);
        }
        chunk.check()?;
        let data = match self.framing {
            Some(framing) => windows::training::cut(chunk, framing, remarks)?,
            None => {
                if self.options.windows.no_captures {
                    chunk.breaks.clear();
                }
                windows::events::cut(
                    chunk,
                    (names, self.rate),
                    sound.as_ref(),
                    &self.options.windows,
                    notices,
                )?
            }
        };
        Ok(Dataset { sound, ..data })
    }
}
