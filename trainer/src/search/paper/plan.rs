//! What is settled before any fit: the method, the scaling, the rank and the form of the file.

use std::iter::once;

use tinytwin_runtime::format::{Head, MAX_INT_DIMS, MAX_INT_RANK, MAX_RANK};

use super::sample::Blank;
use crate::encode::{Annex, Calibration, Draft, Outline};
use crate::fit::machine::Machine;
use crate::fit::scale::Scaler;
use crate::fit::solve::{Form, Loss, Objective};
use crate::fit::{Kernel, Method, Scale, solve};
use crate::search::fit::figure;
use crate::search::verdict::{Answer, answers};
use crate::search::{Problem, compact, refusal};
use crate::{Error, Precision, encode};

/// The most basis vectors that a sparse method takes unasked.
const MAX_OPEN_RANK: usize = 2000;
/// Numbers of 8 bytes that each row takes in the lists of folds and labels.
const BOOKKEEPING: usize = 16;
/// The finished model is compared with the f64 fit on a block of this many rows.
const CHECKED: usize = 4000;

pub struct Plan<'a> {
    pub problem: &'a Problem<'a>,
    pub method: Method,
    pub form: Form,
    pub head: Head,
    /// What an output of 1 is worth.
    pub output_scale: f64,
    pub integer: bool,
    pub scaler: Scaler,
    pub annex: Annex,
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
    pub fn new(problem: &'a Problem<'a>) -> Result<Self, Error> {
        let (params, classes) = (problem.params, problem.classes() as u32);
        let usual = if classes == 0 { Method::SrLssvm } else { Method::SrLsptsvm };
        let method = params.method.unwrap_or(usual);
        if classes == 0 && method.form().objective == Objective::Twin {
            let problem = format!(
                "{method} only classifies; for regression use sr-lssvm, rls-svm, irls-svm, wls-svm or ls-svm"
            );
            return Err(Error::Setting { name: "--method", problem });
        }
        params.check_method(method)?;
        let (head, output_scale) = match compact::head(problem, &problem.rows(usize::MAX)) {
            (Head::Twin { .. }, scale) if method.form().objective == Objective::Single => {
                (Head::Folded { classes }, scale)
            }
            head => head,
        };

        let integer = params.precision == Some(Precision::Int);
        let mut scaler = Scaler::to_unit_interval(&problem.profiles);
        if integer {
            if scaler.columns.len() > MAX_INT_DIMS {
                let problem = format!(
                    "int takes at most {MAX_INT_DIMS} features with --method; leave one of the two out"
                );
                return Err(Error::Setting { name: "--precision", problem });
            }
            // The Gaussian kernel sees only differences, so the same spreads give the same model.
            let mut stepped = Scaler::saturating(&problem.profiles, Scale::Range);
            for (stepped, column) in stepped.columns.iter_mut().zip(&scaler.columns) {
                stepped.spread = column.spread;
            }
            scaler = stepped.on_integer_steps(false);
        }
        let (form, annex) = (method.form(), problem.annex(params.budget));
        let mut plan =
            Self { problem, method, form, head, output_scale, integer, scaler, annex, rank: 0 };
        plan.rank = plan.rank()?;
        Ok(plan)
    }

    fn rank(&self) -> Result<usize, Error> {
        let (params, rows) = (self.problem.params, self.problem.data.rows());
        let open = match (self.method.is_sparse(), params.budget, self.problem.classes()) {
            (false, ..) => rows,
            (true, Some(_), _) => MAX_OPEN_RANK,
            // A curve needs more basis vectors than a boundary, for which the paper takes 5%.
            (true, None, 0) => (rows / 4).clamp(16, MAX_OPEN_RANK / 2),
            (true, None, classes) => (rows / 20).clamp(16, MAX_OPEN_RANK).max(2 * classes),
        };
        let storable = if self.integer { MAX_INT_RANK } else { usize::MAX };
        let mut rank = params.rank.unwrap_or(open).min(rows).min(self.dimension()).min(storable);
        let least = if params.rank.is_some() { rank } else { rank.min(2) };
        if let Some(budget) = params.budget {
            rank =
                largest(least, rank.min(MAX_RANK), |rank| self.size(rank, &self.annex) <= budget)
                    .ok_or_else(|| {
                    refusal(budget, |budget| self.size(least, &self.problem.annex(Some(budget))))
                })?;
        }
        if self.method.is_sparse() && params.rank.is_none() {
            let least = rank.min(16);
            let affordable = |rank| self.memory(rows, rank) <= params.memory();
            rank = largest(least, rank, affordable).unwrap_or(least);
        }
        params.afford(self.memory(rows, rank))?;
        Ok(rank.min(MAX_RANK))
    }

    /// What validation chooses between. Screening saves a regression from lone outliers, but takes
    /// a sharp peak for outliers too.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        let finds_tau = self.form.loss == Loss::Truncated
            && self.problem.classes() == 0
            && self.problem.params.tau.is_none();
        once(self.form).chain(finds_tau.then_some(Form { loss: Loss::Screened, ..self.form }))
    }

    /// The dimension of the kernel's feature space, which no rank can pass.
    fn dimension(&self) -> usize {
        let features = self.scaler.columns.len();
        match self.problem.params.kernel {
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
        let solver = solve::workspace(self.form, rows, rank, self.problem.classes());
        let check = (rows.min(CHECKED) * (rank + self.head.outputs())) as u64;
        8 * (rows as u64 * per_row as u64 + solver).max(check)
    }

    fn size(&self, rank: usize, annex: &Annex) -> usize {
        let outline = Outline { projection: None, rank, head: self.head };
        if self.integer {
            encode::int_size(&self.scaler, outline, true, annex)
        } else {
            encode::float_size(&self.scaler, outline, annex)
        }
    }

    pub fn encode(&self, blank: &Blank, machine: &Machine) -> Draft {
        match &blank.grid {
            Some(grid) => encode::int(&self.scaler, machine, grid, true, blank.extremes.clone()),
            None => {
                encode::float(&self.scaler, machine, machine.outputs(blank.extremes.clone()).amax())
            }
        }
    }

    /// The runtime's answers for some rows of the data.
    pub fn answers(
        &self,
        blank: &Blank,
        machine: &Machine,
        rows: &[usize],
    ) -> Result<Vec<Answer>, Error> {
        let model = self.encode(blank, machine).finish(&self.annex, &Calibration::OPEN)?;
        answers(&model, self.problem.data, rows)
    }

    /// The flags that give this model again.
    pub fn flags(&self, choice: Choice, rank: usize) -> Vec<(&'static str, String)> {
        let (params, twin) = (self.problem.params, self.form.objective == Objective::Twin);
        let truncates = self.form.loss == Loss::Truncated && self.problem.classes() > 0;
        let settings = [
            ("--gamma", Some(choice.gamma)),
            ("--c1", Some(choice.c1)),
            ("--c2", params.c2),
            ("--c3", twin.then_some(choice.c3).or(params.c3)),
            ("--c4", params.c4),
            ("--tau", params.tau.or(truncates.then_some(1.0))),
        ];
        let recipe = match params.method {
            Some(method) => ("--method", method.to_string()),
            None => ("--preset", "paper".into()),
        };
        let figures = settings.into_iter().filter_map(|(flag, value)| Some((flag, figure(value?))));
        [recipe, ("--rank", rank.to_string())].into_iter().chain(figures).collect()
    }
}

/// The largest rank in a range that `fits`, which holds up to some rank and not beyond.
fn largest(least: usize, most: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let ranks: Vec<usize> = (least..=most).collect();
    ranks[..ranks.partition_point(|&rank| fits(rank))].last().copied()
}
