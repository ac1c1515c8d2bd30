//! A check, at boot, that this device computes what the workstation did.

use crate::features::bands::{Frame, MOST_CHANNELS};
use crate::features::filters::GROUP;
use crate::features::{self, ByTime, Front};
use crate::head;
use crate::hint::{opaque, opaque_len, opaque_len_mut, rolled};
use crate::reading::Convert;
use crate::view::View;

const PROBES: usize = 4;

/// The linear congruential generator of Numerical Recipes, which is also the digest's mixer.
fn step(state: u32) -> u32 {
    state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)
}

#[inline(never)]
fn mixed(digest: u32, word: u32) -> u32 {
    step(digest ^ word).rotate_left(15)
}

/// Noise whose loudness changes from sample to sample, so that any threshold is crossed.
fn made_up(time: usize, channel: usize) -> i16 {
    let seed = step((time << 8 | channel) as u32);
    let hash = step(seed.wrapping_mul(seed));
    (hash as i32 >> (17 + (hash >> 12 & 7))) as i16
}

/// The digest of the answers to four made-up inputs and, `with_features`, of the features of a made-up
/// window. `None` if `work` is too short.
#[inline(always)]
pub(crate) fn digest<'a>(
    model: impl View<'a>,
    with_features: bool,
    work: &mut [i32],
) -> Option<[u8; 2]> {
    let mut digest = probe(model, work)?;
    let sound = model.front().filter(|window| window.bands().is_some());
    if let Some(window) = sound {
        digest = hear(window, digest, work)?;
    }
    let has_scratch = sound.is_none_or(|window| window.filters().is_none());
    if let Some(window) = model.front().filter(|_| with_features && has_scratch) {
        let (features, scratch) = work.split_at_mut_checked(model.shape().used)?;
        features::compute(window, &ByTime(window, made_up), &[], features, scratch)?;
        for &mut feature in opaque_len_mut(features) {
            digest = mixed(digest, feature as u32);
        }
    }
    Some((digest as u16 ^ (digest >> 16) as u16).to_le_bytes())
}

/// Mixes in the channels of a made-up frame of sound, and what each layer's first filters make of its spectrum.
/// A whole window would need the filters' memory a second time.
#[inline(never)]
fn hear<'a>(window: impl Front<'a>, mut digest: u32, work: &mut [i32]) -> Option<u32> {
    let frame: &mut Frame = bytemuck::try_cast_slice_mut(work).ok()?.first_chunk_mut()?;
    for (time, slot) in frame.as_flattened_mut().iter_mut().enumerate() {
        rolled();
        *slot = made_up(time, 0);
    }
    let mut mix = |values: &[i16]| {
        for &value in opaque_len(values) {
            rolled();
            digest = mixed(digest, value as u32);
        }
    };
    let mut channels = [0; MOST_CHANNELS];
    window.bands.measure(frame, &mut channels);
    mix(channels.get(..window.bands.channels())?);
    if let Some(filters) = window.filters() {
        for layer in filters.layers(window.kept_channels()) {
            let mut words = [0; GROUP / 2];
            let outputs = bytemuck::try_cast_slice_mut::<u32, _>(&mut words).ok()?;
            let history = frame.as_flattened_mut().get_mut(..layer.columns())?;
            layer.first_group()?.fire(history, outputs, &mut [0; GROUP])?;
            mix(outputs);
        }
    }
    Some(digest)
}

/// Out of line, so that its stack and that of the features do not lie on top of each other.
#[inline(never)]
fn probe<'a>(model: impl View<'a>, work: &mut [i32]) -> Option<u32> {
    let (mut state, mut digest) = (0, 0u32);
    let mut mix = |word: u32| digest = mixed(digest, word);
    for _ in 0..opaque(PROBES) {
        // Within ±512, near the training medians, where kernel values are not all zero.
        let next = || {
            state = step(state);
            (state as i32 >> 22) as i16
        };
        model.body().probe(model.shape(), next, work)?;
        let prediction = head::evaluate(model, work)?;
        for &output in prediction.outputs() {
            rolled();
            mix(output as u32);
        }
        mix(prediction.class as u32);
        mix(prediction.nearness().support);
        // The probes skip the conversion of readings, so try that on a number between 2 and 4.
        mix(f32::from_bits(state >> 9 | 1 << 30).to_fixed(20) as u32);
    }
    Some(digest)
}
