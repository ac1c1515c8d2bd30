//! The jobs that a model can do. Each is a folder here that implements [`Task`], and a line in `task`.

mod anomalies;
mod classes;
mod events;
mod reading;
mod values;

use crate::data::Dataset;
use crate::diagnostic::{Diagnostic, Setting, SettingError, message};
use crate::error::Error;
use crate::progress::Progress;
use crate::search::{FitResult, Run, SuspectLabel, Trained};
use crate::settings::{Calibration, Params, TaskKind, word};

/// The least memory that any fit needs beside its data.
const LEAST_MEMORY: u64 = 4 << 20;

/// What differs between tasks. Making one refuses data and settings that cannot go with it.
trait Task {
    /// Fits a pipeline, and sets its head's constants on what the folds held out.
    fn train(&self) -> Result<Trained, Error>;

    /// A warning for each setting that was given and had no effect.
    fn ignored(&self) -> Vec<Diagnostic>;

    /// The rows that are probably not what they are labelled as.
    fn suspects(&self) -> Result<Vec<SuspectLabel>, Error>;
}

/// The task that the run's data is for.
fn task<'a>(run: Run<'a>) -> Result<Box<dyn Task + 'a>, Error> {
    run.afford(LEAST_MEMORY)?;
    Ok(match run.data.task() {
        TaskKind::Classification => Box::new(classes::Classes::new(run)?),
        TaskKind::Regression => Box::new(values::Values::new(run)?),
        TaskKind::Events => Box::new(events::Events::new(run)?),
        TaskKind::Anomaly => Box::new(anomalies::Anomalies::new(run)?),
    })
}

impl Params {
    /// Trains a model, on the threads of the current rayon pool.
    pub fn fit(&self, data: &Dataset) -> Result<FitResult, Error> {
        self.fit_with_progress(data, &())
    }

    /// Like [`fit`](Self::fit), reporting as it goes.
    pub fn fit_with_progress(
        &self,
        data: &Dataset,
        progress: &dyn Progress,
    ) -> Result<FitResult, Error> {
        self.check()?;
        let params = &Self { budget: self.budget.for_search(data)?, ..self.clone() };
        let task = task(Run { data, params, progress })?;
        let mut trained = task.train().map_err(|error| self.budget.explain(error, data))?;
        trained.pipeline.bound_channels(data)?;
        trained.warnings.extend(task.ignored());
        trained.into_result(self.budget, data.answer_rate())
    }

    /// For a task that the papers have no method for.
    fn refuse_papers(&self, task: TaskKind) -> Result<(), SettingError> {
        let problem =
            format!("{} does not go with the papers' methods; leave one of them out", word(task));
        Setting::TASK.refuse_if(self.is_paper(), problem)
    }

    fn ignoring_learner(&self) -> Vec<Diagnostic> {
        self.ignoring(&[Setting::LEARNER], "except in a default classifier")
    }

    fn ignoring_miss_cost(&self) -> Vec<Diagnostic> {
        self.ignoring(
            &[Setting::MISS_COST, Setting::FALSE_ALARMS],
            message!("without {}", TaskKind::Events),
        )
    }
}

/// Lists the suspect rows, most suspect first. Each row is judged by one of five models, which was
/// trained on the other four fifths. In normal data, the suspects are the rows that training sets aside.
/// Of `params`, only the common settings and the rate of false rejections apply.
pub fn audit(
    data: &Dataset,
    params: &Params,
    progress: &dyn Progress,
) -> Result<Vec<SuspectLabel>, Error> {
    let calibration =
        Calibration { false_reject: params.calibration.false_reject, ..Calibration::default() };
    let params = &Params { common: params.common.clone(), calibration, ..Params::default() };
    let mut suspects = task(Run { data, params, progress })?.suspects()?;
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
    Ok(suspects)
}
