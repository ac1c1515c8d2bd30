//! Trying recipes on the folds, and climbing from one to a better one.

use rayon::prelude::*;

use super::fitted::Fitted;
use super::recipe::Recipe;
use super::space::Space;
use crate::Error;
use crate::search::problem::Purpose;
use crate::search::split::Fold;
use crate::search::trial::{self, Measure};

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

pub type Trial = trial::Trial<Fitted>;

impl Trial {
    pub fn recipe(&self) -> Recipe {
        self.fits[0].recipe
    }
}

/// Tries in parallel each recipe that fits in the budget, and returns them best first.
pub fn race(space: &Space, entries: &[Entry], folds: &[Fold]) -> Result<Vec<Trial>, Error> {
    let problem = space.problem;
    let trial = |&Entry { recipe, steps, attempt }: &Entry| {
        Trial::run(&*problem.job, Measure::Loss, folds.len(), |index| {
            let (fold, purpose) = (&folds[index], Purpose::Fit { attempt, fold: index });
            let fitted = Fitted::new(space, recipe, &fold.train, steps, problem.random(purpose))?;
            let answers = problem.answers(&fitted.draft, &space.metadata, &fold.held_out)?;
            Ok((fitted, answers))
        })
    };
    let fitting =
        entries.par_iter().with_max_len(1).filter(|entry| space.rank(&entry.recipe).is_some());
    let mut trials = fitting.map(trial).collect::<Result<Vec<_>, Error>>()?;
    trials.sort_by(Trial::order);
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
