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
    let stray = |window| stray_channel(window, model.shape.bounds, samples);
    #[cfg(feature = "events")]
    if crate::head::events::is_idle(model, samples, work) == Some(true) {
        let stray = model.window.as_ref().map_or(Stray::NONE, stray);
        return Ok(crate::head::events::idle_answer(model, stray, work));
    }
    let parts = model.window.as_ref().zip(work.split_at_mut_checked(model.shape.used));
    let computed = parts.and_then(|(window, (features, scratch))| {
        window.compute(samples, model.shape.mask, features, scratch).map(|()| stray(window))
    });
    predict_from_features(model, computed, work)
}

/// Goes on from the features, if they were `computed`. It is out of line, and returns the type that a
/// stream does, so that little is on the stack while the features are computed.
#[inline(never)]
fn predict_from_features<'w>(
    model: &Model,
    computed: Option<Stray>,
    work: &'w mut [i32],
) -> Result<Option<Prediction<'w>>, Error> {
    let got = work.len();
    let prediction = computed.and_then(|stray| {
        let (features, work) = work.split_at_mut_checked(model.shape.used)?;
        model.body.scale(&model.shape, features, work)?;
        // The samples say whether a window is out of range, and its features do not.
        let first = work.first_mut()?;
        *first = stray.beside(Stray::split(*first).1);
        model.evaluate(work)
    });
    prediction.map(Some).ok_or_else(|| Error::BufferTooSmall { needed: model.work_len(), got })
}
