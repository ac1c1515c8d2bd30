//! The papers' methods on greedy pivots, with the settings that are left open found by
//! cross-validation.

mod climb;
mod estimate;
mod plan;
mod sample;

use plan::Plan;
use sample::Sample;

use super::problem::Finalist;
use super::verdict::Verdict;
use super::{Fit, Problem};
use crate::Error;
use crate::solve::Moments;

const MAX_ITERATIONS: usize = 1000;

pub fn fit(problem: &Problem) -> Result<Fit, Error> {
    let plan = Plan::new(problem)?;
    let choice = climb::choose(&plan)?;
    let sample = Sample::new(&plan, problem.rows(usize::MAX), plan.rank);
    let (machine, draft, answers, rank) = {
        problem.progress.stage("fitting", 3 * plan.rank as u64 / 2);
        let basis = sample.basis(choice.gamma, problem.progress).ok_or(Error::Singular)?;
        let settings = sample.settings(choice, MAX_ITERATIONS);
        let fit = |moments: &Moments| {
            let solution = sample.solve(&basis, moments, &settings).ok_or(Error::Singular)?;
            Ok::<_, Error>(basis.blank.machine(solution))
        };

        // The first fold's sums are most of the final ones, so no row is multiplied twice.
        let (first, others) = sample.folds.split_first().expect("there is always a fold");
        let mut moments = sample.moments(&basis, &first.train);
        let mut answers = plan.answers(&basis.blank, &fit(&moments)?, &first.held_out)?;
        sample.complete(&mut moments);
        for fold in others {
            let machine = fit(&sample.only(&moments, &fold.train))?;
            answers.extend(plan.answers(&basis.blank, &machine, &fold.held_out)?);
        }
        let machine = fit(&moments)?;
        let draft = plan.encode(&basis.blank, &machine);
        (machine, draft, answers, basis.factor.rank())
    };
    let finalist = Finalist {
        scaler: &plan.scaler,
        machine: &machine,
        draft: &draft,
        annex: &plan.annex,
        verdict: &Verdict::new(problem, answers),
    };
    problem.finish(finalist, &sample.folds, plan.flags(choice, rank))
}
