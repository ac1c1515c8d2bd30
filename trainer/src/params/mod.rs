//! What to train, as one flat value for callers. Each stage is given only its own part of it.

mod check;
mod ignored;

use crate::budget::{Board, Budget};
use crate::data::Dataset;
use crate::search::{
    self, BasisSettings, SolverSettings, Strategy, Terms, anomaly, compact, paper,
};
use crate::{Error, Fit, Kernel, Method, Progress, Scale, Task};

const FALSE_REJECTION: f64 = 0.01;
const MEMORY: u64 = 4 << 30;

/// The training recipe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// The most accuracy for the bytes.
    #[default]
    Compact,
    /// Algorithm 1 of the paper and nothing else: features to [−1, 1], greedy pivots, f32, both axes.
    Paper,
}

/// The arithmetic that a model is stored and evaluated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Integers alone, with 8-bit basis vectors.
    Int,
    /// 32-bit floating point.
    F32,
}

/// Settings for [`Params::fit`]. The default needs no change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Params {
    /// The recipe.
    pub preset: Preset,
    /// One of the papers' models. Choosing one implies [`Preset::Paper`], whose own is SR-LSPTSVM,
    /// or SR-LSSVM for regression.
    pub method: Option<Method>,
    /// The most bytes that the whole file may take. Without it, the model is the smallest up to
    /// 16 KB that validation cannot tell from the best, or for anomalies up to 4 KB.
    pub budget: Option<usize>,
    /// The most instructions that one prediction may take on `core`, with all the pushes of its hop.
    pub instructions: Option<u64>,
    /// The most bytes of RAM that buffers, stream and stack may take together on `core`.
    pub ram: Option<usize>,
    /// The core that instructions and RAM are counted on.
    pub core: Board,
    /// Also measure smaller budgets, for [`Fit::sweep`](crate::Fit::sweep).
    pub sweep: bool,
    /// The same seed, data and machine give the same file.
    pub seed: u64,
    /// Every class counts the same, however few its rows.
    pub balanced: bool,
    /// The share of familiar input that may be called unknown, or an anomaly; 0.01 if open.
    pub false_rejection: Option<f64>,
    /// For events, how many false alarms are as bad as one miss; 1 if open.
    pub miss_cost: Option<f64>,
    /// Choose and store the constants of a device's learner for a table, as is always done for windows.
    /// Firmware with the first release of the runtime cannot load such a model.
    pub learner: bool,
    /// The most bytes that the fit's matrices may take; 4 GB if open.
    pub max_memory: Option<u64>,
    /// Integer if open, except in [`Preset::Paper`].
    pub precision: Option<Precision>,
    /// The scaling of features.
    pub scale: Option<Scale>,
    /// How many features to use, the most useful first.
    pub features: Option<usize>,
    /// How many dimensions to project the features to; 0 for no projection.
    pub projection: Option<usize>,
    /// The number of basis vectors.
    pub rank: Option<usize>,
    /// Other kernels than the Gaussian need [`Preset::Paper`].
    pub kernel: Kernel,
    /// The kernel's γ, on scaled features. Refinement starts from it.
    pub gamma: Option<f64>,
    /// The weight of the other class's loss on the first axis.
    pub c1: Option<f64>,
    /// The same on the second axis; follows `c1`.
    pub c2: Option<f64>,
    /// The penalty on the first axis's norm.
    pub c3: Option<f64>,
    /// The same on the second axis; follows `c3`.
    pub c4: Option<f64>,
    /// Where the loss is truncated; infinite for nowhere.
    pub tau: Option<f64>,
    /// The truncation's iteration stops at a change below this; 0.01 if open.
    pub tolerance: Option<f64>,
    /// Whether pivots are chosen with the labels, and not greedily.
    pub guided: Option<bool>,
    /// Whether suspect rows are discounted in every term.
    pub robust: Option<bool>,
    /// Whether basis, metric and coefficients are refined by gradient descent.
    pub refine: Option<bool>,
    /// Whether each class's two axes are folded into one. Two-class models keep both.
    pub fold: Option<bool>,
    /// Whether an integer model's coefficients take 16 bits, not 8.
    pub wide_coefficients: Option<bool>,
    /// Refinement's penalty on the coefficients.
    pub decay: Option<f64>,
    /// The noise that refinement adds to features, in units of their scale.
    pub jitter: Option<f64>,
    /// The noise that refinement adds along the differences between groups, in units of those.
    pub drift: Option<f64>,
    /// The number of refinement steps.
    pub steps: Option<usize>,
}

impl Params {
    /// Trains a model, on the threads of the current rayon pool.
    pub fn fit(&self, data: &Dataset) -> Result<Fit, Error> {
        self.fit_with_progress(data, &())
    }

    /// The same as [`fit`](Self::fit), reporting as it goes.
    pub fn fit_with_progress(&self, data: &Dataset, progress: &dyn Progress) -> Result<Fit, Error> {
        self.check_for(data.task())?;
        let terms = Terms { learner: self.learner && self.can_learn(data.task()), ..self.terms() };
        let mut fit = search::fit(data, &terms, &self.strategy(data.task()), progress)?;
        fit.budget = terms.budget;
        fit.warnings.extend(self.ignored(data));
        Ok(fit)
    }

    fn can_learn(&self, task: Task) -> bool {
        task == Task::Classification && !self.is_paper() && self.precision != Some(Precision::F32)
    }

    fn is_paper(&self) -> bool {
        self.preset == Preset::Paper || self.method.is_some()
    }

    pub(crate) fn terms(&self) -> Terms {
        Terms {
            budget: Budget {
                bytes: self.budget,
                instructions: self.instructions,
                ram: self.ram,
                core: self.core,
            },
            seed: self.seed,
            balanced: self.balanced,
            false_rejection: self.false_rejection.unwrap_or(FALSE_REJECTION),
            miss_cost: self.miss_cost.unwrap_or(1.0),
            learner: false,
            memory: self.max_memory.unwrap_or(MEMORY),
        }
    }

    fn strategy(&self, task: Task) -> Strategy {
        if task == Task::Anomaly {
            let Self { rank, features, robust, .. } = *self;
            return Strategy::Anomaly(anomaly::Settings { rank, features, robust });
        }
        let Self { c1, c2, c3, c4, tau, tolerance, .. } = *self;
        let solver = SolverSettings { c1, c2, c3, c4, tau, tolerance };
        let basis = BasisSettings { rank: self.rank, gamma: self.gamma };
        if self.is_paper() {
            let (Self { method, kernel, .. }, integer) =
                (self, self.precision == Some(Precision::Int));
            return Strategy::Paper(paper::Settings {
                method: *method,
                kernel: *kernel,
                integer,
                basis,
                solver,
            });
        }
        let Self { scale, features, projection, decay, jitter, drift, steps, .. } = *self;
        Strategy::Compact(compact::Settings {
            sweep: self.sweep,
            inputs: compact::InputSettings { scale, features, projection },
            basis,
            guided: self.guided,
            solver,
            robust: self.robust,
            refinement: compact::RefinementSettings {
                enabled: self.refine,
                decay,
                jitter,
                drift,
                steps,
            },
            storage: compact::StorageSettings {
                float: self.precision == Some(Precision::F32),
                folded: self.fold,
                wide_coefficients: self.wide_coefficients,
            },
        })
    }
}
