//! Scoring a classifier.

use tinytwin_runtime::Prediction;

use super::Scorer;
use crate::data::{Batch, Truth};
use crate::error::Error;
use crate::metrics::{Confusion, Guess, Metrics};
use crate::model::Model;
use crate::read::Batches;

impl Scorer for Confusion {
    fn add_batch(&mut self, model: &Model, batch: &Batch, classes: &[String]) -> Result<(), Error> {
        let Some(Truth::Classes(labels)) = &batch.truth else { return Ok(()) };
        let guesses = model.predict(&batch.values, |answer| {
            let confidence = f64::from(answer.confidence()) / f64::from(Prediction::CERTAIN);
            Guess { class: answer.class, confidence, unknown: answer.unknown }
        })?;
        for (&label, guess) in labels.iter().zip(guesses) {
            self.add(classes, label.into(), guess, batch.group.as_deref());
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Model, _: &Batches) -> Metrics {
        Metrics::Classes(*self)
    }
}
