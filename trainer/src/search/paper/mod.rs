//! The papers' methods on greedy pivots, with the settings that are left open found by
//! cross-validation.

mod climb;
mod estimate;
mod plan;
mod sample;

use plan::Plan;
use sample::Sample;

use super::problem::Finalist;
use super::split::Fold;
use super::trial::{Measure, Trial};
use super::{BasisSettings, FitResult, Problem, SolverSettings};
use crate::error::Error;
use crate::fit::Kernel;
use crate::fit::solve::Moments;
use crate::settings::Method;

const MAX_ITERATIONS: usize = 1000;
/// These methods minimise squared errors, so a log loss alone would not rank them fairly.
const MEASURE: Measure = Measure::ErrorsAndLoss;

/// What the user has fixed.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The task's usual one, if open.
    pub method: Option<Method>,
    pub kernel: Kernel,
    pub integer: bool,
    pub basis: BasisSettings,
    pub solver: SolverSettings,
}

pub fn fit(problem: &Problem, settings: &Settings) -> Result<FitResult, Error> {
    let plan = Plan::new(problem, settings)?;
    let choice = climb::choose(&plan)?;
    let sample = Sample::new(&plan, problem.rows(usize::MAX), plan.rank);
    let (machine, draft, verdict, rank) = {
        problem.progress.stage("fitting", 3 * plan.rank as u64 / 2);
        let basis = sample.basis(choice.gamma, problem.progress).ok_or(Error::Singular)?;
        let settings = sample.settings(choice, MAX_ITERATIONS);
        let fit = |moments: &Moments, form| {
            let solution = sample.solve(&basis, moments, form, &settings).ok_or(Error::Singular)?;
            Ok::<_, Error>(basis.unsolved.machine(solution))
        };
        let mut candidates: Vec<_> = plan.forms().map(|form| (form, Vec::new())).collect();
        let mut validate = |moments: &Moments, fold: &Fold| {
            candidates.iter_mut().try_for_each(|(form, results)| {
                let machine = fit(moments, *form)?;
                results.push((*form, plan.answers(&basis.unsolved, &machine, &fold.held_out)?));
                Ok::<_, Error>(())
            })
        };

        // The first fold's sums are most of the final ones, so no row is multiplied twice.
        let (first, others) = sample.folds.split_first().expect("there is always a fold");
        let mut moments = sample.moments(&basis, &first.train);
        validate(&moments, first)?;
        sample.complete(&mut moments);
        for fold in others {
            validate(&sample.only(&moments, &fold.train), fold)?;
        }
        let trials =
            candidates.into_iter().map(|(_, results)| Trial::of(&*problem.job, MEASURE, results));
        let best = trials.min_by(Trial::order).expect("there is always a form");
        let machine = fit(&moments, best.fits[0])?;
        let draft = plan.encode(&basis.unsolved, &machine);
        (machine, draft, best.verdict, basis.factor.rank())
    };
    let finalist = Finalist {
        scaler: &plan.scaler,
        machine: &machine,
        draft: &draft,
        metadata: &plan.metadata,
        verdict: &verdict,
        optimism: problem.ledger.optimism(0, &verdict),
        trends: &[],
        sibling: None,
    };
    problem.finish(finalist, &sample.folds, plan.choices(choice, rank))
}
