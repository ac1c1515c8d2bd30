//! A grid search of the decoder's constants, which runs it over held-out recordings.

use std::ops::Range;

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::format::rules::Rules;

use super::hops::Hops;
use crate::metrics::matches;

// The values to try for each field of `Rules`, which says what they do.
const SMOOTHINGS: [u8; 3] = [0, 1, 2];
const ACTIVE: [u8; 6] = [64, 112, 160, 200, 232, 250];
const FADES: [u8; 3] = [0, 40, 90];
/// In windows' worth of certain hops.
const ENOUGH: [f64; 8] = [0.08, 0.15, 0.25, 0.36, 0.5, 0.7, 0.95, 1.3];
/// In multiples of enough. The last waits for the burst's end.
const AMPLE: [f64; 3] = [1.0, 2.0, f64::INFINITY];
/// In windows.
const RESTS: [f64; 3] = [0.0, 0.4, 1.0];
const AXES: [usize; 6] =
    [SMOOTHINGS.len(), ACTIVE.len(), FADES.len(), ENOUGH.len(), AMPLE.len(), RESTS.len()];

/// The place on each axis that wins a tie, and what each step away from it must gain.
const USUAL: [usize; 6] = [1, 2, 1, 3, 1, 1];
const DEPARTURE_COST: f64 = 0.003;

/// The right answers, and all answers.
type Score = [u32; 2];

/// Every combination of the constants, with its score on each recording.
pub struct RuleSearch {
    rules: Vec<Rules>,
    scores: Vec<Vec<Score>>,
    events: Vec<usize>,
    /// What a miss costs, in false alarms.
    miss_cost: f64,
}

/// Each axis's index, with the step between neighbours along it.
fn indexes(mut at: usize) -> [(usize, usize); 6] {
    let mut step = 1;
    AXES.map(|len| {
        let index = (at % len, step);
        (at, step) = (at / len, step * len);
        index
    })
}

impl RuleSearch {
    /// `plain` has the background and the gate.
    pub fn new(plain: Rules, recordings: &[Hops], window: &Window, miss_cost: f64) -> Self {
        let length = window.length();
        let hops = length as f64 / window.hop() as f64;
        let rules = |at: usize| {
            let [smoothing, active, fade, enough, ample, rest] = indexes(at).map(|index| index.0);
            let enough = (16.0 * hops * ENOUGH[enough]).max(4.0);
            Rules {
                smoothing: SMOOTHINGS[smoothing],
                active: ACTIVE[active],
                fade: FADES[fade],
                enough: enough as u16,
                ample: (enough * AMPLE[ample]) as u16,
                rest: (hops * RESTS[rest]).round() as u16,
                ..plain
            }
        };
        let rules: Vec<Rules> = (0..AXES.iter().product()).map(rules).collect();
        let active = |hops: &Hops| hops.active_runs(plain.background.into(), ACTIVE[0]);
        let active_runs = Vec::from_iter(recordings.iter().map(active));
        let score = |rules: &Rules| {
            let of = |(hops, runs): (&Hops, &Vec<Range<usize>>)| {
                let calls = runs.iter().flat_map(|run| hops.calls_in(*rules, run.clone()));
                let calls = Vec::from_iter(calls);
                let right =
                    matches(&hops.recording.events, &calls, length).iter().flatten().count();
                [right as u32, calls.len() as u32]
            };
            recordings.iter().zip(&active_runs).map(of).collect()
        };
        let events = recordings.iter().map(|hops| hops.recording.events.len()).collect();
        Self { scores: rules.par_iter().map(score).collect(), rules, events, miss_cost }
    }

    /// The best rules for the recordings that `count`. Few events tie many rules, some by luck, so each
    /// is judged together with its neighbours.
    pub fn best(&self, counts: impl Fn(usize) -> bool) -> Rules {
        let counted: Vec<usize> = (0..self.events.len()).filter(|&at| counts(at)).collect();
        let events: usize = counted.iter().map(|&at| self.events[at]).sum();
        // F1 when the cost is 1.
        let f_score = |scores: &Vec<Score>| {
            let [right, answers] = [0, 1]
                .map(|part| f64::from(counted.iter().map(|&at| scores[at][part]).sum::<u32>()));
            (1.0 + self.miss_cost) * right / (self.miss_cost * events as f64 + answers).max(1e-9)
        };
        let f_scores: Vec<f64> = self.scores.iter().map(f_score).collect();
        let smoothed = |at: usize| {
            let around = indexes(at).into_iter().zip(AXES).map(|((index, step), len)| {
                f_scores[if index > 0 { at - step } else { at }]
                    + f_scores[if index + 1 < len { at + step } else { at }]
            });
            let departures =
                indexes(at).into_iter().zip(USUAL).map(|((index, _), usual)| index.abs_diff(usual));
            f_scores[at] + around.sum::<f64>() / AXES.len() as f64
                - DEPARTURE_COST * departures.sum::<usize>() as f64
        };
        let smoothed: Vec<f64> = (0..f_scores.len()).map(smoothed).collect();
        let best = (0..smoothed.len()).min_by(|&a, &b| smoothed[b].total_cmp(&smoothed[a]));
        self.rules[best.unwrap_or(0)]
    }
}
