//! Hill climbing: trying hyperparameters on the folds, and moving to better ones.

use rayon::prelude::*;

use super::{FittedMachine, Hyperparameters, SearchSpace};
use crate::error::Error;
use crate::search::trial::{self, Measure};
use crate::search::{Fold, HeldOutScores, Purpose, Role, searching};

/// A change must lead by this many standard errors, or it is likelier luck than progress.
pub const CLEAR_LEAD: f64 = 0.5;
/// In standard errors, for a change that validation is known to flatter.
pub const STRONG_LEAD: f64 = 2.0;
/// The other trials that are kept for an ensemble, of those that the best leads by less than this.
const MOST_PEERS: usize = 7;
const PEER_LEAD: f64 = 1.0;
/// A cheaper model is not taken if its loss is this many standard errors higher.
const PLAINLY_WORSE: f64 = 2.0;

/// What to try.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub hyper: Hyperparameters,
    pub steps: usize,
    /// Candidates with the same number draw the same random numbers, which makes them easier to compare.
    pub attempt: u64,
}

pub type Trial = trial::Trial<FittedMachine>;

impl Trial {
    pub fn hyper(&self) -> Hyperparameters {
        self.fits[0].hyper
    }

    /// Whether validation has no error left for another trial to mend.
    pub fn is_flawless(&self) -> bool {
        self.scores.errors.mean() == 0.0
    }
}

/// The end of a search.
pub struct Winner {
    pub best: Trial,
    /// The fits, on any fold, of the trials that validation cannot tell from the best.
    pub peers: Vec<FittedMachine>,
}

/// Tries in parallel each candidate that fits in the budget, and returns them best first.
pub fn cross_validate(
    space: &SearchSpace,
    candidates: &[Candidate],
    folds: &[Fold],
) -> Result<Vec<Trial>, Error> {
    let (problem, data) = (space.problem, space.problem.run.data);
    let spaces: Vec<SearchSpace> = folds.iter().map(|fold| space.of_fold(fold.number)).collect();
    let fits = |hyper| {
        spaces.iter().chain([space]).all(|space| space.rank(&space.realised(hyper)).is_some())
    };
    let trial = |&Candidate { hyper, steps, attempt }: &Candidate| {
        let fit = |(fold, own): (&Fold, &SearchSpace)| {
            let random = problem.run.random(Purpose::Fit(attempt, fold.number));
            let fitted = FittedMachine::new(own, hyper, &fold.train, steps, random)?;
            let answers = problem.answers(&space.builder, &fitted.kernel, &fold.held_out)?;
            Ok::<_, Error>((fitted, answers))
        };
        let results = folds.par_iter().zip(&spaces).with_max_len(1).map(fit);
        Ok(Trial::new(&*problem.objective, Measure::Loss, results.collect::<Result<_, _>>()?))
    };
    let fitting = candidates.par_iter().with_max_len(1).filter(|candidate| fits(candidate.hyper));
    let mut trials = fitting.map(trial).collect::<Result<Vec<_>, Error>>()?;
    if folds[0].role == Role::Search {
        trials.iter().for_each(|trial| problem.selection_bias.record(data, space.size, trial));
    }
    trials.sort_by(Trial::order);
    Ok(trials)
}

/// A walk through hyperparameters by short fits, which only ever moves to clearly better ones.
pub struct HillClimb<'a> {
    pub space: &'a SearchSpace<'a>,
    steps: usize,
    tried: Vec<Hyperparameters>,
    pub best: Trial,
    /// The best few of the other trials.
    beaten: Vec<Trial>,
    /// The best scores before any saving, so that small losses do not add up.
    before_savings: Option<HeldOutScores>,
}

impl<'a> HillClimb<'a> {
    /// Starts from the best of `proposals`, or from the `least` model if none of them fits.
    pub fn new(
        space: &'a SearchSpace<'a>,
        steps: usize,
        proposals: Vec<Hyperparameters>,
        least: Hyperparameters,
    ) -> Result<Self, Error> {
        let (folds, mut tried) = (searching(space.folds), Vec::new());
        let candidates = untried(space, &mut tried, proposals, steps);
        let mut trials = cross_validate(space, &candidates, folds)?;
        if trials.is_empty() {
            let least = Candidate { hyper: space.settle(least), steps, attempt: 0 };
            trials = cross_validate(space, &[least], folds)?;
        }
        space.problem.run.progress.advance(1);
        let best = trials.remove(0);
        Ok(Self { space, steps, tried, best, beaten: trials, before_savings: None })
    }

    /// Tries the changes that `propose` makes to the best hyperparameters, and moves to the best of
    /// those that `is_better` than they are. Returns whether it moved.
    pub fn step(
        &mut self,
        is_better: impl Fn(&Trial, &Trial) -> bool,
        propose: impl Fn(Hyperparameters) -> Vec<Hyperparameters>,
    ) -> Result<bool, Error> {
        if self.best.is_flawless() {
            return Ok(false);
        }
        let proposals = propose(self.best.hyper());
        let candidates = untried(self.space, &mut self.tried, proposals, self.steps);
        self.challenge(&candidates, is_better)
    }

    /// Tries candidates that may have been tried before, with fewer steps or other random numbers.
    pub fn challenge(
        &mut self,
        candidates: &[Candidate],
        is_better: impl Fn(&Trial, &Trial) -> bool,
    ) -> Result<bool, Error> {
        let mut trials = cross_validate(self.space, candidates, searching(self.space.folds))?;
        let better = trials.iter_mut().find(|trial| is_better(trial, &self.best));
        let moved = better.map(|trial| std::mem::swap(trial, &mut self.best)).is_some();
        self.beaten.extend(trials);
        self.beaten.sort_by(Trial::order);
        self.beaten.truncate(MOST_PEERS);
        Ok(moved)
    }

    /// Whether the best leads every other trial by so many standard errors.
    pub fn leads_all(&self, lead: f64) -> bool {
        self.beaten.iter().all(|trial| self.best.leads(trial, lead))
    }

    pub fn end(self) -> Winner {
        let Self { best, beaten, .. } = self;
        let alike = beaten.iter().filter(|trial| !best.leads(trial, PEER_LEAD));
        Winner { peers: alike.chain([&best]).flat_map(|trial| trial.fits.clone()).collect(), best }
    }

    /// Tries a cheaper model, and takes it if validation shows that next to nothing is lost against
    /// the best so far. Few rows cannot show that, so they keep the larger one.
    pub fn try_cheaper(
        &mut self,
        cheaper: impl Fn(Hyperparameters) -> Hyperparameters,
    ) -> Result<bool, Error> {
        let before_savings =
            self.before_savings.get_or_insert_with(|| self.best.scores.clone()).clone();
        let tolerance = self.space.problem.objective.negligible(&before_savings);
        if before_savings.errors.excess_bound(&before_savings.errors) > tolerance {
            return Ok(false);
        }
        let proposals =
            untried(self.space, &mut self.tried, vec![cheaper(self.best.hyper())], self.steps);
        let is_as_good = |trial: &Trial, _: &Trial| {
            trial.scores.errors.excess_bound(&before_savings.errors) <= tolerance
                && trial.scores.losses.lead_over(&before_savings.losses) > -PLAINLY_WORSE
        };
        self.challenge(&proposals, is_as_good)
    }

    /// Steps for as long as it moves, at most `limit` times, and advances the progress bar.
    pub fn pursue(
        &mut self,
        is_better: impl Fn(&Trial, &Trial) -> bool,
        limit: usize,
        propose: impl Fn(Hyperparameters) -> Vec<Hyperparameters>,
    ) -> Result<(), Error> {
        for _ in 0..limit {
            if !self.step(&is_better, &propose)? {
                break;
            }
        }
        self.space.problem.run.progress.advance(1);
        Ok(())
    }
}

/// The usual test of a step: less loss than the best so far, by `lead` standard errors.
pub fn leads_by(lead: f64) -> impl Fn(&Trial, &Trial) -> bool + Copy {
    move |trial, best| trial.leads(best, lead)
}

fn untried(
    space: &SearchSpace,
    tried: &mut Vec<Hyperparameters>,
    proposals: Vec<Hyperparameters>,
    steps: usize,
) -> Vec<Candidate> {
    let known = tried.len();
    for hyper in proposals.into_iter().map(|hyper| space.settle(hyper)) {
        if !tried.contains(&hyper) {
            tried.push(hyper);
        }
    }
    tried[known..].iter().map(|&hyper| Candidate { hyper, steps, attempt: 0 }).collect()
}
