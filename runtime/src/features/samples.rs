//! Where a window's samples are, and the signals that are made from them.

use core::sync::atomic::{AtomicI16, Ordering};

use super::Source;
use super::fixed::root;

/// One window of the channels that a stream keeps, at the rate that it keeps them.
pub trait Samples {
    /// Fills `signal`, which is as long as the window.
    fn load(&self, source: Source, signal: &mut [i16]);
}

impl Source {
    /// Makes the signal through `fill`, which takes three channels and what to make of them.
    #[inline(always)]
    fn make(self, fill: impl Fill, signal: &mut [i16]) {
        match self {
            Self::Channel(only) => fill.fill([only], signal, |[value]| value),
            Self::Sum(a, b) => fill.fill([a, b], signal, |[a, b]| (a + b) >> 1),
            Self::Difference(a, b) => fill.fill([a, b], signal, |[a, b]| (a - b) >> 1),
            Self::Magnitude(x) => {
                let axes = [x, x.wrapping_add(1), x.wrapping_add(2)];
                fill.fill(axes, signal, |[x, y, z]| root((x * x + y * y + z * z) as u32) as i32);
            }
        }
    }
}

trait Fill {
    fn fill<const N: usize>(
        self,
        channels: [u8; N],
        signal: &mut [i16],
        make: impl Fn([i32; N]) -> i32,
    );
}

/// Samples that a function gives, by time and channel.
pub struct ByTime<F>(pub F);

impl<F: Fn(usize, usize) -> i16> Samples for ByTime<F> {
    #[inline(always)]
    fn load(&self, source: Source, signal: &mut [i16]) {
        #[inline(never)]
        fn load(sample: &dyn Fn(usize, usize) -> i16, source: Source, signal: &mut [i16]) {
            source.make(sample, signal);
        }
        load(&self.0, source, signal);
    }
}

impl Fill for &dyn Fn(usize, usize) -> i16 {
    #[inline(always)]
    fn fill<const N: usize>(
        self,
        channels: [u8; N],
        signal: &mut [i16],
        make: impl Fn([i32; N]) -> i32,
    ) {
        for (time, slot) in signal.iter_mut().enumerate() {
            *slot = make(channels.map(|channel| self(time, channel.into()).into())) as i16;
        }
    }
}

/// A place for a sample: plain, or shared with an interrupt handler.
pub trait Slot {
    fn get(&self) -> i16;
}

impl Slot for i16 {
    #[inline(always)]
    fn get(&self) -> i16 {
        *self
    }
}

impl Slot for AtomicI16 {
    #[inline(always)]
    fn get(&self) -> i16 {
        self.load(Ordering::Relaxed)
    }
}

/// Interleaved samples in memory. A window in a ring is two runs of them, the older first.
pub struct Frames<'a, S> {
    pub runs: [&'a [S]; 2],
    pub channels: usize,
}

impl<S: Slot> Samples for Frames<'_, S> {
    fn load(&self, source: Source, signal: &mut [i16]) {
        source.make(self, signal);
    }
}

impl<S: Slot> Fill for &Frames<'_, S> {
    #[inline(always)]
    fn fill<const N: usize>(
        self,
        channels: [u8; N],
        signal: &mut [i16],
        make: impl Fn([i32; N]) -> i32,
    ) {
        let mut slots = signal.iter_mut();
        for mut run in self.runs {
            while let Some(frame) = run.split_off(..self.channels)
                && let Some(slot) = slots.next()
            {
                let value = |channel: u8| frame.get(usize::from(channel)).map_or(0, S::get).into();
                *slot = make(channels.map(value)) as i16;
            }
        }
    }
}
