//! Classifying a sensor's samples as they arrive.

use core::cell::Cell;

use super::intake::Mode;
use super::samples::Writable;
use super::{Frames, Window, intake};
use crate::error::Error;
use crate::head::prediction::Prediction;
use crate::model::Model;
use crate::reading::Reading;

/// Keeps the latest window of samples, and gives a prediction at each hop.
///
/// `N` is its capacity, at least [`Window::stream_len`]; a reading takes two bytes. Its predictions have
/// the same bits as those of [`Model::predict`] on each whole window.
///
/// ```
/// use tinytwin_runtime::{Error, Model, Stream};
///
/// fn run(model: &Model, mut read_imu: impl FnMut() -> [f32; 6]) -> Result<(), Error> {
///     let mut stream = Stream::<600>::new(model)?;
///     let mut work = [0; 400];
///     loop {
///         if let Some(prediction) = stream.push(&read_imu(), &mut work)? {
///             println!("{:?}", model.class_name(prediction.class));
///         }
///     }
/// }
/// ```
#[derive(Clone, Debug)]
// What a push reads comes first, within the short reach of a Cortex-M0's loads.
#[repr(C)]
pub struct Stream<'a, const N: usize> {
    cursor: Cursor,
    /// The model's, which takes too long to work out at every push.
    work_len: usize,
    model: Model<'a>,
    /// A ring of interleaved samples.
    samples: [i16; N],
}

impl<'a, const N: usize> Stream<'a, N> {
    /// Fails if the model was not trained on windows, or if `N` is too small for them.
    #[inline]
    pub fn new(model: &Model<'a>) -> Result<Self, Error> {
        let cursor = Cursor::new(model.window.as_ref().ok_or(Error::NoWindow)?, N)?;
        Ok(Self { model: *model, samples: [0; N], cursor, work_len: model.work_len() })
    }

    /// Takes one reading of each channel. There is a prediction once the first window is full, and
    /// then after every hop. On an error the sample is not taken.
    ///
    /// `work` is scratch space, as for [`Model::predict`]. The push that completes a window does all
    /// its work; in an interrupt handler, use an [`Inbox`](super::Inbox).
    ///
    /// A model that was trained under a tight cap on instructions may skip samples, unchecked.
    #[inline(always)]
    pub fn push<'w, R: Reading>(
        &mut self,
        sample: &[R],
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        if self.cursor.skip() { Ok(None) } else { self.take(sample, work) }
    }

    #[inline(never)]
    fn take<'w, R: Reading>(
        &mut self,
        sample: &[R],
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        let window = self.model.window.as_ref().ok_or(Error::NoWindow)?;
        crate::reading::check(sample, window.channels())?;
        if work.len() < self.work_len {
            return Err(Error::BufferTooSmall { needed: self.work_len, got: work.len() });
        }
        let ring = Cell::from_mut(&mut self.samples[..]).as_slice_of_cells();
        if self.cursor.push(window, sample, ring) { self.answer(work) } else { Ok(None) }
    }

    /// Apart from `take`, which then has few registers to save.
    #[inline(never)]
    fn answer<'w>(&self, work: &'w mut [i32]) -> Result<Option<Prediction<'w>>, Error> {
        let window = self.model.window.as_ref().ok_or(Error::NoWindow)?;
        let too_small = Error::BufferTooSmall { needed: self.work_len, got: work.len() };
        let ring = self.samples.get(..self.cursor.len).ok_or(too_small)?;
        let (newer, older) = ring.split_at_checked(self.cursor.at).ok_or(too_small)?;
        let frames = Frames { runs: [older, newer], channels: window.kept_channels() };
        super::predict(&self.model, &frames, work)
    }

    /// Forgets the samples so far. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        if let Some(window) = &self.model.window {
            self.cursor.reset(window);
        }
    }
}

/// Where a ring has got to. A frame of it holds the mean of a block of samples.
#[derive(Clone, Debug)]
pub(super) struct Cursor {
    /// The ring's readings: a whole number of frames.
    pub len: usize,
    /// The frame that the next sample goes to.
    pub at: usize,
    /// Until a window ends.
    wait: Wait,
    /// From there until the next one does.
    hop: Wait,
    /// The bits of `wait.reads` that count within a block.
    in_block: u8,
    /// The samples that are skipped between two that are read.
    between: u8,
    /// For the next sample.
    pub mode: Mode,
}

/// Some samples, the last of which is read.
#[derive(Clone, Copy, Debug)]
struct Wait {
    reads: u16,
    /// Those to skip before the first read.
    gap: u8,
}

impl Wait {
    fn new(samples: usize, window: &Window) -> Self {
        let (before, stride) = (samples.wrapping_sub(1), window.stride().max(1));
        Self { reads: (before / stride + 1) as u16, gap: (before % stride) as u8 }
    }
}

impl Cursor {
    /// The start of a ring of one window. Fails unless `capacity` readings hold that.
    #[inline]
    pub fn new(window: &Window, capacity: usize) -> Result<Self, Error> {
        let len = window.stream_len();
        if capacity < len {
            return Err(Error::BufferTooSmall { needed: len, got: capacity });
        }
        Ok(Self {
            len,
            at: 0,
            wait: Wait::new(window.length(), window),
            hop: Wait::new(window.hop(), window),
            in_block: (1 << (window.halvings & 7)) - 1,
            between: window.stride - 1,
            mode: Mode { halvings: window.halvings, fresh: 1 },
        })
    }

    /// Moves past the next sample if it is not one to read.
    #[inline(always)]
    pub fn skip(&mut self) -> bool {
        self.wait.gap.checked_sub(1).map(|gap| self.wait.gap = gap).is_some()
    }

    /// Adds a sample to `ring`, and moves past it. True if it ended a window.
    #[inline(always)]
    pub fn push<R: Reading, S: Writable>(
        &mut self,
        window: &Window,
        sample: &[R],
        ring: &[S],
    ) -> bool {
        let end = self.at.wrapping_add(window.kept_channels());
        let Some(frame) = ring.get(self.at..end) else { return false };
        intake::add(window, sample, frame, self.mode);
        self.wait = Wait { reads: self.wait.reads - 1, gap: self.between };
        if self.wait.reads & u16::from(self.in_block) != 0 {
            self.mode.fresh = 0;
            return false;
        }
        (self.mode.fresh, self.at) = (1, end);
        if self.at >= self.len {
            core::hint::cold_path();
            self.at = 0;
        }
        if self.wait.reads != 0 {
            return false;
        }
        core::hint::cold_path();
        self.wait = self.hop;
        true
    }

    pub fn reset(&mut self, window: &Window) {
        (self.mode.fresh, self.wait) = (1, Wait::new(window.length(), window));
    }
}
