//! One fit of one recipe, from rows to an encoded draft.

use super::drift::drift;
use super::recipe::Recipe;
use super::space::Space;
use super::start::{Start, start};
use crate::encode;
use crate::encode::{Draft, Grid};
use crate::error::Error;
use crate::fit::machine::Machine;
use crate::fit::refine::{Descent, Examples, Free, Objective, Phase};
use crate::fit::scale::Scaler;
use crate::math::random::Random;
use crate::search::Problem;

/// Rows that the grid and the outputs' range are measured on.
const GAUGE_ROWS: usize = 1000;
/// Rounding moves a machine only a little, so repairing it takes one step in this many, and slow ones.
const REPAIR_SHARE: usize = 25;
const REPAIR_PACE: f32 = 0.04;
/// Made-up rows are new to a fit, and take up to this many steps to learn.
const MADE_UP_STEPS: usize = 1000;

/// A fitted and encoded model.
#[derive(Clone)]
pub struct Fitted {
    pub recipe: Recipe,
    pub scaler: Scaler,
    pub machine: Machine,
    pub draft: Draft,
    /// The γ that refinement began with.
    pub gamma: f64,
    /// The steps that it took.
    pub steps: usize,
}

impl Fitted {
    /// The recipe must fit in the budget.
    pub fn new(
        space: &Space,
        recipe: Recipe,
        rows: &[usize],
        steps: usize,
        mut random: Random,
    ) -> Result<Self, Error> {
        let realised = space.realised(recipe);
        let rank = space.rank(&realised).expect("only recipes that fit are tried");
        let scaler = space.scaler(&realised);
        let start = start(space, &realised, &scaler, rank, rows, &mut random)?;
        let examples = examples(space.problem, &scaler, rows, &start.machine);
        Ok(Self::complete(space, recipe, scaler, start, (rows, examples), (steps, 1.0), random))
    }

    /// Carries on from this fit with more rows, and any `made_up` ones, so that what validation chose
    /// is what is shipped.
    pub fn continued(
        &self,
        space: &Space,
        rows: &[usize],
        made_up: Option<Examples>,
        random: Random,
    ) -> Result<Self, Error> {
        if !self.recipe.refined {
            return Self::new(space, self.recipe, rows, 0, random);
        }
        let start = Start { machine: self.machine.clone(), grid: None, gamma: self.gamma };
        let mut examples = examples(space.problem, &self.scaler, rows, &self.machine);
        let mut steps = self.steps.div_ceil(2);
        if let Some(more) = made_up {
            steps = steps.max(self.steps.min(MADE_UP_STEPS));
            examples.extend(more);
        }
        let run = Self::complete(
            space,
            self.recipe,
            self.scaler.clone(),
            start,
            (rows, examples),
            (steps, 0.5),
            random,
        );
        Ok(Self { steps: self.steps, ..run })
    }

    fn complete(
        space: &Space,
        recipe: Recipe,
        scaler: Scaler,
        start: Start,
        (rows, examples): (&[usize], Examples),
        (steps, pace): (usize, f32),
        random: Random,
    ) -> Self {
        let Start { mut machine, mut grid, gamma } = start;
        let gauge = scaler.points(space.problem.data, &space.problem.thin(rows, GAUGE_ROWS));

        if recipe.refined {
            let objective = Objective {
                robust: recipe.robust,
                decay: recipe.decay,
                jitter: recipe.jitter,
                drift: recipe.drift,
                sparse: false,
            };
            let mut descent = Descent::new(examples, objective, random);
            descent.run(
                &mut machine,
                Phase { steps, pace, free: Free::Everything, limit: f64::INFINITY },
            );
            if space.is_integer() {
                let steps = steps.div_ceil(REPAIR_SHARE);
                let grid = grid.insert(Grid::new(&scaler, &machine, gauge.clone()));
                grid.round_metric(&scaler, &mut machine.metric);
                descent.run(
                    &mut machine,
                    Phase {
                        steps,
                        pace: REPAIR_PACE,
                        free: Free::AllButMetric,
                        limit: grid.limit(),
                    },
                );
                grid.round_basis(&mut machine);
                descent.run(
                    &mut machine,
                    Phase {
                        steps,
                        pace: REPAIR_PACE,
                        free: Free::Coefficients,
                        limit: grid.limit(),
                    },
                );
            }
        }
        let draft =
            encode::draft(&scaler, &machine, grid.as_ref(), recipe.wide_coefficients, gauge);
        Self { recipe, scaler, machine, draft, gamma, steps }
    }
}

pub fn examples(problem: &Problem, scaler: &Scaler, rows: &[usize], machine: &Machine) -> Examples {
    let mut points = Vec::with_capacity(rows.len() * scaler.columns.len());
    rows.iter()
        .for_each(|&row| points.extend(scaler.apply(problem.data.row(row)).map(|x| x as f32)));
    let (targets, weights) = problem.job.truth(rows, machine.output());
    let drifts = drift(problem, rows, &points);
    Examples { points, targets, weights, drifts }
}
