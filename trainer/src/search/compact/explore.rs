//! Finding the best recipe for one size: short fits climb to it, and long fits of it compete.

use super::recipe::Recipe;
use super::space::Space;
use super::start::spacing;
use super::trial::{Climb, Entry, Trial, race};
use super::usefulness;
use crate::Error;
use crate::fit::Scale;
use crate::fit::scale::{Profile, Scaler};
use crate::search::problem::Purpose;
use crate::search::split::Fold;
use crate::search::{Problem, refusal};

/// Refinement draws about a million rows in all, so many more than this would go unseen.
const MAX_ROWS: usize = 400_000;
/// For validation, the rows are cut into this many stretches for each class.
const STRETCHES: usize = 15;
/// Below this many features, dropping some saves too little to search for.
const MANY_FEATURES: usize = 20;
/// The least and the most steps of a long fit, which otherwise takes two for each row.
const LONG_STEPS: (usize, usize) = (600, 12_000);
/// The same for a short fit, which otherwise takes a quarter of that.
const SHORT_STEPS: (usize, usize) = (300, 900);
/// The calls that advance the progress bar in [`Explorer::climb`].
pub const CLIMB_STAGES: u64 = 6;

pub struct Explorer<'a> {
    problem: &'a Problem<'a>,
    /// The rows that take part.
    pub rows: Vec<usize>,
    pub folds: Vec<Fold>,
    /// Positions among the problem's profiles, the most useful feature first.
    order: Vec<usize>,
    short: usize,
    long: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Result<Self, Error> {
        let (params, features) = (problem.params, problem.profiles.len());
        let order: Vec<usize> = (0..features).collect();
        let least = |budget| Space::new(problem, &order, budget).least().1;
        if least(0) == usize::MAX {
            return Err(Error::Setting {
                name: "--projection",
                problem: "0 needs at most 96 features; see --features".into(),
            });
        }
        if let Some(budget) = params.budget.filter(|&budget| least(budget) > budget) {
            return Err(refusal(budget, least));
        }
        // Each of a few fits at once holds its rows as f32.
        let affordable = (params.memory() / 8 / (4 * features as u64 + 32)) as usize;
        let rows = problem.rows(MAX_ROWS.min(affordable.max(1000)));
        let folds = problem.folds(&rows, STRETCHES);
        // A regression is judged on digits that descent reaches late.
        let patience = if problem.classes() == 0 { 3 } else { 1 };
        let long = params
            .steps
            .unwrap_or((2 * patience * rows.len()).clamp(patience * LONG_STEPS.0, LONG_STEPS.1));
        let short = (long / 4).clamp(SHORT_STEPS.0, patience.min(2) * SHORT_STEPS.1).min(long);
        let selects = features >= MANY_FEATURES
            || params.features.is_some()
            || params.budget.is_some_and(|budget| budget < 50 * features);
        let order = if selects && features > 1 {
            usefulness::order(problem, &folds[0].train, short)?
        } else {
            order
        };
        Ok(Self { problem, rows, folds, order, short, long })
    }

    pub fn space(&self, budget: usize) -> Space<'_> {
        Space::new(self.problem, &self.order, budget)
    }

    /// The recipe's shapes, with as many features as there is room to weigh.
    fn shapes(space: &Space, recipe: Recipe) -> Vec<Recipe> {
        let features = recipe.features.min(space.room() / 20).max(1);
        space.settle(Recipe { features, ..recipe }).shapes(space.room())
    }

    /// How far a row is from its nearest neighbour, for each feature. Jitter of that order fills the
    /// gaps between rows.
    fn gap(&self) -> f64 {
        let scaler = Scaler::saturating(&self.problem.profiles, Scale::Standard)
            .keeping(&self.order[..self.order.len().min(256)]);
        let points = scaler.points(self.problem.data, &self.problem.thin(&self.rows, 4000));
        (spacing(&points, points.ncols(), &mut self.problem.random(Purpose::Fit(0)))
            / points.nrows() as f64)
            .sqrt()
    }

    /// Each setting in turn, the ones that matter most first.
    pub fn climb(&self, space: &Space) -> Result<Trial, Error> {
        let (classes, rows) = (self.problem.classes(), self.rows.len());
        let first = Recipe::first(self.order.len(), classes);
        let first = if classes == 0 { first } else { first.wary(rows) };
        let mut climb = Climb::new(space, &self.folds, self.short, Self::shapes(space, first))?;
        let heavy_tails = self.problem.profiles.iter().any(Profile::is_heavy_tailed);
        climb.pursue(1, |recipe| {
            [recipe.rescaled(heavy_tails), recipe.rewidened()[1..].to_vec()].concat()
        })?;
        let gap = self.gap();
        climb.pursue(3, |recipe| recipe.restrained(gap, rows))?;
        // A long fit overfits more than a short one, so jitter that does a short one no harm is kept.
        climb.step(-0.5, |recipe| vec![recipe.noisier(gap)])?;
        climb.pursue(4, |recipe| {
            if recipe.features >= MANY_FEATURES {
                recipe.narrowed(space.room())
            } else {
                Vec::new()
            }
        })?;
        climb.pursue(1, Recipe::reshaped)?;
        // Short fits flatter an unbounded loss, which learns sooner, so the evidence must be strong.
        climb.step(2.0, Recipe::restaged)?;
        let unrefined = !climb.best.recipe().refined;
        climb.pursue(if unrefined { 3 } else { 0 }, |recipe| {
            [recipe.resolved(), recipe.rewidened()].concat()
        })?;
        Ok(climb.best)
    }

    /// The best shape of `recipe` at another size.
    pub fn adapt(&self, space: &Space, recipe: Recipe) -> Result<Trial, Error> {
        let mut shapes = Self::shapes(space, recipe);
        shapes.truncate(2);
        shapes.push(recipe);
        Ok(Climb::new(space, &self.folds, self.short, shapes)?.best)
    }

    /// The best of `leader` and longer fits of it: at the full rank and, if `thorough`, also from
    /// other pivots at the rank that it was found at.
    pub fn contest(&self, space: &Space, leader: Trial, thorough: bool) -> Result<Trial, Error> {
        let recipe = leader.recipe();
        let rank = |recipe| space.rank(&space.settle(recipe)).unwrap_or(1) as f64;
        // A coefficient shared among k basis vectors pays 1/k of its penalty.
        let decay = recipe.decay * rank(recipe.at_full_rank()) / rank(recipe);
        let full = space.settle(Recipe { decay, ..recipe.at_full_rank() });
        let mut entries = vec![Entry { recipe: full, steps: self.long, attempt: 0 }];
        let steps_are_open = self.problem.params.steps.is_none();
        if thorough && recipe.refined {
            entries.push(Entry {
                recipe,
                steps: if steps_are_open { self.long / 2 } else { self.long },
                attempt: 1,
            });
        }
        let best = race(space, &entries, &self.folds)?
            .into_iter()
            .next()
            .expect("the recipe fitted before");
        self.problem.progress.advance(1);
        Ok(if steps_are_open && leader.leads(&best, 1.0) { leader } else { best })
    }

    /// `recipe` judged on every row, by folds of single rows.
    pub fn cross_validate(&self, space: &Space, recipe: Recipe) -> Result<Trial, Error> {
        let mut folds = self.problem.all_folds(&self.problem.rows(usize::MAX), usize::MAX);
        folds
            .iter_mut()
            .for_each(|fold| fold.train = self.problem.thin(&fold.train, self.rows.len()));
        let entry = Entry { recipe, steps: (self.long / 3).max(self.short), attempt: 0 };
        Ok(Trial::new(space, entry, &folds)?.expect("the recipe fitted before"))
    }
}
