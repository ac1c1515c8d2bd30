//! Classifying a sensor's samples as they arrive.

use core::cell::Cell;

use super::intake::Mode;
use super::samples::Writable;
use super::{Frames, Window, intake};
use crate::{Error, Model, Prediction, Reading};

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
        self.model.predict_window(&frames, work)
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
    /// The samples still to come before a window ends.
    wait: u16,
    /// The bits of `wait` that count within a block.
    in_block: u8,
    /// And those that count from one sample that is read to the next.
    in_stride: u8,
    /// For the next sample.
    pub mode: Mode,
}

impl Cursor {
    /// The start of a ring of one window. Fails unless `capacity` readings hold that.
    #[inline]
    pub fn new(window: &Window, capacity: usize) -> Result<Self, Error> {
        let len = window.stream_len();
        if capacity < len {
            return Err(Error::BufferTooSmall { needed: len, got: capacity });
        }
        let (wait, in_block) = (window.length() as u16, (1 << (window.halvings & 7)) - 1);
        Ok(Self {
            len,
            at: 0,
            wait,
            in_block,
            in_stride: (1 << (window.skips & 7)) - 1,
            mode: Mode { halvings: window.halvings - window.skips, fresh: true },
        })
    }

    /// Moves past the next sample if it is not one to read.
    #[inline(always)]
    pub fn skip(&mut self) -> bool {
        let left = self.wait.wrapping_sub(1);
        let is_skipped = left & u16::from(self.in_stride) != 0;
        if is_skipped {
            self.wait = left;
        }
        is_skipped
    }

    /// Adds a sample to `ring`, and moves past it. True if it ended a window.
    #[inline(always)]
    pub fn push<R: Reading, S: Writable>(
        &mut self,
        window: &Window,
        sample: &[R],
        ring: &[S],
    ) -> bool {
        let Some(rest) = ring.get(self.at..) else { return false };
        let Some(frame) = rest.get(..window.kept_channels()) else { return false };
        intake::add(window, sample, frame, self.mode);
        self.wait -= 1;
        if self.wait & u16::from(self.in_block) != 0 {
            self.mode.fresh = false;
            return false;
        }
        (self.mode.fresh, self.at) = (true, self.at + frame.len());
        if self.at >= self.len {
            core::hint::cold_path();
            self.at = 0;
        }
        if self.wait != 0 {
            return false;
        }
        core::hint::cold_path();
        self.wait = window.hop() as u16;
        true
    }

    pub fn reset(&mut self, window: &Window) {
        (self.mode.fresh, self.wait) = (true, window.length() as u16);
    }
}
