//! A grid search of the decoder's constants, which runs it over held-out recordings.

use std::ops::Range;

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::format::rules::Rules;

use super::hops::Hops;
use crate::metrics::{EventCounts, matches};
use crate::model::thresholds;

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

/// Under a cap on false alarms, the thresholds are tried of the rules that are best if a miss costs so much less.
const LESSER_COSTS: [f64; 4] = [1.0, 0.3, 0.1, 0.03];

/// The right answers, and all answers.
type Score = [u32; 2];

/// What the rules are chosen for.
#[derive(Clone, Copy)]
pub struct Aim {
    /// What a miss costs, in false alarms.
    pub miss_cost: f64,
    /// The most false alarms for each of the recordings' rows.
    pub false_alarms: Option<f64>,
}

/// Every combination of the constants, with its score on each recording.
pub struct RuleSearch<'a> {
    recordings: &'a [Hops<'a>],
    active_runs: Vec<Vec<Range<usize>>>,
    length: usize,
    aim: Aim,
    rules: Vec<Rules>,
    scores: Vec<Vec<Score>>,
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

impl<'a> RuleSearch<'a> {
    /// `plain` has the background and the gate.
    pub fn new(plain: Rules, recordings: &'a [Hops], window: &Window, aim: Aim) -> Self {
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
        let search = Self { recordings, active_runs, length, aim, rules, scores: Vec::new() };
        Self {
            scores: search.rules.par_iter().map(|&rules| search.score(rules)).collect(),
            ..search
        }
    }

    fn score(&self, rules: Rules) -> Vec<Score> {
        let of = |(hops, runs): (&Hops, &Vec<Range<usize>>)| {
            let calls =
                Vec::from_iter(runs.iter().flat_map(|run| hops.calls_in(rules, run.clone())));
            let right =
                matches(&hops.recording.events, &calls, self.length).iter().flatten().count();
            [right as u32, calls.len() as u32]
        };
        self.recordings.iter().zip(&self.active_runs).map(of).collect()
    }

    fn total(&self, scores: &[Score], counted: &[usize]) -> EventCounts {
        let [right, answers] =
            [0, 1].map(|part| counted.iter().map(|&at| u64::from(scores[at][part])).sum::<u64>());
        let events: usize =
            counted.iter().map(|&at| self.recordings[at].recording.events.len()).sum();
        EventCounts { right, missed: events as u64 - right, false_alarms: answers - right }
    }

    /// What other thresholds than that of some `rules` would do on the `counted` recordings, the lowest first.
    pub fn trade_offs(&self, rules: Rules, counted: &[usize]) -> Vec<(u16, EventCounts)> {
        let at = |enough| (enough, self.total(&self.score(Rules { enough, ..rules }), counted));
        thresholds(rules).into_par_iter().map(at).collect()
    }

    /// The best rules for the `counted` recordings. Under a cap on false alarms those miss fewest, among the rules that
    /// keep within it at every higher threshold too. `None` if they then find nothing.
    pub fn best(&self, counted: &[usize]) -> Option<Rules> {
        let Some(rate) = self.aim.false_alarms else {
            return Some(self.balanced(self.aim.miss_cost, counted));
        };
        let rows: usize =
            counted.iter().map(|&at| self.recordings[at].recording.samples.len()).sum();
        let lowest = |share: f64| {
            let rules = self.balanced(share * self.aim.miss_cost, counted);
            let from_top = self.trade_offs(rules, counted).into_iter().rev();
            let allowed =
                from_top.take_while(|(_, counts)| counts.false_alarms as f64 <= rate * rows as f64);
            let (enough, counts) =
                allowed.min_by_key(|(_, counts)| (counts.missed, counts.false_alarms))?;
            (counts.right > 0).then_some((counts.missed, Rules { enough, ..rules }))
        };
        LESSER_COSTS.into_iter().filter_map(lowest).min_by_key(|found| found.0).map(|found| found.1)
    }

    /// Few events tie many rules, some by luck, so each is judged together with its neighbours.
    fn balanced(&self, miss_cost: f64, counted: &[usize]) -> Rules {
        // F1 when the cost is 1.
        let f_score = |scores: &Vec<Score>| {
            let counts = self.total(scores, counted);
            let answers = (counts.right + counts.false_alarms) as f64;
            (1.0 + miss_cost) * counts.right as f64
                / (miss_cost * counts.events() as f64 + answers).max(1e-9)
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
