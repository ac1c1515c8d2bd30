//! Where a window's samples are, and the signals that are made from them.

use core::cell::Cell;
use core::sync::atomic::{AtomicI16, Ordering};

use super::fixed::root;
use super::{Source, loops};

/// One window of the channels that a stream keeps, at the rate that it keeps them.
pub trait Samples {
    /// Fills `signal`, which is as long as the window.
    fn load(&self, source: Source, signal: &mut [i16]);

    /// One sample of the channel in this place.
    fn at(&self, time: usize, place: usize) -> i16;
}

#[inline(always)]
fn magnitude(x: i32, y: i32, z: i32) -> i32 {
    root((x * x + y * y + z * z) as u32) as i32
}

/// Samples that a function gives, by time and channel.
pub struct ByTime<F>(pub F);

impl<F: Fn(usize, usize) -> i16> Samples for ByTime<F> {
    #[inline(always)]
    fn load(&self, source: Source, signal: &mut [i16]) {
        #[inline(never)]
        fn load(sample: &dyn Fn(usize, usize) -> i16, source: Source, signal: &mut [i16]) {
            for (time, slot) in signal.iter_mut().enumerate() {
                let of = |channel: u8| i32::from(sample(time, channel.into()));
                *slot = match source {
                    Source::Channel(only) => of(only),
                    Source::Sum(a, b) => (of(a) + of(b)) >> 1,
                    Source::Difference(a, b) => (of(a) - of(b)) >> 1,
                    Source::Magnitude(x) => {
                        magnitude(of(x), of(x.wrapping_add(1)), of(x.wrapping_add(2)))
                    }
                } as i16;
            }
        }
        load(&self.0, source, signal);
    }

    fn at(&self, time: usize, place: usize) -> i16 {
        self.0(time, place)
    }
}

/// A place for a sample, with the layout of an `i16`: plain, or shared with an interrupt handler.
pub trait Slot {
    fn get(&self) -> i16;
}

/// One that a stream writes to.
pub(super) trait Writable: Slot {
    fn set(&self, value: i16);
}

impl Slot for i16 {
    #[inline(always)]
    fn get(&self) -> i16 {
        *self
    }
}

impl Slot for Cell<i16> {
    #[inline(always)]
    fn get(&self) -> i16 {
        self.get()
    }
}

impl Writable for Cell<i16> {
    #[inline(always)]
    fn set(&self, value: i16) {
        self.set(value);
    }
}

impl Slot for AtomicI16 {
    #[inline(always)]
    fn get(&self) -> i16 {
        self.load(Ordering::Relaxed)
    }
}

impl Writable for AtomicI16 {
    #[inline(always)]
    fn set(&self, value: i16) {
        self.store(value, Ordering::Relaxed);
    }
}

/// Interleaved samples in memory. A window in a ring is two runs of them, the older first.
pub struct Frames<'a, S> {
    /// The older samples, then the newer: a ring holds a window in two pieces.
    pub runs: [&'a [S]; 2],
    /// The readings in a sample.
    pub channels: usize,
}

impl<S: Slot> Samples for Frames<'_, S> {
    fn load(&self, source: Source, mut signal: &mut [i16]) {
        for &run in &self.runs {
            let written = match source {
                Source::Channel(only) => loops::channel(run, self.channels, only, signal),
                Source::Sum(a, b) | Source::Difference(a, b) => {
                    let subtract = matches!(source, Source::Difference(..));
                    loops::pair(run, self.channels, [a, b], subtract, signal)
                }
                Source::Magnitude(first) => magnitudes(run, self.channels, first, signal),
            };
            signal = signal.get_mut(written..).unwrap_or_default();
        }
    }

    fn at(&self, time: usize, place: usize) -> i16 {
        let ([older, newer], at) = (self.runs, time * self.channels + place);
        older.get(at).or_else(|| newer.get(at - older.len())).map_or(0, S::get)
    }
}

/// Fills the start of `signal` with what `make` makes of each frame. Returns the samples written.
#[inline(always)]
pub(super) fn by_frame<S: Slot>(
    mut run: &[S],
    channels: usize,
    signal: &mut [i16],
    make: impl Fn(&[S]) -> Option<i32>,
) -> usize {
    for (time, slot) in signal.iter_mut().enumerate() {
        let Some(value) = run.split_off(..channels).and_then(&make) else { return time };
        *slot = value as i16;
    }
    signal.len()
}

#[inline(never)]
fn magnitudes<S: Slot>(run: &[S], channels: usize, first: u8, signal: &mut [i16]) -> usize {
    by_frame(run, channels, signal, |frame| {
        let [x, y, z] = frame.get(first.into()..)?.first_chunk()?;
        Some(magnitude(x.get().into(), y.get().into(), z.get().into()))
    })
}
