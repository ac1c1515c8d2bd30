//! The papers' methods on greedy pivots, with the settings that are left open found by
//! cross-validation.

mod climb;
mod forecast;
mod plan;
mod subset;

use plan::Plan;
use subset::Subset;

use super::estimate::Evidence;
use super::finish::Finalist;
use super::trial::{Measure, Trial};
use super::{Fold, Problem, Trained};
use crate::error::Error;
use crate::fit::solve::Moments;
use crate::settings::Method;

/// The final fit's iteration stops here if it has not settled.
const MAX_ITERATIONS: usize = 1000;
/// These methods minimise squared errors, so a log loss alone would not rank them fairly.
const MEASURE: Measure = Measure::ErrorsAndLoss;

pub fn fit(problem: &Problem, method: Method) -> Result<Trained, Error> {
    let plan = Plan::new(problem, method)?;
    let choice = climb::choose(&plan)?;
    let subset = Subset::new(&plan, problem.rows(usize::MAX), plan.rank);
    let (machine, kernel, scores, rank) = {
        problem.run.progress.stage("fitting", 3 * plan.rank as u64 / 2);
        let basis = subset.basis(choice.gamma, problem.run.progress).ok_or(Error::Singular)?;
        let settings = subset.settings(choice, MAX_ITERATIONS);
        let solve = |moments: &Moments, form| {
            subset.solve(&basis, moments, form, &settings).ok_or(Error::Singular)
        };
        let mut candidates: Vec<_> = plan.forms().map(|form| (form, Vec::new())).collect();
        let mut validate = |moments: &Moments, fold: &Fold| {
            for (form, results) in &mut candidates {
                let machine = basis.unsolved.machine(solve(moments, *form)?);
                let kernel = plan.encode(&basis.unsolved, &machine);
                results.push((*form, problem.answers(&plan.builder, &kernel, &fold.held_out)?));
            }
            Ok::<_, Error>(())
        };

        // The first fold's sums are most of the final ones, so no row is multiplied twice.
        let (first, others) = subset.folds.split_first().expect("there is always a fold");
        let mut moments = subset.moments(&basis, &first.train);
        validate(&moments, first)?;
        subset.complete(&mut moments);
        for fold in others {
            validate(&subset.only(&moments, &fold.train), fold)?;
        }
        let trial = |(_, results)| Trial::new(&*problem.objective, MEASURE, results);
        let trials = candidates.into_iter().map(trial);
        let best = trials.min_by(Trial::order).expect("there is always a form");
        let machine = basis.unsolved.machine(solve(&moments, best.fits[0])?);
        let kernel = plan.encode(&basis.unsolved, &machine);
        (machine, kernel, best.scores, basis.factor.rank())
    };
    let optimism = problem.selection_bias.optimism(0, &scores);
    let finalist = Finalist {
        scaler: &plan.scaler,
        machine: &machine,
        kernel: &kernel,
        builder: &plan.builder,
        evidence: Evidence { scores: &scores, folds: &subset.folds, optimism, curves: &[] },
        validated: None,
        choices: plan.choices(choice, rank),
    };
    finalist.finish(problem)
}
