//! The bounded losses. Each estimates its own bound as it goes, so nobody need say how bad the labels are.
//!
//! A class label is taken to be random with probability ε, which makes the loss
//! −ln((1 − ε) softmax(8 × scores)[label] + ε / classes). Its gradient is cross-entropy's, times the
//! probability that the label is not random, and ε is the running mean of the opposite.
//! With two classes every wrong label backs the same rival, so the floor is doubled, to ε.
//! A regression's loss is ½ r² / (1 + r²/τ²), where τ follows the median of |r|.

use tinytwin_runtime::internal::format::Head;

use crate::data::Truth;
use crate::math::exp_f32;

/// Logits per unit of score. A twin fit's scores are about ±1.
const SHARPNESS: f32 = 8.0;
/// ε stays above zero, from where it could never rise, and leaves some labels their meaning.
const MIN_NOISE: f32 = 1e-4;
const MAX_NOISE: f32 = 0.8;
/// The share of an estimate that one batch replaces.
const FORGETTING: f32 = 0.01;
/// τ in medians of |r|, and its least value, in spreads of the target.
const TAU_MEDIANS: f32 = 10.0;
const MIN_TAU: f32 = 0.02;

#[derive(Clone)]
pub struct Loss {
    robust: bool,
    noise: f32,
    median_error: f32,
}

impl Loss {
    pub fn new(robust: bool) -> Self {
        Self { robust, noise: 0.02, median_error: 0.15 }
    }

    /// ε
    pub fn noise(&self) -> f32 {
        if self.robust { self.noise } else { 0.0 }
    }

    pub fn tau(&self) -> f32 {
        if self.robust { (TAU_MEDIANS * self.median_error).max(MIN_TAU) } else { f32::INFINITY }
    }

    /// Replaces each row's column of `outputs` with the derivative of its weighted loss, and returns
    /// how hard each row pulls before weighting.
    #[inline(always)]
    pub fn backward(
        &mut self,
        head: Head,
        targets: &Truth,
        batch: &[(usize, f32)],
        outputs: &mut [f32],
    ) -> Vec<f32> {
        let height = outputs.len() / batch.len();
        let total: f32 = batch.iter().map(|&(_, weight)| weight).sum();
        let mut pulls = Vec::with_capacity(batch.len());
        match targets {
            Truth::Classes(labels) => {
                let mut odds = odds(head, outputs, height);
                let mut random = 0.0;
                let columns = outputs.chunks_mut(height).zip(odds.chunks_mut(head.classes()));
                for ((column, odds), &(row, weight)) in columns.zip(batch) {
                    let (pull, genuine) =
                        self.classify(head, labels[row].into(), weight, column, odds);
                    random += weight * (1.0 - genuine);
                    pulls.push(pull);
                }
                self.noise = (self.noise + FORGETTING * (random / total - self.noise))
                    .clamp(MIN_NOISE, MAX_NOISE);
            }
            Truth::Values(values) => {
                let mut above = 0.0;
                for (column, &(row, weight)) in outputs.chunks_mut(height).zip(batch) {
                    let error = column[0] - values[row];
                    let slope = error / (1.0 + (error / self.tau()).powi(2)).powi(2);
                    above += weight * (error.abs() - self.median_error).signum();
                    column[0] = weight * slope;
                    pulls.push(slope.abs());
                }
                self.median_error =
                    (self.median_error * (1.0 + 2.0 * FORGETTING * above / total)).max(1e-6);
            }
        }
        pulls
    }

    /// One row of [`backward`](Self::backward). Returns its pull, and the probability that its label is not random.
    #[inline(always)]
    fn classify(
        &self,
        head: Head,
        label: usize,
        weight: f32,
        outputs: &mut [f32],
        odds: &mut [f32],
    ) -> (f32, f32) {
        let sum: f32 = odds.iter().sum();
        let probability = odds[label] / sum;
        let explained = (1.0 - self.noise()) * probability;
        let chance = self.noise() / odds.len() as f32;
        let floor = if odds.len() == 2 { self.noise() } else { chance };
        let responsibility = explained / (explained + floor);

        odds[label] -= sum;
        let scale = SHARPNESS * weight * responsibility / sum;
        let slopes = odds[..head.problems()].iter().map(|odds| scale * odds);
        if matches!(head, Head::Twin { .. }) {
            for ([d1, d2], slope) in outputs.as_chunks_mut().0.iter_mut().zip(slopes) {
                (*d1, *d2) = (-slope * 1f32.copysign(*d1), slope * 1f32.copysign(*d2));
            }
        } else {
            outputs.iter_mut().zip(slopes).for_each(|(output, slope)| *output = slope);
        }
        (responsibility * (1.0 - probability), explained / (explained + chance))
    }
}

/// Each row's softmax, before it is divided by its sum.
#[inline(always)]
fn odds(head: Head, outputs: &[f32], height: usize) -> Vec<f32> {
    // With two classes there is one score, and the second class's logit stays at zero.
    let mut odds = vec![0.0; outputs.len() / height * head.classes()];
    for (scores, column) in odds.chunks_mut(head.classes()).zip(outputs.chunks(height)) {
        let problems = &mut scores[..head.problems()];
        if matches!(head, Head::Twin { .. }) {
            for (score, [d1, d2]) in problems.iter_mut().zip(column.as_chunks().0) {
                *score = d2.abs() - d1.abs();
            }
        } else {
            problems.copy_from_slice(&column[..head.problems()]);
        }
        let top = scores.iter().fold(f32::MIN, |top, &score| if score > top { score } else { top });
        scores.iter_mut().for_each(|score| *score -= top);
    }
    for score in &mut odds {
        *score = exp_f32(SHARPNESS * *score);
    }
    odds
}
