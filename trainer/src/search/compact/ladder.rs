//! The sizes to try, and which of them to keep.

use rayon::prelude::*;

use super::Settings;
use super::climb::Found;
use super::space::Space;
use crate::error::Error;
use crate::search::Problem;

/// The sizes that a sweep tries, and that the model's is chosen from when there is no budget.
pub const LADDER: [usize; 7] = [256, 512, 1024, 2048, 4096, 8192, 16_384];
/// Sizes are tried this many at a time, whatever the number of threads.
const STRIDE: usize = 2;
/// In standard errors.
const GAIN: f64 = 1.0;

/// The best trial at each size that was tried.
pub struct Rungs<'a> {
    pub tried: Vec<(Space<'a>, Found)>,
    pub chosen: usize,
}

/// The budgets to try, smallest first. `least` is the size of the smallest model at a budget.
pub fn sizes(problem: &Problem, settings: &Settings, least: impl Fn(usize) -> usize) -> Vec<usize> {
    let ladder = LADDER.into_iter().filter(|&size| least(size) <= size);
    if let Some(budget) = problem.terms.budget.bytes {
        return ladder.filter(|&size| settings.sweep && size < budget).chain([budget]).collect();
    }
    let sizes: Vec<usize> = ladder.collect();
    // Only the user's other choices, or very many classes, need more than the ladder's top.
    if sizes.is_empty() { vec![2 * least(LADDER[LADDER.len() - 1])] } else { sizes }
}

/// Has `search` find the best trial in each space, in `stages` steps of the progress bar. With no
/// budget, the choice is made once larger sizes stop helping, and only a sweep goes further.
pub fn climb<'a>(
    spaces: Vec<Space<'a>>,
    stages: u64,
    search: impl Fn(&Space) -> Result<Found, Error> + Sync,
) -> Result<Rungs<'a>, Error> {
    let (problem, is_sweep) = (spaces[0].problem, spaces[0].settings.sweep);
    problem.progress.stage("searching", stages * spaces.len() as u64);
    let (mut trials, mut settled) = (Vec::new(), None);
    for stride in spaces.chunks(STRIDE) {
        let known = trials.len().max(1);
        let found = stride.par_iter().with_max_len(1).map(&search);
        trials.extend(found.collect::<Result<Vec<Found>, Error>>()?);
        // Loss shows a gain sooner than errors do.
        let leads = |trial: &Found| {
            trials[..known]
                .iter()
                .all(|smaller| gains(trial, smaller) || trial.best.leads(&smaller.best, GAIN))
        };
        if !trials[known..].iter().any(leads) || trials.iter().any(|trial| trial.best.is_flawless())
        {
            settled.get_or_insert(trials.len());
        }
        if settled.is_some() && !is_sweep {
            break;
        }
    }
    let chosen = match problem.terms.budget.bytes {
        Some(_) => trials.len() - 1,
        None => smallest_as_good_as_any(&trials[..settled.unwrap_or(trials.len())]),
    };
    Ok(Rungs { tried: spaces.into_iter().zip(trials).collect(), chosen })
}

fn gains(trial: &Found, other: &Found) -> bool {
    trial.best.verdict.errors.lead_over(&other.best.verdict.errors) > GAIN
}

fn smallest_as_good_as_any(trials: &[Found]) -> usize {
    let errors = |trial: &&Found| trial.best.verdict.errors.mean();
    let best =
        trials.iter().min_by(|a, b| errors(a).total_cmp(&errors(b))).expect("a size was tried");
    trials.iter().position(|trial| !gains(best, trial)).unwrap_or(0)
}
