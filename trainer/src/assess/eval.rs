//! Scoring a model on labelled data. Files, arrays and datasets all come as [`Batches`].

use std::collections::HashMap;

use tinytwin_runtime::Prediction;
use tinytwin_runtime::internal::format::rules::Rules;

use crate::data::timeline::Recording;
use crate::data::{Batch, Dataset, Truth};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::metrics::{
    Alarms, Call, Confusion, Detections, EventCounts, Guess, Health, Metrics, Residuals, Site,
    Track,
};
use crate::model::{Decoding, Model, shares, thresholds};
use crate::read::Batches;
use crate::settings::TaskKind;

impl Model {
    /// Scores every labelled row of `batches`, in bounded memory.
    pub fn performance(&self, batches: &mut Batches) -> Result<Metrics, Error> {
        self.performance_with(batches, |_, _| Ok(()))
    }

    /// Also shows each batch to `watch`, since standard input cannot be read twice.
    pub(crate) fn performance_with(
        &self,
        batches: &mut Batches,
        mut watch: impl FnMut(&Batch, &Batches) -> Result<(), Error>,
    ) -> Result<Metrics, Error> {
        let mut metrics = match self.task() {
            TaskKind::Classification => Metrics::Classes(Confusion::default()),
            TaskKind::Regression => Metrics::Values(Residuals::default()),
            TaskKind::Anomaly => Metrics::Anomalies(Alarms::default()),
            TaskKind::Events => return score_events(self, batches, watch).map(Metrics::Events),
        };
        while let Some(batch) = batches.next().transpose()? {
            watch(&batch, batches)?;
            score_rows(self, &batch, batches.classes(), &mut metrics)?;
        }
        if let Metrics::Anomalies(alarms) = &mut metrics {
            alarms.episodes.end();
            alarms.hop = self.runtime().window().map(|window| window.hop());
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
    let site = |at: usize| Site {
        group: batch.group.as_deref(),
        source: batch.source,
        place: batch.places[at],
    };
    match (metrics, &batch.truth) {
        (Metrics::Classes(confusion), Some(Truth::Classes(labels))) => {
            let guesses = model.predict(&batch.values, |answer| {
                let answer = answer.best_guess();
                let confidence = f64::from(answer.confidence()) / f64::from(Prediction::CERTAIN);
                Guess { class: answer.class, confidence, unknown: answer.unknown }
            })?;
            for (at, (&label, guess)) in labels.iter().zip(guesses).enumerate() {
                confusion.add(classes, label.into(), guess, site(at));
            }
        }
        (Metrics::Values(residuals), Some(Truth::Values(targets))) => {
            let estimates = model.predict(&batch.values, |answer| answer.best_guess().value())?;
            for (at, (&truth, estimate)) in
                targets.iter().zip(estimates.into_iter().flatten()).enumerate()
            {
                residuals.add(truth, estimate, site(at));
            }
        }
        (Metrics::Anomalies(alarms), Some(Truth::Classes(labels))) => {
            let (runtime, causes) = (model.runtime(), model.causes());
            let answers = model.predict(&batch.values, |answer| {
                let cause = answer.is_anomaly().then(|| causes.of(&runtime, &answer));
                (answer.anomaly_score().unwrap_or_default(), cause)
            })?;
            for (at, (&label, (score, cause))) in labels.iter().zip(answers).enumerate() {
                // The first class is `normal`, and every other label is a fault.
                let fault = (label != 0).then(|| &*classes[usize::from(label)]);
                alarms.add(fault.map_or(Health::Normal, |_| Health::Faulty), score, site(at));
                alarms.episodes.add(|| batch.place(at), fault, cause);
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
    mut watch: impl FnMut(&Batch, &Batches) -> Result<(), Error>,
) -> Result<Detections, Error> {
    let runtime = model.runtime();
    let (window, rules) = runtime.window().zip(runtime.rules()).expect("the model finds events");
    // For each threshold, its decoder and each file's calls.
    let start = |enough| {
        (enough, Decoding::new(Rules { enough, ..rules }, runtime.classes()), HashMap::new())
    };
    let mut trials: Vec<(_, _, HashMap<usize, Vec<Call>>)> =
        thresholds(rules).into_iter().map(start).collect();
    while let Some(batch) = batches.next().transpose()? {
        watch(&batch, batches)?;
        let answers = model.predict(&batch.values, shares)?;
        for (_, decoding, calls) in &mut trials {
            let detected = decoding.push_batch(&batch, &answers).into_iter();
            calls
                .entry(batch.source)
                .or_default()
                .extend(detected.map(|found| (found.sample, found.event.class)));
        }
    }
    let background = runtime.background().expect("the model finds events");
    let mut detections = Detections::new(batches.classes(), background, window.length());
    let mut totals = vec![EventCounts::default(); trials.len()];
    for (source, recording) in batches.recordings().iter().enumerate() {
        let Recording { name, samples, events, .. } = recording.clone();
        let mut track = Track { name, samples: samples.len(), events, calls: Vec::new() };
        for ((threshold, _, calls), total) in trials.iter_mut().zip(&mut totals) {
            let calls = calls.remove(&source).unwrap_or_default();
            *total += EventCounts::of(&track.events, &calls, window.length());
            if *threshold == rules.enough {
                track.calls = calls;
            }
        }
        detections.add(&track, |sample| batches.group_at(source, sample));
        detections.list_mistakes(&track);
    }
    detections.threshold = rules.enough;
    detections.trade_offs = trials.iter().map(|trial| trial.0).zip(totals).collect();
    Ok(detections)
}
