//! The default recipe: the most accuracy for the bytes.
//!
//! Each size is searched as if it were the budget. The winner carries on from its validated fit with
//! all rows.

mod climb;
mod consensus;
mod drift;
mod explore;
mod fitted;
mod ladder;
mod lesson;
mod outcome;
mod recipe;
mod settings;
pub mod signals;
mod space;
mod start;
mod usefulness;

use explore::{CLIMB_STAGES, Explorer};
use ladder::LADDER;
pub use outcome::Sibling;
pub use settings::{InputSettings, RefinementSettings, Settings, StorageSettings};

use super::problem::Purpose;
use super::{FitResult, Problem, learner};
use crate::error::Error;
use crate::job::Doubt;

/// Leaves room for the search's rank, however many classes there are.
const AUDIT_BYTES_PER_CLASS: usize = 400;

pub fn fit(problem: &Problem, settings: &Settings) -> Result<FitResult, Error> {
    let explorer = Explorer::new(problem, settings)?;
    let sizes = ladder::sizes(problem, settings, |size| explorer.space(size).least().1);
    let spaces = sizes.into_iter().map(|size| explorer.space(size)).collect();
    let rungs = ladder::climb(spaces, CLIMB_STAGES + 1, |space| {
        explorer.contest(space, explorer.climb(space)?)
    })?;
    let (mut fit, siblings) = outcome::conclude(&rungs, &explorer.folds, |space, found| {
        let mut random = problem.random(Purpose::Final);
        let lesson = consensus::examples(space, found, &explorer.rows, &mut random)?;
        found.best.fits[0].continued(space, &explorer.rows, lesson, random)
    })?;
    if problem.terms.learner {
        learner::tune(problem, &siblings, &mut fit)?;
    }
    Ok(fit)
}

/// No device has to hold an audit's models, so only the search's own rank limits them.
fn audit_size(classes: usize, least: impl Fn(usize) -> usize) -> usize {
    let size = LADDER[LADDER.len() - 1].max(AUDIT_BYTES_PER_CLASS * classes);
    // Very long names can take all of that.
    if least(size) > size / 2 { least(size) + size } else { size }
}

/// The rows that a good recipe contradicts, when it has not trained on them.
pub fn doubts(problem: &Problem) -> Result<Vec<Doubt>, Error> {
    let settings = Settings::default();
    let explorer = Explorer::new(problem, &settings)?;
    let space =
        explorer.space(audit_size(problem.classes(), |size| explorer.space(size).least().1));
    problem.progress.stage("searching", CLIMB_STAGES);
    let leader = explorer.climb(&space)?.best;
    problem.progress.stage("judging every row", 1);
    Ok(problem.job.doubts(&explorer.cross_validate(&space, leader.recipe())?.verdict))
}
