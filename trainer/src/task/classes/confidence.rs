//! Turning scores into probabilities, when some of the labels to calibrate on may be wrong.
//!
//! A label is taken to be the true class, except for a share `noise` that are drawn at random:
//! P(label) = (1 − noise) softmax(sharpness × scores)[label] + noise / classes.

use crate::math::exp_f32;

/// Keeps the loss of one row bounded, however sure the model is.
const MIN_NOISE: f64 = 1e-4;
/// Some labels must mean something.
const MAX_NOISE: f64 = 0.9;
/// Rows enough to fit two numbers on.
const SAMPLE: usize = 4000;
/// Below this, "noise" is more likely the model's own rare mistakes, which its confidence must cover.
const EVIDENT_NOISE: f64 = 0.06;

/// A row's scores and its label.
pub type Scored<'a> = (&'a [f32], usize);

#[derive(Clone, Copy, Debug)]
pub struct Softmax {
    pub sharpness: f64,
    pub noise: f64,
}

impl Softmax {
    /// The likeliest sharpness and noise.
    pub fn fit(rows: &[Scored], weights: &[f64]) -> Self {
        Self::fit_with_noise_up_to(rows, weights, MAX_NOISE)
    }

    /// The sharpness to store: about the true class where labels are plainly noisy, else about the labels.
    pub fn stored_sharpness(&self, rows: &[Scored], weights: &[f64]) -> f64 {
        if self.noise > EVIDENT_NOISE {
            return self.sharpness;
        }
        Self::fit_with_noise_up_to(rows, weights, MIN_NOISE).sharpness
    }

    fn fit_with_noise_up_to(rows: &[Scored], weights: &[f64], max_noise: f64) -> Self {
        let range = |scores: &[f32]| {
            f64::from(top(scores) - scores.iter().copied().fold(f32::MAX, f32::min))
        };
        let typical =
            (rows.iter().map(|row| range(row.0)).sum::<f64>() / rows.len() as f64).max(1e-30);
        let chance = (rows[0].0.len() as f64).recip();
        let stride = rows.len().div_ceil(SAMPLE);
        let attempt = |log_sharpness: f64| {
            let mut softmax =
                Self { sharpness: log_sharpness.exp() / typical, noise: max_noise.min(0.05) };
            let sample = rows.iter().zip(weights).step_by(stride);
            let chances = sample.map(|(row, &weight)| (softmax.probability(row.0, row.1), weight));
            let chances: Vec<(f64, f64)> = chances.collect();
            let total: f64 = chances.iter().map(|pair| pair.1).sum();
            for _ in 0..8 {
                let random = |&(p, weight): &(f64, f64)| {
                    weight * softmax.noise * chance / softmax.mixed(p, chance)
                };
                let drawn: f64 = chances.iter().map(random).sum();
                softmax.noise = (drawn / total).clamp(MIN_NOISE, max_noise);
            }
            let loss: f64 =
                chances.iter().map(|&(p, weight)| -weight * softmax.mixed(p, chance).ln()).sum();
            // A weak prior, without which rows that are all right would drive the sharpness to infinity.
            (loss + 0.1 * log_sharpness.exp(), softmax)
        };

        // Golden-section search on the logarithm.
        const SHRINK: f64 = 0.618_033_988_749_895;
        let (mut near, mut far) = (-2.0, 7.0);
        let mut best_at = near + SHRINK * (far - near);
        let mut best = attempt(best_at);
        for _ in 0..11 {
            let at = far + SHRINK * (near - far);
            let other = attempt(at);
            if other.0 < best.0 {
                (far, best_at, best) = (best_at, at, other);
            } else {
                (near, far) = (far, at);
            }
        }
        best.1
    }

    /// The probability that `class` is the true one.
    pub fn probability(&self, scores: &[f32], class: usize) -> f64 {
        let (top, sharpness) = (top(scores), self.sharpness as f32);
        let weight = |score: &f32| exp_f32(sharpness * (score - top));
        f64::from(weight(&scores[class]) / scores.iter().map(weight).sum::<f32>())
    }

    fn mixed(&self, probability: f64, chance: f64) -> f64 {
        (1.0 - self.noise) * probability + self.noise * chance
    }

    /// −ln P(label)
    pub fn loss(&self, scores: &[f32], label: usize) -> f64 {
        -self.mixed(self.probability(scores, label), (scores.len() as f64).recip()).ln()
    }

    /// The probability that the true class is not `label`, given that the row carries it.
    pub fn chance_mislabelled(&self, scores: &[f32], label: usize) -> f64 {
        let probability = self.probability(scores, label);
        let chance = (scores.len() as f64).recip();
        (1.0 - probability) * self.noise * chance / self.mixed(probability, chance)
    }
}

fn top(scores: &[f32]) -> f32 {
    scores.iter().copied().fold(f32::MIN, f32::max)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::math::random::stream;

    #[test]
    fn recovers_the_sharpness_and_noise_that_made_the_labels() {
        let mut random = stream(0, 0);
        let mut row = || {
            let score: f32 = random.random_range(-1.0..1.0);
            let clean = 1.0 / (1.0 + f64::from(2.0 * 5.0 * score).exp());
            let second = if random.random_bool(0.3) { 0.5 } else { clean };
            ([score, -score], usize::from(random.random_bool(second)))
        };
        let rows: Vec<_> = (0..4000).map(|_| row()).collect();
        let rows: Vec<Scored> = rows.iter().map(|(scores, label)| (&scores[..], *label)).collect();
        let softmax = Softmax::fit(&rows, &[1.0; 4000]);
        assert!((softmax.sharpness - 5.0).abs() < 1.0, "{softmax:?}");
        assert!((softmax.noise - 0.3).abs() < 0.04, "{softmax:?}");
    }
}
