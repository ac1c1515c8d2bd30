//! Scoring a model on labelled data. Files, arrays and datasets all come as [`Batches`].

use std::collections::HashMap;

use tinytwin_runtime::Prediction;
use tinytwin_runtime::internal::format::rules::Rules;

use crate::data::timeline::Recording;
use crate::data::{Batch, Dataset, Truth};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::metrics::{
    Alarms, Call, Confusion, Detections, EventCounts, Guess, Health, Metrics, Residuals, Track,
};
use crate::model::{Decoding, Model, outline, shares, thresholds};
use crate::read::Batches;
use crate::settings::TaskKind;

/// To bound the memory, only so many hops of the first so many recordings are kept for drawing.
const HOPS_DRAWN: usize = 1 << 18;
const RECORDINGS_DRAWN: usize = 16;

impl Model {
    /// Scores every labelled row of `batches`, in bounded memory.
    pub fn performance(&self, batches: &mut Batches) -> Result<Metrics, Error> {
        self.performance_with(batches, |_| Ok(()))
    }

    /// Also shows each batch to `watch`, since standard input cannot be read twice.
    pub(crate) fn performance_with(
        &self,
        batches: &mut Batches,
        mut watch: impl FnMut(&Batch) -> Result<(), Error>,
    ) -> Result<Metrics, Error> {
        let mut metrics = match self.task() {
            TaskKind::Classification => Metrics::Classes(Confusion::default()),
            TaskKind::Regression => Metrics::Values(Residuals::default()),
            TaskKind::Anomaly => Metrics::Anomalies(Alarms::default()),
            TaskKind::Events => return score_events(self, batches, watch).map(Metrics::Events),
        };
        while let Some(batch) = batches.next().transpose()? {
            watch(&batch)?;
            score_rows(self, &batch, batches.classes(), &mut metrics)?;
        }
        if metrics.rows() == 0 {
            return Err(Error::Unlearnable("the data has no labelled rows to evaluate on".into()));
        }
        Ok(metrics)
    }

    /// Scores a table whose features are in the model's order. Classes are matched by name.
    /// For anomalies, every class but `normal` is one.
    pub fn performance_on_table(&self, data: &Dataset) -> Result<Metrics, Error> {
        if data.sound.is_some() && data.sound == self.sound() {
            return self.of_frames().performance_on_table(data);
        }
        let (expected, got) = (self.runtime().input_len(), data.features);
        if got != expected {
            return Err(tinytwin_runtime::Error::FeatureCount { expected, got }.into());
        }
        let is_judged = self.task() == TaskKind::Anomaly && data.task() == TaskKind::Classification;
        if data.task() != self.task() && !is_judged {
            return Err(Setting::TASK.refused("of the data is not the model's"));
        }
        self.performance(&mut Batches::of_dataset(data, &self.expected())?)
    }
}

/// Adds a batch to `metrics`. `classes` names the labels of this batch and those before it.
fn score_rows(
    model: &Model,
    batch: &Batch,
    classes: &[String],
    metrics: &mut Metrics,
) -> Result<(), Error> {
    let group = batch.group.as_deref();
    match (metrics, &batch.truth) {
        (Metrics::Classes(confusion), Some(Truth::Classes(labels))) => {
            let guesses = model.predict(&batch.values, |answer| {
                let answer = answer.best_guess();
                let confidence = f64::from(answer.confidence()) / f64::from(Prediction::CERTAIN);
                Guess { class: answer.class, confidence, unknown: answer.unknown }
            })?;
            for (&label, guess) in labels.iter().zip(guesses) {
                confusion.add(classes, label.into(), guess, group);
            }
        }
        (Metrics::Values(residuals), Some(Truth::Values(targets))) => {
            let estimates = model.predict(&batch.values, |answer| answer.best_guess().value())?;
            for (&truth, estimate) in targets.iter().zip(estimates.into_iter().flatten()) {
                residuals.add(truth, estimate, group);
            }
        }
        (Metrics::Anomalies(alarms), Some(Truth::Classes(labels))) => {
            let scores = model.predict(&batch.values, |answer| answer.anomaly_score())?;
            for (&label, score) in labels.iter().zip(scores.into_iter().flatten()) {
                // The first class is `normal`, and every other label is a fault.
                alarms.add(if label == 0 { Health::Normal } else { Health::Faulty }, score, group);
            }
        }
        _ => {}
    }
    Ok(())
}

/// Collects what the model announces, and matches that with the true events once all are known.
fn score_events(
    model: &Model,
    batches: &mut Batches,
    mut watch: impl FnMut(&Batch) -> Result<(), Error>,
) -> Result<Detections, Error> {
    let runtime = model.runtime();
    let (window, rules) = runtime.window().zip(runtime.rules()).expect("the model finds events");
    let mut tracks = HashMap::<usize, Track>::new();
    // For each threshold, its decoder and each file's calls.
    let start = |enough| {
        (enough, Decoding::new(Rules { enough, ..rules }, runtime.classes()), HashMap::new())
    };
    let mut trials: Vec<(_, _, HashMap<usize, Vec<Call>>)> =
        thresholds(rules).into_iter().map(start).collect();
    while let Some(batch) = batches.next().transpose()? {
        watch(&batch)?;
        let track = tracks.entry(batch.source).or_default();
        let answers = model.predict(&batch.values, shares)?;
        for (_, decoding, calls) in &mut trials {
            let detected = decoding.push_batch(&batch, &answers).into_iter();
            calls
                .entry(batch.source)
                .or_default()
                .extend(detected.map(|found| (found.sample, found.event.class)));
        }
        if batch.source < RECORDINGS_DRAWN {
            let room = HOPS_DRAWN - track.outline.len();
            let windows = batch.values.chunks(runtime.input_len()).take(room);
            track.outline.extend(windows.map(|readings| outline(&window, rules, readings)));
        }
    }
    let background = runtime.background().expect("the model finds events");
    let mut detections =
        Detections::new(batches.classes(), background, [window.length(), window.hop()]);
    let mut totals = vec![EventCounts::default(); trials.len()];
    for (source, recording) in batches.recordings().iter().enumerate() {
        let Recording { name, samples, events, .. } = recording.clone();
        let answered = tracks.remove(&source).unwrap_or_default();
        let mut track = Track { name, samples: samples.len(), events, ..answered };
        for ((threshold, _, calls), total) in trials.iter_mut().zip(&mut totals) {
            let calls = calls.remove(&source).unwrap_or_default();
            *total += EventCounts::of(&track.events, &calls, window.length());
            if *threshold == rules.enough {
                track.calls = calls;
            }
        }
        detections.add(track, |sample| batches.group_at(source, sample));
    }
    detections.threshold = rules.enough;
    detections.trade_offs = trials.iter().map(|trial| trial.0).zip(totals).collect();
    Ok(detections)
}
