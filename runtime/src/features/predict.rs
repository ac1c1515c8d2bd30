//! From a window's samples to its answer.

use super::Samples;
use super::range::stray_channel;
use crate::error::Error;
use crate::format::range::Stray;
use crate::head::prediction::Prediction;
use crate::model::Model;

/// The features' scratch space is free again by the time the rest of the model needs it.
#[inline(always)]
pub(crate) fn predict<'w>(
    model: &Model,
    samples: &dyn Samples,
    work: &'w mut [i32],
) -> Result<Option<Prediction<'w>>, Error> {
    #[cfg(feature = "events")]
    if crate::head::events::is_idle(model, samples, work) == Some(true) {
        return Ok(crate::head::events::idle_answer(model, stray_channel(model, samples), work));
    }
    let parts = model.window.as_ref().zip(work.split_at_mut_checked(model.shape.used));
    let computed = parts.and_then(|(window, (features, scratch))| {
        window.compute(samples, model.shape.mask, features, scratch)
    });
    let scaled = computed.and_then(|()| scale(model, stray_channel(model, samples), work));
    predict_from_scaled(model, scaled, work)
}

/// Scales the features. It is the samples that say whether a window is out of range, and not those.
#[inline(never)]
fn scale(model: &Model, stray: Stray, work: &mut [i32]) -> Option<()> {
    let (features, work) = work.split_at_mut_checked(model.shape.used)?;
    model.body.scale(&model.shape, features, work)?;
    let first = work.first_mut()?;
    *first = stray.beside(Stray::split(*first).1);
    Some(())
}

/// Goes on from the features, if they were `scaled`. It is out of line, and returns the type that a
/// stream does, so that little is on the stack while the features are computed.
#[inline(never)]
fn predict_from_scaled<'w>(
    model: &Model,
    scaled: Option<()>,
    work: &'w mut [i32],
) -> Result<Option<Prediction<'w>>, Error> {
    let got = work.len();
    let prediction = scaled.and_then(|()| model.evaluate(work.get_mut(model.shape.used..)?));
    prediction.map(Some).ok_or_else(|| Error::BufferTooSmall { needed: model.work_len(), got })
}
