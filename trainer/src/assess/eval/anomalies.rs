//! Scoring an anomaly model. Its first class is `normal`, and every other label is a fault.

use super::Scorer;
use crate::data::{Batch, Truth};
use crate::error::Error;
use crate::metrics::{Alarms, Health, Metrics};
use crate::model::Model;
use crate::read::Batches;

impl Scorer for Alarms {
    fn add_batch(&mut self, model: &Model, batch: &Batch, _: &[String]) -> Result<(), Error> {
        let Some(Truth::Classes(labels)) = &batch.truth else { return Ok(()) };
        let scores = model.predict(&batch.values, |answer| answer.anomaly_score())?;
        for (&label, score) in labels.iter().zip(scores.into_iter().flatten()) {
            let health = if label == 0 { Health::Normal } else { Health::Faulty };
            self.add(health, score, batch.group.as_deref());
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Model, _: &Batches) -> Metrics {
        Metrics::Anomalies(*self)
    }
}
