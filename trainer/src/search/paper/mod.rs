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
use super::verdict::Verdict;
use super::{Fit, Problem};
use crate::Error;
use crate::fit::solve::Moments;

const MAX_ITERATIONS: usize = 1000;

pub fn fit(problem: &Problem) -> Result<Fit, Error> {
    let plan = Plan::new(problem)?;
    let choice = climb::choose(&plan)?;
    let sample = Sample::new(&plan, problem.rows(usize::MAX), plan.rank);
    let (machine, draft, verdict, rank) = {
        problem.progress.stage("fitting", 3 * plan.rank as u64 / 2);
        let basis = sample.basis(choice.gamma, problem.progress).ok_or(Error::Singular)?;
        let settings = sample.settings(choice, MAX_ITERATIONS);
        let fit = |moments: &Moments, form| {
            let solution = sample.solve(&basis, moments, form, &settings).ok_or(Error::Singular)?;
            Ok::<_, Error>(basis.blank.machine(solution))
        };
        let mut candidates: Vec<_> = plan.forms().map(|form| (form, Vec::new())).collect();
        let mut validate = |moments: &Moments, fold: &Fold| {
            candidates.iter_mut().try_for_each(|(form, answers)| {
                answers.extend(plan.answers(
                    &basis.blank,
                    &fit(moments, *form)?,
                    &fold.held_out,
                )?);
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
        let (form, verdict) = candidates
            .into_iter()
            .map(|(form, answers)| (form, Verdict::new(problem, answers)))
            .min_by(|a, b| climb::cost(&a.1).total_cmp(&climb::cost(&b.1)))
            .expect("there is always a form");
        let machine = fit(&moments, form)?;
        let draft = plan.encode(&basis.blank, &machine);
        (machine, draft, verdict, basis.factor.rank())
    };
    let finalist = Finalist {
        scaler: &plan.scaler,
        machine: &machine,
        draft: &draft,
        annex: &plan.annex,
        verdict: &verdict,
    };
    problem.finish(finalist, &sample.folds, plan.flags(choice, rank))
}
