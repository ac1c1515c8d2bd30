//! Trying recipes on the folds, and climbing from one to a better one.

use rayon::prelude::*;

use super::recipe::Recipe;
use super::run::Run;
use super::space::Space;
use crate::Error;
use crate::encode::Calibration;
use crate::search::problem::Purpose;
use crate::search::split::Fold;
use crate::search::verdict::{Verdict, answers};

/// A change must lead by this many standard errors, or it is likelier luck than progress.
const CLEAR_LEAD: f64 = 0.5;

/// What to try.
#[derive(Clone, Copy)]
pub struct Entry {
    pub recipe: Recipe,
    pub steps: usize,
    /// Entries with the same number draw the same random numbers, which makes them easier to compare.
    pub attempt: u64,
}

/// A recipe fitted on each fold, and judged on the rows held out.
#[derive(Clone)]
pub struct Trial {
    /// The first fold's fit.
    pub run: Run,
    pub verdict: Verdict,
}

impl Trial {
    /// `None` if the recipe does not fit in the budget.
    pub fn new(space: &Space, entry: Entry, folds: &[Fold]) -> Result<Option<Self>, Error> {
        let Entry { recipe, steps, attempt } = entry;
        let problem = space.problem;
        let fit = |(index, fold): (usize, &Fold)| {
            let random = problem.random(Purpose::Fit(16 * attempt + index as u64));
            let Some(run) = Run::new(space, recipe, &fold.train, steps, random)? else {
                return Ok(None);
            };
            let answers = answers(
                &run.draft.finish(&space.annex, &Calibration::OPEN)?,
                problem.data,
                &fold.held_out,
            )?;
            Ok(Some((run, answers)))
        };
        let fits: Result<Option<Vec<_>>, Error> =
            folds.par_iter().with_max_len(1).enumerate().map(fit).collect();
        let Some(fits) = fits? else { return Ok(None) };
        let (mut runs, answers): (Vec<_>, Vec<_>) = fits.into_iter().unzip();
        Ok(Some(Self {
            run: runs.swap_remove(0),
            verdict: Verdict::new(problem, answers.concat()),
        }))
    }

    pub fn recipe(&self) -> Recipe {
        self.run.recipe
    }

    pub fn loss(&self) -> f64 {
        self.verdict.losses.mean()
    }

    /// Whether this is better than `other` by more than `lead` standard errors.
    pub fn leads(&self, other: &Self, lead: f64) -> bool {
        self.verdict.losses.lead_over(&other.verdict.losses) > lead
    }
}

/// Tries each recipe in parallel, and returns those that fit, best first.
pub fn race(space: &Space, entries: &[Entry], folds: &[Fold]) -> Result<Vec<Trial>, Error> {
    let trials = entries.par_iter().with_max_len(1).map(|&entry| Trial::new(space, entry, folds));
    let mut trials: Vec<Trial> =
        trials.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    trials.sort_by(|a, b| a.loss().total_cmp(&b.loss()));
    Ok(trials)
}

/// A walk through recipes by short fits, which only ever moves to a clearly better one.
pub struct Climb<'a> {
    space: &'a Space<'a>,
    folds: &'a [Fold],
    steps: usize,
    tried: Vec<Recipe>,
    pub best: Trial,
}

impl<'a> Climb<'a> {
    /// Starts from the best of `recipes`, or from the smallest model if none of them fits.
    pub fn new(
        space: &'a Space<'a>,
        folds: &'a [Fold],
        steps: usize,
        recipes: Vec<Recipe>,
    ) -> Result<Self, Error> {
        let mut tried = Vec::new();
        let mut trials = race(space, &untried(space, &mut tried, recipes, steps), folds)?;
        if trials.is_empty() {
            trials = race(space, &[Entry { recipe: space.least().0, steps, attempt: 0 }], folds)?;
        }
        space.problem.progress.advance(1);
        Ok(Self {
            space,
            folds,
            steps,
            tried,
            best: trials.into_iter().next().expect("the smallest model fits"),
        })
    }

    /// Tries the changes that `propose` makes to the best recipe. Returns whether one was better
    /// by `lead` standard errors.
    pub fn step(
        &mut self,
        lead: f64,
        propose: impl Fn(Recipe) -> Vec<Recipe>,
    ) -> Result<bool, Error> {
        let recipes = untried(self.space, &mut self.tried, propose(self.best.recipe()), self.steps);
        let better = race(self.space, &recipes, self.folds)?
            .into_iter()
            .find(|trial| trial.leads(&self.best, lead));
        Ok(better.map(|trial| self.best = trial).is_some())
    }

    /// Steps for as long as that helps, at most `limit` times.
    pub fn pursue(
        &mut self,
        limit: usize,
        propose: impl Fn(Recipe) -> Vec<Recipe>,
    ) -> Result<(), Error> {
        for _ in 0..limit {
            if !self.step(CLEAR_LEAD, &propose)? {
                break;
            }
        }
        self.space.problem.progress.advance(1);
        Ok(())
    }
}

fn untried(
    space: &Space,
    tried: &mut Vec<Recipe>,
    recipes: Vec<Recipe>,
    steps: usize,
) -> Vec<Entry> {
    let known = tried.len();
    for recipe in recipes.into_iter().map(|recipe| space.settle(recipe)) {
        if !tried.contains(&recipe) {
            tried.push(recipe);
        }
    }
    tried[known..].iter().map(|&recipe| Entry { recipe, steps, attempt: 0 }).collect()
}
