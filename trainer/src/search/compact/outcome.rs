//! From the winning trial to a trained pipeline.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::ladder::Rung;
use super::{Candidate, FittedMachine, Schedule, SearchSpace, Trial, cross_validate};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::pipeline::ACCEPT_ALL;
use crate::search::estimate::{Evidence, LearningCurve};
use crate::search::finish::Finalist;
use crate::search::{Choices, Cut, Fold, FoldModel, Role, SweepPoint, Trained, figure};
use crate::settings::word;

/// Fits the `chosen` rung's winner on all rows, and scores each rung on the folds that did not choose it.
pub fn conclude(schedule: &impl Schedule, rungs: &[Rung], chosen: usize) -> Result<Trained, Error> {
    let Rung { space, winner, .. } = &rungs[chosen];
    let (problem, best) = (space.problem, &winner.best);
    problem.run.progress.stage("fitting on all rows", 1);
    let score = |rung: &Rung| {
        if let Some(scored) = &rung.scored {
            return Ok(scored.clone());
        }
        let whole = on_all_folds(&rung.space, &rung.winner.best)?;
        let metrics = problem.objective.metrics(&whole.scores, problem.run.data);
        Ok((whole, metrics))
    };
    let scores = || rungs.par_iter().map(score).collect::<Result<Vec<_>, Error>>();
    let curve = |cut| curve(space, best, cut).transpose();
    let cuts = [Cut::Groups, Cut::Examples].into_par_iter();
    let curves = || cuts.filter_map(curve).collect::<Result<Vec<_>, Error>>();
    let (fitted, (scored, curves)) =
        rayon::join(|| schedule.refit(space, winner), || rayon::join(scores, curves));
    let (fitted, scored) = (fitted?, scored?);
    let whole = &scored[chosen].0;
    let optimism = problem.selection_bias.optimism(space.size, &best.scores);

    let finalist = Finalist {
        scaler: &fitted.scaler,
        machine: &fitted.machine,
        kernel: &fitted.kernel,
        builder: &space.builder,
        choices: choices(space, &fitted),
        evidence: Evidence {
            folds: space.folds,
            scores: &whole.scores,
            optimism,
            curves: &curves?,
        },
        validated: Some(&best.fits[0].kernel),
    };
    let mut trained = finalist.finish(problem)?;
    trained.fold_models = fold_models(space, whole)?;
    let others = rungs.iter().zip(scored).filter(|(rung, _)| rung.space.size != space.size);
    for (rung, (whole, metrics)) in others {
        let model = rung.space.builder.build(&whole.fits[0].kernel).untested()?;
        trained.other_sizes.push(SweepPoint::new(&model, space.params.budget, metrics));
    }
    Ok(trained)
}

/// Each fit of a trial [`on_all_folds`], as a calibrated model.
pub fn fold_models(space: &SearchSpace, whole: &Trial) -> Result<Vec<FoldModel>, Error> {
    let sharpness = space.problem.objective.sharpness(&whole.scores);
    let groups = |rows: &[usize]| -> BTreeSet<u32> {
        let groups = space.problem.run.data.groups.iter();
        groups.flat_map(|groups| rows.iter().map(|&row| groups[row])).collect()
    };
    let fold_model = |(fitted, fold): (&FittedMachine, &Fold)| {
        let model = space
            .builder
            .build(&fitted.kernel)
            .calibrated(sharpness, ACCEPT_ALL)
            .write()?
            .of_frames();
        // A class that one group alone has is trained on even there.
        Ok(FoldModel { model, held_out: &groups(&fold.held_out) - &groups(&fold.train) })
    };
    whole.fits.iter().zip(space.folds).map(fold_model).collect()
}

/// The trial's hyperparameters on the folds that have a `role`, if there are some and they fit there.
fn again(space: &SearchSpace, trial: &Trial, role: Role) -> Result<Option<Trial>, Error> {
    let of_role = space.folds.chunk_by(|a, b| a.role == b.role).find(|run| run[0].role == role);
    let Some(folds) = of_role else { return Ok(None) };
    let candidate = Candidate { hyper: trial.hyper(), steps: trial.fits[0].steps, attempt: 0 };
    Ok(cross_validate(space, &[candidate], folds)?.pop())
}

/// Adds the spare folds to a trial of the search.
pub fn on_all_folds(space: &SearchSpace, trial: &Trial) -> Result<Trial, Error> {
    let mut whole = trial.clone();
    if let Some(spare) = again(space, trial, Role::Spare)? {
        whole.fits.extend(spare.fits);
        whole.scores =
            space.problem.objective.judge([whole.scores.answers, spare.scores.answers].concat());
    }
    Ok(whole)
}

fn curve(space: &SearchSpace, trial: &Trial, cut: Cut) -> Result<Option<LearningCurve>, Error> {
    let Some(halved) = again(space, trial, Role::Halved(cut))? else { return Ok(None) };
    let rows = |role: Role| {
        let trained =
            space.folds.iter().filter(|fold| fold.role == role).flat_map(|fold| &fold.train);
        trained.filter(|&&row| row < space.problem.originals).count() as f64
    };
    let share = rows(Role::Halved(cut)) / rows(Role::Search);
    let (gain, standard_error) = trial.scores.errors.lead_and_error(&halved.scores.errors);
    Ok(Some(LearningCurve { cut, share, gain, standard_error }))
}

fn choices(space: &SearchSpace, fitted: &FittedMachine) -> Choices {
    let (hyper, objective) = (fitted.hyper, &space.problem.objective);
    let switch = |on: bool| String::from(if on { "on" } else { "off" });
    let dims = hyper.projection.map_or(0, |_| fitted.machine.basis.nrows());
    let bits = if hyper.wide_coefficients { "16" } else { "8" };
    let choices = [
        (true, Setting::SCALE, word(hyper.scale)),
        (true, Setting::FEATURES, fitted.scaler.columns.len().to_string()),
        (true, Setting::PROJECTION, dims.to_string()),
        (true, Setting::RANK, fitted.machine.gammas.len().to_string()),
        (true, Setting::GAMMA, figure(fitted.gamma)),
        (true, Setting::PIVOTS, if hyper.guided { "guided" } else { "greedy" }.into()),
        (objective.defaults().truncates, Setting::TAU, figure(hyper.tau)),
        (true, Setting::ROBUST, switch(hyper.robust)),
        (objective.classes() > 2, Setting::FOLD, switch(hyper.folded)),
        (true, Setting::REFINE, switch(hyper.refined)),
        (hyper.refined, Setting::DECAY, figure(hyper.decay)),
        (hyper.refined, Setting::JITTER, figure(hyper.jitter)),
        (hyper.refined && space.problem.drift() > 0.0, Setting::DRIFT, figure(hyper.drift)),
        (hyper.refined, Setting::STEPS, fitted.steps.to_string()),
        (space.params.is_integer(), Setting::COEFFICIENT_BITS, bits.into()),
    ];
    let applying = choices.into_iter().filter(|(applies, ..)| *applies);
    applying.map(|(_, setting, value)| (setting, value)).collect()
}
