//! From the winning trial to what training returns.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::climb::{Entry, Found, Trial, race};
use super::fitted::Fitted;
use super::ladder::Rungs;
use super::space::Space;
use crate::diagnostic::Setting;
use crate::encode::Calibration;
use crate::error::Error;
use crate::model::Model;
use crate::search::FitResult;
use crate::search::fit::figure;
use crate::search::outlook::Trend;
use crate::search::problem::Finalist;
use crate::search::split::{Cut, Fold, Role};
use crate::settings::Scale;

/// The chosen recipe as one fold fitted it.
pub struct Sibling {
    pub model: Model,
    /// The groups that it did not train on.
    pub held_out: BTreeSet<u32>,
}

/// Scores the chosen recipe on the `folds` that did not choose it, and has `fit_all` fit it on all rows.
pub fn conclude(
    rungs: &Rungs,
    folds: &[Fold],
    fit_all: impl Fn(&Space, &Found) -> Result<Fitted, Error> + Sync,
) -> Result<(FitResult, Vec<Sibling>), Error> {
    let (space, found @ Found { best: trial, .. }) = &rungs.tried[rungs.chosen];
    let problem = space.problem;
    problem.progress.stage("fitting on all rows", 1);
    let wholes =
        || rungs.tried.par_iter().map(|(space, found)| with_spares(space, &found.best, folds));
    let trends =
        || [Cut::Groups, Cut::Examples].into_par_iter().map(|cut| trend(space, trial, folds, cut));
    let (fitted, (wholes, trends)) = rayon::join(
        || fit_all(space, found),
        || {
            rayon::join(
                || wholes().collect::<Result<Vec<_>, _>>(),
                || trends().collect::<Result<Vec<_>, _>>(),
            )
        },
    );
    let (fitted, wholes, trends) =
        (fitted?, wholes?, Vec::from_iter(trends?.into_iter().flatten()));

    let finalist = Finalist {
        scaler: &fitted.scaler,
        machine: &fitted.machine,
        draft: &fitted.draft,
        metadata: &space.metadata,
        verdict: &wholes[rungs.chosen].verdict,
        optimism: problem.ledger.optimism(space.budget, &trial.verdict),
        trends: &trends,
        sibling: Some(&trial.fits[0].draft),
    };
    let mut fit = problem.finish(finalist, folds, choices(space, &fitted))?;
    for (index, ((space, found), whole)) in rungs.tried.iter().zip(&wholes).enumerate() {
        let model = if index == rungs.chosen {
            fit.model.clone()
        } else {
            found.best.fits[0].draft.untested(&space.metadata)?
        };
        fit.add_size(&model, problem.job.performance(&whole.verdict, problem.data));
    }

    let Trial { fits, verdict, .. } = &wholes[rungs.chosen];
    let calibration =
        Calibration { sharpness: problem.job.sharpness(verdict), ..Calibration::OPEN };
    let sibling = |(fitted, fold): (&Fitted, &Fold)| {
        let groups = |rows: &[usize]| -> BTreeSet<u32> {
            problem
                .data
                .groups
                .iter()
                .flat_map(|groups| rows.iter().map(|&row| groups[row]))
                .collect()
        };
        // A class that one group alone has is trained on even there.
        let held_out = &groups(&fold.held_out) - &groups(&fold.train);
        Ok(Sibling { model: fitted.draft.finish(&space.metadata, &calibration)?, held_out })
    };
    Ok((fit, fits.iter().zip(folds).map(sibling).collect::<Result<_, Error>>()?))
}

/// The trial's recipe on the folds that have a `role`, if there are some and it fits in them.
fn again(space: &Space, trial: &Trial, folds: &[Fold], role: Role) -> Result<Option<Trial>, Error> {
    let Some(folds) = folds.chunk_by(|a, b| a.role == b.role).find(|run| run[0].role == role)
    else {
        return Ok(None);
    };
    let entry = Entry { recipe: trial.recipe(), steps: trial.fits[0].steps, attempt: 0 };
    Ok(race(space, &[entry], folds)?.pop())
}

fn with_spares(space: &Space, trial: &Trial, folds: &[Fold]) -> Result<Trial, Error> {
    let mut whole = trial.clone();
    if let Some(spare) = again(space, trial, folds, Role::Spare)? {
        whole.fits.extend(spare.fits);
        whole.verdict =
            space.problem.job.judge([whole.verdict.answers, spare.verdict.answers].concat());
    }
    Ok(whole)
}

fn trend(space: &Space, trial: &Trial, folds: &[Fold], cut: Cut) -> Result<Option<Trend>, Error> {
    let rows = |role: Role| {
        let trained = folds.iter().filter(|fold| fold.role == role).flat_map(|fold| &fold.train);
        trained.filter(|&&row| row < space.problem.originals).count() as f64
    };
    Ok(again(space, trial, folds, Role::Halved(cut))?.map(|halved| Trend {
        cut,
        share: rows(Role::Halved(cut)) / rows(Role::Search),
        gain: trial.verdict.errors.lead_and_error(&halved.verdict.errors),
    }))
}

fn choices(space: &Space, fitted: &Fitted) -> Vec<(Setting, String)> {
    let recipe = fitted.recipe;
    let switch = |on: bool| String::from(if on { "on" } else { "off" });
    let scale = match recipe.scale {
        Scale::Standard => "standard",
        Scale::Robust => "robust",
        Scale::Range => "range",
        Scale::None => "none",
    };
    let classes = space.problem.classes();
    let choices = [
        (true, Setting::SCALE, scale.into()),
        (true, Setting::FEATURES, fitted.scaler.columns.len().to_string()),
        (
            true,
            Setting::PROJECTION,
            recipe.projection.map_or(0, |_| fitted.machine.basis.nrows()).to_string(),
        ),
        (true, Setting::RANK, fitted.machine.gammas.len().to_string()),
        (true, Setting::GAMMA, figure(fitted.gamma)),
        (true, Setting::PIVOTS, if recipe.guided { "guided" } else { "greedy" }.into()),
        (space.problem.job.habits().truncates, Setting::TAU, figure(recipe.tau)),
        (true, Setting::ROBUST, switch(recipe.robust)),
        (classes > 2, Setting::FOLD, switch(recipe.folded)),
        (true, Setting::REFINE, switch(recipe.refined)),
        (recipe.refined, Setting::DECAY, figure(recipe.decay)),
        (recipe.refined, Setting::JITTER, figure(recipe.jitter)),
        (recipe.refined && space.problem.drift() > 0.0, Setting::DRIFT, figure(recipe.drift)),
        (recipe.refined, Setting::STEPS, fitted.steps.to_string()),
        (
            space.is_integer(),
            Setting::COEFFICIENT_BITS,
            if recipe.wide_coefficients { "16" } else { "8" }.into(),
        ),
    ];
    choices
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, setting, value)| (setting, value))
        .collect()
}
