//! What the user has fixed of the default recipe.

use crate::search::{BasisSettings, SolverSettings};
use crate::settings::{Budget, Scale};

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Also measure smaller budgets.
    pub sweep: bool,
    pub inputs: InputSettings,
    pub basis: BasisSettings,
    /// Whether pivots are chosen with the labels.
    pub guided: Option<bool>,
    pub solver: SolverSettings,
    /// Whether suspect rows are discounted, by the solver and by refinement.
    pub robust: Option<bool>,
    pub refinement: RefinementSettings,
    pub storage: StorageSettings,
}

impl Settings {
    /// About how many weights there is room for in `bytes`, and in the budget's instructions.
    pub(super) fn room(&self, bytes: usize, budget: Budget) -> usize {
        bytes.min(budget.weights()) / if self.storage.float { size_of::<f32>() } else { 1 }
    }

    /// The fewest basis vectors that are worth having.
    pub(super) fn least_rank(&self, classes: usize) -> usize {
        self.basis.rank.unwrap_or(classes.clamp(2, 4))
    }
}

/// For the way from features to coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputSettings {
    pub scale: Option<Scale>,
    pub features: Option<usize>,
    /// 0 for none.
    pub projection: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RefinementSettings {
    pub enabled: Option<bool>,
    pub decay: Option<f64>,
    pub jitter: Option<f64>,
    pub drift: Option<f64>,
    pub steps: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct StorageSettings {
    pub float: bool,
    pub folded: Option<bool>,
    pub wide_coefficients: Option<bool>,
}
