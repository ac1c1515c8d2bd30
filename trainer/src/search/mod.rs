//! Picking the settings that were left open, by validating encoded models.
//!
//! It knows a task only by its [`Goal`], and a front end only by its
//! [`Schedule`](compact::Schedule).

pub mod compact;
pub mod copies;
mod estimate;
mod finish;
pub mod ignored;
mod novelty;
pub mod objective;
pub mod paper;
mod problem;
pub mod result;
mod run;
mod scores;
mod selection_bias;
pub mod split;
mod trial;

pub use estimate::{AccuracyEstimate, ErrorSample, Figure, Interval};
pub use objective::{Goal, Objective, SearchDefaults, StreamScorer, SuspectLabel};
pub use problem::Problem;
pub use result::{AdaptationResult, Choices, FitResult, FoldModel, SweepPoint, Trained, figure};
pub use run::{Purpose, Run};
pub use scores::{Answer, HeldOutScores, RowCosts, answers};
pub use selection_bias::cluster;
pub use split::{Cut, FOLDS, Fold, Role, searching};
