//! Finding anomalies, from normal data alone. With no faults to try a setting on there is no search, and
//! the folds only place the threshold.
//!
//! `plan` settles which of the `features` fit in the budget. `outliers` and `faint` say which rows to learn,
//! by their distances from their `neighbours`. `patterns` covers those rows with basis vectors, `quantiser`
//! rounds them, and `threshold` says how far is too far.

mod faint;
mod features;
mod neighbours;
mod outliers;
mod patterns;
mod plan;
mod quantiser;
mod threshold;

use nalgebra::DVector;
use outliers::RowStatus;
use patterns::{Patterns, feature_weights};
use plan::Plan;
use quantiser::{AnomalyQuantiser, Detector};
use rayon::prelude::*;
use threshold::{rescore_unseen_states, threshold_with_strays};
use tinytwin_runtime::Prediction;
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use super::Task;
use crate::data::error::place;
use crate::data::{Dataset, Framing};
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::error::Error;
use crate::fit::machine::Metric;
use crate::math::statistics::MEASURABLE;
use crate::metrics::{Alarms, Health, Metrics, Site, Tally};
use crate::model::predict_each;
use crate::search::split::{contiguous_folds, interleaved_folds};
use crate::search::{
    AccuracyEstimate, Choices, ErrorSample, FOLDS, Figure, Purpose, Run, SuspectLabel, Trained,
    cluster, copies,
};
use crate::settings::{Front, Precision, Stage, TaskKind};

/// More rows than this add little to a few hundred patterns.
const MAX_ROWS: usize = 20_000;
/// Roughly what a row takes for each feature, with the copies that the folds make.
const BYTES_PER_VALUE: u64 = 40;
/// The settings that have an effect, or are refused. A learner has its own warning.
const HEEDED: [Setting; 17] = [
    Setting::BUDGET,
    Setting::FLASH,
    Setting::CLOCK,
    Setting::CPU,
    Setting::LOADER,
    Setting::INSTRUCTIONS,
    Setting::RAM,
    Setting::CORE,
    Setting::SEED,
    Setting::MAX_MEMORY,
    Setting::FALSE_REJECT,
    Setting::FEATURES,
    Setting::RANK,
    Setting::ROBUST,
    Setting::PRECISION,
    Setting::PRESET,
    Setting::LEARNER,
];

pub struct Anomalies<'a> {
    run: Run<'a>,
}

/// A detector, and the held-out scores that place its threshold.
struct HeldOut {
    plan: Plan,
    choices: Choices,
    /// Fitted on all kept rows. It has no threshold yet.
    detector: Detector,
    /// For each row of the plan's table.
    status: Vec<RowStatus>,
    /// The rows that are not excluded. For each, its fold and its score from a model fitted without that.
    kept: Vec<usize>,
    folds: Vec<usize>,
    scores: Vec<f64>,
    /// The places among those of rows whose state no other fold has.
    unseen_states: Vec<usize>,
}

impl<'a> Anomalies<'a> {
    pub fn new(run: Run<'a>) -> Result<Self, Error> {
        let is_float = run.params.storage.precision == Some(Precision::F32);
        Setting::PRECISION
            .refuse_if(is_float, "f32 does not go with anomalies, whose models are all integer")?;
        Setting::FEATURES.within(run.params.inputs.features, 1..=MAX_INT_DIMS)?;
        run.params.refuse_papers(TaskKind::Anomaly)?;
        Ok(Self { run })
    }

    /// Fits patterns to as many rows as memory allows, and again without each fold.
    fn fit(&self) -> Result<HeldOut, Error> {
        let Run { data, params, progress } = self.run;
        let of_window = |framing: Framing| (2 * framing.channels).max(MAX_INT_DIMS);
        let width = data.framing().map_or(data.features, of_window);
        let affordable = (self.run.memory() / (BYTES_PER_VALUE * width as u64)) as usize;
        let examples = self.run.rows(affordable.clamp(plan::MIN_ROWS, MAX_ROWS));
        progress.stage("learning what is normal", 3);
        let plan = Plan::new(self.run, &examples)?;
        let points = plan.points();
        let status = match params.solver.robust {
            Some(false) => vec![RowStatus::Typical; examples.len()],
            _ => outliers::classify(&points),
        };
        let kept =
            Vec::from_iter((0..status.len()).filter(|&row| status[row] != RowStatus::Excluded));

        // Weights favour the features that are steady near each pattern. Those are the ones that differ from
        // one recording or person to the next, so only a table with no groups gets weights.
        let mut random = self.run.random(Purpose::Task(0));
        let weights = match data.groups {
            Some(_) => DVector::repeat(points.nrows(), 1.0),
            None => feature_weights(&points.select_columns(&kept), plan.rank, &mut random),
        };
        let points = Metric::Diagonal(weights.clone()).apply(points);
        // Fit 0 is on all rows, and fit n leaves out fold n − 1. Streams 0 and 1 are taken by the weights
        // and by thinning.
        let fit_on = |rows: &[usize], number: usize| {
            let status = Vec::from_iter(rows.iter().map(|&row| status[row]));
            let mut random = self.run.random(Purpose::Task(2 + number as u64));
            Patterns::fit(&points.select_columns(rows), &status, plan.rank, &mut random)
        };
        let patterns = fit_on(&kept, 0);
        let quantiser = AnomalyQuantiser::new(&plan.scaler, &weights, &patterns);
        progress.advance(1);

        let cross_validate = |folds: &[usize]| {
            let fold = |fold: usize| {
                let (own, others): (Vec<usize>, Vec<usize>) =
                    (0..kept.len()).partition(|&at| folds[at] == fold);
                let rows = |places: &[usize]| Vec::from_iter(places.iter().map(|&at| kept[at]));
                if own.is_empty() {
                    return Ok(Vec::new());
                }
                // One group may be all that is kept.
                let patterns =
                    fit_on(&rows(if others.is_empty() { &own } else { &others }), 1 + fold);
                let scores = plan.scores(&quantiser.quantise(&patterns), &rows(&own))?;
                Ok(own.into_iter().zip(scores).collect())
            };
            let mut scores = vec![0.0; kept.len()];
            let scored = (0..FOLDS).into_par_iter().map(fold).collect::<Result<Vec<_>, Error>>()?;
            scored.into_iter().flatten().for_each(|(place, score)| scores[place] = score);
            progress.advance(1);
            Ok::<_, Error>(scores)
        };
        let originals = copies::originals(&plan.table, &kept);
        let [interleaved, mut folds] =
            [interleaved_folds(kept.len()), contiguous_folds(&plan.table, &kept)]
                .map(|folds| Vec::from_iter(originals.iter().map(|&at| folds[at])));
        if folds.iter().all(|&fold| fold == folds[0]) {
            folds.clone_from(&interleaved);
        }
        let mut scores = cross_validate(&folds)?;
        let rate = params.calibration.false_reject();
        let unseen_states = match data.grouping.names() {
            Some(_) => Vec::new(),
            None => rescore_unseen_states(&mut scores, &cross_validate(&interleaved)?, rate),
        };

        let choices =
            [(Setting::FEATURES, plan.scaler.columns.len()), (Setting::RANK, patterns.rates.len())];
        let choices = choices.map(|(setting, value)| (setting, value.to_string())).into();
        let detector = quantiser.quantise(&patterns);
        Ok(HeldOut { plan, choices, detector, status, kept, folds, scores, unseen_states })
    }
}

impl Task for Anomalies<'_> {
    fn train(&self) -> Result<Trained, Error> {
        let held_out = self.fit()?;
        let HeldOut { plan, choices, detector, status, kept, folds, scores, .. } = &held_out;
        let threshold_without = |fold: Option<usize>| {
            let others = (0..kept.len()).filter(|&at| Some(folds[at]) != fold);
            let others = others.map(|at| (scores[at], status[kept[at]] == RowStatus::Stray));
            threshold_with_strays(others.collect(), self.run.params.calibration.false_reject())
        };
        let detector = detector.with_threshold(threshold_without(None));

        // Each fold is judged by the threshold that the others would set.
        let thresholds = Vec::from_iter((0..FOLDS).map(Some).map(threshold_without));
        let relative = |(score, &fold): (&f64, &usize)| {
            (score / thresholds[fold] * f64::from(Prediction::THRESHOLD)).round() as u32
        };
        let mut of_kept = scores.iter().zip(folds).map(relative);
        let excluded =
            Vec::from_iter((0..status.len()).filter(|&row| status[row] == RowStatus::Excluded));
        let mut of_excluded = plan.scores(&detector, &excluded)?.into_iter();
        let (mut alarms, mut errors) = (Alarms::default(), Vec::new());
        for (row, &status) in status.iter().enumerate() {
            // What was set aside came from a machine that is said to be healthy, so its alarms count.
            let (health, score) = match status {
                RowStatus::Excluded => {
                    (Health::SetAside, of_excluded.next().map(|score| score as u32))
                }
                _ => (Health::Normal, of_kept.next()),
            };
            let score = score.unwrap_or_default();
            alarms.add(
                health,
                score,
                Site { group: plan.table.group_name(row), ..Site::default() },
            );
            errors.push((cluster(&plan.table, row), f64::from(score > Prediction::THRESHOLD)));
        }
        let sample = ErrorSample {
            clusters: Tally::by_cluster(errors),
            independent_share: self.run.data.independent_share,
            is_grouped: false,
            figure: Figure::FalseAlarmRate,
        };
        let estimate = AccuracyEstimate::new(self.run.data, &sample, 0.0, self.advice(&held_out));
        let (metrics, warnings) = (Metrics::Anomalies(alarms), self.warnings(plan, kept.len()));
        let trained = Trained::new(plan.pipeline(&detector), metrics, choices.clone(), warnings);
        Ok(Trained { estimate: Some(estimate), ..trained })
    }

    fn ignored(&self) -> Vec<Diagnostic> {
        let (params, mut others) = (self.run.params, self.run.params.given());
        // The front end says whether the samples are sound.
        let has_front = self.run.data.framing().is_some()
            && matches!(params.inputs.front, Some(Front::Sound | Front::Listed));
        others.retain(|setting| {
            !(HEEDED.contains(setting) || has_front && *setting == Setting::FRONT)
        });
        let when = message!("with {}", TaskKind::Anomaly);
        [params.ignoring_learner(), params.ignoring(&others, when)].concat()
    }

    /// The rows that stray, with what is most out of line in each.
    fn suspects(&self) -> Result<Vec<SuspectLabel>, Error> {
        let (data, model) = (self.run.data, self.train()?.pipeline.write()?);
        let status = outliers::classify(&Plan::new(self.run, &self.run.rows(usize::MAX))?.points());
        let rows = Vec::from_iter((0..data.rows()).filter(|&row| status[row] >= RowStatus::Stray));
        let (framed, causes) = (model.of_frames(), model.causes());
        let (runtime, whole) = (framed.runtime(), model.runtime());
        let inputs = rows.par_iter().map(|&row| data.row(row));
        let answers = predict_each(&runtime, inputs, |answer| {
            let cause = whole.cause(&answer).map(|cause| causes.words(cause));
            (cause.unwrap_or_default(), f64::from(answer.value().unwrap_or_default()))
        })?;
        let suspect = |(row, (cause, score))| {
            SuspectLabel::new(data, row, [Alarms::NORMAL.into(), cause], score)
        };
        Ok(rows.into_iter().zip(answers).map(suspect).collect())
    }
}

impl Anomalies<'_> {
    fn warnings(&self, plan: &Plan, kept: usize) -> Vec<Diagnostic> {
        let (rows, mut warnings) = (plan.table.rows(), Vec::new());
        if kept < rows {
            let percent = 100.0 * ((rows - kept) as f64 / rows as f64);
            warnings.push(message!(
                "{percent:.2}% of the data is far from the rest and was set aside, so the like will be called anomalies, and the expected false alarms count it; {} lists it, and {} learns it as normal",
                message!("audit {}", TaskKind::Anomaly).in_python("audit()"),
                Setting::ROBUST.set_to("off")
            ));
        }
        let (watched, all) = (plan.scaler.columns.len(), plan.table.features);
        if watched < all && self.run.params.inputs.features.is_none() {
            warnings.push(message!(
                "the model watches {watched} of the {all} features, and misses a fault that shows only in the others; it can watch up to {MAX_INT_DIMS}, if the budgets allow"
            ));
        }
        let names = listed(constant_columns(self.run.data).iter().map(|name| quoted(name)), 5);
        if !names.is_empty() && self.run.data.sound.is_none() {
            warnings.push(message!(
                "nothing changed in column {names}, so any change there is an anomaly; leave out a column that may change harmlessly"
            ));
        }
        warnings.into_iter().map(Diagnostic::warning).collect()
    }

    fn advice(&self, HeldOut { plan, kept, unseen_states, .. }: &HeldOut) -> Vec<String> {
        let mut advice = Vec::new();
        if let Some(&first) = unseen_states.first() {
            advice.push(format!(
                "{:.0}% of the data, from {} on, is in a state that was recorded only once. Record each state again on another day, or it may raise more false alarms than this.",
                (100.0 * unseen_states.len() as f64 / kept.len() as f64).max(1.0),
                place(plan.table.origin(kept[first]))
            ));
        }
        let independent = kept.len() as f64 * self.run.data.independent_share;
        let expected = independent * self.run.params.calibration.false_reject();
        if expected > 0.0 && expected < MEASURABLE {
            advice.push(format!(
                "The threshold is partly a guess: to measure so few false alarms, record {:.0} times as much.",
                (MEASURABLE / expected).ceil()
            ));
        }
        advice
    }
}

/// The names, or the positions from 1, of the columns that have one value throughout.
fn constant_columns(data: &Dataset) -> Vec<String> {
    let width = data.framing().map_or(data.features, |framing| framing.channels);
    let runs = data.runs();
    let is_constant = |&column: &usize| {
        let mut readings = runs.iter().flat_map(|run| run[column..].iter().step_by(width));
        readings.all(|&reading| reading == runs[0][column])
    };
    let name = |column: usize| {
        data.schema.names.get(column).cloned().unwrap_or_else(|| (column + 1).to_string())
    };
    (0..width).filter(is_constant).map(name).collect()
}
