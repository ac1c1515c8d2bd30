//! The default recipe: the most accuracy for the bytes.
//!
//! A recipe is found at one size, adapted to the others if the size is open, and the winner carries
//! on from its validated fit with all rows.

mod climb;
mod explore;
mod fitted;
mod lesson;
mod recipe;
mod settings;
pub mod signals;
mod space;
mod start;
mod usefulness;

use climb::Trial;
use explore::{CLIMB_STAGES, Explorer};
use fitted::Fitted;
use rayon::prelude::*;
pub use settings::{InputSettings, RefinementSettings, Settings, StorageSettings};
use space::Space;

use super::fit::figure;
use super::problem::{Finalist, Purpose};
use super::split::Fold;
use super::{Fit, Problem};
use crate::job::Doubt;
use crate::setting::Setting;
use crate::{Error, Scale};

/// The sizes that a sweep tries, and that the model's is chosen from when there is no budget.
const LADDER: [usize; 7] = [256, 512, 1024, 2048, 4096, 8192, 16_384];
/// With no budget, the recipe is found at this size.
const ANCHOR: usize = 4096;
/// Leaves room for the search's rank, however many classes there are.
const AUDIT_BYTES_PER_CLASS: usize = 400;

pub fn fit(problem: &Problem, settings: &Settings) -> Result<Fit, Error> {
    let explorer = Explorer::new(problem, settings)?;
    let (sizes, anchor) = sizes(problem, settings, |size| explorer.space(size).least().1);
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
        explorer.contest(space, leader, Some(space.budget) == problem.terms.budget.bytes)
    });
    let trials: Vec<Trial> = trials.collect::<Result<_, _>>()?;

    conclude(&spaces, &trials, &explorer.folds, |space, trial| {
        trial.fits[0].continued(space, &explorer.rows, problem.random(Purpose::Final))
    })
}

/// Chooses among the sizes that were tried, and has `fit_all` fit that one on all rows.
fn conclude(
    spaces: &[Space],
    trials: &[Trial],
    folds: &[Fold],
    fit_all: impl Fn(&Space, &Trial) -> Result<Fitted, Error>,
) -> Result<Fit, Error> {
    let problem = spaces[0].problem;
    let chosen = if problem.terms.budget.bytes.is_some() {
        trials.len() - 1
    } else {
        smallest_as_good_as_any(trials)
    };
    let (space, trial) = (&spaces[chosen], &trials[chosen]);
    problem.progress.stage("fitting on all rows", 1);
    let fitted = fit_all(space, trial)?;
    let Fitted { scaler, machine, draft, .. } = &fitted;
    let finalist =
        Finalist { scaler, machine, draft, metadata: &space.metadata, verdict: &trial.verdict };
    let mut fit = problem.finish(finalist, folds, choices(space, &fitted))?;
    for (index, (space, trial)) in spaces.iter().zip(trials).enumerate() {
        let model = if index == chosen {
            fit.model.clone()
        } else {
            trial.fits[0].draft.untested(&space.metadata)?
        };
        fit.add_size(&model, problem.job.performance(&trial.verdict));
    }
    Ok(fit)
}

/// No device has to hold an audit's models, so only the search's own rank limits them.
fn audit_size(classes: usize, least: impl Fn(usize) -> usize) -> usize {
    let size = LADDER[LADDER.len() - 1].max(AUDIT_BYTES_PER_CLASS * classes);
    // Very long names can take all of that.
    if least(size) > size / 2 { least(size) + size } else { size }
}

/// The rows that a good recipe contradicts, when it has not trained on them.
pub fn doubts(problem: &Problem) -> Result<Vec<Doubt>, Error> {
    let settings = Settings::default();
    let explorer = Explorer::new(problem, &settings)?;
    let space =
        explorer.space(audit_size(problem.classes(), |size| explorer.space(size).least().1));
    problem.progress.stage("searching", CLIMB_STAGES);
    let leader = explorer.climb(&space)?;
    problem.progress.stage("judging every row", 1);
    Ok(problem.job.doubts(&explorer.cross_validate(&space, leader.recipe())?.verdict))
}

/// The budgets to try, smallest first, and the one among them to find the recipe at. `least` is
/// the size of the smallest model at a budget.
fn sizes(
    problem: &Problem,
    settings: &Settings,
    least: impl Fn(usize) -> usize,
) -> (Vec<usize>, usize) {
    let ladder = LADDER.into_iter().filter(|&size| least(size) <= size);
    if let Some(budget) = problem.terms.budget.bytes {
        return (
            ladder.filter(|&size| settings.sweep && size < budget).chain([budget]).collect(),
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

fn choices(space: &Space, fitted: &Fitted) -> Vec<(Setting, String)> {
    let recipe = fitted.recipe;
    let switch = |on: bool| String::from(if on { "on" } else { "off" });
    let scale = match recipe.scale {
        Scale::Standard => "standard",
        Scale::Robust => "robust",
        Scale::Range => "range",
        Scale::None => "none",
    };
    let classes = space.problem.classes();
    let choices = [
        (true, Setting::Scale, scale.into()),
        (true, Setting::Features, fitted.scaler.columns.len().to_string()),
        (
            true,
            Setting::Projection,
            recipe.projection.map_or(0, |_| fitted.machine.basis.nrows()).to_string(),
        ),
        (true, Setting::Rank, fitted.machine.gammas.len().to_string()),
        (true, Setting::Gamma, figure(fitted.gamma)),
        (true, Setting::Pivots, if recipe.guided { "guided" } else { "greedy" }.into()),
        (space.problem.job.habits().truncates, Setting::Tau, figure(recipe.tau)),
        (true, Setting::Robust, switch(recipe.robust)),
        (classes > 2, Setting::Fold, switch(recipe.folded)),
        (true, Setting::Refine, switch(recipe.refined)),
        (recipe.refined, Setting::Decay, figure(recipe.decay)),
        (recipe.refined, Setting::Jitter, figure(recipe.jitter)),
        (recipe.refined, Setting::Steps, fitted.steps.to_string()),
        (
            space.is_integer(),
            Setting::CoefficientBits,
            if recipe.wide_coefficients { "16" } else { "8" }.into(),
        ),
    ];
    choices
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, setting, value)| (setting, value))
        .collect()
}
