//! Estimating a number.

mod objective;

use objective::BoundedError;

use super::Task;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::error::Error;
use crate::front;
use crate::pipeline::TaskHead;
use crate::search::{Goal, Run, SuspectLabel, Trained, ignored};
use crate::settings::method::Family;
use crate::settings::{Method, word};

const GOAL: Goal = Goal { objective: BoundedError::boxed, head: TaskHead::Plain, scorer: None };
/// The settings of the twin solution, which a ridge fit has no use for.
const TWIN_SETTINGS: [Setting; 6] =
    [Setting::C1, Setting::C2, Setting::C4, Setting::TAU, Setting::FOLD, Setting::TOLERANCE];

pub struct Values<'a> {
    run: Run<'a>,
    /// Present if one of the papers' methods is asked for.
    method: Option<Method>,
}

impl<'a> Values<'a> {
    pub fn new(run: Run<'a>) -> Result<Self, Error> {
        let method = run.params.paper_method(Method::SrLssvm)?;
        if let Some(name) = method.filter(|method| method.form().family == Family::Twin).map(word) {
            return Err(Setting::METHOD.refused(format!(
                "{name} only classifies; for regression use sr-lssvm, rls-svm, irls-svm, wls-svm or ls-svm"
            )));
        }
        Setting::CLASS_WEIGHT
            .refuse_if(run.params.common.is_balanced(), "has no meaning in regression")?;
        Ok(Self { run, method })
    }
}

impl Task for Values<'_> {
    fn train(&self) -> Result<Trained, Error> {
        front::fit(self.run, &GOAL, self.method, &self.run.rows(usize::MAX))
    }

    fn ignored(&self) -> Vec<Diagnostic> {
        let (params, of_search) = (self.run.params, ignored::warnings(self.run, self.method));
        let mut warnings =
            [params.ignoring_learner(), params.ignoring_miss_cost(), of_search].concat();
        if self.method.is_some() {
            return warnings;
        }
        if params.refinement.enabled == Some(false) && params.solver.robust == Some(true) {
            let when = message!("with {}", Setting::REFINE.set_to("off"));
            warnings.extend(params.ignoring(&[Setting::ROBUST], when));
        }
        let when = message!(
            "in regression, which starts from a ridge fit unless {} is paper",
            Setting::PRESET
        );
        warnings.extend(params.ignoring(&TWIN_SETTINGS, when));
        warnings
    }

    fn suspects(&self) -> Result<Vec<SuspectLabel>, Error> {
        front::suspects(self.run, &GOAL)
    }
}
