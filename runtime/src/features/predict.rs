//! From a window's samples to its answer.

use core::sync::atomic::AtomicI16;

use super::range::stray_channel;
use super::{Frames, Front, Samples, compute};
use crate::error::Error;
use crate::format::range::Stray;
use crate::head::prediction::Prediction;
use crate::head::{self, events};
use crate::kernel::Body;
use crate::view::View;

/// What came of reading a window. After that its samples are not needed.
#[derive(Clone, Copy)]
pub(crate) enum Read {
    /// Its scaled features are in the work buffer.
    Scaled,
    /// It is too still to hold an event.
    Idle(Stray),
    /// The work buffer is too short.
    Failed,
}

/// Reads the window that ends at `end` in the ring of a `stream`.
#[inline(never)]
pub(crate) fn read_ring<'a>(
    model: impl View<'a>,
    stream: &[AtomicI16],
    end: usize,
    work: &mut [i32],
) -> Read {
    let Some(window) = model.front() else { return Read::Failed };
    let (front, ring) = stream.split_at_checked(window.front_len()).unwrap_or_default();
    let pooled = front.get(window.frame_len()..).unwrap_or_default();
    let ((before, after), len) =
        (ring.split_at_checked(end).unwrap_or_default(), window.ring_len());
    let older = after.get(after.len().wrapping_sub(len.saturating_sub(end))..).unwrap_or_default();
    let newer = before.get(end.saturating_sub(len)..).unwrap_or_default();
    read(model, &Frames { window, runs: [older, newer], pooled }, work)
}

/// The features' scratch space is free again by the time the rest of the model needs it.
#[inline(always)]
pub(crate) fn read<'a>(model: impl View<'a>, samples: &dyn Samples, work: &mut [i32]) -> Read {
    let stray = stray_channel(model, samples);
    if model.rules().is_some() && events::is_idle(model, samples, work) == Some(true) {
        return Read::Idle(stray);
    }
    let parts = model.front().zip(work.split_at_mut_checked(model.shape().used));
    let computed = parts.and_then(|(window, (features, scratch))| {
        compute(window, samples, model.shape().mask, features, scratch)
    });
    computed.and_then(|()| scale(model, stray, work)).map_or(Read::Failed, |()| Read::Scaled)
}

/// Scales the features. It is the samples that say whether a window is out of range, and not those.
#[inline(never)]
fn scale<'a>(model: impl View<'a>, stray: Stray, work: &mut [i32]) -> Option<()> {
    let (features, work) = work.split_at_mut_checked(model.shape().used)?;
    match model.body() {
        Body::Int(body) => body.scale_features(model.shape(), features, stray, work),
        Body::Float(body) => {
            body.scale(model.shape(), features, work)?;
            work.first_mut().map(|first| *first = stray.beside(0))
        }
    }
}

/// Answers a window that has been read. It returns the type that a stream does, which spares a copy.
#[inline(never)]
pub(crate) fn answer<'a, 'w>(
    model: impl View<'a>,
    read: Read,
    work: &'w mut [i32],
) -> Result<Option<Prediction<'w>>, Error> {
    let got = work.len();
    let prediction = match read {
        Read::Scaled => {
            work.get_mut(model.shape().used..).and_then(|work| head::evaluate(model, work))
        }
        Read::Idle(stray) if model.rules().is_some() => events::idle_answer(model, stray, work),
        _ => None,
    };
    prediction.map(Some).ok_or_else(|| Error::BufferTooSmall { needed: model.work_len(), got })
}
