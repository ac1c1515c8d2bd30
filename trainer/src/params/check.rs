//! Settings that are out of range, or cannot hold together.

use tinytwin_runtime::format::{MAX_INT_DIMS, MAX_INT_RANK, MAX_RANK};

use super::{Params, Precision};
use crate::fit::solve::{Loss, Objective};
use crate::setting::Setting;
use crate::{Error, Kernel, Method, Scale, Task};

fn require(holds: bool, name: Setting, problem: impl Into<String>) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(name.refused(problem)) }
}

fn within<T: PartialOrd + std::fmt::Debug + Copy>(
    name: Setting,
    value: Option<T>,
    low: T,
    high: T,
) -> Result<(), Error> {
    value.map_or(Ok(()), |value| {
        require(
            (low..=high).contains(&value),
            name,
            format!("must be from {low:?} to {high:?}, not {value:?}"),
        )
    })
}

impl Params {
    /// Checks the settings, as [`fit`](Self::fit) does first.
    pub fn check(&self) -> Result<(), Error> {
        let positive = [
            (Setting::Gamma, self.gamma),
            (Setting::C1, self.c1),
            (Setting::C2, self.c2),
            (Setting::C3, self.c3),
            (Setting::C4, self.c4),
            (Setting::Tolerance, self.tolerance),
        ];
        for (name, value) in positive {
            within(name, value, 1e-15, 1e15)?;
        }
        require(
            self.tau.is_none_or(|tau| tau > 0.0),
            Setting::Tau,
            "must be above 0, or inf for no truncation",
        )?;
        within(Setting::Decay, self.decay, 0.0, 1e6)?;
        within(Setting::Jitter, self.jitter, 0.0, 10.0)?;
        within(Setting::Drift, self.drift, 0.0, 10.0)?;
        within(Setting::FalseRejection, self.false_rejection, 0.0, 0.5)?;
        within(Setting::MissCost, self.miss_cost, 0.01, 100.0)?;
        within(Setting::Steps, self.steps, 1, 10_000_000)?;
        within(Setting::Features, self.features, 1, crate::data::MAX_FEATURES)?;
        within(Setting::Projection, self.projection, 0, MAX_INT_DIMS)?;
        if let Kernel::Polynomial { degree } = self.kernel {
            within(Setting::Degree, Some(degree), 1, 10)?;
        }
        if !self.is_paper() {
            require(
                self.kernel == Kernel::Gaussian,
                Setting::Kernel,
                format!(
                    "can be other than gaussian only with {} paper or {}",
                    Setting::Preset,
                    Setting::Method
                ),
            )?;
            return within(Setting::Rank, self.rank, 1, MAX_INT_RANK);
        }
        let integer = self.precision == Some(Precision::Int);
        let departures = [
            (Setting::Precision, integer && self.method.is_none()),
            (Setting::Scale, self.scale.is_some_and(|scale| scale != Scale::Range)),
            (Setting::Sweep, self.sweep),
            (Setting::Features, self.features.is_some()),
            (Setting::Projection, self.projection.is_some_and(|dims| dims > 0)),
            (Setting::Pivots, self.guided == Some(true)),
            (Setting::Robust, self.robust == Some(true)),
            (Setting::Refine, self.refine == Some(true)),
            (Setting::Fold, self.fold == Some(true)),
            (Setting::CoefficientBits, self.wide_coefficients.is_some()),
            (Setting::Decay, self.decay.is_some()),
            (Setting::Jitter, self.jitter.is_some()),
            (Setting::Drift, self.drift.is_some()),
            (Setting::Steps, self.steps.is_some()),
        ];
        for (name, departs) in departures {
            require(
                !departs,
                name,
                "does not go with the paper's algorithm; leave one of them out",
            )?;
        }
        let gaussian = self.kernel == Kernel::Gaussian;
        require(!integer || gaussian, Setting::Precision, "int needs the gaussian kernel")?;
        self.method.map_or(Ok(()), |method| self.check_method(method))?;
        within(Setting::Rank, self.rank, 1, if integer { MAX_INT_RANK } else { MAX_RANK })
    }

    /// Refuses the settings that `method` would ignore.
    fn check_method(&self, method: Method) -> Result<(), Error> {
        let form = method.form();
        let ignored = [
            (Setting::C2, self.c2.is_some() && form.objective != Objective::Twin, "has one axis"),
            (Setting::C4, self.c4.is_some() && form.objective != Objective::Twin, "has one axis"),
            (Setting::Tau, self.tau.is_some() && form.loss != Loss::Truncated, "does not truncate"),
        ];
        ignored.into_iter().try_for_each(|(name, is_ignored, reason)| {
            require(!is_ignored, name, format!("has no meaning in {method}, which {reason}"))
        })
    }

    /// [`check`](Self::check), and what depends on the task.
    pub(super) fn check_for(&self, task: Task) -> Result<(), Error> {
        self.check()?;
        if task == Task::Anomaly {
            require(
                self.precision != Some(Precision::F32),
                Setting::Precision,
                "f32 does not go with anomalies, whose models are all integer",
            )?;
            within(Setting::Features, self.features, 1, MAX_INT_DIMS)?;
        }
        if !self.is_paper() {
            return Ok(());
        }
        require(
            !matches!(task, Task::Events | Task::Anomaly),
            Setting::Task,
            format!("{} does not go with the papers' methods; leave one of them out", task.name()),
        )?;
        let method = self.method.unwrap_or(Method::usual(task));
        require(
            task.has_classes() || method.form().objective == Objective::Single,
            Setting::Method,
            format!(
                "{method} only classifies; for regression use sr-lssvm, rls-svm, irls-svm, wls-svm or ls-svm"
            ),
        )?;
        self.check_method(method)
    }
}
