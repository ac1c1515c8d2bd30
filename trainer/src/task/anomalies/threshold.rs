//! The threshold: the score that only a given share of new, normal data exceeds.

use crate::math::statistics::quantile;
use crate::search::split::INTERLEAVED_RUNS;

/// Fewer scores than this above a threshold say too little of where it lies.
const FEW: usize = 5;
/// The share of the highest scores that then shows how their tail falls off.
const TAIL: f64 = 0.1;
/// A rate of 0 stands for this one.
const RAREST: f64 = 1e-6;
/// A run that typically scores this many thresholds is a state that the other folds lack.
const ANOTHER_STATE: f64 = 1.5;

/// The [`threshold`] of scores, each with whether its row strays. Strays say nothing of how the
/// tail falls off, so they raise it only if there are so many that the rate would be missed.
pub fn threshold_with_strays(mut scores: Vec<(f64, bool)>, rate: f64) -> f64 {
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    let above = ((rate * (scores.len() + 1) as f64) as usize).max(FEW);
    let seen = scores.get(above - 1).map_or(0.0, |score| score.0);
    let usual = Vec::from_iter(scores.iter().filter(|score| !score.1).map(|score| score.0));
    if usual.is_empty() { seen } else { seen.max(threshold(usual, rate)) }.max(1.0)
}

/// What at most `rate` of new scores like these exceed.
fn threshold(mut scores: Vec<f64>, rate: f64) -> f64 {
    scores.sort_by(|a, b| b.total_cmp(a));
    let (count, rate) = (scores.len() as f64, rate.max(RAREST));
    // A new score is as likely to take any place among these, so it passes the nth with a chance of
    // n in count + 1.
    let above = (rate * (count + 1.0)) as usize;
    let seen = scores[above.clamp(1, scores.len()) - 1];
    if above >= FEW {
        return seen;
    }
    let tail = ((TAIL * count) as usize).max(FEW).min(scores.len() - 1);
    // If k excesses of an exponential tail add up to s, a new one passes t with a chance of (1 + t/s)⁻ᵏ.
    let sum: f64 = scores[..tail].iter().map(|score| score - scores[tail]).sum();
    let odds = (tail + 1) as f64 / (rate * (count + 1.0));
    seen.max(scores[tail] + sum * (odds.powf(1.0 / tail.max(1) as f64) - 1.0))
}

/// A contiguous fold may hold the only recording of a state, which its model then never saw. The final
/// model does see it, so those `scores` are replaced by the `interleaved` folds'. Returns their places.
pub fn rescore_unseen_states(scores: &mut [f64], interleaved: &[f64], rate: f64) -> Vec<usize> {
    // An extreme rate would make the yardstick a guess, or put it inside the normal scores.
    let far = ANOTHER_STATE * threshold(interleaved.to_vec(), rate.clamp(0.01, 0.05));
    let (count, mut places) = (scores.len(), Vec::new());
    let is_state = |at: &usize| {
        // A state lasts for at least half of an interleaved run, before this row or after it.
        let span = 2 * count.div_ceil(4 * INTERLEAVED_RUNS);
        let sides = [at.saturating_sub(span)..at + 1, *at..count.min(at + span + 1)];
        scores[*at] > interleaved[*at]
            && sides.into_iter().any(|side| quantile(&mut scores[side].to_vec(), 0.5) > far)
    };
    places.extend((0..count).filter(is_state));
    places.iter().for_each(|&at| scores[at] = interleaved[at]);
    places
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::math::random::stream;

    #[test]
    fn the_rate_is_true_of_new_scores_however_few_were_seen() {
        let mut random = stream(0, 0);
        for (count, rate) in [(40, 0.01), (200, 0.01), (200, 0.05), (2000, 0.01)] {
            // An exponential score passes t with a chance of e^−t.
            let mut chance = || {
                let scores = (0..count).map(|_| -random.random::<f64>().ln()).collect();
                (-threshold(scores, rate)).exp()
            };
            let mean = (0..400).map(|_| chance()).sum::<f64>() / 400.0;
            assert!((0.6 * rate..1.5 * rate).contains(&mean), "{count} at {rate}: {mean}");
        }
    }
}
