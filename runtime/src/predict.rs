//! The whole way from a row, or from a whole window, to its answer.

use crate::error::Error;
use crate::features::{self, ByTime, Front};
use crate::format::Mask;
use crate::head::prediction::Prediction;
use crate::head::{self};
use crate::reading::{self, Reading};
use crate::view::View;

/// The readings in a row, or in a whole window.
#[inline(always)]
pub(crate) fn input_len<'a>(model: impl View<'a>) -> usize {
    model.front().map_or(model.shape().inputs, |window| window.readings())
}

#[inline(always)]
pub(crate) fn predict<'a, 'w, R: Reading>(
    model: impl View<'a>,
    readings: &[R],
    work: &'w mut [i32],
) -> Result<Prediction<'w>, Error> {
    let got = work.len();
    if readings.len() == input_len(model)
        && got >= model.work_len()
        && let Some(prediction) = try_predict(model, readings, work)
    {
        return Ok(prediction);
    }
    reading::check(readings, input_len(model))?;
    Err(Error::BufferTooSmall { needed: model.work_len(), got })
}

/// Finds readings that are not finite on its way, which saves a pass over them.
#[inline(always)]
fn try_predict<'a, 'w, R: Reading>(
    model: impl View<'a>,
    readings: &[R],
    work: &'w mut [i32],
) -> Option<Prediction<'w>> {
    if let Some(window) = model.front() {
        if window.bands().is_some() {
            let (work, words) =
                work.split_at_mut_checked(work.len().checked_sub(window.whole_len())?)?;
            #[expect(unsafe_code)]
            // SAFETY: nothing else has these words, which have room for so many readings. Any bits are one.
            let stream = unsafe {
                core::slice::from_raw_parts(words.as_mut_ptr().cast(), window.stream_len())
            };
            return features::answer_whole(model, readings, stream, work).ok();
        }
        reading::check(readings, window.readings()).ok()?;
        return features::answer(
            model,
            features::read(model, &ByTime::of(window, readings), work),
            work,
        )
        .ok()?;
    }
    let (inputs, rest) = model.shape().gather(readings, work)?;
    model.body().scale(model.shape(), inputs, rest)?;
    head::evaluate(model, work)
}

/// The place in a row or a sample of a channel that put an answer out of range.
#[inline(always)]
pub(crate) fn out_of_range<'a>(model: impl View<'a>, answer: &Prediction) -> Option<usize> {
    let (stray, shape) = (answer.nearness().stray, model.shape());
    match model.front() {
        Some(window) if window.bands().is_some() => stray.place(1),
        Some(window) => stray.place(window.kept_channels()).map(|place| window.kept(place)),
        None => Mask(shape.mask).used(0..shape.inputs).nth(stray.place(shape.used)?),
    }
}
