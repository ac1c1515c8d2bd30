//! Naming one of several classes.

mod confidence;
mod learner;
mod objective;

pub use objective::CrossEntropy;

use super::Task;
use crate::diagnostic::{Diagnostic, Setting};
use crate::error::Error;
use crate::front;
use crate::pipeline::TaskHead;
use crate::search::{Goal, Run, SuspectLabel, Trained, ignored};
use crate::settings::Method;

pub struct Classes<'a> {
    run: Run<'a>,
    /// Present if one of the papers' methods is asked for.
    method: Option<Method>,
}

impl<'a> Classes<'a> {
    pub fn new(run: Run<'a>) -> Result<Self, Error> {
        CrossEntropy::check(run.data)?;
        Ok(Self { run, method: run.params.paper_method(Method::SrLsptsvm)? })
    }

    /// Whether a device's learner could adapt the model.
    fn can_learn(&self) -> bool {
        self.method.is_none() && self.run.params.is_integer()
    }

    /// A table's model gets a learner's constants only on request: without them it is in format 1,
    /// which older firmware loads.
    fn is_adaptable(&self) -> bool {
        self.can_learn()
            && (self.run.data.framing().is_some() || self.run.params.calibration.learner)
    }

    fn goal(&self) -> Goal<'static> {
        let head = if self.is_adaptable() { TaskHead::Adaptable } else { TaskHead::Plain };
        Goal { objective: CrossEntropy::boxed, head, scorer: None }
    }
}

impl Task for Classes<'_> {
    fn train(&self) -> Result<Trained, Error> {
        let rows = self.run.rows(usize::MAX);
        let mut trained = front::fit(self.run, &self.goal(), self.method, &rows)?;
        if self.is_adaptable() {
            learner::tune(self.run, &mut trained)?;
        }
        Ok(trained)
    }

    fn ignored(&self) -> Vec<Diagnostic> {
        let params = self.run.params;
        let learner = if self.can_learn() { Vec::new() } else { params.ignoring_learner() };
        [learner, params.ignoring_miss_cost(), ignored_by_classifier(self.run, self.method)]
            .concat()
    }

    fn suspects(&self) -> Result<Vec<SuspectLabel>, Error> {
        front::suspects(self.run, &self.goal())
    }
}

/// The settings that have no effect on the search for any classifier.
pub fn ignored_by_classifier(run: Run, method: Option<Method>) -> Vec<Diagnostic> {
    let mut warnings = ignored::warnings(run, method);
    if objective::classes(run.data).0.len() == 2 && run.params.storage.fold == Some(true) {
        let when = "with two classes, which keep both axes";
        warnings.extend(run.params.ignoring(&[Setting::FOLD], when));
    }
    warnings
}
