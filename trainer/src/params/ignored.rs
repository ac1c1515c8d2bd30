//! Settings that another setting, or the data, leaves nothing to do.

use crate::data::{Dataset, Target};
use crate::diagnostic::Setting;
use crate::fit::solve::{Loss, Penalty};
use crate::search::Warning;
use crate::settings::{Method, Params, Precision, TaskKind};

impl Params {
    pub(super) fn ignored(&self, data: &Dataset) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut ignore = |holds: bool, cause: String, settings: &[(Setting, bool)]| {
            let given = settings.iter().filter(|(_, given)| holds && *given);
            warnings.extend(
                given.map(|(setting, _)| Warning::Ignored { name: *setting, cause: cause.clone() }),
            );
        };
        ignore(
            !self.can_learn(data.task()),
            "except in a default classifier".into(),
            &[(Setting::LEARNER, self.calibration.learner)],
        );
        let tolerance = (Setting::TOLERANCE, self.solver.tolerance.is_some());
        if data.task() == TaskKind::Anomaly {
            let unused = [
                (Setting::SWEEP, self.sweep),
                (Setting::CLASS_WEIGHT, self.common.is_balanced()),
                (Setting::MISS_COST, self.calibration.miss_cost.is_some()),
                (Setting::SCALE, self.inputs.scale.is_some()),
                (Setting::PROJECTION, self.inputs.projection.is_some()),
                (Setting::GAMMA, self.basis.gamma.is_some()),
                (Setting::C1, self.solver.c1.is_some()),
                (Setting::C2, self.solver.c2.is_some()),
                (Setting::C3, self.solver.c3.is_some()),
                (Setting::C4, self.solver.c4.is_some()),
                (Setting::TAU, self.solver.tau.is_some()),
                tolerance,
                (Setting::PIVOTS, self.basis.pivots.is_some()),
                (Setting::REFINE, self.refinement.enabled.is_some()),
                (Setting::FOLD, self.storage.fold.is_some()),
                (Setting::COEFFICIENT_BITS, self.storage.wide_coefficients.is_some()),
                (Setting::DECAY, self.refinement.decay.is_some()),
                (Setting::JITTER, self.refinement.jitter.is_some()),
                (Setting::DRIFT, self.refinement.drift.is_some()),
                (Setting::STEPS, self.refinement.steps.is_some()),
            ];
            ignore(true, format!("with {} anomaly", Setting::TASK), &unused);
            return warnings;
        }
        ignore(
            self.solver.tau == Some(f64::INFINITY),
            format!("with {} inf", Setting::TAU),
            &[tolerance],
        );
        ignore(
            data.task() != TaskKind::Events,
            format!("without {} events", Setting::TASK),
            &[(Setting::MISS_COST, self.calibration.miss_cost.is_some())],
        );
        ignore(
            data.grouping.names().is_none(),
            "without groups".into(),
            &[(Setting::DRIFT, self.refinement.drift.is_some())],
        );
        if self.is_paper() {
            let method = self.method.unwrap_or(Method::usual(data.task()));
            let form = method.form();
            let is_direct = matches!(form.loss, Loss::Squared | Loss::Weighted)
                && form.penalty == Penalty::Squared;
            ignore(
                is_direct,
                format!("by {}, which does not iterate", crate::settings::word(method)),
                &[tolerance],
            );
            return warnings;
        }
        ignore(
            self.refinement.enabled == Some(false),
            format!("with {} off", Setting::REFINE),
            &[
                (Setting::STEPS, self.refinement.steps.is_some()),
                (Setting::DECAY, self.refinement.decay.is_some()),
                (Setting::JITTER, self.refinement.jitter.is_some()),
                (Setting::DRIFT, self.refinement.drift.is_some()),
                (Setting::ROBUST, self.solver.robust == Some(true) && !data.task().has_classes()),
            ],
        );
        ignore(
            self.storage.precision == Some(Precision::F32),
            format!("with {} f32", Setting::PRECISION),
            &[(Setting::COEFFICIENT_BITS, self.storage.wide_coefficients.is_some())],
        );
        ignore(
            self.inputs
                .projection
                .zip(self.inputs.features)
                .is_some_and(|(dims, features)| dims > features),
            format!("beyond the number of {}", Setting::FEATURES),
            &[(Setting::PROJECTION, true)],
        );
        ignore(
            matches!(&data.target, Target::Classes { names, .. } if names.len() == 2),
            "with two classes, which keep both axes".into(),
            &[(Setting::FOLD, self.storage.fold == Some(true))],
        );
        ignore(
            !data.task().has_classes(),
            format!(
                "in regression, which starts from a ridge fit unless {} is paper",
                Setting::PRESET
            ),
            &[
                (Setting::C1, self.solver.c1.is_some()),
                (Setting::C2, self.solver.c2.is_some()),
                (Setting::C4, self.solver.c4.is_some()),
                (Setting::TAU, self.solver.tau.is_some()),
                (Setting::FOLD, self.storage.fold.is_some()),
                tolerance,
            ],
        );
        warnings
    }
}
