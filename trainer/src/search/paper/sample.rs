//! Some rows of the data, ready to be factored and fitted. Rows are named as the data names them.

use nalgebra::{DMatrix, DVector};
use tinytwin_runtime::format::Head;

use super::plan::{Choice, Plan};
use crate::Progress;
use crate::data::Target;
use crate::encode::Grid;
use crate::fit::basis::{Factor, greedy_in_mixed_precision};
use crate::fit::machine::{Machine, Metric};
use crate::fit::solve;
use crate::fit::solve::{Form, Loss, Moments, Objective, Penalty, Solution, Targets, TwinSettings};
use crate::math::Cholesky;
use crate::search::split::Fold;

/// Beyond the first, folds are used while all their factorisations stay within this many r³.
const FOLD_WORK: f64 = 1.5e9;
const MAX_HELD_OUT: usize = 3000;
/// See [`Factor::on`]. It suits coefficients of 16 bits.
const NUGGET: f64 = 1e-3;
/// Targets saturate this many spreads out, so that a sentinel such as 1e30 leaves the sums their digits.
const TARGET_LIMIT: f64 = 1e4;

pub struct Sample<'a> {
    pub plan: &'a Plan<'a>,
    /// In rising order.
    pub rows: Vec<usize>,
    pub rank: usize,
    pub folds: Vec<Fold>,
    points: DMatrix<f64>,
    labels: Vec<u16>,
    /// A regression's targets, in units of their spread.
    values: Vec<f64>,
}

/// The factorisation at one γ.
pub struct Basis {
    pub factor: Factor,
    /// P_B
    pub lower: Cholesky,
    pub blank: Blank,
}

/// A model that lacks only its coefficients.
pub struct Blank {
    machine: Machine,
    drops_unused: bool,
    /// What an integer model's basis lies on.
    pub grid: Option<Grid>,
    /// The first pivots. They are the extreme points, so the outputs there show their range.
    pub extremes: DMatrix<f64>,
}

impl Blank {
    pub fn machine(&self, solution: Solution) -> Machine {
        let Solution { directions: coefficients, biases, .. } = solution;
        let mut machine = Machine { coefficients, biases, ..self.machine.clone() };
        if self.drops_unused {
            let rows = machine.coefficients.row_iter().enumerate();
            let mut used: Vec<usize> =
                rows.filter(|(_, row)| row.amax() > 0.0).map(|(index, _)| index).collect();
            // A model has at least one basis vector.
            used.resize(used.len().max(1), 0);
            machine.basis = machine.basis.select_columns(&used);
            machine.coefficients = machine.coefficients.select_rows(&used);
            machine.gammas.truncate(used.len());
        }
        machine
    }
}

impl<'a> Sample<'a> {
    pub fn new(plan: &'a Plan<'a>, rows: Vec<usize>, rank: usize) -> Self {
        let problem = plan.problem;
        let (labels, values) = match &problem.data.target {
            Target::Classes { labels, .. } => {
                (rows.iter().map(|&row| labels[row]).collect(), vec![])
            }
            Target::Values(values) => {
                let offset = if let Head::Regression { offset } = plan.head { offset } else { 0.0 };
                let scaled = |&row: &usize| {
                    ((f64::from(values[row]) - f64::from(offset)) / plan.output_scale)
                        .clamp(-TARGET_LIMIT, TARGET_LIMIT)
                };
                (vec![0; rows.len()], rows.iter().map(scaled).collect())
            }
        };

        let effort = match (plan.form.loss, plan.form.penalty) {
            (Loss::Hinge | Loss::Reweighted, _) | (_, Penalty::Absolute) => 6.0,
            (Loss::Weighted, _) => 2.0,
            _ => 1.0,
        };
        let work = effort * plan.head.outputs() as f64 * (rank as f64).powi(3);
        let mut folds = problem.folds(&rows, usize::MAX);
        folds.truncate(((FOLD_WORK / work) as usize).max(1));
        for fold in folds.iter_mut().filter(|fold| fold.train != fold.held_out) {
            fold.held_out = problem.thin(&fold.held_out, MAX_HELD_OUT);
        }
        let points = plan.scaler.points(problem.data, &rows);
        Self { plan, rows, rank, folds, points, labels, values }
    }

    /// Advances `progress` once a pivot. `None` if the kernel matrix is zero or overflows.
    pub fn basis(&self, gamma: f64, progress: &dyn Progress) -> Option<Basis> {
        let Plan { problem, head, output_scale, scaler, .. } = self.plan;
        let kernel = problem.params.kernel;
        let factor = greedy_in_mixed_precision(&self.points, kernel, gamma, self.rank, progress);
        let vectors = self.points.select_columns(&factor.pivots);
        let extremes = vectors.columns(0, factor.rank().min(64)).into_owned();
        let mut machine = Machine {
            output_scale: *output_scale,
            ..Machine::new(Metric::Identity, kernel, vectors, gamma, *head)
        };
        let (factor, lower, grid) = if self.plan.integer {
            drop(factor);
            machine.metric = Metric::Diagonal(DVector::repeat(self.points.nrows(), 1.0));
            let grid = Grid::new(scaler, &machine, extremes.clone());
            grid.round_metric(scaler, &mut machine.metric);
            grid.round_basis(&mut machine);
            let mut points = machine.metric.apply(self.points.clone());
            points.apply(|z| *z = z.clamp(-grid.limit(), grid.limit()));
            let (factor, lower) = Factor::on(&machine.basis, &machine.gammas, NUGGET, &points)?;
            (factor, lower, Some(grid))
        } else {
            let lower = (factor.rank() > 0).then(|| factor.on_basis())?;
            (factor, lower, None)
        };
        let drops_unused = self.plan.form.penalty == Penalty::Absolute;
        Some(Basis { factor, lower, blank: Blank { machine, drops_unused, grid, extremes } })
    }

    /// Where some of these rows are in P.
    pub fn positions(&self, rows: &[usize]) -> impl Iterator<Item = usize> {
        rows.iter().map(|row| self.rows.partition_point(|other| other < row))
    }

    pub fn moments<'b>(&self, basis: &'b Basis, rows: &[usize]) -> Moments<'b> {
        let mut moments = Moments::empty(&basis.factor, self.plan.problem.classes().max(1));
        moments.include(self.positions(rows), &self.labels);
        moments
    }

    /// Adds every row that is left out.
    pub fn complete(&self, moments: &mut Moments) {
        moments.include(0..self.rows.len(), &self.labels);
    }

    /// The moments of `rows`, which are most of those in `all`.
    pub fn only<'b>(&self, all: &Moments<'b>, rows: &[usize]) -> Moments<'b> {
        let is_left_out = |&position: &usize| rows.binary_search(&self.rows[position]).is_err();
        all.without(&(0..self.rows.len()).filter(is_left_out).collect::<Vec<_>>())
    }

    pub fn settings(&self, choice: Choice, max_iterations: usize) -> TwinSettings {
        let Plan { problem, form, output_scale, .. } = self.plan;
        let params = problem.params;
        // A twin axis sets a mean loss against a sum of squares, so its c₁ goes with the rows.
        let share = match form.objective {
            Objective::Twin => self.rows.len() as f64 / problem.data.rows() as f64,
            Objective::Single => 1.0,
        };
        let usual_tau = if problem.classes() == 0 { 0.0 } else { 1.0 };
        TwinSettings {
            loss_weights: [choice.c1, params.c2.unwrap_or(choice.c1)].map(|c| Some(c * share)),
            penalties: [choice.c3, params.c4.unwrap_or(choice.c3)],
            tau: params.tau.map_or(usual_tau, |tau| tau / output_scale),
            tolerance: params.tolerance.unwrap_or(1e-2),
            max_iterations,
        }
    }

    /// The coefficients and biases. `None` if a system is singular.
    pub fn solve(
        &self,
        basis: &Basis,
        moments: &Moments,
        form: Form,
        settings: &TwinSettings,
    ) -> Option<Solution> {
        let targets = match self.plan.problem.classes() {
            0 => Targets::Values(&self.values),
            _ => Targets::Classes { weights: &self.plan.problem.class_weights },
        };
        solve::solve(moments, targets, &basis.lower, form, settings)
    }
}
