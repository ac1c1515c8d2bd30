//! Finding the best recipe for one size: short fits climb to it, and long fits of it compete.

use rayon::prelude::*;
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use super::climb::{CLEAR_LEAD, Climb, Entry, Found, Trial, race};
use super::lesson::Lesson;
use super::recipe::Recipe;
use super::space::Space;
use super::start::spacing;
use super::{Settings, usefulness};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::fit::scale::{Profile, Scaler};
use crate::search::Problem;
use crate::search::problem::Purpose;
use crate::search::split::{Fold, searching};
use crate::settings::Scale;

/// Refinement draws about a million rows in all, so many more than this would go unseen.
const MAX_ROWS: usize = 400_000;
/// However little memory there is, fewer rows than this are not worth fitting.
pub const MIN_ROWS: usize = 1000;
/// About how many fits are in memory together.
const FITS_AT_ONCE: u64 = 8;
/// With this many bytes for each feature, they can all be kept.
const AMPLE_BYTES: usize = 50;
/// The search starts with no more features than leave this many weights for each.
const WEIGHTS_PER_FEATURE: usize = 20;
/// This many times the least rank is worth giving up features for.
const AMPLE_RANK: usize = 4;
/// The rows and the features that the gap between rows is measured on.
const GAP_SAMPLE: (usize, usize) = (4000, 256);
/// For validation, the rows are cut into this many stretches for each class.
const STRETCHES: usize = 15;
/// Below this many features, dropping some saves too little to search for.
const MANY_FEATURES: usize = 20;
/// The least and the most steps of a long fit, which otherwise takes two for each row.
const LONG_STEPS: (usize, usize) = (600, 12_000);
/// The same for a short fit, which otherwise takes a quarter of that.
const SHORT_STEPS: (usize, usize) = (300, 900);
/// The calls that advance the progress bar in [`Explorer::climb`].
pub const CLIMB_STAGES: u64 = 7;
/// In standard errors.
pub const STRONG_LEAD: f64 = 2.0;

/// The steps of a short fit and of a long one, on this many rows.
pub fn steps(problem: &Problem, settings: &Settings, rows: usize) -> (usize, usize) {
    let patience = problem.job.habits().patience;
    let long = settings
        .refinement
        .steps
        .unwrap_or((2 * patience * rows).clamp(patience * LONG_STEPS.0, LONG_STEPS.1));
    let short = (long / 4).clamp(SHORT_STEPS.0, patience.min(2) * SHORT_STEPS.1).min(long);
    (short, long)
}

pub struct Explorer<'a> {
    problem: &'a Problem<'a>,
    settings: &'a Settings,
    /// The rows that take part.
    pub rows: Vec<usize>,
    pub folds: Vec<Fold>,
    /// For each fold.
    lessons: Vec<Lesson>,
    short: usize,
    long: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(problem: &'a Problem<'a>, settings: &'a Settings) -> Result<Self, Error> {
        let (terms, features) = (problem.terms, problem.profiles.len());
        let order: Vec<usize> = (0..features).collect();
        let least = |budget| Space::new(problem, settings, &order, budget).least().1;
        if least(0) == usize::MAX {
            let problem =
                format!("0 needs at most {MAX_INT_DIMS} features; see {}", Setting::FEATURES);
            return Err(Setting::PROJECTION.refused(problem));
        }
        terms.budget.admit(least)?;
        let bytes = terms.budget.bytes.unwrap_or(usize::MAX);
        Space::new(problem, settings, &order, bytes).check_caps()?;
        // Each fit holds its rows as f32, and four numbers about each.
        let affordable = (terms.memory / FITS_AT_ONCE / (4 * features as u64 + 32)) as usize;
        let rows = problem.rows(affordable.clamp(MIN_ROWS, MAX_ROWS));
        let folds = problem.folds_and_halves(&rows, STRETCHES);
        let (short, long) = steps(problem, settings, rows.len());
        let selects = features >= MANY_FEATURES
            || settings.inputs.features.is_some()
            || terms.budget.is_capped()
            || terms.budget.bytes.is_some_and(|bytes| bytes < AMPLE_BYTES * features);
        // An order that had seen a fold's labels would flatter it, the more so the wider the table.
        let lesson = |fold: &Fold| {
            let order = match selects && features > 1 {
                true => usefulness::order(problem, settings, &fold.train, short)?,
                false => order.clone(),
            };
            Ok(Lesson { order, taught: None })
        };
        let lessons = folds.par_iter().with_max_len(1).map(lesson).collect::<Result<_, Error>>()?;
        Ok(Self { problem, settings, rows, folds, lessons, short, long })
    }

    pub fn space(&self, budget: usize) -> Space<'_> {
        Space::new(self.problem, self.settings, &[], budget).taught(&self.lessons[0], &self.lessons)
    }

    /// The recipe's shapes, with as many features as there is room to weigh.
    fn shapes(space: &Space, recipe: Recipe) -> Vec<Recipe> {
        let features = recipe.features.min(space.room() / WEIGHTS_PER_FEATURE).max(1);
        let shapes = space.settle(Recipe { features, ..recipe }).shapes(space.room());
        if !space.problem.terms.budget.is_capped() {
            return shapes;
        }
        // Each feature also takes RAM, and instructions to scale it.
        let rank = space.settings.least_rank(space.problem.classes());
        let filled = |shape| [rank, AMPLE_RANK * rank].map(|rank| space.filled(shape, rank));
        shapes.into_iter().flat_map(filled).collect()
    }

    /// How far a row is from its nearest neighbour, for each feature: jitter of that order fills the
    /// gaps between rows.
    fn gap(&self) -> f64 {
        let (problem, order) = (self.problem, &self.lessons[0].order);
        let scaler = Scaler::saturating(&problem.profiles, Scale::Standard)
            .keeping(&order[..order.len().min(GAP_SAMPLE.1)]);
        let rows = problem.thin(&self.rows, GAP_SAMPLE.0);
        let points = scaler.points(problem.data, &rows);
        let spacing = spacing(&points, points.ncols(), &mut problem.random(Purpose::Probe));
        (spacing / points.nrows() as f64).sqrt()
    }

    /// Each setting in turn, the ones that matter most first.
    pub fn climb<'b>(&'b self, space: &'b Space) -> Result<Climb<'b>, Error> {
        let (job, rows, gap) = (&*self.problem.job, self.problem.effective(&self.rows), self.gap());
        let first = Recipe::first(self.problem.profiles.len(), job);

        let first =
            if job.habits().memorises_few_rows { first.with_decay_for(rows) } else { first };

        let mut climb =
            Climb::new(space, searching(&self.folds), self.short, Self::shapes(space, first))?;
        let heavy_tails = self.problem.profiles.iter().any(Profile::is_heavy_tailed);
        climb.pursue(1, |recipe| {
            [recipe.other_scales(heavy_tails), recipe.other_widths()[1..].to_vec()].concat()
        })?;
        climb.pursue(4, |recipe| recipe.other_regularisation(gap, rows))?;
        // A long fit overfits more than a short one, so noise that does a short one no harm is kept.
        climb.step(-CLEAR_LEAD, |recipe| vec![recipe.with_more_jitter(gap)])?;
        let drift = self.problem.drift();
        climb.step(0.0, |recipe| vec![Recipe { drift, ..recipe }])?;
        climb.pursue(2, |recipe| {
            Vec::from_iter(space.rank(&recipe).map(|rank| recipe.fewer_vectors(rank)))
        })?;
        climb.pursue(4, |recipe| {
            if recipe.features >= MANY_FEATURES {
                recipe.fewer_features(space.room())
            } else {
                Vec::new()
            }
        })?;
        climb.pursue(1, Recipe::other_projections)?;
        // Short fits flatter an unbounded loss, which learns sooner, so the evidence must be strong.
        climb.step(STRONG_LEAD, Recipe::other_stages)?;
        let unrefined = !climb.best.recipe().refined;
        climb.pursue(if unrefined { 3 } else { 0 }, |recipe| {
            [recipe.other_solver_settings(), recipe.other_widths()].concat()
        })?;
        Ok(climb)
    }

    /// Ends a climb with longer fits of its recipe: from other pivots, and then at the full rank. More
    /// basis vectors must show that they help, so that a larger budget does not make a model worse.
    pub fn contest(&self, space: &Space, mut climb: Climb) -> Result<Found, Error> {
        let recipe = climb.best.recipe();
        let rank = |recipe| space.rank(&space.settle(recipe)).unwrap_or(1);
        let (own, most) = (rank(recipe), rank(recipe.at_full_rank()));
        // A coefficient shared among k basis vectors pays 1/k of its penalty.
        let decay = recipe.decay * most as f64 / own as f64;
        let full = space.settle(Recipe { decay, ..recipe.at_full_rank() });
        let steps_are_open = self.settings.refinement.steps.is_none();
        let mut entries = vec![Entry { recipe: full, steps: self.long, attempt: 0 }];
        if recipe.refined {
            entries.push(Entry {
                recipe,
                steps: if steps_are_open { self.long / 2 } else { self.long },
                attempt: 1,
            });
        }
        if !climb.best.is_flawless() {
            let lead = |trial: &Trial| if rank(trial.recipe()) > own { 0.0 } else { -CLEAR_LEAD };
            climb.challenge(&entries, |trial, best| trial.leads(best, lead(trial)))?;
        }
        self.problem.progress.advance(1);
        Ok(climb.end())
    }

    /// `recipe` judged on every row, by folds of single rows.
    pub fn cross_validate(&self, space: &Space, recipe: Recipe) -> Result<Trial, Error> {
        let mut folds = self.problem.all_folds(&self.problem.rows(usize::MAX), usize::MAX);
        folds
            .iter_mut()
            .for_each(|fold| fold.train = self.problem.thin(&fold.train, self.rows.len()));
        let entry = Entry { recipe, steps: (self.long / 3).max(self.short), attempt: 0 };
        Ok(race(&space.for_any_fold(), &[entry], &folds)?.pop().expect("the recipe fitted before"))
    }
}
