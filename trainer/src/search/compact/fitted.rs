//! One fit of one set of hyperparameters, from rows to a quantised kernel.

use super::drift::drift;
use super::hyperparameters::Hyperparameters;
use super::space::SearchSpace;
use super::start::{Start, start};
use crate::error::Error;
use crate::fit::machine::Machine;
use crate::fit::refine::{Descent, Examples, Phase, Regularisation, Trainable};
use crate::fit::scale::Scaler;
use crate::math::random::Random;
use crate::pipeline::kernel::{Grid, QuantisedKernel};
use crate::search::problem::Problem;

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
        let scaler = space.scaler(&realised);
        let start = start(space, &realised, &scaler, rank, rows, &mut random)?;
        let examples = examples(space.problem, &scaler, rows, &start.machine);
        Ok(Self::complete(space, hyper, scaler, start, (rows, examples), (steps, 1.0), random))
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
        let start = Start { machine: self.machine.clone(), grid: None, gamma: self.gamma };
        let mut examples = examples(space.problem, &self.scaler, rows, &self.machine);
        let mut steps = self.steps.div_ceil(2);
        if let Some(more) = distilled {
            steps = steps.max(self.steps.min(DISTILLATION_STEPS));
            examples.extend(more);
        }
        let run = Self::complete(
            space,
            self.hyper,
            self.scaler.clone(),
            start,
            (rows, examples),
            (steps, 0.5),
            random,
        );
        Ok(Self { steps: self.steps, ..run })
    }

    fn complete(
        space: &SearchSpace,
        hyper: Hyperparameters,
        scaler: Scaler,
        start: Start,
        (rows, examples): (&[usize], Examples),
        (steps, rate_factor): (usize, f32),
        random: Random,
    ) -> Self {
        let Start { mut machine, mut grid, gamma } = start;
        let range_sample =
            scaler.points(space.problem.run.data, &space.problem.run.thin(rows, RANGE_ROWS));

        if hyper.refined {
            let regularisation = Regularisation {
                robust: hyper.robust,
                decay: hyper.decay,
                jitter: hyper.jitter,
                drift: hyper.drift,
                sparse: false,
            };
            let mut descent = Descent::new(examples, regularisation, random);
            descent.run(
                &mut machine,
                Phase { steps, rate_factor, free: Trainable::Everything, limit: f64::INFINITY },
            );
            if space.params.is_integer() {
                let steps = steps.div_ceil(REPAIR_SHARE);
                let grid = grid.insert(Grid::new(&scaler, &machine, range_sample.clone()));
                grid.round_metric(&scaler, &mut machine.metric);
                descent.run(
                    &mut machine,
                    Phase {
                        steps,
                        rate_factor: REPAIR_RATE_FACTOR,
                        free: Trainable::AllButMetric,
                        limit: grid.limit(),
                    },
                );
                grid.round_basis(&mut machine);
                descent.run(
                    &mut machine,
                    Phase {
                        steps,
                        rate_factor: REPAIR_RATE_FACTOR,
                        free: Trainable::Coefficients,
                        limit: grid.limit(),
                    },
                );
            }
        }
        let kernel = QuantisedKernel::new(
            &scaler,
            &machine,
            grid.as_ref(),
            hyper.wide_coefficients,
            range_sample,
        );
        Self { hyper, scaler, machine, kernel, gamma, steps }
    }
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
