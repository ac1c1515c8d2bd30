//! Trying recipes on the folds, and climbing from one to a better one.

use rayon::prelude::*;

use super::fitted::Fitted;
use super::recipe::Recipe;
use super::space::Space;
use crate::error::Error;
use crate::job::Verdict;
use crate::search::problem::Purpose;
use crate::search::split::{Fold, Role};
use crate::search::trial::{self, Measure};

/// A change must lead by this many standard errors, or it is likelier luck than progress.
pub const CLEAR_LEAD: f64 = 0.5;
/// At most this many other trials are the best one's peers, and none that it leads by this much.
const PEERS: (usize, f64) = (7, 1.0);

/// A cheaper recipe is not taken if its loss is this many standard errors higher.
const PLAINLY_WORSE: f64 = 2.0;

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

    /// Whether validation has no error left for another recipe to mend.
    pub fn is_flawless(&self) -> bool {
        self.verdict.errors.mean() == 0.0
    }
}

/// The end of a search.
pub struct Found {
    pub best: Trial,
    /// The fits, on any fold, of the trials that validation cannot tell from the best.
    pub peers: Vec<Fitted>,
}

/// Tries in parallel each recipe that fits in the budget, and returns them best first.
pub fn race(space: &Space, entries: &[Entry], folds: &[Fold]) -> Result<Vec<Trial>, Error> {
    let problem = space.problem;
    let spaces: Vec<Space> = folds.iter().map(|fold| space.of_fold(fold.number)).collect();
    let fits = |recipe| {
        spaces.iter().chain([space]).all(|space| space.rank(&space.realised(recipe)).is_some())
    };
    let trial = |&Entry { recipe, steps, attempt }: &Entry| {
        Trial::run(&*problem.job, Measure::Loss, folds.len(), |index| {
            let fold = &folds[index];
            let purpose = Purpose::Fit { attempt, fold: fold.number };
            let fitted =
                Fitted::new(&spaces[index], recipe, &fold.train, steps, problem.random(purpose))?;
            let answers = problem.answers(&fitted.draft, &space.metadata, &fold.held_out)?;
            Ok((fitted, answers))
        })
    };
    let fitting = entries.par_iter().with_max_len(1).filter(|entry| fits(entry.recipe));
    let mut trials = fitting.map(trial).collect::<Result<Vec<_>, Error>>()?;
    if folds[0].role == Role::Search {
        trials.iter().for_each(|trial| problem.ledger.note(problem.data, space.budget, trial));
    }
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

    /// The best few of the other trials.
    beaten: Vec<Trial>,
    /// The best verdict before any economy, so that small losses do not add up.
    dearest: Option<Verdict>,
}

impl<'a> Climb<'a> {
    /// Starts from the best of `recipes`, or from the smallest model if none of them fits.
    pub fn new(
        space: &'a Space<'a>,
        folds: &'a [Fold],
        steps: usize,
        recipes: Vec<Recipe>,
    ) -> Result<Self, Error> {
        Self::or_else(space, folds, steps, recipes, space.least().0)
    }

    /// The same, where `least` is the smallest model.
    pub fn or_else(
        space: &'a Space<'a>,
        folds: &'a [Fold],
        steps: usize,
        recipes: Vec<Recipe>,
        least: Recipe,
    ) -> Result<Self, Error> {
        let mut tried = Vec::new();
        let mut trials = race(space, &untried(space, &mut tried, recipes, steps), folds)?;
        if trials.is_empty() {
            trials =
                race(space, &[Entry { recipe: space.settle(least), steps, attempt: 0 }], folds)?;
        }
        space.problem.progress.advance(1);
        Ok(Self {
            space,
            folds,
            steps,
            tried,
            dearest: None,

            best: trials.remove(0),
            beaten: trials,
        })
    }

    /// Tries the changes that `propose` makes to the best recipe. Returns whether one was better
    /// by `lead` standard errors.
    pub fn step(
        &mut self,
        lead: f64,
        propose: impl Fn(Recipe) -> Vec<Recipe>,
    ) -> Result<bool, Error> {
        self.step_if(|trial, best| trial.leads(best, lead), propose)
    }

    /// The same, taking the best of those that `is_better` than the best so far.
    pub fn step_if(
        &mut self,
        is_better: impl Fn(&Trial, &Trial) -> bool,
        propose: impl Fn(Recipe) -> Vec<Recipe>,
    ) -> Result<bool, Error> {
        if self.best.is_flawless() {
            return Ok(false);
        }
        let recipes = untried(self.space, &mut self.tried, propose(self.best.recipe()), self.steps);
        self.challenge(&recipes, is_better)
    }

    /// The same for entries that may have been tried, with fewer steps or other random numbers.
    pub fn challenge(
        &mut self,
        entries: &[Entry],
        is_better: impl Fn(&Trial, &Trial) -> bool,
    ) -> Result<bool, Error> {
        let mut trials = race(self.space, entries, self.folds)?;
        let better = trials.iter_mut().find(|trial| is_better(trial, &self.best));
        let moved = better.map(|trial| std::mem::swap(trial, &mut self.best)).is_some();
        self.beaten.extend(trials);
        self.beaten.sort_by(Trial::order);
        self.beaten.truncate(PEERS.0);
        Ok(moved)
    }

    pub fn end(self) -> Found {
        let Self { best, beaten, .. } = self;

        let alike = beaten.iter().filter(|trial| !best.leads(trial, PEERS.1));
        Found { peers: alike.chain([&best]).flat_map(|trial| trial.fits.clone()).collect(), best }
    }

    /// Tries a cheaper recipe, and takes it if validation shows that next to nothing is lost against
    /// the best so far. Few rows cannot show that, so they keep the dearer one.
    pub fn economise(&mut self, cheaper: impl Fn(Recipe) -> Recipe) -> Result<bool, Error> {
        let dearest = self.dearest.get_or_insert_with(|| self.best.verdict.clone()).clone();
        let tolerance = self.space.problem.job.negligible(&dearest);
        if dearest.errors.doubt(&dearest.errors) > tolerance {
            return Ok(false);
        }
        let recipes =
            untried(self.space, &mut self.tried, vec![cheaper(self.best.recipe())], self.steps);
        let is_as_good = |trial: &Trial, _: &Trial| {
            trial.verdict.errors.doubt(&dearest.errors) <= tolerance
                && trial.verdict.losses.lead_over(&dearest.losses) > -PLAINLY_WORSE
        };
        self.challenge(&recipes, is_as_good)
    }

    /// Steps for as long as that helps, at most `limit` times.
    pub fn pursue(
        &mut self,
        limit: usize,
        propose: impl Fn(Recipe) -> Vec<Recipe>,
    ) -> Result<(), Error> {
        self.pursue_by(CLEAR_LEAD, limit, propose)
    }

    /// The same, where a step must lead by `lead` standard errors.
    pub fn pursue_by(
        &mut self,
        lead: f64,
        limit: usize,
        propose: impl Fn(Recipe) -> Vec<Recipe>,
    ) -> Result<(), Error> {
        for _ in 0..limit {
            if !self.step(lead, &propose)? {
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
