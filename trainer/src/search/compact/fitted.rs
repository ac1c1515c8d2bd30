//! One fit of one set of hyperparameters, from rows to a quantised kernel.

use super::drift::drift;
use super::{Hyperparameters, SearchSpace, Start, start};
use crate::error::Error;
use crate::fit::machine::Machine;
use crate::fit::refine::{Descent, Examples, Phase, Regularisation, Trainable};
use crate::fit::scale::Scaler;
use crate::math::random::Random;
use crate::pipeline::kernel::{Grid, QuantisedKernel};
use crate::search::Problem;

/// Rows that the grid and the outputs' range are measured on.
const RANGE_ROWS: usize = 1000;
/// Rounding moves a machine only a little, so repairing it takes one step in this many, and slow ones.
const REPAIR_SHARE: usize = 25;
const REPAIR_RATE_FACTOR: f32 = 0.04;
/// Distilled rows are new to a fit, and take up to this many steps to learn.
const DISTILLATION_STEPS: usize = 1000;

/// A fitted and encoded model.
#[derive(Clone)]
pub struct FittedMachine {
    pub hyper: Hyperparameters,
    pub scaler: Scaler,
    pub machine: Machine,
    pub kernel: QuantisedKernel,
    /// The γ that refinement began with.
    pub gamma: f64,
    /// The steps that it took.
    pub steps: usize,
}

impl FittedMachine {
    /// The hyperparameters must fit in the budget.
    pub fn new(
        space: &SearchSpace,
        hyper: Hyperparameters,
        rows: &[usize],
        steps: usize,
        mut random: Random,
    ) -> Result<Self, Error> {
        let realised = space.realised(hyper);
        let rank = space.rank(&realised).expect("only proposals that fit are tried");
        let start = start(space, &realised, rank, rows, &mut random)?;
        Ok(Self::complete(space, hyper, start, rows, None, full_descent(steps, 1.0), random))
    }

    /// Carries on from this fit with more rows, and any `distilled` ones, so that what validation chose
    /// is what is shipped.
    pub fn continued(
        &self,
        space: &SearchSpace,
        rows: &[usize],
        distilled: Option<Examples>,
        random: Random,
    ) -> Result<Self, Error> {
        if !self.hyper.refined {
            return Self::new(space, self.hyper, rows, 0, random);
        }
        let Self { hyper, scaler, machine, gamma, steps, .. } = self.clone();
        let least = if distilled.is_some() { steps.min(DISTILLATION_STEPS) } else { 0 };
        let phase = full_descent(steps.div_ceil(2).max(least), 0.5);
        let start = Start { scaler, machine, grid: None, gamma };
        Ok(Self { steps, ..Self::complete(space, hyper, start, rows, distilled, phase, random) })
    }

    /// Refines the `start`, if the hyperparameters ask for that, and quantises it.
    fn complete(
        space: &SearchSpace,
        hyper: Hyperparameters,
        start: Start,
        rows: &[usize],
        distilled: Option<Examples>,
        phase: Phase,
        random: Random,
    ) -> Self {
        let Start { scaler, mut machine, mut grid, gamma } = start;
        let Hyperparameters { robust, decay, jitter, drift, wide_coefficients: wide, .. } = hyper;
        let (run, steps) = (space.problem.run, phase.steps);
        let range_sample = scaler.points(run.data, &run.thin(rows, RANGE_ROWS));
        if hyper.refined {
            let mut examples = examples(space.problem, &scaler, rows, &machine);
            distilled.into_iter().for_each(|more| examples.extend(more));
            let regularisation = Regularisation { robust, decay, jitter, drift, sparse: false };
            let mut descent = Descent::new(examples, regularisation, random);
            descent.run(&mut machine, phase);
            if space.params.is_integer() {
                let steps = steps.div_ceil(REPAIR_SHARE);
                let repair =
                    |free, limit| Phase { steps, rate_factor: REPAIR_RATE_FACTOR, free, limit };
                let grid = grid.insert(Grid::new(&scaler, &machine, range_sample.clone()));
                grid.round_metric(&scaler, &mut machine.metric);
                descent.run(&mut machine, repair(Trainable::AllButMetric, grid.limit()));
                grid.round_basis(&mut machine);
                descent.run(&mut machine, repair(Trainable::Coefficients, grid.limit()));
            }
        }
        let kernel = QuantisedKernel::new(&scaler, &machine, grid.as_ref(), wide, range_sample);
        Self { hyper, scaler, machine, kernel, gamma, steps }
    }
}

/// A phase in which everything may move, without limit.
pub fn full_descent(steps: usize, rate_factor: f32) -> Phase {
    Phase { steps, rate_factor, free: Trainable::Everything, limit: f64::INFINITY }
}

/// The scaled `rows`, with their targets in the machine's units.
pub fn examples(problem: &Problem, scaler: &Scaler, rows: &[usize], machine: &Machine) -> Examples {
    let mut points = Vec::with_capacity(rows.len() * scaler.columns.len());
    rows.iter()
        .for_each(|&row| points.extend(scaler.apply(problem.run.data.row(row)).map(|x| x as f32)));
    let (targets, weights) = problem.objective.truth(rows, machine.output());
    let drifts = drift(problem, rows, &points);
    Examples { points, targets, weights, drifts }
}
