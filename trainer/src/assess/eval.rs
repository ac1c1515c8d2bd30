//! Scoring a model on labelled rows.

use tinytwin_runtime::Prediction;

use crate::data::{Batch, Dataset, Target, Truth};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::metrics::{Alarms, Confusion, Guess, Health, Metrics, Residuals};
use crate::model::Model;
use crate::read::Batches;
use crate::settings::TaskKind;

/// About the most readings that are laid out at once. A table's windows may overlap many times over.
const PART: usize = 1 << 22;

impl Model {
    /// Scores every labelled row of `batches`, in bounded memory.
    pub fn performance(&self, batches: &mut Batches) -> Result<Metrics, Error> {
        self.performance_with(batches, |_| Ok(()))
    }

    /// Shows each batch to `watch`: standard input cannot be read twice.
    pub(crate) fn performance_with(
        &self,
        batches: &mut Batches,
        mut watch: impl FnMut(&Batch) -> Result<(), Error>,
    ) -> Result<Metrics, Error> {
        if self.task() == TaskKind::Events {
            return self.detections(batches).map(Metrics::Events);
        }
        let (mut confusion, mut residuals) = (Confusion::default(), Residuals::default());
        let mut alarms = Alarms::default();
        while let Some(batch) = batches.next().transpose()? {
            watch(&batch)?;
            let (values, group) = (&batch.values, |_| batch.group.as_deref());
            match &batch.truth {
                Some(Truth::Classes(labels)) if self.task() == TaskKind::Anomaly => {
                    self.judge(values, |at| labels[at] == 0, group, &mut alarms)?
                }
                Some(Truth::Classes(labels)) => {
                    self.count(values, labels, group, batches.classes(), &mut confusion)?
                }
                Some(Truth::Values(targets)) => {
                    self.measure(values, targets, group, &mut residuals)?
                }
                None => {}
            }
        }
        match (confusion.rows(), residuals.rows()) {
            _ if alarms.rows() > 0 => Ok(Metrics::Anomalies(alarms)),
            (0, 0) => {
                Err(Error::Unlearnable("the data has no labelled rows to evaluate on".into()))
            }
            (0, _) => Ok(Metrics::Values(residuals)),
            _ => Ok(Metrics::Classes(confusion)),
        }
    }

    /// Scores a table whose features are in the model's order. Classes are matched by name.
    /// For anomalies, every class but `normal` is one.
    pub fn performance_on_table(&self, data: &Dataset) -> Result<Metrics, Error> {
        let (mut classes, expected) = (self.classes(), self.runtime().input_len());
        if data.features != expected {
            return Err(
                tinytwin_runtime::Error::FeatureCount { expected, got: data.features }.into()
            );
        }
        let is_judged = self.task() == TaskKind::Anomaly && data.task() == TaskKind::Classification;
        if data.task() != self.task() && !is_judged {
            return Err(Setting::TASK.refused("of the data is not the model's"));
        }
        if let Some(timeline) = data.timeline() {
            return self.detections_in(data, timeline).map(Metrics::Events);
        }
        let size = PART.div_ceil(data.features);
        let parts = (0..data.rows()).step_by(size).map(|start| {
            let rows = start..data.rows().min(start + size);
            (rows.clone().map(|row| data.row(row)).collect::<Vec<_>>().concat(), rows)
        });
        let judged = |is_normal: &dyn Fn(usize) -> bool| {
            let mut alarms = Alarms::default();
            for (values, rows) in parts.clone() {
                let group = |at| data.group_name(rows.start + at);
                self.judge(&values, |at| is_normal(rows.start + at), group, &mut alarms)?;
            }
            Ok(Metrics::Anomalies(alarms))
        };
        match &data.target {
            Target::Normal { .. } => judged(&|_| true),
            Target::Classes { names, labels } if is_judged => {
                judged(&|row| names[usize::from(labels[row])].eq_ignore_ascii_case(Alarms::NORMAL))
            }
            Target::Classes { names, labels } => {
                let mut index = |name: &String| {
                    classes.iter().position(|class| class == name).unwrap_or_else(|| {
                        classes.push(name.clone());
                        classes.len() - 1
                    })
                };
                let indexes: Vec<u16> = names.iter().map(|name| index(name) as u16).collect();
                let labels: Vec<u16> =
                    labels.iter().map(|&label| indexes[usize::from(label)]).collect();
                let mut confusion = Confusion::default();
                for (values, rows) in parts {
                    let group = |at| data.group_name(rows.start + at);
                    self.count(&values, &labels[rows.clone()], group, &classes, &mut confusion)?;
                }
                Ok(Metrics::Classes(confusion))
            }
            Target::Values(targets) => {
                let mut residuals = Residuals::default();
                for (values, rows) in parts {
                    let group = |at| data.group_name(rows.start + at);
                    self.measure(&values, &targets[rows.clone()], group, &mut residuals)?;
                }
                Ok(Metrics::Values(residuals))
            }
        }
    }

    fn count<'a>(
        &self,
        values: &[f32],
        labels: &[u16],
        group: impl Fn(usize) -> Option<&'a str>,
        classes: &[String],
        confusion: &mut Confusion,
    ) -> Result<(), Error> {
        let guesses = self.predict(values, |answer| {
            let confidence = f64::from(answer.confidence()) / f64::from(Prediction::CERTAIN);
            Guess { class: answer.class, confidence, unknown: answer.unknown }
        })?;
        for (at, (&label, guess)) in labels.iter().zip(guesses).enumerate() {
            confusion.add(classes, label.into(), guess, group(at));
        }
        Ok(())
    }

    fn judge<'a>(
        &self,
        values: &[f32],
        is_normal: impl Fn(usize) -> bool,
        group: impl Fn(usize) -> Option<&'a str>,
        alarms: &mut Alarms,
    ) -> Result<(), Error> {
        let scores = self.predict(values, |answer| answer.anomaly_score())?;
        for (at, score) in scores.into_iter().flatten().enumerate() {
            alarms.add(
                if is_normal(at) { Health::Normal } else { Health::Faulty },
                score,
                group(at),
            );
        }
        Ok(())
    }

    fn measure<'a>(
        &self,
        values: &[f32],
        targets: &[f32],
        group: impl Fn(usize) -> Option<&'a str>,
        residuals: &mut Residuals,
    ) -> Result<(), Error> {
        let estimates = self.predict(values, |answer| answer.value())?;
        for (at, (&truth, estimate)) in
            targets.iter().zip(estimates.into_iter().flatten()).enumerate()
        {
            residuals.add(truth, estimate, group(at));
        }
        Ok(())
    }
}
