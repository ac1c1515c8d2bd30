//! Some rows of the data, ready to be factored and fitted. Rows are numbered as in the data.

use nalgebra::{DMatrix, DVector};

use super::plan::{Choice, Plan};
use crate::data::Target;
use crate::fit::basis::{Factor, greedy_in_mixed_precision};
use crate::fit::machine::{Machine, Metric};
use crate::fit::solve::{self, Moments, Solution, Targets, TwinSettings};
use crate::math::Cholesky;
use crate::pipeline::kernel::Grid;
use crate::progress::Progress;
use crate::search::Fold;
use crate::settings::method::{Family, Form, Loss, Penalty};

/// Beyond the first, folds are used while all their factorisations stay within this many r³.
const FOLD_WORK: f64 = 1.5e9;
const MAX_HELD_OUT: usize = 3000;
/// The pivots on which the range of the outputs is measured.
const EXTREMES: usize = 64;
/// See [`Factor::on`]. It suits coefficients of 16 bits.
const NUGGET: f64 = 1e-3;
/// Targets saturate this many spreads out, so that a sentinel such as 1e30 leaves the sums their digits.
const TARGET_LIMIT: f64 = 1e4;

pub struct Subset<'a> {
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
    pub unsolved: Unsolved,
}

/// A model that lacks only its coefficients.
pub struct Unsolved {
    machine: Machine,
    drops_unused: bool,
    /// What an integer model's basis lies on.
    pub grid: Option<Grid>,
    /// The first pivots. They are the extreme points, so the outputs there show their range.
    pub extremes: DMatrix<f64>,
}

impl Unsolved {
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

impl<'a> Subset<'a> {
    pub fn new(plan: &'a Plan<'a>, rows: Vec<usize>, rank: usize) -> Self {
        let Plan { problem, output, .. } = *plan;
        let target = &problem.run.data.target;
        let labels = rows.iter().map(|&row| target.stratum(row) as u16).collect();
        let mut values = Vec::new();
        if let Target::Values(all) = target {
            let scaled = rows.iter().map(|&row| output.of(all[row]));
            values.extend(scaled.map(|value| value.clamp(-TARGET_LIMIT, TARGET_LIMIT)));
        }
        let effort = match (plan.form.loss, plan.form.penalty) {
            (Loss::Hinge | Loss::Reweighted, _) | (_, Penalty::Absolute) => 6.0,
            (Loss::Weighted, _) => 2.0,
            _ => 1.0,
        };
        let work = effort * output.head.outputs() as f64 * (rank as f64).powi(3);
        let mut folds =
            problem.run.folds(&rows, usize::MAX, problem.objective.defaults().enough_held_out);
        folds.truncate(((FOLD_WORK / work) as usize).max(1));
        for fold in folds.iter_mut().filter(|fold| fold.train != fold.held_out) {
            fold.held_out = problem.run.thin(&fold.held_out, MAX_HELD_OUT);
        }
        let points = plan.scaler.points(problem.run.data, &rows);
        Self { plan, rows, rank, folds, points, labels, values }
    }

    /// Advances `progress` once a pivot. `None` if the kernel matrix is zero or overflows.
    pub fn basis(&self, gamma: f64, progress: &dyn Progress) -> Option<Basis> {
        let Plan { kernel, output, ref scaler, .. } = *self.plan;
        let factor = greedy_in_mixed_precision(&self.points, kernel, gamma, self.rank, progress);
        let vectors = self.points.select_columns(&factor.pivots);
        let extremes = vectors.columns(0, factor.rank().min(EXTREMES)).into_owned();
        let mut machine = Machine::new(Metric::Identity, kernel, vectors, gamma, output.head);
        machine.output_scale = output.scale;
        let (factor, lower, grid) = if self.plan.params.is_integer() {
            drop(factor);
            machine.metric = Metric::Diagonal(DVector::repeat(self.points.nrows(), 1.0));
            let grid = Grid::snap(scaler, &mut machine, extremes.clone());
            let (factor, lower) = Grid::factor(Some(&grid), &machine, NUGGET, self.points.clone())?;
            (factor, lower, Some(grid))
        } else {
            let lower = (factor.rank() > 0).then(|| factor.on_basis())?;
            (factor, lower, None)
        };
        let drops_unused = self.plan.form.penalty == Penalty::Absolute;
        Some(Basis { factor, lower, unsolved: Unsolved { machine, drops_unused, grid, extremes } })
    }

    /// Where some of these rows are in P.
    pub fn positions(&self, rows: &[usize]) -> impl Iterator<Item = usize> {
        rows.iter().map(|row| self.rows.partition_point(|other| other < row))
    }

    pub fn moments<'b>(&self, basis: &'b Basis, rows: &[usize]) -> Moments<'b> {
        let mut moments =
            Moments::empty(&basis.factor, self.plan.problem.objective.classes().max(1));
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
        let Plan { problem, form, output, .. } = self.plan;
        let solver = &self.plan.params.solver;
        // A twin axis sets a mean loss against a sum of squares, so its c₁ goes with the rows.
        let share = match form.family {
            Family::Twin => self.rows.len() as f64 / problem.run.data.rows() as f64,
            Family::Single => 1.0,
        };
        // A regression's τ of 0 follows the errors.
        let usual_tau = if problem.objective.classes() > 0 { 1.0 } else { 0.0 };
        TwinSettings {
            loss_weights: [choice.c1, solver.c2.unwrap_or(choice.c1)].map(|c| Some(c * share)),
            penalties: [choice.c3, solver.c4.unwrap_or(choice.c3)],
            tau: solver.tau.map_or(usual_tau, |tau| tau / output.scale),
            tolerance: solver.tolerance(),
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
        let targets = match self.plan.problem.objective.class_weights() {
            [] => Targets::Values(&self.values),
            weights => Targets::Classes { weights },
        };
        solve::solve(moments, targets, &basis.lower, form, settings)
    }
}
