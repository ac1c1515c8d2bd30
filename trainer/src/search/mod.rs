//! Picking the settings that were left open, by validating encoded models.
//!
//! It knows a task only by its [`Goal`](objective::Goal), and a front end only by its
//! [`Schedule`](compact::Schedule).

pub mod compact;
pub mod estimate;
mod finish;
pub mod ignored;
mod novelty;
pub mod objective;
pub mod paper;
pub mod problem;
pub mod result;
pub mod run;
pub mod scores;
pub mod selection_bias;
pub mod split;
mod trial;

pub use estimate::AccuracyEstimate;
pub use result::{AdaptationResult, FitResult, SweepPoint};
