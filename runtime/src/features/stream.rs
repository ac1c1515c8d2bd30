//! Classifying a sensor's samples as they arrive.

use super::{Frames, Window};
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
pub struct Stream<'a, const N: usize> {
    model: Model<'a>,
    /// A ring of interleaved samples.
    samples: [i16; N],
    cursor: Cursor,
}

impl<'a, const N: usize> Stream<'a, N> {
    /// Fails if the model was not trained on windows, or if `N` is too small for them.
    #[inline]
    pub fn new(model: &Model<'a>) -> Result<Self, Error> {
        Ok(Self { model: *model, samples: [0; N], cursor: Cursor::new(model, N)? })
    }

    /// Takes one reading of each channel. There is a prediction once the first window is full, and
    /// then after every hop. On an error the sample is not taken.
    ///
    /// `work` is scratch space, as for [`Model::predict`]. The push that completes a window does all
    /// its work; in an interrupt handler, use an [`Inbox`](super::Inbox).
    pub fn push<'w, R: Reading>(
        &mut self,
        sample: &[R],
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        let window = self.model.window.as_ref().ok_or(Error::NoWindow)?;
        crate::reading::check(sample, window.channels())?;
        let too_small = self.model.check_work(work)?;
        let ring = self.samples.get_mut(..window.stream_len()).ok_or(too_small)?;
        let slots = ring.get_mut(self.cursor.at..).ok_or(too_small)?;
        for (slot, value) in slots.iter_mut().zip(Cursor::values(window, sample)) {
            *slot = if self.cursor.fresh { value } else { *slot + value };
        }
        if !self.cursor.advance(window, ring.len()) {
            return Ok(None);
        }
        let (newer, older) = ring.split_at_checked(self.cursor.at).ok_or(too_small)?;
        let frames = Frames { runs: [older, newer], channels: window.kept_channels() };
        self.model.predict_window(&frames, work).ok_or(too_small).map(Some)
    }

    /// Forgets the samples so far. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        self.cursor.reset(&self.model);
    }
}

/// Where a ring has got to. A frame of it holds the mean of a block of samples.
#[derive(Clone, Debug)]
pub(super) struct Cursor {
    /// The frame that the next sample goes to.
    pub at: usize,
    /// Whether that sample is the first of its block.
    pub fresh: bool,
    /// The samples still to come before a window ends.
    wait: u16,
}

impl Cursor {
    /// Fails unless a ring of `capacity` readings holds the model's windows.
    #[inline]
    pub fn new(model: &Model, capacity: usize) -> Result<Self, Error> {
        let window = model.window.as_ref().ok_or(Error::NoWindow)?;
        if capacity < window.stream_len() {
            return Err(Error::BufferTooSmall { needed: window.stream_len(), got: capacity });
        }
        Ok(Self { at: 0, fresh: true, wait: window.length() as u16 })
    }

    /// What a sample adds to each channel that is kept.
    #[inline(always)]
    pub fn values<R: Reading>(window: &Window, sample: &[R]) -> impl Iterator<Item = i16> {
        (0..window.kept_channels()).map(move |place| {
            let channel = window.kept(place);
            sample
                .get(channel)
                .map_or(0, |&reading| window.sample(channel, reading) >> window.halvings)
        })
    }

    /// Moves past a sample, in a ring of `capacity` readings. True if it ended a window.
    #[inline(always)]
    pub fn advance(&mut self, window: &Window, capacity: usize) -> bool {
        self.wait -= 1;
        self.fresh = self.wait & ((1 << window.halvings) - 1) == 0;
        if self.fresh {
            let next = self.at + window.kept_channels();
            self.at = if next < capacity { next } else { 0 };
        }
        let ended = self.wait == 0;
        if ended {
            self.wait = window.hop() as u16;
        }
        ended
    }

    pub fn reset(&mut self, model: &Model) {
        if let Some(window) = &model.window {
            (self.fresh, self.wait) = (true, window.length() as u16);
        }
    }
}
