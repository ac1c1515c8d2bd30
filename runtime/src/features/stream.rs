//! Classifying a sensor's samples as they arrive.

use core::sync::atomic::AtomicI16;
use core::sync::atomic::Ordering::Relaxed;

use super::bands::FRAME;
use super::intake::Mode;
use super::{Front, Window, answer, intake, read_ring};
use crate::error::Error;
use crate::head::prediction::Prediction;
use crate::hint::rolled;
use crate::model::Model;
use crate::reading::Reading;
use crate::view::View;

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
    pace: Pace,
    /// The model's, which takes too long to work out at every push.
    work_len: usize,
    model: Model<'a>,
    ring: Ring<N>,
}

impl<'a, const N: usize> Stream<'a, N> {
    /// Fails if the model was not trained on windows, or if `N` is too small for them.
    #[inline]
    pub fn new(model: &Model<'a>) -> Result<Self, Error> {
        let pace = Pace::within(model.front().ok_or(Error::NoWindow)?, N)?;
        Ok(Self {
            model: *model,
            ring: Ring::EMPTY,
            cursor: Cursor::start(&pace),
            pace,
            work_len: model.work_len(),
        })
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

    /// Takes a block of samples, as DMA delivers them: one after another, each with a reading of every
    /// channel. `each` gets the prediction for every window that ends among them. On an error the rest
    /// of the block is not taken.
    pub fn push_block<R: Reading>(
        &mut self,
        block: &[R],
        work: &mut [i32],
        mut each: impl FnMut(Prediction),
    ) -> Result<(), Error> {
        let channels = self.model.front().map_or(1, Window::channels);
        each_sample(block, channels, |sample| {
            self.push(sample, work).map(|answer| answer.into_iter().for_each(&mut each))
        })
    }

    #[inline(never)]
    fn take<'w, R: Reading>(
        &mut self,
        sample: &[R],
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        let window = self.model.front().ok_or(Error::NoWindow)?;
        crate::reading::check(sample, window.channels())?;
        if work.len() < self.work_len {
            return Err(Error::BufferTooSmall { needed: self.work_len, got: work.len() });
        }
        if self.cursor.hear(window, sample, &self.ring.0)
            && self.cursor.push(window, &self.pace, sample, &self.ring.0)
        {
            self.answer(work)
        } else {
            Ok(None)
        }
    }

    /// Apart from `take`, which then has few registers to save.
    #[inline(never)]
    fn answer<'w>(&self, work: &'w mut [i32]) -> Result<Option<Prediction<'w>>, Error> {
        self.cursor.answer(&self.model, self.ring.0.get(..self.pace.len).unwrap_or_default(), work)
    }

    /// Forgets the samples so far. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        self.cursor.reset(&self.pace);
    }
}

/// Answers a whole window of sound, by way of a `stream` that has just the room for one.
#[inline(always)]
pub(crate) fn answer_whole<'a, 'w, R: Reading>(
    model: impl View<'a>,
    readings: &[R],
    stream: &[AtomicI16],
    work: &'w mut [i32],
) -> Result<Prediction<'w>, Error> {
    let window = model.front().ok_or(Error::NoWindow)?;
    crate::reading::check(readings, window.readings())?;
    let pace = Pace::new(&window, stream.len());
    let mut cursor = Cursor::start(&pace);
    for sample in readings.chunks(1) {
        rolled();
        _ = cursor.hear(window, sample, stream) && cursor.push(window, &pace, sample, stream);
    }
    cursor.answer(model, stream, work)?.ok_or(Error::NoWindow)
}

/// Gives `take` each sample of a block, up to its first error. Readings that are left over are one too.
#[inline(always)]
pub(crate) fn each_sample<R>(
    mut block: &[R],
    channels: usize,
    mut take: impl FnMut(&[R]) -> Result<(), Error>,
) -> Result<(), Error> {
    while let Some(sample) = block.split_off(..channels.max(1)) {
        rolled();
        take(sample)?;
    }
    if block.is_empty() {
        Ok(())
    } else {
        Err(Error::FeatureCount { expected: channels, got: block.len() })
    }
}

/// Interleaved samples. They are atomic even in a stream, so that it and an inbox share their code.
#[repr(C, align(4))] // The filters' words keep their place when a stream is moved.
pub(crate) struct Ring<const N: usize>(pub [AtomicI16; N]);

/// It shows nothing, since a sampler may be using the filters' memory.
impl<const N: usize> core::fmt::Debug for Ring<N> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("Ring")
    }
}

impl<const N: usize> Ring<N> {
    #[expect(clippy::declare_interior_mutable_const, reason = "it is only ever copied")]
    pub const EMPTY: Self = Self([const { AtomicI16::new(0) }; N]);
}

impl<const N: usize> Clone for Ring<N> {
    fn clone(&self) -> Self {
        Self(self.0.each_ref().map(|sample| AtomicI16::new(sample.load(Relaxed))))
    }
}

/// What a [`Cursor`] counts against. A frame of a ring holds the mean of a block of samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The stream's readings: any frame of sound, those of any filters, and then a ring of whole frames.
    pub len: usize,
    /// Until the first window ends, and from there until the next one does.
    first: Wait,
    hop: Wait,
    /// The bits of `Wait::reads` that count within a block.
    in_block: u8,
    /// The samples that are skipped between two that are read.
    between: u8,
    halvings: u8,
}

/// Some samples, the last of which is read.
#[derive(Clone, Copy, Debug)]
struct Wait {
    reads: u16,
    /// Those to skip before the first read.
    gap: u8,
}

impl Wait {
    #[inline(always)]
    const fn new(samples: usize, window: &Window) -> Self {
        let (before, stride) =
            (samples.wrapping_sub(1), if window.stride > 0 { window.stride() } else { 1 });
        Self { reads: (before / stride + 1) as u16, gap: (before % stride) as u8 }
    }
}

impl Pace {
    /// For a stream of `len` readings.
    #[inline(always)]
    pub const fn new(window: &Window, len: usize) -> Self {
        Self {
            len,
            first: Wait::new(window.length as usize, window),
            hop: Wait::new(window.hop as usize, window),
            in_block: (1 << (window.halvings & 7)) - 1,
            between: window.stride - 1,
            halvings: window.halvings,
        }
    }

    /// For a ring of one window. Fails unless `capacity` readings hold that.
    #[inline]
    pub fn within(window: &Window, capacity: usize) -> Result<Self, Error> {
        match window.stream_len() {
            needed if capacity < needed => Err(Error::BufferTooSmall { needed, got: capacity }),
            len => Ok(Self::new(window, len)),
        }
    }
}

/// Where a ring has got to.
#[derive(Clone, Debug)]
pub(crate) struct Cursor {
    /// The frame that the next sample goes to.
    pub at: usize,
    /// Until a window ends.
    wait: Wait,
    /// For the next sample.
    mode: Mode,
    /// The samples in a frame of sound so far. It wraps when that is full.
    heard: u8,
}

impl Cursor {
    /// All zeros, so that a static one takes no flash. It must be [`ready`](Self::ready) for each sample.
    pub const UNSTARTED: Self = Self {
        at: 0,
        wait: Wait { reads: 0, gap: 0 },
        mode: Mode { halvings: 0, fresh: 0 },
        heard: 0,
    };

    #[inline(always)]
    pub fn start(pace: &Pace) -> Self {
        Self { at: 0, wait: pace.first, mode: Mode { halvings: pace.halvings, fresh: 1 }, heard: 0 }
    }

    /// Starts the cursor if it has not been.
    #[inline(always)]
    pub fn ready(&mut self, pace: &Pace) {
        if self.wait.reads == 0 {
            core::hint::cold_path();
            self.reset(pace);
        }
    }

    /// Moves past the next sample if it is not one to read.
    #[inline(always)]
    pub fn skip(&mut self) -> bool {
        self.wait.gap.checked_sub(1).map(|gap| self.wait.gap = gap).is_some()
    }

    /// 1 if the next sample starts a frame, and otherwise 0.
    #[inline(always)]
    pub fn fresh(&self) -> usize {
        self.mode.fresh.into()
    }

    /// Whether there is something to [`push`](Self::push). A sample of sound goes to the frame at the start of
    /// its `stream`, and only a whole frame is pushed.
    #[inline(always)]
    pub fn hear<'a, R: Reading>(
        &mut self,
        window: impl Front<'a>,
        sample: &[R],
        stream: &[AtomicI16],
    ) -> bool {
        const { assert!(FRAME == 1 << u8::BITS) };
        if window.bands().is_none() {
            return true;
        }
        if let Some((slot, &reading)) = stream.get(usize::from(self.heard)).zip(sample.first()) {
            slot.store(intake::of_sound(window, reading), Relaxed);
        }
        self.heard = self.heard.wrapping_add(1);
        self.heard == 0
    }

    /// Adds a sample to its `stream`, and moves past it. True if it ended a window.
    #[inline(always)]
    pub fn push<'a, R: Reading>(
        &mut self,
        window: impl Front<'a>,
        pace: &Pace,
        sample: &[R],
        stream: &[AtomicI16],
    ) -> bool {
        let (front, ring) = stream.split_at_checked(window.front_len()).unwrap_or_default();
        let end = self.at.wrapping_add(window.kept_channels());
        let Some(frame) = ring.get(self.at..end) else { return false };
        match window.bands() {
            // SAFETY: a stream has one cursor, and a listener reads only the features and the ring.
            #[expect(unsafe_code)]
            Some(_) => unsafe { intake::add_bands(window, front, frame, self.mode) },
            None => intake::add(window, sample, frame, self.mode),
        }
        self.wait = Wait { reads: self.wait.reads - 1, gap: pace.between };
        if self.wait.reads & u16::from(pace.in_block) != 0 {
            self.mode.fresh = 0;
            return false;
        }
        self.mode.fresh = 1;
        if let Some(filters) = window.filters() {
            let left = usize::from(self.wait.reads) >> (window.halvings & 7);
            let own = front.get(window.frame_len()..).unwrap_or_default();
            // SAFETY: as above.
            #[expect(unsafe_code)]
            if unsafe { filters.take(own, frame, left) } != Some(true) && left > 0 {
                return false;
            }
        }
        self.at = end;
        if self.at + front.len() >= pace.len {
            core::hint::cold_path();
            self.at = 0;
        }
        if self.wait.reads != 0 {
            return false;
        }
        core::hint::cold_path();
        self.wait = pace.hop;
        true
    }

    /// Answers the window that has just ended.
    #[inline(always)]
    pub fn answer<'a, 'w>(
        &self,
        model: impl View<'a>,
        stream: &[AtomicI16],
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        answer(model, read_ring(model, stream, self.at, work), work)
    }

    #[inline(always)]
    pub fn reset(&mut self, pace: &Pace) {
        (self.mode.fresh, self.wait, self.heard) = (1, pace.first, 0);
    }
}
