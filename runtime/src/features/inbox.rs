//! Taking samples in an interrupt handler while the main loop predicts.
//!
//! The sampler never waits. The listener reads the ring in place, and checks afterwards that nothing
//! it read was replaced meanwhile. Only atomic loads and stores are used, which every core has.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicI16, AtomicUsize, fence};

use super::{Cursor, Front, Pace, Ring, Window, answer, each_sample, read_ring};
use crate::error::Error;
use crate::head::prediction::Prediction;
use crate::model::Model;
use crate::reading::Reading;
use crate::view::View;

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
#[repr(C)] // The counts lie within the short reach of a Cortex-M0's loads.
pub struct Inbox<const N: usize> {
    counts: Counts,
    ring: Ring<N>,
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
        Self { ring: Ring::EMPTY, counts: Counts { frames, windows, frames_at_end, end } }
    }

    /// Empties the inbox, and returns its two ends. Fails if the model was not trained on windows, or
    /// if `N` is too small for them.
    #[inline]
    pub fn split<'a>(
        &'a mut self,
        model: &'a Model<'a>,
    ) -> Result<(Sampler<'a>, Listener<'a>), Error> {
        let window = model.front().ok_or(Error::NoWindow)?;
        let mut pace = Pace::within(window, N)?;
        pace.len = N - (N - window.front_len()).checked_rem(window.kept_channels()).unwrap_or(0);
        self.clear();
        let (shared, cursor) = (self.shared(pace.len), Cursor::start(&pace));
        Ok((Sampler { cursor, pace, window, shared }, Listener { model, shared, seen: 0 }))
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.counts = Counts::default();
    }

    /// With a ring of its first `len` readings.
    #[inline(always)]
    pub(crate) fn shared(&self, len: usize) -> Shared<'_> {
        Shared { ring: self.ring.0.get(..len).unwrap_or_default(), counts: &self.counts }
    }
}

/// The end of an [`Inbox`] that takes samples.
#[derive(Debug)]
pub struct Sampler<'a> {
    cursor: Cursor,
    pace: Pace,
    window: &'a Window<'a>,
    shared: Shared<'a>,
}

impl Sampler<'_> {
    /// Takes one reading of each channel, and never predicts or waits. True if they
    /// end a window, so that it is time to wake the listener. On an error the sample is not taken.
    pub fn push<R: Reading>(&mut self, sample: &[R]) -> Result<bool, Error> {
        if self.cursor.skip() {
            return Ok(false);
        }
        crate::reading::check(sample, self.window.channels())?;
        Ok(self.cursor.hear(self.window, sample, self.shared.ring)
            && self.shared.push(&mut self.cursor, |cursor, ring| {
                cursor.push(self.window, &self.pace, sample, ring)
            }))
    }

    /// Takes a block of samples, as DMA delivers them. True if a window ends among them. On an error
    /// the rest of the block is not taken.
    pub fn push_block<R: Reading>(&mut self, block: &[R]) -> Result<bool, Error> {
        let mut ended = false;
        each_sample(block, self.window.channels(), |sample| {
            self.push(sample).map(|end| ended |= end)
        })?;
        Ok(ended)
    }

    /// Starts a new window. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        self.cursor.reset(&self.pace);
    }
}

/// The end of an [`Inbox`] that predicts.
#[derive(Debug)]
pub struct Listener<'a> {
    model: &'a Model<'a>,
    shared: Shared<'a>,
    seen: usize,
}

impl Listener<'_> {
    /// Answers the latest window, if it is new. `work` is scratch space, as for [`Model::predict`].
    ///
    /// Every window is either answered or counted in an [`Error::Overrun`]: those that ended before
    /// the latest did, and one whose samples were replaced before they had been read. After that
    /// error, carry on polling.
    pub fn poll<'w>(&mut self, work: &'w mut [i32]) -> Result<Option<Prediction<'w>>, Error> {
        self.model.check_work(work)?;
        self.shared.poll(self.model, &mut self.seen, work)
    }
}

/// What both ends see of an inbox.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub ring: &'a [AtomicI16],
    counts: &'a Counts,
}

/// Without the ring, as [`Ring`] is.
impl core::fmt::Debug for Shared<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.counts.fmt(f)
    }
}

impl Shared<'_> {
    /// Has `store` put a sample at the cursor. True if that ends a window.
    #[inline(always)]
    pub fn push(
        self,
        cursor: &mut Cursor,
        store: impl FnOnce(&mut Cursor, &[AtomicI16]) -> bool,
    ) -> bool {
        let Counts { frames, windows, frames_at_end, end } = self.counts;
        frames.store(frames.load(Relaxed).wrapping_add(cursor.fresh()), Relaxed);
        // Whoever sees a sample below also sees that its frame was begun.
        fence(Release);
        let ended = store(cursor, self.ring);
        if ended {
            let before = windows.load(Relaxed);
            windows.store(before.wrapping_add(1), Relaxed);
            fence(Release);
            frames_at_end.store(frames.load(Relaxed), Relaxed);
            end.store(cursor.at, Relaxed);
            windows.store(before.wrapping_add(2), Release);
        }
        ended
    }

    /// `seen` is [`Counts::windows`] at the last window that was answered or reported lost.
    #[inline(always)]
    pub fn poll<'a, 'w>(
        self,
        model: impl View<'a>,
        seen: &mut usize,
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        let window = model.front().ok_or(Error::NoWindow)?;
        let Counts { frames, windows, frames_at_end, end } = self.counts;
        let latest = windows.load(Acquire);
        let (frames_at_end, end) = (frames_at_end.load(Relaxed), end.load(Relaxed));
        fence(Acquire);
        if latest == *seen || latest % 2 == 1 || windows.load(Relaxed) != latest {
            return Ok(None);
        }
        let lost = latest.wrapping_sub(*seen) / 2 - 1;
        if lost > 0 {
            *seen = latest.wrapping_sub(2);
            return Err(Error::Overrun { lost: lost as u32 });
        }
        *seen = latest;

        let read = read_ring(model, self.ring, end, work);
        fence(Acquire);
        let arrived = frames.load(Relaxed).wrapping_sub(frames_at_end);
        let mut slack = self.ring.len() - window.front_len() - window.ring_len();
        if let Some(filters) = window.filters() {
            // The frame that ends the next window replaces the filters' features.
            let period = usize::from(window.hop.min(window.length));
            let is_early = arrived < period && (arrived + 1) * window.block() <= period;
            // A window's first frame in the ring may be kept sooner than the others.
            let sooner =
                (filters.thinning() - 1 - usize::from(filters.phase)) * window.kept_channels();
            slack = if is_early { (slack * filters.thinning()).saturating_sub(sooner) } else { 0 };
        }
        // A channel takes a reading at least, so the product is only taken where it cannot overflow.
        if arrived > slack || arrived.wrapping_mul(window.kept_channels()) > slack {
            return Err(Error::Overrun { lost: 1 });
        }
        answer(model, read, work)
    }
}
