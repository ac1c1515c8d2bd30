//! Reading for training, where a choice takes trial fits.

use std::path::PathBuf;

use crate::check::screen;
use crate::data::{DataError, Dataset, Survey};
use crate::diagnostic::Diagnostic;
use crate::metrics::Metrics;
use crate::progress::Progress;
use crate::read::{Array, ReadOptions, read_with};
use crate::settings::{Front, Params};

/// A trial fit has this many bytes, and more for each class, and takes this many steps.
const BYTES: usize = 1024;
const BYTES_PER_CLASS: usize = 64;
const STEPS: usize = 100;
/// It has this much memory beside its data, which keeps the teacher of a window's features small and quick.
const MEMORY: u64 = 160 << 20;
/// A share of errors below this is nothing that a window could mend.
const NEGLIGIBLE: f64 = 0.002;

impl Params {
    /// Reads files for these settings. Rows that are consecutive samples get a window, if that
    /// validates clearly better. The papers' methods take the rows as they are. It refuses
    /// recordings that would spoil the model, unless `allow_problems` is set.
    pub fn read(
        &self,
        paths: &[PathBuf],
        options: &ReadOptions,
        progress: &dyn Progress,
    ) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
        let probe = |data: &Dataset| self.trial_error(data, progress);
        let screen = &mut |survey: Survey| screen(&survey, self.allow_problems);
        read_with(
            paths,
            &self.reading(options),
            if self.is_paper() { None } else { Some(&probe) },
            Some(screen),
        )
    }

    /// Reads an array for these settings, with the same checks as files get.
    pub fn read_array(
        &self,
        array: Array,
        options: &ReadOptions,
    ) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
        let screen = &mut |survey: Survey| screen(&survey, self.allow_problems);
        array.read_with(&self.reading(options), Some(screen))
    }

    /// The options with what these settings mean for a reader.
    pub(crate) fn reading(&self, options: &ReadOptions) -> ReadOptions {
        let keep_glitches = self.is_paper() || self.solver.robust == Some(false);
        let needs_rate = self.budget.clock.is_some();
        ReadOptions {
            keep_glitches: options.keep_glitches || keep_glitches,
            needs_rate,
            // The papers' methods take samples as they are.
            front: self.inputs.front.or(self.is_paper().then_some(Front::Listed)),
            budget: self.budget,
            ..options.clone()
        }
    }

    /// A quick model's held-out error: the mean share of a class that it misses, or its mean error.
    fn trial_error(&self, data: &Dataset, progress: &dyn Progress) -> Option<f64> {
        let mut trial = Params { common: self.common.clone(), ..Params::default() };
        // How a file is read must not depend on the seed.
        trial.common.seed = 0;
        let classes = (0..data.rows()).map(|row| data.target.stratum(row)).max()?;
        if data.sound.is_some() {
            // Its code may not fit where other features do.
            trial.budget = self.budget;
        }
        trial.budget.bytes = Some(BYTES + BYTES_PER_CLASS * classes);
        trial.refinement.steps = Some(STEPS);
        trial.common.max_memory = Some(self.common.memory().min(data.bytes() + MEMORY));
        let fit =
            trial.fit_with_progress(data, progress).ok().filter(|fit| fit.estimate.is_some())?;
        let error = match fit.validation {
            Metrics::Classes(confusion) => Some(1.0 - confusion.balanced_accuracy()),
            Metrics::Values(residuals) => Some(residuals.mae() / residuals.baseline_rmse()),
            Metrics::Events(_) | Metrics::Anomalies(_) => None,
        };
        error.map(|error| if error < NEGLIGIBLE { 0.0 } else { error })
    }
}
