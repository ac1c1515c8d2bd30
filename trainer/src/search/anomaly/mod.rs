//! Training on normal data alone. With no faults to try a setting on, there is no search: validation
//! only places the threshold.

mod plan;
mod threshold;

use nalgebra::{DMatrix, DVector};
use plan::Plan;
use rayon::prelude::*;
use threshold::{fifths, runs, spare_states, threshold_amid};
use tinytwin_runtime::Prediction;

use super::ledger::cluster;
use super::outlook::{AccuracyEstimate, Sample};
use super::split::{FOLDS, thin};
use super::{FitResult, Terms, Warning};
use crate::data::Dataset;
use crate::data::error::place;
use crate::diagnostic::Setting;
use crate::diagnostic::text::counted;
use crate::encode::{Calibration, Draft, Ruler};
use crate::error::Error;
use crate::fit::machine::Metric;
use crate::fit::normal::{Patterns, Trust, trust, weights};
use crate::job::Doubt;
use crate::math::random::stream;
use crate::metrics::{Alarms, Health, Metrics};
use crate::model::predict_each;
use crate::progress::Progress;
use crate::settings::Budget;

/// More rows than this add little to a few hundred patterns.
const MAX_ROWS: usize = 20_000;
/// Two for each fold.
const MIN_ROWS: usize = 2 * FOLDS;
/// Roughly what a row takes for each feature, with the copies that the folds make.
const BYTES_PER_VALUE: u64 = 40;

/// What the user may fix.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub rank: Option<usize>,
    pub features: Option<usize>,
    /// Whether rows that stray are set aside; yes, if open.
    pub robust: Option<bool>,
}

pub fn fit(
    data: &Dataset,
    terms: &Terms,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<FitResult, Error> {
    progress.stage("learning what is normal", 3);
    let width = data.framing().map_or(data.features, |framing| (2 * framing.channels).max(96));
    let affordable = (terms.memory / (BYTES_PER_VALUE * width as u64)) as usize;
    let all = Vec::from_iter(0..data.rows());
    let rows = thin(data, &all, affordable.clamp(MIN_ROWS, MAX_ROWS), &mut stream(terms.seed, 1));
    let (plan, points) = planned(data, &rows, terms.budget, settings)?;
    let trust =
        if settings.robust == Some(false) { vec![Trust::Full; rows.len()] } else { trust(&points) };
    let (aside, kept): (Vec<usize>, Vec<usize>) =
        (0..rows.len()).partition(|&row| trust[row] == Trust::None);
    // Recordings and people differ in just what is steady within each, so that must not count for more.
    let weights = match data.groups {
        Some(_) => DVector::repeat(points.nrows(), 1.0),
        None => weights(&points.select_columns(&kept), plan.rank, &mut stream(terms.seed, 0)),
    };
    let points = Metric::Diagonal(weights.clone()).apply(points);
    let fit_on = |rows: &[usize], purpose: usize| {
        let trust = Vec::from_iter(rows.iter().map(|&row| trust[row]));
        Patterns::fit(
            &points.select_columns(rows),
            &trust,
            plan.rank,
            &mut stream(terms.seed, 2 + purpose as u64),
        )
    };
    let patterns = fit_on(&kept, 0);
    let ruler = Ruler::new(&plan.scaler, &weights, &patterns);
    progress.advance(1);

    // Each kept row's score, from a model that was fitted without its fold.
    let held_out = |folds: &[usize]| {
        let fold = |fold: usize| {
            let (own, others): (Vec<usize>, Vec<usize>) =
                (0..kept.len()).partition(|&at| folds[at] == fold);
            let rows = |places: &[usize]| Vec::from_iter(places.iter().map(|&at| kept[at]));
            if own.is_empty() {
                return Ok(Vec::new());
            }
            // One group may be all that is kept.
            let draft = ruler
                .draft(&fit_on(&rows(if others.is_empty() { &own } else { &others }), 1 + fold));
            Ok(own.iter().copied().zip(scores(&draft, &plan, &rows(&own))?).collect())
        };
        let mut all =
            (0..FOLDS).into_par_iter().map(fold).collect::<Result<Vec<_>, Error>>()?.concat();
        all.sort_by_key(|row| row.0);
        progress.advance(1);
        Ok::<_, Error>(Vec::from_iter(all.into_iter().map(|row| row.1)))
    };
    let mut folds = fifths(&plan.table, &kept);
    if folds.iter().all(|&fold| fold == folds[0]) {
        folds = runs(kept.len());
    }
    let mut held = held_out(&folds)?;
    let rate = terms.false_rejection;
    let states = match data.grouping.names() {
        Some(_) => Vec::new(),
        None => spare_states(&mut held, &held_out(&runs(kept.len()))?, rate),
    };
    let limit_without = |fold: Option<usize>| {
        let others = (0..kept.len()).filter(|&at| Some(folds[at]) != fold);
        threshold_amid(others.map(|at| (held[at], trust[kept[at]] == Trust::Least)).collect(), rate)
    };
    let limit = limit_without(None);
    let draft = ruler.draft(&patterns).alarmed(limit);

    // Each fold is judged by the threshold that the others would set.
    let limits = Vec::from_iter((0..FOLDS).map(Some).map(limit_without));
    let mut relative = held.iter().zip(&folds).map(|(score, &fold)| {
        (score / limits[fold] * f64::from(Prediction::THRESHOLD)).round() as u32
    });
    let mut far = scores(&draft, &plan, &aside)?.into_iter();
    let (mut alarms, mut errors) = (Alarms::default(), Vec::new());
    for (row, &trust) in trust.iter().enumerate() {
        if trust == Trust::None {
            alarms.add(Health::SetAside, far.next().unwrap_or_default() as u32, None);
        } else if let Some(score) = relative.next() {
            alarms.add(Health::Normal, score, plan.table.group_name(row));
            errors.push((cluster(&plan.table, row), f64::from(score > Prediction::THRESHOLD)));
        }
    }
    let fresh =
        data.framing().map_or(1.0, |framing| (framing.hop as f64 / framing.length as f64).min(1.0));
    let sample = Sample { errors: &errors, fresh, is_grouped: false, is_share: true };
    let advice = advice(&plan.table, &kept, &states, terms.false_rejection, fresh);

    let performance = Metrics::Anomalies(alarms);
    let choices =
        [(Setting::FEATURES, plan.scaler.columns.len()), (Setting::RANK, patterns.rates.len())];
    let mut fit = FitResult {
        budget: Default::default(),
        model: draft.finish(&plan.metadata, &Calibration::OPEN)?,
        estimate: Some(AccuracyEstimate::new(data, &sample, 0.0, advice)),
        validation: performance,
        choices: choices.map(|(setting, value)| (setting, value.to_string())).into(),
        warnings: warnings(data, &plan, aside.len(), settings)
            .into_iter()
            .map(Into::into)
            .collect(),
        adaptation: None,
        augmentations: Vec::new(),
        core: terms.budget.core,
        sizes: Vec::new(),
    };
    fit.add_size(&fit.model.clone(), fit.validation.clone());
    Ok(fit)
}

/// The rows that training would set aside, with what is most out of line in each.
pub fn doubts(data: &Dataset, terms: &Terms, progress: &dyn Progress) -> Result<Vec<Doubt>, Error> {
    let model = fit(data, terms, &Settings::default(), progress)?.model;
    let (_, points) =
        planned(data, &Vec::from_iter(0..data.rows()), terms.budget, &Settings::default())?;
    let trust = trust(&points);
    let rows = Vec::from_iter((0..data.rows()).filter(|&row| trust[row] >= Trust::Least));
    let (runtime, causes) = (model.runtime(), model.causes());
    let answers = predict_each(&runtime, rows.par_iter().map(|&row| data.row(row)), |answer| {
        (runtime.cause(&answer), answer.value().unwrap_or_default())
    })?;
    let doubt = |(row, (cause, score)): (_, (Option<_>, f32))| Doubt {
        row,
        given: Alarms::NORMAL.into(),
        suggested: cause.map(|cause| causes.words(cause)).unwrap_or_default(),
        score: score.into(),
    };
    Ok(rows.into_iter().zip(answers).map(doubt).collect())
}

/// The plan for some rows, and their points.
fn planned(
    data: &Dataset,
    rows: &[usize],
    budget: Budget,
    settings: &Settings,
) -> Result<(Plan, DMatrix<f64>), Error> {
    if rows.len() < MIN_ROWS {
        let rows = counted(rows.len(), if data.framing().is_some() { "window" } else { "row" });
        return Err(Error::Unlearnable(format!(
            "{rows} cannot show what is normal; record at least {MIN_ROWS}, and hundreds if you can"
        ).into()));
    }
    let plan = Plan::new(data, rows, budget, settings)?;
    let points = plan.scaler.points(&plan.table, &Vec::from_iter(0..rows.len()));
    Ok((plan, points))
}

/// The runtime's scores for some of the plan's rows.
fn scores(draft: &Draft, plan: &Plan, rows: &[usize]) -> Result<Vec<f64>, Error> {
    let model = draft.untested(&plan.metadata.of_the_table())?;
    let rows = rows.par_iter().map(|&row| plan.table.row(row));
    Ok(predict_each(&model.runtime(), rows, |answer| answer.outputs()[0].into())?)
}

fn warnings(data: &Dataset, plan: &Plan, aside: usize, settings: &Settings) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if aside > 0 {
        warnings.push(Warning::SetAside { share: aside as f64 / plan.table.rows() as f64 });
    }
    if plan.unwatched > 0 && settings.features.is_none() {
        warnings.push(Warning::Unwatched {
            watched: plan.scaler.columns.len(),
            all: plan.table.features,
        });
    }
    let width = data.framing().map_or(data.features, |framing| framing.channels);
    let is_constant = |&feature: &usize| {
        let runs = data.runs();
        let mut readings = runs.iter().flat_map(|run| run[feature..].iter().step_by(width));
        readings.all(|&reading| reading == runs[0][feature])
    };
    let name = |feature: usize| {
        data.schema.names.get(feature).cloned().unwrap_or_else(|| (feature + 1).to_string())
    };
    let names = Vec::from_iter((0..width).filter(is_constant).map(name));
    warnings.extend((!names.is_empty()).then_some(Warning::NeverChanged { names }));
    warnings
}

/// `states` are places among the `kept` rows.
fn advice(table: &Dataset, kept: &[usize], states: &[usize], rate: f64, fresh: f64) -> Vec<String> {
    let mut advice = Vec::new();
    if let Some(&first) = states.first() {
        advice.push(format!(
            "{:.0}% of the data, from {} on, is in a state that was recorded only once. Record each state again on another day, or it may raise more false alarms than this.",
            (100.0 * states.len() as f64 / kept.len() as f64).max(1.0),
            place(table.origin(kept[first]))
        ));
    }
    if rate > 0.0 && (kept.len() as f64 * fresh) * rate < 3.0 {
        advice.push(format!(
            "The threshold is partly a guess: to measure so low a rate, record {:.0} times as much.",
            (3.0 / (kept.len() as f64 * fresh * rate)).ceil()
        ));
    }
    advice
}
