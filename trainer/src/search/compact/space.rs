//! What fits in a budget.

use tinytwin_runtime::format::{MAX_INT_DIMS, MAX_INT_RANK, MAX_INT_USED};

use super::Settings;
use super::recipe::Recipe;
use crate::budget::largest;
use crate::encode::{Metadata, Outline, Storage};
use crate::fit::scale::Scaler;
use crate::search::Problem;

/// A model keeps at least this many features, if the data has them.
const MIN_FEATURES: usize = 6;
/// With fewer bytes than this for each feature, a byte saved on each is worth some resolution.
const TIGHT_BYTES: usize = 100;
/// The twin solver holds four rank × rank matrices of f64 for each class, on each of four threads.
const SOLVER_BYTES: f64 = 128.0;
/// More basis vectors than one for this many rows only memorise them.
const ROWS_PER_VECTOR: usize = 3;

pub struct Space<'a> {
    pub problem: &'a Problem<'a>,
    pub settings: &'a Settings,
    pub budget: usize,
    pub metadata: Metadata,
    /// Positions among the problem's profiles, the most useful feature first.
    order: &'a [usize],
}

impl<'a> Space<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        settings: &'a Settings,
        order: &'a [usize],
        budget: usize,
    ) -> Self {
        let metadata = problem.metadata(problem.terms.budget.resized(budget));
        Self { problem, settings, budget, metadata, order }
    }

    pub fn is_integer(&self) -> bool {
        !self.settings.storage.float
    }

    /// About how many weights there is room for.
    pub fn room(&self) -> usize {
        self.budget / if self.is_integer() { 1 } else { 4 }
    }

    pub fn settle(&self, recipe: Recipe) -> Recipe {
        recipe.obeying(self.settings, self.order.len().min(MAX_INT_USED), &*self.problem.job)
    }

    pub fn scaler(&self, recipe: &Recipe) -> Scaler {
        let Problem { profiles, terms, data, .. } = self.problem;
        let mut scaler = Scaler::saturating(profiles, recipe.scale);
        if self.is_integer() {
            // The centres stand in for missing readings, so they stay exact if the data has any.
            let thrifty = terms.budget.bytes.is_some()
                && data.filled == 0
                && profiles.len() * TIGHT_BYTES > self.budget;
            scaler = scaler.on_integer_steps(thrifty);
        }
        scaler.keeping(&self.order[..recipe.features])
    }

    fn size(&self, recipe: &Recipe, scaler: &Scaler, rank: usize) -> usize {
        let Recipe { projection, folded, wide_coefficients, .. } = *recipe;
        let storage =
            if self.is_integer() { Storage::Int { wide_coefficients } } else { Storage::Float };
        Outline { storage, projection, rank, head: self.problem.job.head(folded) }
            .draft(scaler)
            .size(&self.metadata)
    }

    fn least_rank(&self) -> usize {
        self.settings.basis.rank.unwrap_or(self.problem.classes().clamp(2, 4))
    }

    /// The recipe's rank within the budget; `None` if it does not fit.
    pub fn rank(&self, recipe: &Recipe) -> Option<usize> {
        if recipe.projection.unwrap_or(recipe.features) > MAX_INT_DIMS {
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
        let fits = |rank| self.size(recipe, &scaler, rank) <= self.budget;
        Some(largest(least..=most.max(least), fits)?.min(recipe.max_rank).max(least))
    }

    /// The smallest model that is worth having, and its size.
    pub fn least(&self) -> (Recipe, usize) {
        let first = Recipe::first(MIN_FEATURES, &*self.problem.job);
        let sized = [None, Some(2)].map(|projection| {
            let recipe = self.settle(Recipe { projection, ..first });
            let too_wide = recipe.projection.unwrap_or(recipe.features) > MAX_INT_DIMS;
            (
                recipe,
                if too_wide {
                    usize::MAX
                } else {
                    self.size(&recipe, &self.scaler(&recipe), self.least_rank())
                },
            )
        });
        if sized[0].1 <= sized[1].1 { sized[0] } else { sized[1] }
    }
}
