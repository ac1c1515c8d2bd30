//! A check, at boot, that this device computes what the workstation did.

use crate::error::Error;
#[cfg(feature = "window")]
use crate::features::ByTime;
use crate::model::Model;
use crate::reading::Convert;

const PROBES: u32 = 4;

/// The linear congruential generator of Numerical Recipes, which is also the digest's mixer.
fn step(state: u32) -> u32 {
    state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)
}

fn mixed(digest: u32, word: u32) -> u32 {
    step(digest ^ word).rotate_left(15)
}

/// Noise whose loudness changes from sample to sample, so that any threshold is crossed.
#[cfg(feature = "window")]
fn made_up(time: usize, channel: usize) -> i16 {
    let seed = step((time << 8 | channel) as u32);
    let hash = step(seed.wrapping_mul(seed));
    (hash as i32 >> (17 + (hash >> 12 & 7))) as i16
}

impl Model<'_> {
    /// Runs the model on four made-up inputs, and compares a digest of the results with the one that
    /// the trainer stored. It catches a miscompiled runtime, fused floating-point arithmetic and
    /// the like. A model that lists its window features also computes them, on a made-up window.
    /// It takes as long as four or five predictions.
    pub fn self_test(&self, work: &mut [i32]) -> Result<(), Error> {
        if self.digest(work)? == self.self_test { Ok(()) } else { Err(Error::SelfTest) }
    }

    /// For the trainer, which stores it.
    #[doc(hidden)]
    pub fn digest(&self, work: &mut [i32]) -> Result<[u8; 2], Error> {
        let too_small = self.check_work(work)?;
        let digest = self.probe(work).ok_or(too_small)?;
        #[cfg(feature = "window")]
        let digest = self.probe_features(digest, work).ok_or(too_small)?;
        Ok((digest as u16 ^ (digest >> 16) as u16).to_le_bytes())
    }

    /// Out of line beside `probe_features`, whose stack would otherwise lie on top of this one's.
    #[cfg_attr(feature = "window", inline(never))]
    fn probe(&self, work: &mut [i32]) -> Option<u32> {
        let (mut state, mut digest) = (0, 0u32);
        let mut mix = |word: u32| digest = mixed(digest, word);
        for _ in 0..PROBES {
            // Within ±512, near the training medians, where kernel values are not all zero.
            let next = || {
                state = step(state);
                (state as i32 >> 22) as i16
            };
            self.body.probe(&self.shape, next, work)?;
            let prediction = self.evaluate(work)?;
            prediction.outputs().iter().for_each(|&output| mix(output as u32));
            mix(prediction.class as u32);
            mix(prediction.nearness().support);
            // The probes skip the conversion of readings, so try that on a number between 2 and 4.
            mix(f32::from_bits(state >> 9 | 1 << 30).to_fixed(20) as u32);
        }
        Some(digest)
    }

    #[cfg(feature = "window")]
    fn probe_features(&self, digest: u32, work: &mut [i32]) -> Option<u32> {
        let Some(window) = self.window.as_ref().filter(|window| window.is_listed()) else {
            return Some(digest);
        };
        let (features, scratch) = work.split_at_mut_checked(self.shape.used)?;
        window.compute(&ByTime(made_up), &[], features, scratch)?;
        Some(features.iter().fold(digest, |digest, &feature| mixed(digest, feature as u32)))
    }
}
