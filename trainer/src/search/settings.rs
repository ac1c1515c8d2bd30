//! What each stage is told. Whatever is left open is searched.

use crate::error::Error;
use crate::settings::Budget;

/// What holds for any search.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub budget: Budget,
    pub seed: u64,
    /// Every class counts the same.
    pub balanced: bool,
    /// The share of familiar input that may be called unknown.
    pub false_rejection: f64,
    /// What a missed event costs, in false alarms.
    pub miss_cost: f64,
    /// Whether a classifier of a table gets constants for a learner. One of windows always does.
    pub learner: bool,
    /// The most bytes that the fit's matrices may take.
    pub memory: u64,
}

impl Terms {
    /// Fails if `needed` bytes are more than the fit may use.
    pub fn afford(&self, needed: u64) -> Result<(), Error> {
        let allowed = self.memory;
        if needed <= allowed { Ok(()) } else { Err(Error::Memory { needed, allowed }) }
    }
}

/// For choosing the basis.
#[derive(Clone, Copy, Debug, Default)]
pub struct BasisSettings {
    pub rank: Option<usize>,
    pub gamma: Option<f64>,
}

/// For the solver, in the paper's symbols.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolverSettings {
    pub c1: Option<f64>,
    pub c2: Option<f64>,
    pub c3: Option<f64>,
    pub c4: Option<f64>,
    pub tau: Option<f64>,
    pub tolerance: Option<f64>,
}

impl SolverSettings {
    /// The change at which the truncation's iteration stops: the paper's, if open.
    pub fn tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(1e-2)
    }
}
