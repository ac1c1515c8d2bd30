//! Adding one reading of each channel to a stream's frame: the work of a push.

#[cfg(not(kernel = "portable"))]
#[expect(unsafe_code)]
mod assembly;
#[cfg(kernel = "dsp")]
#[expect(unsafe_code)]
mod dsp;
#[cfg(kernel = "thumb")]
#[expect(unsafe_code)]
mod thumb;

use core::sync::atomic::AtomicI16;
use core::sync::atomic::Ordering::Relaxed;

use super::bands::MOST_CHANNELS;
use super::{Front, Window};
use crate::hint::{opaque_len, rolled};
use crate::reading::Reading;

/// How a sample goes into its frame. The assembly takes both bytes in one register.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(2))]
pub(crate) struct Mode {
    pub halvings: u8,
    /// 1 if it is the first of its block, and so replaces what the frame held; else 0.
    pub fresh: u8,
}

/// A reading as a 15-bit sample.
#[inline(always)]
pub(super) fn sample<'a, R: Reading>(window: impl Front<'a>, channel: usize, reading: R) -> i16 {
    match window.gain(channel) {
        Some(gain) if !R::FLOAT => window.centred(channel, gain.times(reading)),
        _ => window.sample(channel, reading),
    }
}

/// The same for sound, which has one channel and no offset.
#[inline(always)]
pub(super) fn of_sound<'a, R: Reading>(window: impl Front<'a>, reading: R) -> i16 {
    match window.gain(0) {
        Some(_) if !R::FLOAT => sample(window, 0, reading),
        _ => reading.to_sample(window.shift(0)) as i16,
    }
}

/// Adds the kept channels of the sound at the start of `stream` to their slots in `frame`.
///
/// # Safety
///
/// Nothing else may use that sound meanwhile.
#[inline(never)]
#[expect(unsafe_code)]
pub(super) unsafe fn add_bands<'a>(
    window: impl Front<'a>,
    stream: &[AtomicI16],
    frame: &[AtomicI16],
    mode: Mode,
) {
    let mut channels = [0; MOST_CHANNELS];
    // SAFETY: as the caller promises.
    unsafe { window.bands.measure_in(stream, &mut channels) };
    each_channel(opaque_len(window.kept), frame, mode, |channel| {
        Some((*channels.get(channel)?).into())
    });
}

/// Adds each kept channel's [`sample`], at the stream's scale, to its slot in `frame`.
#[inline(always)]
pub(super) fn add<'a, W: Front<'a>, R: Reading>(
    window: W,
    readings: &[R],
    frame: &[AtomicI16],
    mode: Mode,
) {
    if W::IS_FIXED {
        // With constants, the compiler does better than the assembly.
        let is_plain = !window.has_offsets() && (R::FLOAT || window.gain(0).is_none());
        let mode = Mode {
            halvings: window.halvings,
            fresh: if window.halvings == 0 { 1 } else { mode.fresh },
        };
        let kept = if frame.len() > 1 { opaque_len(window.kept) } else { window.kept };
        return match is_plain {
            true => plain(&window, kept, readings, frame, mode),
            false => each_channel(kept, frame, mode, |channel| {
                Some(sample(window, channel, *readings.get(channel)?).into())
            }),
        };
    }
    #[cfg(not(kernel = "portable"))]
    if assembly::takes::<R>(&window) {
        return assembly::add(&window, readings, frame, mode);
    }
    if window.has_offsets() {
        with_offsets(&window, readings, frame, mode);
    } else {
        without_offsets(&window, readings, frame, mode);
    }
}

/// On a Cortex-M0 its registers would otherwise stay on the stack through the prediction.
#[cfg_attr(kernel = "thumb", inline(never))]
#[cfg_attr(not(kernel = "thumb"), inline(always))]
fn without_offsets<R: Reading>(window: &Window, readings: &[R], frame: &[AtomicI16], mode: Mode) {
    plain(window, window.kept, readings, frame, mode);
}

#[inline(always)]
fn plain<R: Reading>(
    window: &Window,
    kept: &[u8],
    readings: &[R],
    frame: &[AtomicI16],
    mode: Mode,
) {
    let Some(shifts) = window.shifts.get(..readings.len()) else { return };
    each_channel(kept, frame, mode, |channel| {
        Some(readings.get(channel)?.to_sample(*shifts.get(channel)? as i8))
    });
}

/// Few windows have offsets.
#[cold]
#[inline(never)]
fn with_offsets<R: Reading>(window: &Window, readings: &[R], frame: &[AtomicI16], mode: Mode) {
    each_channel(window.kept, frame, mode, |channel| {
        Some(window.sample(channel, *readings.get(channel)?).into())
    });
}

#[inline(always)]
fn each_channel(
    kept: &[u8],
    frame: &[AtomicI16],
    mode: Mode,
    sample: impl Fn(usize) -> Option<i32>,
) {
    let halvings = mode.halvings & 7;
    for (&channel, slot) in kept.iter().zip(frame) {
        rolled();
        let Some(sample) = sample(channel.into()) else { return };
        let before = if mode.fresh == 1 { 0 } else { slot.load(Relaxed).into() };
        slot.store(((sample >> halvings) + before) as i16, Relaxed);
    }
}
