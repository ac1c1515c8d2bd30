//! Settings that another setting, or the data, leaves nothing to do.

use super::{Params, Precision};
use crate::data::{Dataset, Target};
use crate::fit::solve::{Loss, Penalty};
use crate::setting::Setting;
use crate::{Method, Task, Warning};

impl Params {
    pub(super) fn ignored(&self, data: &Dataset) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut ignore = |holds: bool, cause: String, settings: &[(Setting, bool)]| {
            let given = settings.iter().filter(|(_, given)| holds && *given);
            warnings.extend(given.map(|(setting, _)| Warning::Ignored {
                name: setting.flag(),
                cause: cause.clone(),
            }));
        };
        ignore(
            !self.can_learn(data.task()),
            "except in a default classifier".into(),
            &[(Setting::Learner, self.learner)],
        );
        let tolerance = (Setting::Tolerance, self.tolerance.is_some());
        if data.task() == Task::Anomaly {
            let unused = [
                (Setting::Sweep, self.sweep),
                (Setting::ClassWeight, self.balanced),
                (Setting::MissCost, self.miss_cost.is_some()),
                (Setting::Scale, self.scale.is_some()),
                (Setting::Projection, self.projection.is_some()),
                (Setting::Gamma, self.gamma.is_some()),
                (Setting::C1, self.c1.is_some()),
                (Setting::C2, self.c2.is_some()),
                (Setting::C3, self.c3.is_some()),
                (Setting::C4, self.c4.is_some()),
                (Setting::Tau, self.tau.is_some()),
                tolerance,
                (Setting::Pivots, self.guided.is_some()),
                (Setting::Refine, self.refine.is_some()),
                (Setting::Fold, self.fold.is_some()),
                (Setting::CoefficientBits, self.wide_coefficients.is_some()),
                (Setting::Decay, self.decay.is_some()),
                (Setting::Jitter, self.jitter.is_some()),
                (Setting::Drift, self.drift.is_some()),
                (Setting::Steps, self.steps.is_some()),
            ];
            ignore(true, format!("with {} anomaly", Setting::Task), &unused);
            return warnings;
        }
        ignore(self.tau == Some(f64::INFINITY), format!("with {} inf", Setting::Tau), &[tolerance]);
        ignore(
            data.task() != Task::Events,
            format!("without {} events", Setting::Task),
            &[(Setting::MissCost, self.miss_cost.is_some())],
        );
        ignore(
            data.grouping.names().is_none(),
            "without groups".into(),
            &[(Setting::Drift, self.drift.is_some())],
        );
        if self.is_paper() {
            let method = self.method.unwrap_or(Method::usual(data.task()));
            let form = method.form();
            let is_direct = matches!(form.loss, Loss::Squared | Loss::Weighted)
                && form.penalty == Penalty::Squared;
            ignore(is_direct, format!("by {method}, which does not iterate"), &[tolerance]);
            return warnings;
        }
        ignore(
            self.refine == Some(false),
            format!("with {} off", Setting::Refine),
            &[
                (Setting::Steps, self.steps.is_some()),
                (Setting::Decay, self.decay.is_some()),
                (Setting::Jitter, self.jitter.is_some()),
                (Setting::Drift, self.drift.is_some()),
                (Setting::Robust, self.robust == Some(true) && !data.task().has_classes()),
            ],
        );
        ignore(
            self.precision == Some(Precision::F32),
            format!("with {} f32", Setting::Precision),
            &[(Setting::CoefficientBits, self.wide_coefficients.is_some())],
        );
        ignore(
            self.projection.zip(self.features).is_some_and(|(dims, features)| dims > features),
            format!("beyond the number of {}", Setting::Features),
            &[(Setting::Projection, true)],
        );
        ignore(
            matches!(&data.target, Target::Classes { names, .. } if names.len() == 2),
            "with two classes, which keep both axes".into(),
            &[(Setting::Fold, self.fold == Some(true))],
        );
        ignore(
            !data.task().has_classes(),
            format!(
                "in regression, which starts from a ridge fit unless {} is paper",
                Setting::Preset
            ),
            &[
                (Setting::C1, self.c1.is_some()),
                (Setting::C2, self.c2.is_some()),
                (Setting::C4, self.c4.is_some()),
                (Setting::Tau, self.tau.is_some()),
                (Setting::Fold, self.fold.is_some()),
                tolerance,
            ],
        );
        warnings
    }
}
