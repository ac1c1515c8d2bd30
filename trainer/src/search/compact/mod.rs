//! The default recipe: the most accuracy for the bytes.
//!
//! Short fits climb to a good recipe, long fits of it compete on the held-out rows, and the winner
//! carries on with all rows.

mod recipe;
mod run;
mod space;
mod start;
mod trial;
mod usefulness;

use rayon::prelude::*;
use recipe::Recipe;
use run::Run;
use space::Space;
use trial::{Climb, Trial, race};

use super::fit::figure;
use super::problem::{Finalist, Purpose};
use super::split::Fold;
use super::{Fit, Problem};
use crate::encode::Calibration;
use crate::scale::Profile;
use crate::{Error, Scale};

/// The sizes that a sweep tries, and that the model's is chosen from when there is no budget.
const LADDER: [usize; 7] = [256, 512, 1024, 2048, 4096, 8192, 16_384];
/// With no budget, the recipe is found at this size and adapted to the others.
const ANCHOR: usize = 4096;
/// Refinement draws about this many rows in all, so more would go unseen. Fewer for wide tables.
const MAX_ROWS: usize = 400_000;
/// Each class is cut into this many stretches for validation.
const STRETCHES: usize = 25;
/// Below this many features, dropping some saves too little to search for.
const MANY_FEATURES: usize = 20;
/// The calls that advance the progress bar in [`Search::climb`].
const CLIMB_STAGES: u64 = 7;

struct Search<'a> {
    problem: &'a Problem<'a>,
    rows: Vec<usize>,
    folds: Vec<Fold>,
    order: Vec<usize>,
    /// The steps of a short fit and of a long one.
    short: usize,
    long: usize,
}

pub fn fit(problem: &Problem) -> Result<Fit, Error> {
    let search = Search::new(problem)?;
    let params = problem.params;
    let fits = |budget: &usize| search.space(*budget).least().1 <= *budget;
    let mut sizes: Vec<usize> = match params.budget {
        Some(budget) => LADDER
            .into_iter()
            .filter(|&size| params.sweep && size < budget)
            .chain([budget])
            .collect(),
        None => LADDER.to_vec(),
    };
    sizes.retain(fits);
    if sizes.is_empty() {
        // Only the user's other choices, or very many classes, can need more than the ladder's top.
        sizes.push(2 * search.space(LADDER[6]).least().1);
    }
    let anchor = params
        .budget
        .unwrap_or_else(|| sizes.iter().copied().find(|&size| size >= ANCHOR).unwrap_or(sizes[0]));

    problem.progress.stage("searching", CLIMB_STAGES);
    let leader = search.climb(&search.space(anchor))?;
    problem.progress.stage("refining", 2 * sizes.len() as u64);
    let spaces: Vec<Space> = sizes.iter().map(|&size| search.space(size)).collect();
    // Sizes at which the rank is limited by the rows, not the bytes, would all give the same model.
    let full = |space: &Space| space.rank(&Recipe { thinning: 1, ..leader.recipe() });
    let distinct = (0..spaces.len()).filter(|&at| {
        sizes[at] == anchor
            || at == 0
            || full(&spaces[at]).is_none()
            || full(&spaces[at]) != full(&spaces[at - 1])
    });
    let spaces: Vec<&Space> = distinct.map(|at| &spaces[at]).collect();
    let trials = spaces.par_iter().with_max_len(1).map(|space| {
        let recipe = if space.budget == anchor {
            leader.recipe()
        } else {
            search.adapt(space, leader.recipe())?
        };
        let entries =
            if Some(space.budget) == params.budget && search.folds.len() == 1 { 2 } else { 1 };
        search.contest(space, recipe, entries)
    });
    let trials: Vec<Trial> = trials.collect::<Result<_, _>>()?;

    let chosen =
        if params.budget.is_some() { trials.len() - 1 } else { smallest_as_good_as_any(&trials) };
    let (space, trial) = (spaces[chosen], &trials[chosen]);
    problem.progress.stage("fitting on all rows", 1);
    let run = trial.run.continued(
        space,
        &search.rows,
        search.long / 2,
        problem.random(Purpose::Fit(15)),
    )?;
    let finalist = Finalist {
        scaler: &run.scaler,
        machine: &run.machine,
        draft: &run.draft,
        annex: &space.annex,
        verdict: &trial.verdict,
    };
    let mut fit = problem.finish(finalist, &search.folds, choices(space, &run, search.long))?;
    for (space, trial) in spaces.iter().zip(&trials) {
        let bytes = trial.run.draft.finish(&space.annex, &Calibration::OPEN)?.as_bytes().len()
            + problem.reserved;
        fit.sweep.push((bytes, trial.verdict.evaluation(problem.data)));
    }
    fit.sweep.sort_by_key(|&(bytes, _)| bytes);
    Ok(fit)
}

/// The first trial whose errors are within one standard error of the fewest.
fn smallest_as_good_as_any(trials: &[Trial]) -> usize {
    let errors = || trials.iter().map(|trial| &trial.verdict.errors);
    let fewest = errors().min_by(|a, b| a.mean().total_cmp(&b.mean())).expect("a size was tried");
    errors().position(|errors| fewest.lead_over(errors) <= 1.0).unwrap_or(0)
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>) -> Result<Self, Error> {
        let (params, features) = (problem.params, problem.profiles.len());
        let order: Vec<usize> = (0..features).collect();
        let least = |budget| Space::new(problem, &order, budget).least().1;
        if least(0) == usize::MAX {
            return Err(Error::Setting {
                name: "--projection",
                problem: "0 needs at most 96 features; see --features".into(),
            });
        }
        if let Some(budget) = params.budget.filter(|&budget| least(budget) > budget) {
            return Err(super::refusal(budget, least));
        }
        // Each of a few fits at once holds its rows as f32.
        let affordable = (params.memory() / 8 / (4 * features as u64 + 32)) as usize;
        let rows = problem.rows(MAX_ROWS.min(affordable.max(1000)));
        let folds = problem.folds(&rows, STRETCHES);
        let long = params.steps.unwrap_or((rows.len() * 2).clamp(600, 16_000));
        let short = (long / 4).clamp(long.min(300), 1200);
        let selects = features >= MANY_FEATURES
            || params.features.is_some()
            || params.budget.is_some_and(|budget| budget < 100 * features);
        let order = if selects && features > 1 {
            usefulness::order(problem, &folds[0].train)?
        } else {
            order
        };
        Ok(Self { problem, rows, folds, order, short, long })
    }

    fn space(&self, budget: usize) -> Space<'_> {
        Space::new(self.problem, &self.order, budget)
    }

    /// The recipe's shapes, with as many features as there is room to weigh.
    fn shapes(&self, space: &Space, recipe: Recipe) -> Vec<Recipe> {
        let features = recipe.features.min(space.room() / 12).max(1);
        space.settle(Recipe { features, ..recipe }).shapes(space.room())
    }

    /// Each setting in turn, the ones that matter most first.
    fn climb(&self, space: &Space) -> Result<Trial, Error> {
        let first = Recipe::first(self.order.len(), self.problem.classes());
        let mut climb = Climb::new(space, &self.folds, self.short, self.shapes(space, first))?;
        let heavy_tails = self.problem.profiles.iter().any(Profile::is_heavy_tailed);
        climb.pursue(1, |recipe| [recipe.rescaled(heavy_tails), recipe.rewidened()].concat())?;
        climb.pursue(3, Recipe::restrained)?;
        climb.pursue(4, |recipe| {
            let fewer = space.settle(Recipe { features: recipe.features * 3 / 5, ..recipe });
            let shapes = [recipe.projection, fewer.shapes(space.room())[1].projection, None]
                .map(|projection| Recipe { projection, ..fewer });
            if recipe.features >= MANY_FEATURES {
                shapes[..if fewer.features <= 32 { 3 } else { 2 }].to_vec()
            } else {
                Vec::new()
            }
        })?;
        climb.pursue(2, Recipe::reshaped)?;
        climb.pursue(1, |recipe| {
            vec![
                Recipe { robust: false, ..recipe },
                Recipe { folded: false, ..recipe },
                Recipe { tau: 1.0, ..recipe },
                Recipe { refined: false, wide_coefficients: true, ..recipe },
            ]
        })?;
        let unrefined = !climb.best.recipe().refined;
        climb.pursue(if unrefined { 3 } else { 0 }, |recipe| {
            [recipe.resolved(), recipe.rewidened()].concat()
        })?;
        Ok(climb.best)
    }

    /// The best shape of `recipe` at another size.
    fn adapt(&self, space: &Space, recipe: Recipe) -> Result<Recipe, Error> {
        let recipe = Recipe { thinning: 1, ..recipe };
        let mut shapes = self.shapes(space, recipe);
        shapes.truncate(3);
        shapes.push(recipe);
        Ok(Climb::new(space, &self.folds, self.short, shapes)?.best.recipe())
    }

    /// The best of some long fits of `recipe`, each from other pivots.
    fn contest(&self, space: &Space, recipe: Recipe, entries: u64) -> Result<Trial, Error> {
        let entries: Vec<_> = (0..entries).map(|attempt| (recipe, attempt)).collect();
        let trials = race(space, &entries, &self.folds, self.long)?;
        self.problem.progress.advance(1);
        Ok(trials.into_iter().next().expect("the recipe fitted before"))
    }
}

fn choices(space: &Space, run: &Run, steps: usize) -> Vec<(&'static str, String)> {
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
        (recipe.refined, "--steps", steps.to_string()),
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
