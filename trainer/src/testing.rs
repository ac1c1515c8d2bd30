//! Seeded inputs for unit tests.

use nalgebra::DMatrix;
use proptest::test_runner::{Config, RngSeed};
use rand::Rng;

use crate::math::random::stream;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// Uniform in [-1, 1], one point a column.
pub fn random_points(seed: u64, dims: usize, count: usize) -> DMatrix<f64> {
    let mut random = stream(seed, 0);
    DMatrix::from_fn(dims, count, |_, _| random.random_range(-1.0..1.0))
}
