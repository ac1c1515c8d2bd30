//! Taking samples in an interrupt handler while the main loop predicts.
//!
//! The sampler never waits. The listener reads the ring in place, and checks afterwards that nothing
//! it read was replaced meanwhile. Only atomic loads and stores are used, which every core has.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicI16, AtomicUsize, fence};

use super::stream::Cursor;
use super::{Frames, Window};
use crate::error::Error;
use crate::head::prediction::Prediction;
use crate::model::Model;
use crate::reading::Reading;

/// The memory that a [`Sampler`] and a [`Listener`] share.
///
/// `N` is its capacity, of two bytes each. Give it [`Window::stream_len`]
/// and room for the readings that arrive while a prediction runs: `hop × channels` more is always
/// enough if the main loop keeps up. The predictions have the same bits as a [`Stream`](super::Stream)'s.
///
/// ```
/// use tinytwin_runtime::{Error, Inbox, Model};
///
/// fn run(model: &Model, mut read_imu: impl FnMut() -> [i16; 6]) -> Result<(), Error> {
///     let (mut inbox, mut work) = (Inbox::<900>::new(), [0; 400]);
///     let (mut sampler, mut listener) = inbox.split(model)?;
///     loop {
///         sampler.push(&read_imu())?; // in the interrupt handler
///         match listener.poll(&mut work) {
///             Ok(Some(prediction)) => println!("{:?}", model.class_name(prediction.class)),
///             Ok(None) => {}
///             Err(Error::Overrun { lost }) => println!("{lost} windows were lost"),
///             Err(error) => return Err(error),
///         }
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Inbox<const N: usize> {
    samples: [AtomicI16; N],
    counts: Counts,
}

/// Only the sampler writes these. They wrap.
#[derive(Debug, Default)]
struct Counts {
    /// The frames that it has begun to write.
    frames: AtomicUsize,
    /// Twice the windows that have ended, and one more while the two below change.
    windows: AtomicUsize,
    /// `frames`, and the place in the ring, when the latest window ended.
    frames_at_end: AtomicUsize,
    end: AtomicUsize,
}

impl<const N: usize> Default for Inbox<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Inbox<N> {
    /// An empty inbox. It is all zeros, so a static one takes no flash.
    pub const fn new() -> Self {
        let [frames, windows, frames_at_end, end] = [const { AtomicUsize::new(0) }; 4];
        Self {
            samples: [const { AtomicI16::new(0) }; N],
            counts: Counts { frames, windows, frames_at_end, end },
        }
    }

    /// Empties the inbox, and returns its two ends. Fails if the model was not trained on windows, or
    /// if `N` is too small for them.
    #[inline]
    pub fn split<'a>(
        &'a mut self,
        model: &'a Model<'a>,
    ) -> Result<(Sampler<'a>, Listener<'a>), Error> {
        let window = model.window.as_ref().ok_or(Error::NoWindow)?;
        let mut cursor = Cursor::new(window, N)?;
        self.counts = Counts::default();
        cursor.len = N - N.checked_rem(window.kept_channels()).unwrap_or(0);
        let (ring, counts) = (self.samples.get(..cursor.len).unwrap_or_default(), &self.counts);
        Ok((Sampler { window, ring, counts, cursor }, Listener { model, ring, counts, seen: 0 }))
    }
}

/// The end of an [`Inbox`] that takes samples.
#[derive(Debug)]
pub struct Sampler<'a> {
    window: &'a Window<'a>,
    ring: &'a [AtomicI16],
    counts: &'a Counts,
    cursor: Cursor,
}

impl Sampler<'_> {
    /// Takes one reading of each channel, in a time that depends only on their number. True if they
    /// end a window, so that it is time to wake the listener. On an error the sample is not taken.
    pub fn push<R: Reading>(&mut self, sample: &[R]) -> Result<bool, Error> {
        if self.cursor.skip() {
            return Ok(false);
        }
        crate::reading::check(sample, self.window.channels())?;
        let Counts { frames, windows, frames_at_end, end } = self.counts;
        let begun = frames.load(Relaxed).wrapping_add(self.cursor.mode.fresh.into());
        frames.store(begun, Relaxed);
        // Whoever sees a sample below also sees that its frame was begun.
        fence(Release);
        let ended = self.cursor.push(self.window, sample, self.ring);
        if ended {
            let before = windows.load(Relaxed);
            windows.store(before.wrapping_add(1), Relaxed);
            fence(Release);
            frames_at_end.store(begun, Relaxed);
            end.store(self.cursor.at, Relaxed);
            windows.store(before.wrapping_add(2), Release);
        }
        Ok(ended)
    }

    /// Starts a new window. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        self.cursor.reset(self.window);
    }
}

/// The end of an [`Inbox`] that predicts.
#[derive(Debug)]
pub struct Listener<'a> {
    model: &'a Model<'a>,
    ring: &'a [AtomicI16],
    counts: &'a Counts,
    /// [`Counts::windows`] at the last window that was answered or reported lost.
    seen: usize,
}

impl Listener<'_> {
    /// Answers the latest window, if it is new. `work` is scratch space, as for [`Model::predict`].
    ///
    /// Every window is either answered or counted in an [`Error::Overrun`]: those that ended before
    /// the latest did, and one whose samples were replaced before its answer was ready. After that
    /// error, carry on polling.
    pub fn poll<'w>(&mut self, work: &'w mut [i32]) -> Result<Option<Prediction<'w>>, Error> {
        let window = self.model.window.as_ref().ok_or(Error::NoWindow)?;
        let too_small = self.model.check_work(work)?;
        let Counts { frames, windows, frames_at_end, end } = self.counts;
        let latest = windows.load(Acquire);
        let (frames_at_end, end) = (frames_at_end.load(Relaxed), end.load(Relaxed));
        fence(Acquire);
        if latest == self.seen || latest % 2 == 1 || windows.load(Relaxed) != latest {
            return Ok(None);
        }
        let lost = latest.wrapping_sub(self.seen) / 2 - 1;
        if lost > 0 {
            self.seen = latest.wrapping_sub(2);
            return Err(Error::Overrun { lost: lost as u32 });
        }
        self.seen = latest;

        let (channels, len) = (window.kept_channels(), window.stream_len());
        let (before, after) = self.ring.split_at_checked(end).ok_or(too_small)?;
        let older =
            after.get(after.len().wrapping_sub(len.saturating_sub(end))..).ok_or(too_small)?;
        let newer = before.get(end.saturating_sub(len)..).ok_or(too_small)?;
        let prediction =
            super::predict(self.model, &Frames { runs: [older, newer], channels }, work);
        fence(Acquire);
        let arrived = frames.load(Relaxed).wrapping_sub(frames_at_end);
        if arrived.saturating_mul(channels) > self.ring.len() - len {
            return Err(Error::Overrun { lost: 1 });
        }
        prediction
    }
}
