//! Finding the recordings that are unlike their fellows, with no training.
//!
//! The rows are divided into `takes`, and each channel of each gets a `profile`. A take is compared with
//! its *fellows*, the other takes of its class, since classes are meant to differ.

mod clock;
mod copies;
mod faults;
mod findings;
mod problem;
mod profile;
mod scale;
mod takes;

use itertools::Itertools;

pub use self::findings::Findings;
use self::problem::Harm;
pub use self::problem::{Kind, Problem};
use self::takes::Takes;
use crate::data::{DataError, Survey};
use crate::diagnostic::text::{counted, listed};
use crate::diagnostic::{Diagnostic, Message, Setting, message};

/// The problems that a refusal spells out, and that training warns of one by one.
const MOST_TOLD: usize = 6;

fn problems(survey: &Survey) -> Vec<Problem> {
    let takes = Takes::of(survey);
    if survey.is_sound {
        // Sounds differ in loudness and in rate, and have bangs and digital silence in them.
        let mut found = if survey.chunk.channels == 1 { faults::stuck(&takes) } else { Vec::new() };
        found.retain(|finding| finding.kind != Kind::Frozen);
        found.iter_mut().for_each(|finding| finding.harm = Harm::Slight);
        found.extend(copies::find(&takes));
        return problem::gathered(found, &takes);
    }
    // A channel gets the first of these that explains it: a clipped one is also smaller.
    let mut found = faults::stuck(&takes);
    found.extend(scale::by_gravity(&takes));
    found.extend(scale::by_fellows(&takes));
    found.extend(faults::faint(&takes));
    found.extend(faults::glitches(&takes));
    found = found.into_iter().unique_by(|finding| (finding.take, finding.channel)).collect();
    found.extend(faults::dropouts(&takes));
    found.extend(clock::gaps(&takes));
    found.extend(clock::rates(&takes));
    found.extend(copies::find(&takes));
    problem::gathered(found, &takes)
}

/// The warnings for training. Fails if a problem would spoil the model, unless those are `allowed`.
pub(crate) fn screen(survey: &Survey, allowed: bool) -> Result<Vec<Diagnostic>, DataError> {
    if !survey.are_samples && survey.chunk.origins.files.len() == 1 {
        return Ok(Vec::new());
    }
    let mut problems = problems(survey);
    // The reader deals with these itself, and says so.
    problems.retain(|problem| !matches!(problem.kind, Kind::Glitches | Kind::Gaps | Kind::Rate));
    let check = Message::from("`tinytwin check`").in_python("check()");
    let spoiling =
        problems.iter().filter(|problem| problem.stops_training && !allowed).collect_vec();
    if spoiling.is_empty() {
        let rest = problems.len().checked_sub(MOST_TOLD + 1).map(|rest| {
            let count = counted(rest + 1, "more problem");
            message!("the recordings have {count}, which {} lists", check)
        });
        let told = problems.into_iter().take(MOST_TOLD).map(|problem| problem.message);
        return Ok(told.chain(rest).map(Diagnostic::warning).collect());
    }
    let files = spoiling.iter().map(|problem| problem.file.clone()).unique();
    let (files, first) = (listed(files, 2 * MOST_TOLD), &spoiling[0].message);
    let cause = message!("such recordings would spoil the model ({})", first);
    let remedy = message!(
        "mend or leave out what {} lists, or pass {} if the recordings are right",
        check,
        Setting::ALLOW_PROBLEMS.enabled()
    );
    Err(DataError::new(cause, remedy).in_file(&files))
}
