//! What fits in a budget.

use tinytwin_runtime::internal::format::{MAX_INT_DIMS, MAX_INT_RANK, MAX_INT_USED};

use super::Settings;
use super::lesson::{Lesson, Taught};
use super::recipe::Recipe;
use crate::budget::{estimate, largest};
use crate::encode::{Draft, Metadata};
use crate::error::Error;
use crate::fit::scale::Scaler;
use crate::search::Problem;
use crate::settings::Core;

/// A model keeps at least this many features, if the data has them.
const MIN_FEATURES: usize = 6;
/// With fewer bytes than this for each feature, a byte saved on each is worth some resolution.
const TIGHT_BYTES: usize = 100;
/// The twin solver holds four rank × rank matrices of f64 for each class, on each of four threads.
const SOLVER_BYTES: f64 = 128.0;
/// More basis vectors than one for this many rows only memorise them.
const ROWS_PER_VECTOR: usize = 3;

#[derive(Clone)]
pub struct Space<'a> {
    pub problem: &'a Problem<'a>,
    pub settings: &'a Settings,
    pub budget: usize,
    pub metadata: Metadata,
    /// Positions among the problem's profiles, the most useful feature first.
    order: &'a [usize],
    /// For windows.
    pub taught: Option<&'a Taught>,
    of_folds: &'a [Lesson],
}

impl<'a> Space<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        settings: &'a Settings,
        order: &'a [usize],
        budget: usize,
    ) -> Self {
        let metadata = problem.metadata(problem.terms.budget.resized(budget));
        Self { problem, settings, budget, metadata, order, taught: None, of_folds: &[] }
    }

    pub fn taught(self, lesson: &'a Lesson, of_folds: &'a [Lesson]) -> Self {
        Self { order: &lesson.order, taught: lesson.taught.as_ref(), of_folds, ..self }
    }

    /// The same, knowing only what one fold trains on.
    pub fn of_fold(&self, fold: usize) -> Self {
        self.of_folds
            .get(fold)
            .map_or_else(|| self.clone(), |lesson| self.clone().taught(lesson, &[]))
    }

    /// The same, with one order for all folds.
    pub fn for_any_fold(&self) -> Self {
        Self { of_folds: &[], ..self.clone() }
    }

    pub fn is_integer(&self) -> bool {
        !self.settings.storage.float
    }

    /// About how many weights there is room for.
    pub fn room(&self) -> usize {
        self.settings.room(self.budget, self.problem.terms.budget)
    }

    pub fn settle(&self, recipe: Recipe) -> Recipe {
        recipe.obeying(self.settings, self.order.len().min(MAX_INT_USED), &*self.problem.job)
    }

    pub fn scaler(&self, recipe: &Recipe) -> Scaler {
        self.scaler_of_all(recipe).keeping(&self.order[..recipe.features])
    }

    fn scaler_of_all(&self, recipe: &Recipe) -> Scaler {
        let Problem { profiles, terms, data, .. } = self.problem;
        let mut scaler = Scaler::saturating(profiles, recipe.scale);
        if self.is_integer() {
            // The centres stand in for missing readings, so they stay exact if the data has any.
            let thrifty = terms.budget.bytes.is_some()
                && !data.has_filled_cells()
                && profiles.len() * TIGHT_BYTES > self.budget;
            scaler = scaler.on_integer_steps(thrifty);
        }
        scaler
    }

    fn draft(&self, recipe: &Recipe, scaler: &Scaler, rank: usize) -> Draft {
        recipe.outline(self.settings, &*self.problem.job, rank).draft(scaler)
    }

    fn holds(&self, recipe: &Recipe, scaler: &Scaler, rank: usize) -> bool {
        let draft = self.draft(recipe, scaler, rank);
        draft.size(&self.metadata) <= self.budget
            && self.problem.terms.budget.check_caps(&draft, &self.metadata).is_ok()
    }

    fn least_rank(&self) -> usize {
        self.settings.least_rank(self.problem.classes())
    }

    /// The recipe with as many of its features as leave room for `rank` basis vectors, or with one.
    pub fn filled(&self, recipe: Recipe, rank: usize) -> Recipe {
        let recipe = self.settle(recipe);
        let with = |features: usize| Recipe {
            features,
            projection: recipe.projection.map(|dims| dims.min(features)),
            ..recipe
        };
        let all = self.scaler_of_all(&recipe);
        let fits = |features| {
            let recipe = with(features);
            recipe.dims() <= MAX_INT_DIMS
                && self.holds(&recipe, &all.keeping(&self.order[..features]), rank)
        };
        with(largest(1..=recipe.features, fits).unwrap_or(1))
    }

    /// About what a model of `recipe` takes on a core.
    pub fn instructions(&self, recipe: Recipe, core: Core) -> u64 {
        let recipe = self.realised(recipe);
        let draft = self.draft(
            &recipe,
            &self.scaler(&recipe),
            self.rank(&recipe).unwrap_or(self.least_rank()),
        );
        draft.untested(&self.metadata).map_or(u64::MAX, |model| estimate(&model, core).instructions)
    }

    /// What is fitted for `recipe`. Each lesson's features differ in size, so there they take what
    /// the basis leaves.
    pub fn realised(&self, recipe: Recipe) -> Recipe {
        match self.taught {
            Some(_) => self.filled(recipe, recipe.max_rank.clamp(self.least_rank(), MAX_INT_RANK)),
            None => recipe,
        }
    }

    /// The recipe's rank within the budget; `None` if it does not fit.
    pub fn rank(&self, recipe: &Recipe) -> Option<usize> {
        if recipe.dims() > MAX_INT_DIMS {
            return None;
        }
        let Problem { terms, data, .. } = self.problem;
        let affordable = (terms.memory as f64 / SOLVER_BYTES / self.problem.classes().max(1) as f64)
            .sqrt() as usize;
        let most = self.settings.basis.rank.unwrap_or(
            MAX_INT_RANK
                .min(affordable)
                .min((data.rows() / ROWS_PER_VECTOR).max(2 * self.problem.classes())),
        );
        let (scaler, least) = (self.scaler(recipe), self.least_rank());
        let fits = |rank| self.holds(recipe, &scaler, rank);
        Some(largest(least..=most.max(least), fits)?.min(recipe.max_rank).max(least))
    }

    /// The smallest model that is worth having, and its size.
    pub fn least(&self) -> (Recipe, usize) {
        let first = Recipe::first(MIN_FEATURES, &*self.problem.job);
        let sized = [None, Some(2)].map(|projection| {
            let recipe = self.settle(Recipe { projection, ..first });
            let size = || self.least_draft(&recipe).size(&self.metadata);
            (recipe, if recipe.dims() > MAX_INT_DIMS { usize::MAX } else { size() })
        });
        if sized[0].1 <= sized[1].1 { sized[0] } else { sized[1] }
    }

    fn least_draft(&self, recipe: &Recipe) -> Draft {
        self.draft(recipe, &self.scaler(recipe), self.least_rank())
    }

    /// Fails if even that model passes a cap.
    pub fn check_caps(&self) -> Result<(), Error> {
        self.problem.terms.budget.check_caps(&self.least_draft(&self.least().0), &self.metadata)
    }
}
