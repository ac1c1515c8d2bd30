//! Only `f32` and `i32` cross the wire. This checks on the device that the other types agree with them.

use tinytwin_runtime::{Error, Model, Reading};

const LONGEST: usize = 64;

/// Whether every type that can hold `readings` gives the outputs that `i32` does. Long rows pass.
pub fn agree(model: &Model, readings: &[i32], work: &mut [i32]) -> bool {
    let expected = digest::<i32>(model, readings, work);
    [digest::<i8>, digest::<u8>, digest::<i16>, digest::<u16>, digest::<u32>]
        .iter()
        .filter_map(|digest| digest(model, readings, work))
        .all(|digest| Some(digest) == expected)
}

/// `None` if `R` cannot hold the readings.
fn digest<R>(
    model: &Model,
    readings: &[i32],
    work: &mut [i32],
) -> Option<Result<(bool, i32), Error>>
where
    R: Reading + TryFrom<i32> + Default,
{
    let mut buffer = [R::default(); LONGEST];
    let row = buffer.get_mut(..readings.len())?;
    for (slot, &reading) in row.iter_mut().zip(readings) {
        *slot = reading.try_into().ok()?;
    }
    let mix = |digest: i32, &output: &i32| digest.rotate_left(5).wrapping_mul(31) ^ output;
    #[cfg(feature = "window")]
    if let Some(window) = model.window() {
        let mut stream = tinytwin_runtime::Stream::<LONGEST>::new(model).ok()?;
        let mut digest = 0;
        for sample in row.chunks(window.channels()) {
            let answer = stream.push(sample, work).ok()?;
            digest = answer.iter().flat_map(|answer| answer.outputs()).fold(digest, mix);
        }
        return Some(Ok((false, digest)));
    }
    let answer = model.predict(row, work);
    Some(answer.map(|answer| (answer.unknown, answer.outputs().iter().fold(0, mix))))
}
