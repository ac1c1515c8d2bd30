//! The jobs that a model can do. Each is a folder here that implements [`Task`], and a line in `for_task!`.

mod anomalies;
mod classes;
mod events;
mod values;

use crate::data::Dataset;
use crate::diagnostic::{Diagnostic, Setting, SettingError, message};
use crate::error::Error;
use crate::progress::Progress;
use crate::search::objective::SuspectLabel;
use crate::search::result::{FitResult, Trained, Validation};
use crate::search::run::Run;
use crate::settings::{Calibration, Params, TaskKind, word};

/// The steps of training that differ between tasks. [`train`] takes them in this order.
trait Task<'a>: Sized {
    /// What fitting leaves for calibration.
    type HeldOut;

    /// Refuses data and settings that cannot go with the task.
    fn new(run: Run<'a>) -> Result<Self, Error>;

    /// The rows to learn from.
    fn examples(&self) -> Vec<usize>;

    /// Fits the front end and the kernel machine on all `examples`, and again without each fold.
    fn fit(&self, examples: Vec<usize>) -> Result<(Trained, Self::HeldOut), Error>;

    /// Sets the head's constants on what the folds held out, and says how well the whole then does.
    fn calibrate(
        &self,
        trained: &mut Trained,
        held_out: Self::HeldOut,
    ) -> Result<Validation, Error>;

    /// A warning for each setting that was given and had no effect.
    fn ignored(&self) -> Vec<Diagnostic>;

    /// The rows that are probably not what they are labelled as.
    fn suspects(&self) -> Result<Vec<SuspectLabel>, Error>;
}

/// Evaluates `$body` with `$task` as the type that implements a [`TaskKind`].
macro_rules! for_task {
    ($kind:expr, $task:ident => $body:expr) => {
        match $kind {
            TaskKind::Classification => {
                use classes::Classes as $task;
                $body
            }
            TaskKind::Regression => {
                use values::Values as $task;
                $body
            }
            TaskKind::Events => {
                use events::Events as $task;
                $body
            }
            TaskKind::Anomaly => {
                use anomalies::Anomalies as $task;
                $body
            }
        }
    };
}

fn train<'a, T: Task<'a>>(run: Run<'a>) -> Result<FitResult, Error> {
    let task = T::new(run)?;
    let (mut trained, held_out) = task.fit(task.examples())?;
    let validation = task.calibrate(&mut trained, held_out)?;
    trained.warnings.extend(task.ignored());
    trained.into_result(validation, run.params.budget)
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
        for_task!(data.task(), T => train::<T>(Run { data, params: self, progress }))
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
        self.ignoring(&[Setting::MISS_COST], message!("without {}", TaskKind::Events))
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
    let mut suspects =
        for_task!(data.task(), T => T::new(Run { data, params, progress })?.suspects()?);
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
    Ok(suspects)
}
