//! Where a window's samples are, and the signals that are made from them.

use core::sync::atomic::{AtomicI16, Ordering};

use super::fixed::root;
use super::{Front, Needs, Source, intake, loops};
use crate::hint::{opaque_len, rolled};
use crate::reading::Reading;

/// One window of the channels that a stream keeps, at the rate that it keeps them.
pub trait Samples {
    /// Fills `signal`, which is as long as the window.
    fn load(&self, source: Source, signal: &mut [i16]);

    /// One sample of the channel in this place.
    fn at(&self, time: usize, place: usize) -> i16;

    /// Fills in the features of the window's learnt filters.
    fn pool(&self, features: &mut [i32], scratch: &mut [i32]) -> Option<()>;
}

#[inline(always)]
pub(super) fn magnitude(x: i32, y: i32, z: i32) -> i32 {
    root((x * x + y * y + z * z) as u32) as i32
}

/// The samples of a window that a function gives, by frame and channel.
pub(crate) struct ByTime<W, F>(pub W, pub F);

impl<'a, W: Front<'a>> ByTime<W, ()> {
    /// What a stream would keep of a whole window of interleaved readings.
    #[inline(always)]
    pub fn of<R: Reading>(window: W, readings: &[R]) -> ByTime<W, impl Fn(usize, usize) -> i16> {
        let frames = window.filters().map_or(window.kept_length(), |filters| filters.frames.into());
        let unused = usize::from(window.length) - frames * window.block();
        ByTime(window, move |time: usize, place: usize| {
            let (channel, first) = (window.kept(place), unused + time * window.block());
            let sample = |read: usize| {
                let time = first + (read + 1) * window.stride() - 1;
                let reading = readings.get(time * window.channels() + channel);
                reading.map_or(0, |&reading| {
                    intake::sample(window, channel, reading) >> window.halvings
                })
            };
            (0..1 << window.halvings).map(sample).sum()
        })
    }
}

impl<'a, W: Front<'a>, F: Fn(usize, usize) -> i16> Samples for ByTime<W, F> {
    #[inline(always)]
    fn load(&self, source: Source, signal: &mut [i16]) {
        #[inline(never)]
        fn load<'a, W: Front<'a>>(samples: &dyn Samples, source: Source, signal: &mut [i16]) {
            for (time, slot) in signal.iter_mut().enumerate() {
                rolled();
                let of = |channel: u8| i32::from(samples.at(time, channel.into()));
                let (Source::Channel(first)
                | Source::Magnitude(first)
                | Source::Sum(first, _)
                | Source::Difference(first, _)) = source;
                let value = of(first);
                *slot = match source {
                    Source::Sum(_, second) | Source::Difference(_, second)
                        if W::NEEDS.has(Needs::PAIRS) =>
                    {
                        let other = of(second);
                        (value + if matches!(source, Source::Sum(..)) { other } else { -other })
                            >> 1
                    }
                    Source::Magnitude(_) if W::NEEDS.has(Needs::MAGNITUDES) => {
                        magnitude(value, of(first.wrapping_add(1)), of(first.wrapping_add(2)))
                    }
                    _ => value,
                } as i16;
            }
        }
        load::<W>(self, source, signal);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn at(&self, time: usize, place: usize) -> i16 {
        let frame = self
            .0
            .filters()
            .map_or(time, |filters| usize::from(filters.phase) + time * filters.thinning());
        self.1(frame, place)
    }

    fn pool(&self, features: &mut [i32], scratch: &mut [i32]) -> Option<()> {
        self.0.filters()?.run(self.0.kept_channels(), &self.1, features, scratch)
    }
}

/// A place for a sample, with the layout of an `i16`: plain on the host, and in a ring one that an interrupt
/// handler may write.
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

/// Interleaved samples in memory.
pub(crate) struct Frames<'a, W, S> {
    pub window: W,
    /// The older samples, then the newer: a ring holds a window in two pieces.
    pub runs: [&'a [S]; 2],
    /// The features that the filters left when the window ended.
    pub pooled: &'a [S],
}

impl<'a, W: Front<'a>, S: Slot> Samples for Frames<'_, W, S> {
    fn load(&self, source: Source, mut signal: &mut [i16]) {
        let channels = self.window.kept_channels();
        for &run in opaque_len(&self.runs) {
            let written = match source {
                Source::Channel(only) => loops::channel(run, channels, only, signal),
                Source::Sum(a, b) | Source::Difference(a, b) if W::NEEDS.has(Needs::PAIRS) => {
                    let subtract = matches!(source, Source::Difference(..));
                    loops::pair(run, channels, [a, b], subtract, signal)
                }
                Source::Magnitude(first) if W::NEEDS.has(Needs::MAGNITUDES) => {
                    magnitudes(run, channels, first, signal)
                }
                _ => 0,
            };
            signal = signal.get_mut(written..).unwrap_or_default();
        }
    }

    fn at(&self, time: usize, place: usize) -> i16 {
        let ([older, newer], at) = (self.runs, time * self.window.kept_channels() + place);
        older.get(at).or_else(|| newer.get(at - older.len())).map_or(0, S::get)
    }

    fn pool(&self, features: &mut [i32], _: &mut [i32]) -> Option<()> {
        self.window.filters()?;
        for (slot, feature) in opaque_len(self.pooled.get(..features.len())?).iter().zip(features) {
            rolled();
            *feature = slot.get().into();
        }
        Some(())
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
    let (len, mut slots) = (signal.len(), signal.iter_mut());
    while let Some(frame) = run.split_off(..channels)
        && let Some(slot) = slots.next()
    {
        rolled();
        let Some(value) = make(frame) else { return 0 };
        *slot = value as i16;
    }
    len - slots.len()
}

#[inline(never)]
fn magnitudes<S: Slot>(run: &[S], channels: usize, first: u8, signal: &mut [i16]) -> usize {
    by_frame(run, channels, signal, |frame| {
        let [x, y, z] = frame.get(first.into()..)?.first_chunk()?;
        Some(magnitude(x.get().into(), y.get().into(), z.get().into()))
    })
}
