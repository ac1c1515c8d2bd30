//! Training, from the settings.

mod ignored;

use crate::data::Dataset;
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::fit::Kernel;
use crate::fit::solve::Objective;
use crate::progress::Progress;
use crate::search::{
    self, BasisSettings, FitResult, SolverSettings, Strategy, Terms, anomaly, compact, paper,
};
use crate::settings::{KernelKind, Method, Params, Pivots, Solver, TaskKind, word};

impl Params {
    /// Trains a model, on the threads of the current rayon pool.
    pub fn fit(&self, data: &Dataset) -> Result<FitResult, Error> {
        self.fit_with_progress(data, &())
    }

    /// The same as [`fit`](Self::fit), reporting as it goes.
    pub fn fit_with_progress(
        &self,
        data: &Dataset,
        progress: &dyn Progress,
    ) -> Result<FitResult, Error> {
        self.check_for(data.task())?;
        let terms = Terms {
            learner: self.calibration.learner && self.can_learn(data.task()),
            ..self.terms()
        };
        let mut fit = search::fit(data, &terms, &self.strategy(data.task()), progress)?;
        fit.budget = terms.budget;
        fit.warnings.extend(self.ignored(data).into_iter().map(Into::into));
        Ok(fit)
    }

    fn check_for(&self, task: TaskKind) -> Result<(), Error> {
        self.check()?;
        if task == TaskKind::Anomaly {
            Setting::PRECISION.refuse_if(
                self.storage.precision == Some(crate::settings::Precision::F32),
                "f32 does not go with anomalies, whose models are all integer",
            )?;
            Setting::FEATURES.within(
                self.inputs.features,
                1..=tinytwin_runtime::internal::format::MAX_INT_DIMS,
            )?;
        }
        if !self.is_paper() {
            return Ok(());
        }
        Setting::TASK.refuse_if(
            matches!(task, TaskKind::Events | TaskKind::Anomaly),
            format!("{} does not go with the papers' methods; leave one of them out", word(task)),
        )?;
        let method = self.method.unwrap_or(Method::usual(task));
        Setting::METHOD.refuse_if(
            !task.has_classes() && method.form().objective != Objective::Single,
            format!("{} only classifies; for regression use sr-lssvm, rls-svm, irls-svm, wls-svm or ls-svm", word(method)),
        )?;
        Ok(self.check_method(method)?)
    }

    fn can_learn(&self, task: TaskKind) -> bool {
        task == TaskKind::Classification && !self.is_paper() && self.is_integer()
    }

    pub(crate) fn terms(&self) -> Terms {
        Terms {
            budget: self.budget,
            seed: self.common.seed,
            balanced: self.common.is_balanced(),
            false_rejection: self.calibration.false_reject(),
            miss_cost: self.calibration.miss_cost.unwrap_or(1.0),
            learner: false,
            memory: self.common.memory(),
        }
    }

    fn strategy(&self, task: TaskKind) -> Strategy {
        let Solver { c1, c2, c3, c4, tau, robust, .. } = self.solver;
        let (rank, features) = (self.basis.rank, self.inputs.features);
        if task == TaskKind::Anomaly {
            return Strategy::Anomaly(anomaly::Settings { rank, features, robust });
        }
        let solver =
            SolverSettings { c1, c2, c3, c4, tau, tolerance: Some(self.solver.tolerance()) };
        let basis = BasisSettings { rank, gamma: self.basis.gamma };
        if self.is_paper() {
            let kernel = match self.basis.kernel {
                KernelKind::Gaussian => Kernel::Gaussian,
                KernelKind::Linear => Kernel::Linear,
                KernelKind::Polynomial => {
                    Kernel::Polynomial { degree: self.basis.degree.unwrap_or(3) }
                }
            };
            let (method, integer) = (self.method, self.is_integer());
            return Strategy::Paper(paper::Settings { method, kernel, integer, basis, solver });
        }
        let crate::settings::Refinement { enabled, decay, jitter, drift, steps } = self.refinement;
        Strategy::Compact(compact::Settings {
            sweep: self.sweep,
            inputs: compact::InputSettings {
                scale: self.inputs.scale,
                features,
                projection: self.inputs.projection,
            },
            basis,
            guided: self.basis.pivots.map(|pivots| pivots == Pivots::Guided),
            solver,
            robust,
            refinement: compact::RefinementSettings { enabled, decay, jitter, drift, steps },
            storage: compact::StorageSettings {
                float: !self.is_integer(),
                folded: self.storage.fold,
                wide_coefficients: self.storage.wide_coefficients,
            },
        })
    }
}
