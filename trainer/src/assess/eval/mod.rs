//! Scoring a model on labelled data. Files, arrays and datasets all come as [`Batches`], and each task
//! has a [`Scorer`].

mod anomalies;
mod classes;
mod values;

use super::events::EventScorer;
use crate::data::{Batch, Dataset};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::metrics::{Alarms, Confusion, Metrics, Residuals};
use crate::model::Model;
use crate::read::Batches;
use crate::settings::TaskKind;

/// Compares a model's answers with the truth, a batch at a time.
pub(crate) trait Scorer {
    /// `classes` names the labels of this batch and those before it.
    fn add_batch(&mut self, model: &Model, batch: &Batch, classes: &[String]) -> Result<(), Error>;

    /// Called when `batches` has ended.
    fn finish(self: Box<Self>, model: &Model, batches: &Batches) -> Metrics;
}

fn scorer(model: &Model) -> Result<Box<dyn Scorer>, Error> {
    Ok(match model.task() {
        TaskKind::Classification => Box::<Confusion>::default(),
        TaskKind::Regression => Box::<Residuals>::default(),
        TaskKind::Events => Box::new(EventScorer::new(model)?),
        TaskKind::Anomaly => Box::<Alarms>::default(),
    })
}

impl Model {
    /// Scores every labelled row of `batches`, in bounded memory.
    pub fn performance(&self, batches: &mut Batches) -> Result<Metrics, Error> {
        self.performance_with(batches, |_| Ok(()))
    }

    /// Shows `watch` each batch whose rows are scored one by one, since standard input cannot be read
    /// twice. Windows in which events are sought are not.
    pub(crate) fn performance_with(
        &self,
        batches: &mut Batches,
        mut watch: impl FnMut(&Batch) -> Result<(), Error>,
    ) -> Result<Metrics, Error> {
        let (mut scorer, scores_rows) = (scorer(self)?, self.task() != TaskKind::Events);
        while let Some(batch) = batches.next().transpose()? {
            if scores_rows {
                watch(&batch)?;
            }
            scorer.add_batch(self, &batch, batches.classes())?;
        }
        let metrics = scorer.finish(self, batches);
        if scores_rows && metrics.rows() == 0 {
            return Err(Error::Unlearnable("the data has no labelled rows to evaluate on".into()));
        }
        Ok(metrics)
    }

    /// Scores a table whose features are in the model's order. Classes are matched by name.
    /// For anomalies, every class but `normal` is one.
    pub fn performance_on_table(&self, data: &Dataset) -> Result<Metrics, Error> {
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
