//! The default recipe: the most accuracy for the bytes.
//!
//! A recipe is found at one size, adapted to the others if the size is open, and the winner carries
//! on from its validated fit with all rows.

mod explore;
mod recipe;
mod run;
mod space;
mod start;
mod trial;
mod usefulness;

use explore::{CLIMB_STAGES, Explorer};
use rayon::prelude::*;
use run::Run;
use space::Space;
use trial::Trial;

use super::fit::figure;
use super::problem::{Finalist, Purpose};
use super::verdict::Verdict;
use super::{Fit, Problem};
use crate::Error;
use crate::encode::Calibration;
use crate::fit::Scale;
pub(super) use start::head;

/// The sizes that a sweep tries, and that the model's is chosen from when there is no budget.
const LADDER: [usize; 7] = [256, 512, 1024, 2048, 4096, 8192, 16_384];
/// With no budget, the recipe is found at this size.
const ANCHOR: usize = 4096;

pub fn fit(problem: &Problem) -> Result<Fit, Error> {
    let explorer = Explorer::new(problem)?;
    let (sizes, anchor) = sizes(problem, &explorer);
    problem.progress.stage("searching", CLIMB_STAGES);
    let leader = explorer.climb(&explorer.space(anchor))?;

    // Where the rows limit the rank, and not the bytes, further sizes would give the same model.
    let rank = |size| explorer.space(size).rank(&leader.recipe().at_full_rank());
    let distinct = sizes.iter().filter(|&&size| {
        size == anchor || rank(size).is_none() || rank(size) != rank(size / 2) || size == sizes[0]
    });
    let spaces: Vec<Space> = distinct.map(|&size| explorer.space(size)).collect();
    problem.progress.stage("refining", 2 * spaces.len() as u64 - 1);
    let trials = spaces.par_iter().with_max_len(1).map(|space| {
        let leader = if space.budget == anchor {
            leader.clone()
        } else {
            explorer.adapt(space, leader.recipe())?
        };
        explorer.contest(space, leader, Some(space.budget) == problem.params.budget)
    });
    let trials: Vec<Trial> = trials.collect::<Result<_, _>>()?;

    let chosen = if problem.params.budget.is_some() {
        trials.len() - 1
    } else {
        smallest_as_good_as_any(&trials)
    };
    let (space, trial) = (&spaces[chosen], &trials[chosen]);
    problem.progress.stage("fitting on all rows", 1);
    let run = trial.run.continued(space, &explorer.rows, problem.random(Purpose::Fit(15)))?;
    let Run { scaler, machine, draft, .. } = &run;
    let finalist =
        Finalist { scaler, machine, draft, annex: &space.annex, verdict: &trial.verdict };
    let mut fit = problem.finish(finalist, &explorer.folds, choices(space, &run))?;
    for (index, (space, trial)) in spaces.iter().zip(&trials).enumerate() {
        let model = if index == chosen {
            fit.model.clone()
        } else {
            trial.run.draft.finish(&space.annex, &Calibration::OPEN)?
        };
        fit.sweep.push((
            model.as_bytes().len() + problem.reserved,
            trial.verdict.evaluation(problem.data),
        ));
    }
    fit.sweep.sort_by_key(|&(bytes, _)| bytes);
    fit.sizes = fit.sweep.iter().map(|(bytes, result)| (*bytes, result.clone().into())).collect();
    Ok(fit)
}

/// What a good recipe says of every row, when it has not trained on that row.
pub fn cross_validate(problem: &Problem) -> Result<Verdict, Error> {
    let explorer = Explorer::new(problem)?;
    // No device has to hold these models, so only the search's own rank limits them.
    let space = explorer.space(LADDER[6].max(400 * problem.classes()));
    problem.progress.stage("searching", CLIMB_STAGES);
    let leader = explorer.climb(&space)?;
    problem.progress.stage("judging every row", 1);
    Ok(explorer.cross_validate(&space, leader.recipe())?.verdict)
}

/// The budgets to try, smallest first, and the one among them to find the recipe at.
fn sizes(problem: &Problem, explorer: &Explorer) -> (Vec<usize>, usize) {
    let least = |size| explorer.space(size).least().1;
    let ladder = LADDER.into_iter().filter(|&size| least(size) <= size);
    if let Some(budget) = problem.params.budget {
        return (
            ladder.filter(|&size| problem.params.sweep && size < budget).chain([budget]).collect(),
            budget,
        );
    }
    let mut sizes: Vec<usize> = ladder.collect();
    if sizes.is_empty() {
        // Only the user's other choices, or very many classes, need more than the ladder's top.
        sizes.push(2 * least(ANCHOR));
    }
    let anchor = ANCHOR.max(sizes[0]);
    (sizes, anchor)
}

/// The first trial whose errors are within one standard error of the fewest.
fn smallest_as_good_as_any(trials: &[Trial]) -> usize {
    let errors = || trials.iter().map(|trial| &trial.verdict.errors);
    let fewest = errors().min_by(|a, b| a.mean().total_cmp(&b.mean())).expect("a size was tried");
    errors().position(|errors| fewest.lead_over(errors) <= 1.0).unwrap_or(0)
}

fn choices(space: &Space, run: &Run) -> Vec<(&'static str, String)> {
    let recipe = run.recipe;
    let switch = |on: bool| String::from(if on { "on" } else { "off" });
    let scale = match recipe.scale {
        Scale::Standard => "standard",
        Scale::Robust => "robust",
        Scale::Range => "range",
        Scale::None => "none",
    };
    let classes = space.problem.classes();
    let choices = [
        (true, "--scale", scale.into()),
        (true, "--features", recipe.features.to_string()),
        (true, "--projection", recipe.projection.unwrap_or(0).to_string()),
        (true, "--rank", run.machine.gammas.len().to_string()),
        (true, "--gamma", figure(run.gamma)),
        (true, "--pivots", if recipe.guided { "guided" } else { "greedy" }.into()),
        (classes > 0, "--tau", figure(recipe.tau)),
        (true, "--robust", switch(recipe.robust)),
        (classes > 2, "--fold", switch(recipe.folded)),
        (true, "--refine", switch(recipe.refined)),
        (recipe.refined, "--decay", figure(recipe.decay)),
        (recipe.refined, "--jitter", figure(recipe.jitter)),
        (recipe.refined, "--steps", run.steps.to_string()),
        (
            space.is_integer(),
            "--coefficient-bits",
            if recipe.wide_coefficients { "16" } else { "8" }.into(),
        ),
    ];
    choices
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, flag, value)| (flag, value))
        .collect()
}
