//! What is settled before any fit: the method, the scaling, the rank and the form of the file.

use std::iter::once;

use tinytwin_runtime::internal::format::{MAX_INT_DIMS, MAX_INT_RANK, MAX_RANK};

use super::subset::Unsolved;
use crate::budget::largest;
use crate::diagnostic::{Setting, message};
use crate::error::Error;
use crate::fit::machine::{Machine, Output};
use crate::fit::scale::Scaler;
use crate::fit::{Kernel, solve};
use crate::pipeline::PipelineBuilder;
use crate::pipeline::kernel::{KernelShape, NumberFormat, QuantisedKernel};
use crate::search::finish::CHECKED;
use crate::search::{Choices, Problem, figure};
use crate::settings::method::{Family, Form, Loss};
use crate::settings::{Method, Params, Scale};

/// The basis vectors that a sparse method takes unasked, at least and at most.
const MIN_OPEN_RANK: usize = 16;
const MAX_OPEN_RANK: usize = 2000;
/// The paper takes 5% of the rows as basis vectors. A curve needs more than a boundary does.
const ROWS_PER_VECTOR: usize = 20;
const ROWS_PER_VECTOR_OF_A_CURVE: usize = 4;
/// Numbers of 8 bytes that each row takes in the lists of folds and labels.
const BOOKKEEPING: usize = 16;

pub struct Plan<'a> {
    pub problem: &'a Problem<'a>,
    pub params: &'a Params,
    pub kernel: Kernel,
    pub form: Form,
    pub output: Output,
    pub scaler: Scaler,
    pub builder: PipelineBuilder,
    /// The factorisation may stop sooner.
    pub rank: usize,
}

/// The settings that can be searched, for a fit on all rows.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub gamma: f64,
    pub c1: f64,
    pub c3: f64,
}

impl<'a> Plan<'a> {
    pub fn new(problem: &'a Problem<'a>, method: Method) -> Result<Self, Error> {
        let params = problem.run.params;
        let (form, kernel) = (method.form(), Kernel::of(&params.basis));
        let mut output = problem.objective.output(&problem.rows(usize::MAX));
        if form.family == Family::Single && problem.objective.classes() > 0 {
            output.head = problem.objective.head(true);
        }

        let mut scaler = Scaler::to_unit_interval(&problem.profiles);
        if params.is_integer() {
            if scaler.columns.len() > MAX_INT_DIMS {
                return Err(Setting::PRECISION.refused(message!(
                    "int takes at most {MAX_INT_DIMS} features with {}; leave one of the two out",
                    Setting::METHOD
                )));
            }
            // The Gaussian kernel sees only differences, so the same spreads give the same model.
            let mut stepped = Scaler::saturating(&problem.profiles, Scale::Range);
            for (stepped, column) in stepped.columns.iter_mut().zip(&scaler.columns) {
                stepped.spread = column.spread;
            }
            scaler = stepped.on_integer_steps(false);
        }
        let builder = problem.builder(params.budget.bytes.unwrap_or(usize::MAX));
        let mut plan = Self { problem, params, kernel, form, output, scaler, builder, rank: 0 };
        plan.rank = plan.rank(method.is_sparse())?;
        Ok(plan)
    }

    fn rank(&self, is_sparse: bool) -> Result<usize, Error> {
        let (problem, budget) = (self.problem, self.params.budget);
        let (rows, given) = (problem.run.data.rows(), self.params.basis.rank);
        let open = match (is_sparse, budget.bytes, problem.objective.classes()) {
            (false, ..) => rows,
            (true, Some(_), _) => MAX_OPEN_RANK,
            (true, None, 0) => {
                (rows / ROWS_PER_VECTOR_OF_A_CURVE).clamp(MIN_OPEN_RANK, MAX_OPEN_RANK / 2)
            }
            (true, None, classes) => {
                (rows / ROWS_PER_VECTOR).clamp(MIN_OPEN_RANK, MAX_OPEN_RANK).max(2 * classes)
            }
        };
        let storable = if self.params.is_integer() { MAX_INT_RANK } else { usize::MAX };
        let mut rank = given.unwrap_or(open).min(rows).min(self.dimension()).min(storable);
        let least = if given.is_some() { rank } else { rank.min(2) };
        budget.require(|size| problem.builder(size).build(&self.zeroed(least)))?;
        if budget.bytes.is_some() || budget.is_capped() {
            let pipeline = |rank| self.builder.build(&self.zeroed(rank));
            rank = budget.largest(least..=rank.min(MAX_RANK), pipeline).unwrap_or(least);
        }
        if is_sparse && given.is_none() {
            let (least, memory) = (rank.min(MIN_OPEN_RANK), problem.run.memory());
            rank = largest(least..=rank, |rank| self.memory(rows, rank) <= memory).unwrap_or(least);
        }
        problem.run.afford(self.memory(rows, rank))?;
        Ok(rank.min(MAX_RANK))
    }

    /// What validation chooses between. Screening saves a regression from lone outliers, but takes
    /// a sharp peak for outliers too.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        let finds_tau = self.form.loss == Loss::Truncated
            && self.problem.objective.classes() == 0
            && self.params.solver.tau.is_none();
        once(self.form).chain(finds_tau.then_some(Form { loss: Loss::Screened, ..self.form }))
    }

    /// The dimension of the kernel's feature space, which no rank can pass.
    fn dimension(&self) -> usize {
        let features = self.scaler.columns.len();
        match self.kernel {
            Kernel::Gaussian => usize::MAX,
            Kernel::Linear => features,
            Kernel::Polynomial { degree } => {
                let factors = (1..=degree).map(|power| features as f64 / f64::from(power) + 1.0);
                factors.product::<f64>().round() as usize
            }
        }
    }

    /// The most bytes that a fit's matrices take.
    pub fn memory(&self, rows: usize, rank: usize) -> u64 {
        // An integer model's factor is made again, from kernel values on the rounded basis.
        let copies = if self.params.is_integer() { 2 } else { 1 };
        let per_row = copies * (rank + 2 * self.scaler.columns.len()) + BOOKKEEPING;
        let solver = solve::workspace(self.form, rows, rank, self.output.head);
        let check = (rows.min(CHECKED) * (rank + self.output.head.outputs())) as u64;
        8 * (rows as u64 * per_row as u64 + solver).max(check)
    }

    fn zeroed(&self, rank: usize) -> QuantisedKernel {
        let int = NumberFormat::Int { wide_coefficients: true };
        let numbers = if self.params.is_integer() { int } else { NumberFormat::Float };
        let (kernel, head) = (self.kernel, self.output.head);
        KernelShape { numbers, kernel, projection: None, rank, head }.zeroed(&self.scaler)
    }

    pub fn encode(&self, unsolved: &Unsolved, machine: &Machine) -> QuantisedKernel {
        let Unsolved { grid, extremes, .. } = unsolved;
        QuantisedKernel::new(&self.scaler, machine, grid.as_ref(), true, extremes.clone())
    }

    /// The settings that give this model again.
    pub fn choices(&self, choice: Choice, rank: usize) -> Choices {
        let (solver, twin) = (&self.params.solver, self.form.family == Family::Twin);
        let truncates = self.form.loss == Loss::Truncated && self.problem.objective.classes() > 0;
        let settings = [
            (Setting::GAMMA, Some(choice.gamma)),
            (Setting::C1, Some(choice.c1)),
            (Setting::C2, solver.c2),
            (Setting::C3, twin.then_some(choice.c3).or(solver.c3)),
            (Setting::C4, solver.c4),
            (Setting::TAU, solver.tau.or(truncates.then_some(1.0))),
        ];
        let model = match self.params.method {
            Some(method) => (Setting::METHOD, crate::settings::word(method)),
            None => (Setting::PRESET, "paper".into()),
        };
        let figures =
            settings.into_iter().filter_map(|(setting, value)| Some((setting, figure(value?))));
        [model, (Setting::RANK, rank.to_string())].into_iter().chain(figures).collect()
    }
}
