//! Drawing batches by importance. Soon most rows are right by a wide margin and have no gradient, so
//! rows are drawn by how hard they last pulled, and weighted so that the gradient's mean is unchanged.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::math::random::Random;

/// Every row's odds include this share of the mean pull, so that none is forgotten.
const FLOOR: f64 = 0.7;
/// Rows are drawn ahead for at least this many batches.
const MIN_BATCHES: usize = 8;

pub struct Sampler {
    /// They add up to 1.
    weights: Vec<f64>,
    pulls: Vec<f32>,
    queue: Vec<(usize, f32)>,
}

impl Sampler {
    pub fn new(weights: &[f32]) -> Self {
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let weights: Vec<f64> = weights.iter().map(|&weight| f64::from(weight) / total).collect();
        Self { pulls: vec![1.0; weights.len()], weights, queue: Vec::new() }
    }

    /// Rows, with weights whose sum is 1 on average.
    pub fn draw(&mut self, size: usize, random: &mut Random) -> Vec<(usize, f32)> {
        if self.queue.len() < size {
            self.refill(size, random);
        }
        self.queue.split_off(self.queue.len() - size)
    }

    pub fn report(&mut self, batch: &[(usize, f32)], pulls: &[f32]) {
        for (&(row, _), &pull) in batch.iter().zip(pulls) {
            // A row's pull at most halves at a time, so one easy visit does not hide a hard row.
            let old = self.pulls[row];
            self.pulls[row] = if old == 1.0 { pull } else { pull.max(0.5 * old) };
        }
    }

    /// Systematic sampling: evenly spaced draws along the running sum of the odds.
    fn refill(&mut self, size: usize, random: &mut Random) {
        let count = (self.weights.len() / 4).max(MIN_BATCHES * size);
        let rows = self.weights.iter().zip(&self.pulls);
        let mean: f64 = rows.clone().map(|(weight, &pull)| weight * f64::from(pull)).sum();
        let floor = FLOOR * mean + 1e-12;
        let (total, mut due) = (mean + floor, random.random::<f64>());
        for (row, (weight, &pull)) in rows.enumerate() {
            let odds = (f64::from(pull) + floor) / total;
            due += weight * odds * count as f64;
            while due >= 1.0 {
                self.queue.push((row, (odds * size as f64).recip() as f32));
                due -= 1.0;
            }
        }
        self.queue.shuffle(random);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::stream;

    #[test]
    fn weighted_draws_are_unbiased() {
        let (mut sampler, mut random) = (Sampler::new(&[1.0, 1.0, 2.0, 4.0]), stream(0, 0));
        sampler.report(&[(0, 1.0), (1, 1.0), (2, 1.0), (3, 1.0)], &[0.9, 0.0, 0.1, 0.0]);
        let (mut sums, mut counts) = ([0.0; 4], [0; 4]);
        for (row, weight) in (0..1000).flat_map(|_| sampler.draw(16, &mut random)) {
            sums[row] += weight / 1000.0;
            counts[row] += 1;
        }
        let mut shares = sums.iter().zip([0.125, 0.125, 0.25, 0.5]);
        assert!(shares.all(|(sum, share)| (sum - share).abs() < 0.01), "{sums:?}");
        assert!(counts[0] > 10 * counts[1]);
    }
}
