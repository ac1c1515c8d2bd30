//! What fits in a budget.

use tinytwin_runtime::format::{Head, MAX_INT_DIMS, MAX_INT_RANK, MAX_INT_USED};

use super::recipe::Recipe;
use crate::encode::{Annex, Outline};
use crate::fit::scale::Scaler;
use crate::search::Problem;
use crate::{Precision, encode};

/// A model keeps at least this many features, if the data has them.
const MIN_FEATURES: usize = 6;

pub struct Space<'a> {
    pub problem: &'a Problem<'a>,
    pub budget: usize,
    pub annex: Annex,
    /// Positions among the problem's profiles, the most useful feature first.
    order: &'a [usize],
}

impl<'a> Space<'a> {
    pub fn new(problem: &'a Problem<'a>, order: &'a [usize], budget: usize) -> Self {
        Self { problem, budget, annex: problem.annex(problem.params.budget.map(|_| budget)), order }
    }

    pub fn is_integer(&self) -> bool {
        self.problem.params.precision != Some(Precision::F32)
    }

    /// About how many weights there is room for.
    pub fn room(&self) -> usize {
        self.budget / if self.is_integer() { 1 } else { 4 }
    }

    pub fn settle(&self, recipe: Recipe) -> Recipe {
        recipe.obeying(
            self.problem.params,
            self.order.len().min(MAX_INT_USED),
            self.problem.classes(),
        )
    }

    pub fn scaler(&self, recipe: &Recipe) -> Scaler {
        let Problem { profiles, params, data, .. } = self.problem;
        let mut scaler = Scaler::saturating(profiles, recipe.scale);
        if self.is_integer() {
            // The centres stand in for missing readings, so they stay exact if the data has any.
            let thrifty =
                params.budget.is_some() && data.filled == 0 && profiles.len() * 100 > self.budget;
            scaler = scaler.on_integer_steps(thrifty);
        }
        scaler.keeping(&self.order[..recipe.features])
    }

    /// The head, but for a regression's offset.
    pub fn head(&self, recipe: &Recipe) -> Head {
        match self.problem.classes() as u32 {
            0 => Head::Regression { offset: 0.0 },
            classes if recipe.folded => Head::Folded { classes },
            classes => Head::Twin { classes },
        }
    }

    fn size(&self, recipe: &Recipe, scaler: &Scaler, rank: usize) -> usize {
        let outline = Outline { projection: recipe.projection, rank, head: self.head(recipe) };
        if self.is_integer() {
            encode::int_size(scaler, outline, recipe.wide_coefficients, &self.annex)
        } else {
            encode::float_size(scaler, outline, &self.annex)
        }
    }

    fn least_rank(&self) -> usize {
        self.problem.params.rank.unwrap_or(self.problem.classes().clamp(2, 4))
    }

    /// The recipe's rank within the budget; `None` if it does not fit.
    pub fn rank(&self, recipe: &Recipe) -> Option<usize> {
        if recipe.projection.unwrap_or(recipe.features) > MAX_INT_DIMS {
            return None;
        }
        let Problem { params, data, .. } = self.problem;
        // The twin solver holds four rank × rank matrices for each class, on each of a few threads.
        let affordable =
            (params.memory() as f64 / 128.0 / self.problem.classes().max(1) as f64).sqrt() as usize;
        let most = params.rank.unwrap_or(
            MAX_INT_RANK.min(affordable).min((data.rows() / 3).max(2 * self.problem.classes())),
        );
        let (scaler, least) = (self.scaler(recipe), self.least_rank());
        let ranks: Vec<usize> = (least..=most.max(least)).collect();
        let fitting =
            ranks.partition_point(|&rank| self.size(recipe, &scaler, rank) <= self.budget);
        Some(ranks[fitting.checked_sub(1)?].min(recipe.max_rank).max(least))
    }

    /// The smallest model that is worth having, and its size.
    pub fn least(&self) -> (Recipe, usize) {
        let first = Recipe::first(MIN_FEATURES, self.problem.classes());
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
