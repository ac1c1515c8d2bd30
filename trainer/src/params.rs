//! What to train. Whatever is left open is chosen by validation.

use tinytwin_runtime::format::{MAX_INT_DIMS, MAX_INT_RANK, MAX_RANK};

use crate::Error;
use crate::fit::solve::{Loss, Objective};
use crate::fit::{Kernel, Method, Scale};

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
    /// The model that [`Preset::Paper`] fits; if open, SR-LSPTSVM, or SR-LSSVM for regression.
    pub method: Option<Method>,
    /// The most bytes that the whole file may take. Without it, the model is the smallest up to
    /// 16 KB that validation cannot tell from the best.
    pub budget: Option<usize>,
    /// Also measure smaller budgets, for [`Fit::sweep`](crate::Fit::sweep).
    pub sweep: bool,
    /// The same seed, data and machine give the same file.
    pub seed: u64,
    /// Every class counts the same, however few its rows.
    pub balanced: bool,
    /// The share of familiar input that may be called unknown; 0.01 if open.
    pub false_rejection: Option<f64>,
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
    /// The number of refinement steps.
    pub steps: Option<usize>,
}

fn require(holds: bool, name: &'static str, problem: impl Into<String>) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting { name, problem: problem.into() }) }
}

fn within<T: PartialOrd + std::fmt::Debug + Copy>(
    name: &'static str,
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
            ("--gamma", self.gamma),
            ("--c1", self.c1),
            ("--c2", self.c2),
            ("--c3", self.c3),
            ("--c4", self.c4),
            ("--tol", self.tolerance),
        ];
        for (name, value) in positive {
            within(name, value, 1e-15, 1e15)?;
        }
        require(
            self.tau.is_none_or(|tau| tau > 0.0),
            "--tau",
            "must be above 0, or inf for no truncation",
        )?;
        within("--decay", self.decay, 0.0, 1e6)?;
        within("--jitter", self.jitter, 0.0, 10.0)?;
        within("--false-reject", self.false_rejection, 0.0, 0.5)?;
        within("--steps", self.steps, 1, 10_000_000)?;
        within("--features", self.features, 1, crate::data::MAX_FEATURES)?;
        within("--projection", self.projection, 0, MAX_INT_DIMS)?;
        if let Kernel::Polynomial { degree } = self.kernel {
            within("--degree", Some(degree), 1, 10)?;
        }
        if self.preset == Preset::Compact {
            require(self.method.is_none(), "--method", "does not go with --preset compact")?;
            require(
                self.kernel == Kernel::Gaussian,
                "--kernel",
                "can be other than gaussian only with --preset paper or --method",
            )?;
            return within("--rank", self.rank, 1, MAX_INT_RANK);
        }
        let integer = self.precision == Some(Precision::Int);
        let departures = [
            ("--precision", integer && self.method.is_none()),
            ("--scale", self.scale.is_some_and(|scale| scale != Scale::Range)),
            ("--sweep", self.sweep),
            ("--features", self.features.is_some()),
            ("--projection", self.projection.is_some_and(|dims| dims > 0)),
            ("--pivots", self.guided == Some(true)),
            ("--robust", self.robust == Some(true)),
            ("--refine", self.refine == Some(true)),
            ("--fold", self.fold == Some(true)),
            ("--coefficient-bits", self.wide_coefficients.is_some()),
            ("--decay", self.decay.is_some()),
            ("--jitter", self.jitter.is_some()),
            ("--steps", self.steps.is_some()),
        ];
        for (name, departs) in departures {
            require(
                !departs,
                name,
                "does not go with the paper's algorithm; leave one of them out",
            )?;
        }
        let gaussian = self.kernel == Kernel::Gaussian;
        require(!integer || gaussian, "--precision", "int needs the gaussian kernel")?;
        self.method.map_or(Ok(()), |method| self.check_method(method))?;
        within("--rank", self.rank, 1, if integer { MAX_INT_RANK } else { MAX_RANK })
    }

    /// Refuses the settings that `method` would ignore.
    pub(crate) fn check_method(&self, method: Method) -> Result<(), Error> {
        let form = method.form();
        let ignored = [
            ("--c2", self.c2.is_some() && form.objective != Objective::Twin, "has one axis"),
            ("--c4", self.c4.is_some() && form.objective != Objective::Twin, "has one axis"),
            ("--tau", self.tau.is_some() && form.loss != Loss::Truncated, "does not truncate"),
        ];
        ignored.into_iter().try_for_each(|(name, is_ignored, reason)| {
            require(!is_ignored, name, format!("has no meaning in {method}, which {reason}"))
        })
    }

    /// The most bytes that the fit's matrices may take.
    pub(crate) fn memory(&self) -> u64 {
        self.max_memory.unwrap_or(4 << 30)
    }

    /// Fails if `needed` bytes are more than the fit may use.
    pub(crate) fn afford(&self, needed: u64) -> Result<(), Error> {
        let allowed = self.memory();
        if needed <= allowed { Ok(()) } else { Err(Error::Memory { needed, allowed }) }
    }
}
