//! Reproducible random numbers.

use rand::SeedableRng;

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one purpose. Tasks that run in parallel each take their own, so that the order
/// in which they run does not matter.
pub fn stream(seed: u64, purpose: u64) -> Random {
    Random::seed_from_u64(seed ^ purpose.wrapping_mul(0xD1B5_4A32_D192_ED03))
}
