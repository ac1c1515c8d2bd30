//! Reproducible random numbers.

use rand::{Rng, SeedableRng};

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one purpose. Tasks that run in parallel each take their own, so that the order
/// in which they run does not matter.
pub fn stream(seed: u64, purpose: u64) -> Random {
    Random::seed_from_u64(seed ^ purpose.wrapping_mul(0xD1B5_4A32_D192_ED03))
}

/// Bell-shaped, with a deviation of 1: the sum of three uniform numbers on ±1.
pub fn approx_normal(random: &mut Random) -> f32 {
    (0..3).map(|_| random.random_range(-1.0..1.0f32)).sum()
}
