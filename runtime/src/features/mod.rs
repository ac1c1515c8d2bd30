//! Features of a window of raw samples, in integer arithmetic alone. `docs/windows.md` specifies them.
//!
//! The signals are the channels, then the magnitude of each three-axis group. The catalogue has
//! [`PER_SIGNAL`] features of each signal, then the correlation of each pair of channels.

mod fixed;
mod spectrum;
mod statistics;
mod stream;
#[cfg(test)]
mod tests;

pub use stream::Stream;

use crate::Reading;
use crate::format::{MAX_INPUTS, Mask};
use crate::reading::Convert;

pub const MIN_LENGTH: usize = 2;
/// 4,096 × 16 × the largest magnitude < 2³¹.
pub const MAX_LENGTH: usize = 4_096;
pub const MAX_CHANNELS: usize = 255;
/// Samples saturate at ± this, so that the product of two differences fits in 32 bits.
pub const SAMPLE_LIMIT: i32 = 16_383;
/// A channel's offset counts in steps of 2 to this power.
pub const OFFSET_BITS: u32 = 12;
/// Only this many leading channels are correlated with each other.
pub const CORRELATED: usize = 9;
pub const PER_SIGNAL: usize = statistics::COUNT + spectrum::COUNT;

/// How a model cuts a stream of samples into windows.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    length: u16,
    hop: u16,
    /// One for each channel.
    shifts: &'a [u8],
    /// The first channel of each three-axis group.
    groups: &'a [u8],
    /// One for each channel, or none when all are zero.
    offsets: &'a [[u8; 2]],
}

impl<'a> Window<'a> {
    /// Checks a model's `window` section.
    #[doc(hidden)]
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        let (&[l0, l1, h0, h1, channels, groups], rest) = bytes.split_first_chunk()?;
        let (shifts, rest) = rest.split_at_checked(channels.into())?;
        let (groups, rest) = rest.split_at_checked(groups.into())?;
        let (length, hop) = (u16::from_le_bytes([l0, l1]), u16::from_le_bytes([h0, h1]));
        let window = Self { length, hop, shifts, groups, offsets: rest.as_chunks().0 };
        let consistent = (MIN_LENGTH..=MAX_LENGTH).contains(&window.length())
            && hop > 0
            && (1..=MAX_INPUTS).contains(&window.readings())
            && groups.iter().all(|&first| usize::from(first) + 3 <= shifts.len())
            && (rest.is_empty() || rest.len() == 2 * shifts.len());
        consistent.then_some(window)
    }

    /// The samples in a window.
    pub fn length(&self) -> usize {
        self.length.into()
    }

    /// The samples from the start of one window to the start of the next.
    pub fn hop(&self) -> usize {
        self.hop.into()
    }

    /// The readings in a sample.
    pub fn channels(&self) -> usize {
        self.shifts.len()
    }

    pub(crate) fn readings(&self) -> usize {
        self.length() * self.channels()
    }

    /// The first channel of each three-axis group.
    #[doc(hidden)]
    pub fn groups(&self) -> &'a [u8] {
        self.groups
    }

    fn signals(&self) -> usize {
        self.channels() + self.groups.len()
    }

    /// The number of features in the catalogue.
    #[doc(hidden)]
    pub fn catalogue_len(&self) -> usize {
        let correlated = self.channels().min(CORRELATED);
        self.signals() * PER_SIGNAL + correlated * (correlated - 1) / 2
    }

    /// The scratch space that computing features takes: one signal and its spectrum.
    #[doc(hidden)]
    pub fn scratch_len(&self) -> usize {
        self.length().div_ceil(2) + spectrum::size(self.length())
    }

    /// A reading as a 15-bit sample.
    #[inline(always)]
    fn sample(&self, channel: usize, reading: impl Convert) -> i16 {
        let shift = self.shifts.get(channel).map_or(0, |&shift| shift as i8);
        let offset = self.offsets.get(channel).map_or(0, |&bytes| i16::from_le_bytes(bytes));
        let sample = reading.to_fixed(shift) - (i32::from(offset) << OFFSET_BITS);
        sample.clamp(-SAMPLE_LIMIT, SAMPLE_LIMIT) as i16
    }

    /// Computes the features that `mask` selects (all, if it is empty) from interleaved readings.
    /// `None` if a buffer is too short.
    #[doc(hidden)]
    pub fn features<R: Reading>(
        &self,
        readings: &[R],
        mask: &[u8],
        features: &mut [i32],
        scratch: &mut [i32],
    ) -> Option<()> {
        let sample = |time: usize, channel: usize| {
            let reading = readings.get(time * self.channels() + channel);
            reading.map_or(0, |&reading| self.sample(channel, reading))
        };
        self.compute(sample, mask, features, scratch)
    }

    /// The same from samples, which `sample` gives by time and channel.
    #[inline(never)]
    fn compute(
        &self,
        sample: impl Fn(usize, usize) -> i16,
        mask: &[u8],
        features: &mut [i32],
        scratch: &mut [i32],
    ) -> Option<()> {
        let halves: &mut [i16] = bytemuck::try_cast_slice_mut(scratch).ok()?;
        let (signal, spare) = halves.split_at_mut_checked(self.length())?;
        let mut out = Selection { mask: Mask(mask), next: 0, slots: features.iter_mut() };
        let load = |signal: &mut [i16], index: usize| self.load(&sample, index, signal);

        for index in 0..self.signals() {
            if out.wants_any(PER_SIGNAL) {
                load(signal, index);
                let mean = statistics::describe(signal, &mut out)?;
                spectrum::describe(signal, mean, spare, &mut out)?;
            } else {
                out.next += PER_SIGNAL;
            }
        }
        let other = spare.get_mut(..signal.len())?;
        for second in 1..self.channels().min(CORRELATED) {
            for first in 0..second {
                out.put(|| {
                    load(signal, first);
                    load(other, second);
                    statistics::correlation(signal, other)
                })?;
            }
        }
        Some(())
    }

    #[inline(never)]
    fn load(&self, sample: &impl Fn(usize, usize) -> i16, index: usize, signal: &mut [i16]) {
        let group = index.checked_sub(self.channels()).and_then(|group| self.groups.get(group));
        for (time, slot) in signal.iter_mut().enumerate() {
            *slot = match group {
                None => sample(time, index),
                Some(&first) => {
                    let axes =
                        (0..3).map(|axis| i32::from(sample(time, usize::from(first) + axis)));
                    fixed::root(axes.map(|value| (value * value) as u32).sum()) as i16
                }
            };
        }
    }
}

/// Walks the catalogue, and keeps the features that a model uses.
struct Selection<'a> {
    mask: Mask<'a>,
    next: usize,
    slots: core::slice::IterMut<'a, i32>,
}

impl Selection<'_> {
    /// Whether any of the next `count` features is used.
    #[inline(never)]
    fn wants_any(&self, count: usize) -> bool {
        (self.next..self.next + count).any(|input| self.mask.uses(input))
    }

    /// Moves past the next feature, computing it only if it is used.
    #[inline(always)]
    fn put(&mut self, feature: impl FnOnce() -> i32) -> Option<()> {
        if self.wants_any(1) {
            *self.slots.next()? = feature();
        }
        self.next += 1;
        Some(())
    }
}
