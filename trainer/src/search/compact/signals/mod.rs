//! The default recipe for windows. A teacher on a large pool of features chooses a few in each fold,
//! and the kernel machine starts from what it would answer.

mod course;
mod limits;

use std::ops::RangeInclusive;

use course::Course;
use limits::Limits;

use super::climb::{Climb, Found, Trial};
use super::explore::{STRONG_LEAD, steps};
use super::fitted::Fitted;
use super::lesson::Lesson;
use super::recipe::Recipe;
use super::space::Space;
use super::{Settings, Sibling, audit_size, ladder, outcome};
use crate::budget::largest;
use crate::error::Error;
use crate::job::Doubt;
use crate::search::problem::Purpose;
use crate::search::split::searching;
use crate::search::{FitResult, Problem, learner};
use crate::settings::Core;

/// More windows than this add little to a model of a few kilobytes.
const MAX_WINDOWS: usize = 30_000;
/// About what a window takes in the table, which has the features of every fold.
const WINDOW_BYTES: u64 = 4096;
/// The search starts with as many of these features as take a Cortex-M4F no more than so many
/// instructions for each sample of the hop, or so many in all. A short hop pays for them often.
const FIRST_FEATURES: RangeInclusive<usize> = 64..=112;
const MODEST_PER_SAMPLE: u64 = 2000;
const MODEST_INSTRUCTIONS: u64 = 55_000;
/// The projection draws each class tight, so kernels must be wide against the gaps within one.
const FIRST_NARROWNESS: f64 = 0.05;
/// Copies and overlaps make windows seem more than they are, so the decay starts this many times higher.
const FIRST_DECAY: f64 = 8.0;
/// A larger model must bring the errors down to this share.
const WORTH_MORE: f64 = 0.8;
/// With no budget, a model that [`is_staged`] may take at least this.
const STAGED_BYTES: usize = 2048;
/// The calls that advance the progress bar in [`Search::climb`].
const CLIMB_STAGES: u64 = 4;

pub fn fit(windows: &Problem, settings: &Settings) -> Result<FitResult, Error> {
    let (mut fit, siblings) = fit_among(windows, settings, &windows.rows(usize::MAX))?;
    learner::tune(windows, &siblings, &mut fit)?;
    Ok(fit)
}

/// The same on some of the windows. Also returns the model that each fold fitted.
pub fn fit_among(
    windows: &Problem,
    settings: &Settings,
    rows: &[usize],
) -> Result<(FitResult, Vec<Sibling>), Error> {
    let limits = Limits::new(windows, settings)?;
    let mut sizes = ladder::sizes(windows, settings, |bytes| limits.least_size(bytes));
    if is_staged(windows) && windows.terms.budget.bytes.is_none() {
        sizes.retain(|&size| size >= STAGED_BYTES);
    }
    let course = course(&limits, sizes[sizes.len() - 1], rows, MAX_WINDOWS, false)?;
    let problem = problem(windows, &course)?;
    let search = Search::new(&limits, &course, &problem)?;

    let spaces = sizes.into_iter().map(|bytes| search.space(bytes)).collect();
    let rungs = ladder::climb(spaces, CLIMB_STAGES, |space| {
        Ok(Found { best: search.climb(space)?, peers: Vec::new() })
    })?;
    let (mut fit, siblings) =
        outcome::conclude(&rungs, &course.folds, |space, Found { best: trial, .. }| {
            Fitted::new(
                space,
                trial.recipe(),
                &course.rows,
                trial.fits[0].steps,
                problem.random(Purpose::Final),
            )
        })?;
    fit.augmentations = course.changes.iter().map(|change| change.name()).collect();
    Ok((fit, siblings))
}

/// Whether validation is on streams that were made of captures. A tiny model passes those and fails on
/// real ones, so they cannot vouch for a saving.
fn is_staged(problem: &Problem) -> bool {
    problem.data.timeline().is_some_and(|timeline| timeline.is_spliced)
}

/// The windows that a good recipe contradicts, when it has not trained on their recordings.
pub fn doubts(windows: &Problem) -> Result<Vec<Doubt>, Error> {
    let settings = Settings::default();
    let limits = Limits::new(windows, &settings)?;
    let bytes = audit_size(windows.classes(), |bytes| limits.least_size(bytes));
    let course = course(&limits, bytes, &windows.rows(usize::MAX), usize::MAX, true)?;
    let problem = problem(windows, &course)?;
    let search = Search::new(&limits, &course, &problem)?;
    windows.progress.stage("judging every window", CLIMB_STAGES);
    let doubts = problem.job.doubts(&search.climb(&search.space(bytes))?.verdict).into_iter();
    Ok(doubts.map(|doubt| Doubt { row: course.windows[doubt.row], ..doubt }).collect())
}

/// On about `most` of the `rows`. The search has `every_fold`, or as many as a steady comparison needs.
fn course(
    limits: &Limits,
    bytes: usize,
    rows: &[usize],
    most: usize,
    every_fold: bool,
) -> Result<Course, Error> {
    let windows = limits.windows;
    let affordable = (windows.terms.memory / 2 / WINDOW_BYTES) as usize;
    let rows = windows.thin(rows, most.min(affordable.max(super::explore::MIN_ROWS)));
    // Windows always have groups, which take the place of stretches.
    let folds = match every_fold {
        true => windows.all_folds(&rows, usize::MAX),
        // Events are judged by their own figures, and not by the windows'.
        false if windows.data.timeline().is_some() => windows.folds(&rows, usize::MAX),
        false => windows.folds_and_halves(&rows, usize::MAX),
    };
    windows.progress.stage("choosing features", course::STAGES);
    Course::new(limits, bytes, rows, &folds)
}

fn problem<'a>(windows: &Problem<'a>, course: &'a Course) -> Result<Problem<'a>, Error> {
    let problem =
        Problem::new(&course.table, windows.terms, Some(&course.front), windows.progress)?;
    Ok(Problem { originals: course.windows.len(), ..problem })
}

struct Search<'a> {
    limits: &'a Limits<'a>,
    course: &'a Course,
    problem: &'a Problem<'a>,
    lessons: Vec<Lesson>,
}

impl<'a> Search<'a> {
    fn new(
        limits: &'a Limits<'a>,
        course: &'a Course,
        problem: &'a Problem<'a>,
    ) -> Result<Self, Error> {
        Ok(Self { limits, course, problem, lessons: course.lessons(&problem.profiles)? })
    }

    fn space(&self, bytes: usize) -> Space<'_> {
        let (all, of_folds) = self.lessons.split_last().expect("there is one for all rows");
        Space::new(self.problem, self.limits.settings, &[], bytes).taught(all, of_folds)
    }

    /// Held-out recordings are more like the rest than next month's will be, and flatter a model that
    /// fits closely. So the search starts from a smooth one, and leaves it only on strong evidence.
    fn climb(&self, space: &Space) -> Result<Trial, Error> {
        let (short, _) = steps(self.problem, self.limits.settings, self.course.rows.len());
        let (first, habits) = (self.limits.first(space.budget), self.problem.job.habits());
        let first = Recipe {
            narrowness: FIRST_NARROWNESS,
            jitter: habits.window_jitter,
            drift: self.problem.drift(),
            decay: first.decay * if habits.memorises_few_rows { FIRST_DECAY } else { 1.0 },
            ..first
        };
        // A stream of events is idle at most hops, so its features are paid for about once a window.
        let window = self.limits.front.window();
        let samples =
            if self.problem.data.timeline().is_some() { window.length() } else { window.hop() };
        let modest = MODEST_INSTRUCTIONS.max(MODEST_PER_SAMPLE * samples as u64);
        let is_modest =
            |features| space.instructions(Recipe { features, ..first }, Core::M4f) <= modest;
        let first = Recipe {
            features: largest(FIRST_FEATURES, is_modest).unwrap_or(*FIRST_FEATURES.start()),
            ..first
        };
        let least = Recipe { max_rank: self.limits.least().max_rank, projection: Some(1), ..first };
        let mut climb =
            Climb::or_else(space, searching(&self.course.folds), short, vec![first], least)?;
        climb.pursue_by(STRONG_LEAD, 4, |recipe| vec![recipe.closer()])?;
        // Only far fewer errors justify more instructions.
        for _ in 0..3 {
            let is_better = |trial: &Trial, best: &Trial| {
                let (errors, before) = (&trial.verdict.errors, &best.verdict.errors);
                errors.lead_over(before) > STRONG_LEAD && errors.mean() < WORTH_MORE * before.mean()
            };
            if !climb.step_if(is_better, Recipe::larger)? {
                break;
            }
        }
        self.problem.progress.advance(1);
        // Features are most of the instructions, so as many go as validation can vouch for.
        while !is_staged(self.problem)
            && climb.economise(|recipe| Recipe {
                features: space.realised(recipe).features * 3 / 5,
                ..recipe
            })?
        {}
        self.problem.progress.advance(1);
        Ok(climb.best)
    }
}
