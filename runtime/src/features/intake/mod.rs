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

use super::Window;
use super::samples::Writable;
use crate::reading::Reading;

/// How a sample goes into its frame. The assembly takes both bytes in one register.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(2))]
pub(super) struct Mode {
    pub halvings: u8,
    /// 1 if it is the first of its block, and so replaces what the frame held; else 0.
    pub fresh: u8,
}

/// Adds each kept channel's [`Window::sample`], at the stream's scale, to its slot in `frame`.
#[inline(always)]
pub(super) fn add<R: Reading, S: Writable>(
    window: &Window,
    readings: &[R],
    frame: &[S],
    mode: Mode,
) {
    #[cfg(not(kernel = "portable"))]
    if assembly::takes::<R>(window) {
        return assembly::add(window, readings, frame, mode);
    }
    if window.has_offsets() {
        with_offsets(window, readings, frame, mode);
    } else {
        portable(window, readings, frame, mode);
    }
}

/// On a Cortex-M0 its registers would otherwise stay on the stack through the prediction.
#[cfg_attr(kernel = "thumb", inline(never))]
#[cfg_attr(not(kernel = "thumb"), inline(always))]
fn portable<R: Reading, S: Writable>(window: &Window, readings: &[R], frame: &[S], mode: Mode) {
    let Some(shifts) = window.shifts.get(..readings.len()) else { return };
    each_channel(window, frame, mode, |channel| {
        Some(readings.get(channel)?.to_sample(*shifts.get(channel)? as i8))
    });
}

/// Few windows have offsets.
#[cold]
#[inline(never)]
fn with_offsets<R: Reading, S: Writable>(window: &Window, readings: &[R], frame: &[S], mode: Mode) {
    each_channel(window, frame, mode, |channel| {
        Some(window.sample(channel, *readings.get(channel)?).into())
    });
}

#[inline(always)]
fn each_channel<S: Writable>(
    window: &Window,
    frame: &[S],
    mode: Mode,
    sample: impl Fn(usize) -> Option<i32>,
) {
    let (halvings, held) = (mode.halvings & 7, i32::from(mode.fresh) - 1);
    for (&channel, slot) in window.kept.iter().zip(frame) {
        let Some(sample) = sample(channel.into()) else { return };
        slot.set(((sample >> halvings) + (i32::from(slot.get()) & held)) as i16);
    }
}
