//! Learnt filters: strided layers that take a stream's frames as they arrive. `runtime/FEATURES.md` specifies them.
//!
//! Each layer keeps its last few inputs, and sums of its outputs. An output counts in the segment of time
//! where its first input lies, so when a window ends, the sums since its start hold nothing from before it.

#[cfg(not(kernel = "portable"))]
#[expect(unsafe_code)]
mod assembly;
mod layer;
#[cfg(kernel = "portable")]
mod portable;
#[cfg(not(kernel = "portable"))]
#[cfg_attr(kernel = "dsp", path = "dsp.rs")]
#[cfg_attr(kernel = "thumb", path = "thumb.rs")]
#[expect(unsafe_code)]
mod routine;

use core::sync::atomic::AtomicI16;
use core::sync::atomic::Ordering::Relaxed;

use layer::{COUNTS, State};
pub use layer::{GROUP, Header, Layer, MOST_COLUMNS, MOST_OUTPUT, TAP_BITS};

use super::samples::magnitude;
use crate::format::Mask;
use crate::hint::{opaque_len, opaque_len_mut, rolled};
use crate::integer::root;

/// A feature is the root of its sum, shifted up by this.
const FINE_BITS: u32 = 6;
/// The memory of the filters, and their features, in words and in number.
const MOST_MEMORY: usize = 8_192;

/// A model's `C` section, once it has been checked.
#[derive(Clone, Copy, Debug)]
pub struct Filters<'a> {
    /// Empty if the model has no filters.
    pub(crate) section: &'a [u8],
    /// In a window.
    pub(crate) frames: u16,
    /// The words that they keep between frames.
    pub(crate) words: u16,
    pub(crate) features: u16,
    /// The ring keeps one frame in so many, of which the first is this far into a window.
    pub(crate) thinning: u8,
    pub(crate) phase: u8,
}

impl<'a> Filters<'a> {
    pub(crate) const NONE: Self =
        Self { section: &[], frames: 0, words: 0, features: 0, thinning: 1, phase: 0 };

    /// For windows of so many `frames` of `channels`. `hop` is in frames too, and 0 unless windows overlap.
    #[inline(always)]
    pub const fn new(
        section: &'a [u8],
        frames: usize,
        channels: usize,
        hop: usize,
    ) -> Option<Self> {
        let Some((magnitudes, mask, mut rest)) = parts(section) else { return None };
        let [thinning @ 1..=u8::MAX, ..] = *section else { return None };
        let mut at = 0;
        while at < magnitudes.len() {
            if magnitudes[at] as usize + 3 > channels {
                return None;
            }
            at += 1;
        }
        let (mut inputs, mut steps, mut hop_steps) = (channels + magnitudes.len(), frames, hop);
        let (mut words, mut pools, mut features) = (1 + COUNTS, 0, 0);
        while let Some((layer, after)) = Layer::split(rest, inputs) {
            let Some(shorter) = layer.check(steps, hop_steps) else { return None };
            (steps, hop_steps) = shorter;
            (inputs, words, rest) = (layer.width(), words + layer.words(), after);
            let end = pools + layer.pools();
            while pools < end {
                features +=
                    (pools / 8 >= mask.len() || mask[pools / 8] >> (pools % 8) & 1 != 0) as usize;
                pools += 1;
            }
            if words + inputs / 2 > MOST_MEMORY {
                return None;
            }
        }
        if !rest.is_empty() || features == 0 || !hop.is_multiple_of(thinning as usize) {
            return None;
        }
        let (words, phase) =
            ((words + inputs / 2) as u16, (frames.wrapping_sub(1) % thinning as usize) as u8);
        Some(Self {
            section,
            frames: frames as u16,
            words,
            features: features as u16,
            thinning,
            phase,
        })
    }

    /// The frames that a ring keeps of a window.
    #[inline(always)]
    pub(crate) const fn kept_length(&self) -> u16 {
        match self.frames.wrapping_sub(1).checked_div(self.thinning as u16) {
            Some(earlier) => earlier + 1,
            None => 0,
        }
    }

    /// The readings that they take of a stream: their features, one to spare for alignment, and their memory.
    #[inline(always)]
    pub const fn stream_len(&self) -> usize {
        if self.section.is_empty() {
            0
        } else {
            self.features as usize + 1 + 2 * self.words as usize
        }
    }

    /// The section.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.section
    }

    /// The features that they give.
    pub fn features(&self) -> usize {
        self.features.into()
    }

    /// The words that they keep between frames.
    pub fn words(&self) -> usize {
        self.words.into()
    }

    /// The ring keeps one frame in so many.
    pub fn thinning(&self) -> usize {
        self.thinning.into()
    }

    /// The first of each three channels whose magnitude is an input too.
    pub fn magnitudes(&self) -> &'a [u8] {
        parts(self.section).map_or(&[], |parts| parts.0)
    }

    /// Which of the layers' pools are features.
    pub fn mask(&self) -> Mask<'a> {
        Mask(parts(self.section).map_or(&[], |parts| parts.1))
    }

    /// In order, for frames of so many `channels`.
    #[inline(always)]
    pub fn layers(&self, channels: usize) -> impl Iterator<Item = Layer<'a>> + use<'a> {
        let (magnitudes, _, mut rest) = parts(self.section).unwrap_or_default();
        let mut inputs = channels + magnitudes.len();
        core::iter::from_fn(move || {
            let layer;
            (layer, rest) = Layer::split(rest, inputs)?;
            inputs = layer.width();
            Some(layer)
        })
    }

    /// Takes a frame of a stream, after which so many are `left` until a window ends. `front` is the
    /// [`stream_len`](Self::stream_len) readings before the ring. True if the ring should keep the frame.
    ///
    /// # Safety
    ///
    /// Nothing else may use `front` meanwhile, but for reading the features at its start.
    #[inline(always)]
    #[expect(unsafe_code)]
    pub(super) unsafe fn take(
        &self,
        front: &[AtomicI16],
        frame: &[AtomicI16],
        left: usize,
    ) -> Option<bool> {
        let (features, own) = front.split_at_checked(self.features.into())?;
        let last = usize::from(self.frames).wrapping_sub(1);
        if left > last {
            return Some(false);
        }
        let start = own.as_ptr().cast::<i16>().cast_mut();
        let start = start.wrapping_add(start.addr() / 2 % 2).cast::<i32>();
        // SAFETY: these words are aligned and lie within `own`, which the caller has to itself. Atomics
        // may be written through a shared reference, and any bits are an `i32`.
        let memory =
            unsafe { core::slice::from_raw_parts_mut(start, own.len().checked_sub(1)? / 2) };
        if left == last {
            core::hint::cold_path();
            self.start(memory);
        }
        self.feed(memory, frame.len(), |place| {
            frame.get(place).map_or(0, |slot| slot.load(Relaxed))
        })?;
        if left == 0 {
            core::hint::cold_path();
            let mut slots = features.iter();
            self.finish(memory, frame.len(), &mut |value| {
                _ = slots.next().map(|slot| slot.store(value, Relaxed))
            })?;
        }
        let until_kept = memory.first_mut()?;
        let is_kept = *until_kept == 0;
        *until_kept = if is_kept { self.thinning.into() } else { *until_kept } - 1;
        Some(is_kept)
    }

    /// The `features` of a whole window, whose `sample`s are given by frame and channel.
    #[inline(always)]
    pub fn run(
        &self,
        channels: usize,
        sample: impl Fn(usize, usize) -> i16,
        features: &mut [i32],
        scratch: &mut [i32],
    ) -> Option<()> {
        let (memory, mut slots) = (scratch.get_mut(..self.words.into())?, features.iter_mut());
        self.start(memory);
        for time in 0..self.frames.into() {
            rolled();
            self.feed(memory, channels, |place| sample(time, place))?;
        }
        self.finish(memory, channels, &mut |value| {
            _ = slots.next().map(|slot| *slot = value.into())
        })
    }

    #[inline(always)]
    fn start(&self, memory: &mut [i32]) {
        for word in opaque_len_mut(memory) {
            rolled();
            *word = 0;
        }
        memory.iter_mut().take(1).for_each(|until_kept| *until_kept = self.phase.into());
    }

    /// Adds a frame to the first layer's inputs.
    #[inline(always)]
    fn feed(
        &self,
        memory: &mut [i32],
        channels: usize,
        sample: impl Fn(usize) -> i16,
    ) -> Option<()> {
        let (magnitudes, _, layers) = parts(self.section)?;
        let (inputs, memory) = (channels + magnitudes.len(), memory.get_mut(1..)?);
        let (slot, filled) = State::next_input(memory, inputs)?;
        let (frame, made) = slot.split_at_mut_checked(channels)?;
        for (place, slot) in frame.iter_mut().enumerate() {
            *slot = sample(place);
        }
        for (slot, &first) in made.iter_mut().zip(magnitudes) {
            let &[x, y, z] = frame.get(first.into()..)?.first_chunk()?;
            *slot = magnitude(x.into(), y.into(), z.into()) as i16;
        }
        *filled += 1;
        if *filled == (*layers.first()?).into() {
            advance(layers, inputs, memory)
        } else {
            Some(())
        }
    }

    /// Gives `each` the features of the window that has just ended.
    #[inline(always)]
    fn finish(&self, memory: &mut [i32], channels: usize, each: &mut dyn FnMut(i16)) -> Option<()> {
        finish(self.section, channels, memory, each)
    }
}

/// A section's magnitudes, its mask and its layers.
#[inline(always)]
const fn parts(section: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let [_, magnitudes, mask, rest @ ..] = section else { return None };
    let Some((magnitudes, rest)) = rest.split_at_checked(*magnitudes as usize) else { return None };
    let Some((mask, layers)) = rest.split_at_checked(*mask as usize) else { return None };
    Some((magnitudes, mask, layers))
}

/// Runs the first of some `layers`, which has all its inputs, and each later one that then has.
#[inline(never)]
fn advance(mut layers: &[u8], mut inputs: usize, mut memory: &mut [i32]) -> Option<()> {
    loop {
        let (layer, state);
        (layer, layers) = Layer::split(layers, inputs)?;
        (state, memory) = State::split(&layer, memory)?;
        inputs = layer.width();
        let (outputs, filled) = State::next_input(memory, inputs)?;
        layer.step(state, outputs)?;
        let Some(&taps) = layers.first() else { return Some(()) };
        *filled += 1;
        if *filled != taps.into() {
            return Some(());
        }
    }
}

#[inline(never)]
fn finish(
    section: &[u8],
    channels: usize,
    memory: &mut [i32],
    each: &mut dyn FnMut(i16),
) -> Option<()> {
    let filters = Filters { section, ..Filters::NONE };
    let (mask, mut memory, mut pool) = (filters.mask(), memory.get_mut(1..)?, 0);
    for layer in filters.layers(channels) {
        let (running, closed);
        (State { running, closed, .. }, memory) = State::split(&layer, memory)?;
        let (Header { segments, per_part, shift, .. }, width) = (layer.header(), layer.width());
        let (part_len, mut closed) = (usize::from(per_part) * width, &closed[..]);
        let mut is_last = segments == 0;
        while !is_last {
            // The last part ends with the segment that is still running.
            is_last = closed.len() < part_len;
            let part = closed.split_off(..part_len.min(closed.len()))?;
            for (output, &running) in opaque_len(running).iter().enumerate() {
                if mask.uses(pool) {
                    let (mut sum, mut at) =
                        (if is_last { running >> (shift & 15) } else { 0 }, output);
                    while let Some(&segment) = part.get(at) {
                        rolled();
                        (sum, at) = (sum + i32::from(segment), at + width);
                    }
                    each(root((sum << FINE_BITS) as u32) as i16);
                }
                pool += 1;
            }
        }
    }
    Some(())
}
