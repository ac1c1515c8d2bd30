//! What is settled before any fit: the method, the scaling, the rank and the form of the file.

use std::iter::once;

use tinytwin_runtime::internal::format::{Head, MAX_INT_DIMS, MAX_INT_RANK, MAX_RANK};

use super::Settings;
use super::sample::Unsolved;
use crate::budget::largest;
use crate::diagnostic::Setting;
use crate::encode::{self, Draft, Metadata, Outline, Storage};
use crate::error::Error;
use crate::fit::Kernel;
use crate::fit::machine::{Machine, Output};
use crate::fit::scale::Scaler;
use crate::fit::solve::{self, Form, Loss, Objective};
use crate::job::Answer;
use crate::search::Problem;
use crate::search::fit::figure;
use crate::search::problem::CHECKED;
use crate::settings::{Method, Scale, TaskKind};

/// The most basis vectors that a sparse method takes unasked.
const MAX_OPEN_RANK: usize = 2000;
/// Numbers of 8 bytes that each row takes in the lists of folds and labels.
const BOOKKEEPING: usize = 16;
/// And the fewest.
const MIN_OPEN_RANK: usize = 16;
/// The paper takes 5% of the rows as basis vectors. A curve needs more than a boundary does.
const ROWS_PER_VECTOR: usize = 20;
const ROWS_PER_VECTOR_OF_A_CURVE: usize = 4;

pub struct Plan<'a> {
    pub problem: &'a Problem<'a>,
    pub settings: &'a Settings,
    pub method: Method,
    pub form: Form,
    pub head: Head,
    /// What an output of 1 is worth.
    pub output_scale: f64,
    pub integer: bool,
    pub scaler: Scaler,
    pub metadata: Metadata,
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
    pub fn new(problem: &'a Problem<'a>, settings: &'a Settings) -> Result<Self, Error> {
        let method = settings.method.unwrap_or(Method::usual(problem.data.task()));
        let Output { mut head, scale: output_scale } =
            problem.job.output(&problem.rows(usize::MAX));
        if method.form().objective == Objective::Single && problem.data.task().has_classes() {
            head = problem.job.head(true);
        }

        let integer = settings.integer;
        let mut scaler = Scaler::to_unit_interval(&problem.profiles);
        if integer {
            if scaler.columns.len() > MAX_INT_DIMS {
                return Err(Setting::PRECISION.refused(format!(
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
        let (form, metadata) = (method.form(), problem.metadata(problem.terms.budget));
        let mut plan = Self {
            problem,
            settings,
            method,
            form,
            head,
            output_scale,
            integer,
            scaler,
            metadata,
            rank: 0,
        };
        plan.rank = plan.rank()?;
        Ok(plan)
    }

    fn rank(&self) -> Result<usize, Error> {
        let Problem { terms, data, .. } = self.problem;
        let (rows, given) = (data.rows(), self.settings.basis.rank);
        let open = match (self.method.is_sparse(), terms.budget.bytes, data.task()) {
            (false, ..) => rows,
            (true, Some(_), _) => MAX_OPEN_RANK,
            (true, None, TaskKind::Regression | TaskKind::Anomaly) => {
                (rows / ROWS_PER_VECTOR_OF_A_CURVE).clamp(MIN_OPEN_RANK, MAX_OPEN_RANK / 2)
            }
            (true, None, TaskKind::Classification | TaskKind::Events) => (rows / ROWS_PER_VECTOR)
                .clamp(MIN_OPEN_RANK, MAX_OPEN_RANK)
                .max(2 * self.problem.classes()),
        };
        let storable = if self.integer { MAX_INT_RANK } else { usize::MAX };
        let mut rank = given.unwrap_or(open).min(rows).min(self.dimension()).min(storable);
        let least = if given.is_some() { rank } else { rank.min(2) };
        terms
            .budget
            .admit(|bytes| self.size(least, &self.problem.metadata(terms.budget.resized(bytes))))?;
        terms.budget.check_caps(&self.draft(least.min(MAX_RANK)), &self.metadata)?;
        if terms.budget.bytes.is_some() || terms.budget.is_capped() {
            let fits = |rank| {
                terms.budget.bytes.is_none_or(|bytes| self.size(rank, &self.metadata) <= bytes)
                    && terms.budget.check_caps(&self.draft(rank), &self.metadata).is_ok()
            };
            rank = largest(least..=rank.min(MAX_RANK), fits).unwrap_or(least);
        }
        if self.method.is_sparse() && given.is_none() {
            let least = rank.min(MIN_OPEN_RANK);
            rank = largest(least..=rank, |rank| self.memory(rows, rank) <= terms.memory)
                .unwrap_or(least);
        }
        terms.afford(self.memory(rows, rank))?;
        Ok(rank.min(MAX_RANK))
    }

    /// What validation chooses between. Screening saves a regression from lone outliers, but takes
    /// a sharp peak for outliers too.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        let finds_tau = self.form.loss == Loss::Truncated
            && self.problem.data.task() == TaskKind::Regression
            && self.settings.solver.tau.is_none();
        once(self.form).chain(finds_tau.then_some(Form { loss: Loss::Screened, ..self.form }))
    }

    /// The dimension of the kernel's feature space, which no rank can pass.
    fn dimension(&self) -> usize {
        let features = self.scaler.columns.len();
        match self.settings.kernel {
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
        let copies = if self.integer { 2 } else { 1 };
        let per_row = copies * (rank + 2 * self.scaler.columns.len()) + BOOKKEEPING;
        let solver = solve::workspace(self.form, rows, rank, self.head);
        let check = (rows.min(CHECKED) * (rank + self.head.outputs())) as u64;
        8 * (rows as u64 * per_row as u64 + solver).max(check)
    }

    fn draft(&self, rank: usize) -> Draft {
        let storage =
            if self.integer { Storage::Int { wide_coefficients: true } } else { Storage::Float };
        Outline { storage, kernel: self.settings.kernel, projection: None, rank, head: self.head }
            .draft(&self.scaler)
    }

    fn size(&self, rank: usize, metadata: &Metadata) -> usize {
        self.draft(rank).size(metadata)
    }

    pub fn encode(&self, unsolved: &Unsolved, machine: &Machine) -> Draft {
        encode::draft(
            &self.scaler,
            machine,
            unsolved.grid.as_ref(),
            true,
            unsolved.extremes.clone(),
        )
    }

    /// The runtime's answers for some rows of the data.
    pub fn answers(
        &self,
        unsolved: &Unsolved,
        machine: &Machine,
        rows: &[usize],
    ) -> Result<Vec<Answer>, Error> {
        self.problem.answers(&self.encode(unsolved, machine), &self.metadata, rows)
    }

    /// The settings that give this model again.
    pub fn choices(&self, choice: Choice, rank: usize) -> Vec<(Setting, String)> {
        let (solver, twin) = (self.settings.solver, self.form.objective == Objective::Twin);
        let truncates = self.form.loss == Loss::Truncated && self.problem.data.task().has_classes();
        let settings = [
            (Setting::GAMMA, Some(choice.gamma)),
            (Setting::C1, Some(choice.c1)),
            (Setting::C2, solver.c2),
            (Setting::C3, twin.then_some(choice.c3).or(solver.c3)),
            (Setting::C4, solver.c4),
            (Setting::TAU, solver.tau.or(truncates.then_some(1.0))),
        ];
        let recipe = match self.settings.method {
            Some(method) => (Setting::METHOD, crate::settings::word(method)),
            None => (Setting::PRESET, "paper".into()),
        };
        let figures =
            settings.into_iter().filter_map(|(setting, value)| Some((setting, figure(value?))));
        [recipe, (Setting::RANK, rank.to_string())].into_iter().chain(figures).collect()
    }
}
