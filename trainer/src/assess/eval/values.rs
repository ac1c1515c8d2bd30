//! Scoring a regression model.

use super::Scorer;
use crate::data::{Batch, Truth};
use crate::error::Error;
use crate::metrics::{Metrics, Residuals};
use crate::model::Model;
use crate::read::Batches;

impl Scorer for Residuals {
    fn add_batch(&mut self, model: &Model, batch: &Batch, _: &[String]) -> Result<(), Error> {
        let Some(Truth::Values(targets)) = &batch.truth else { return Ok(()) };
        let estimates = model.predict(&batch.values, |answer| answer.value())?;
        for (&truth, estimate) in targets.iter().zip(estimates.into_iter().flatten()) {
            self.add(truth, estimate, batch.group.as_deref());
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Model, _: &Batches) -> Metrics {
        Metrics::Values(*self)
    }
}
