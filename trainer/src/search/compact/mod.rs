//! The default search: the most accuracy for the bytes.
//!
//! Each size is searched as if it were the budget. The winner is then fitted on all rows.

pub mod climb;
mod drift;
pub mod fitted;
pub mod hyperparameters;
pub mod ladder;
mod outcome;
pub mod ranking;
pub mod space;
pub mod start;

use climb::Winner;
use fitted::FittedMachine;
use space::SearchSpace;

use super::result::{Trained, Validation};
use super::split::Fold;
use crate::error::Error;

/// However little memory there is, fewer rows than this are not worth fitting.
pub const MIN_ROWS: usize = 1000;

/// How a front end has its table searched.
pub trait Schedule: Sync {
    /// The calls that advance the progress bar in [`search`](Self::search).
    const STAGES: u64;

    fn folds(&self) -> &[Fold];

    /// What fits in a file of `size` bytes.
    fn space(&self, size: usize) -> SearchSpace<'_>;

    /// The best hyperparameters in that space.
    fn search(&self, space: &SearchSpace) -> Result<Winner, Error>;

    /// Fits them on all rows.
    fn refit(&self, space: &SearchSpace, winner: &Winner) -> Result<FittedMachine, Error>;
}

/// Searches the `sizes`, smallest first, and trains a model of the best.
pub fn fit(schedule: &impl Schedule, sizes: &[usize]) -> Result<(Trained, Validation), Error> {
    let (rungs, chosen) = ladder::climb(schedule, sizes)?;
    outcome::conclude(schedule, &rungs, chosen)
}
