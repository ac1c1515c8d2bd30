//! The search. γ walks a ladder, with one factorisation a rung; on each rung c₁ and c₃ climb from
//! where the last rung left them. Large problems are searched on fewer rows and a smaller basis.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::plan::{Choice, Plan};
use super::subset::{Basis, Subset, Unsolved};
use super::{MEASURE, forecast};
use crate::error::Error;
use crate::fit::Kernel;
use crate::fit::solve::{Moments, Solution};
use crate::search::trial::Trial;
use crate::search::{Fold, figure, searching};
use crate::settings::method::{Family, Form, Loss, Penalty};

/// The most basis vectors, and entries of P, that settings are compared on.
const MAX_RANK: usize = 400;
const MAX_ENTRIES: usize = 4_000_000;
const MAX_ROWS: usize = 50_000;
/// Multiply-adds that the truncation may spend on one setting. Its late steps change little.
const ITERATION_WORK: usize = 300_000_000;
/// The foot of the paper's range for γ, as a power of two.
const PAPER_FOOT: i32 = -8;
/// The share of answers that rounding may change: half of what brings a warning.
const MAX_FRAGILE: f64 = 0.01;
/// The best rungs, which the runtime then judges.
const FINALISTS: usize = 3;

/// c₁ and c₃ in half decades; a twin axis's c₁ is relative to the size of a class.
type Point = [i32; 2];
const LOWEST: Point = [-6, -14];
const HIGHEST: Point = [16, 8];

/// The best that one γ gave.
struct Rung {
    power: i32,
    unsolved: Unsolved,
    point: Point,
    trial: Trial<Solution>,
}

struct GammaSearch<'a> {
    subset: Subset<'a>,
    iterations: usize,
    rungs: Vec<Rung>,
}

/// The settings that were given, and the best for those that were not.
pub fn choose(plan: &Plan) -> Result<Choice, Error> {
    let Plan { problem, kernel, .. } = *plan;
    let centre = -(plan.scaler.columns.len() as f64).log2().round() as i32;
    let is_gamma_open = plan.params.basis.gamma.is_none() && kernel != Kernel::Linear;
    let start = if kernel == Kernel::Linear { 0 } else { centre };
    if !is_gamma_open && open(plan) == [false; 2] {
        return Ok(choice(plan, start, [0; 2]));
    }

    let mut ladder = GammaSearch::new(plan);
    problem.run.progress.stage("searching", if is_gamma_open { 10 } else { 1 });
    ladder.visit(start, if is_gamma_open { 2 } else { 1 });
    if is_gamma_open {
        // The paper's range is too narrow for few features, so the ladder rises while that pays.
        for power in (centre + 2..=centre + 14).step_by(2) {
            ladder.visit(power, 2);
            if ladder.best().is_none_or(|best| best.power + 4 <= power) {
                break;
            }
        }
        let foot = if kernel == Kernel::Gaussian { PAPER_FOOT.min(centre - 4) } else { centre - 2 };
        (foot - 1..=centre - 2).rev().step_by(2).for_each(|power| ladder.visit(power, 2));
        if let Some(best) = ladder.best().map(|best| best.power) {
            [best, best - 1, best + 1].into_iter().for_each(|power| ladder.visit(power, 1));
        }
    }
    ladder.judge()
}

/// Whether c₁ and c₃ are searched. A single function depends only on their ratio.
fn open(plan: &Plan) -> [bool; 2] {
    let solver = &plan.params.solver;
    [solver.c1.is_none(), solver.c3.is_none() && plan.form.family == Family::Twin]
}

/// Values are rounded as they are printed, so that the printed flags give the same model.
fn choice(plan: &Plan, power: i32, point: Point) -> Choice {
    let (problem, twin) = (plan.problem, plan.form.family == Family::Twin);
    let printed = |value: f64| figure(value).parse().unwrap_or(value);
    let [c1, c3] =
        point.map(|halves| 10f64.powi(halves >> 1) * if halves % 2 == 0 { 1.0 } else { 3.0 });
    let class_size = if twin { problem.run.data.rows() / problem.objective.classes() } else { 1 };
    Choice {
        gamma: plan.params.basis.gamma.unwrap_or(printed(2f64.powi(power))),
        c1: plan.params.solver.c1.unwrap_or(printed(c1 * class_size.max(1) as f64)),
        c3: plan.params.solver.c3.unwrap_or(if twin { printed(c3) } else { 1.0 }),
    }
}

impl<'a> GammaSearch<'a> {
    fn new(plan: &'a Plan<'a>) -> Self {
        let rank = plan.rank.min(MAX_RANK);
        let rows = plan.problem.rows((MAX_ENTRIES / rank).min(MAX_ROWS));
        let mut subset = Subset::new(plan, rows, rank);
        let rows = subset.rows.len();
        // The folds are fitted side by side.
        let affordable = plan.problem.run.memory() / plan.memory(rows, rank);
        subset.folds.truncate((affordable as usize).clamp(1, searching(&subset.folds).len()));
        let pass = rows * rank * plan.output.head.problems() * subset.folds.len();
        let iterations = match plan.form.loss {
            Loss::Truncated => (ITERATION_WORK / pass).clamp(6, 40),
            Loss::Reweighted => 5,
            _ if plan.form.penalty == Penalty::Absolute => 80,
            _ => 40,
        };
        Self { subset, iterations, rungs: Vec::new() }
    }

    fn best(&self) -> Option<&Rung> {
        self.rungs.iter().min_by(|a, b| a.trial.order(&b.trial))
    }

    /// Climbs at one γ, in steps of `stride` half decades.
    fn visit(&mut self, power: i32, stride: i32) {
        let (subset, plan) = (&self.subset, self.subset.plan);
        let nearest = self.rungs.iter().min_by_key(|rung| rung.power.abs_diff(power));
        let seeds = match (nearest, plan.form.family, plan.form.penalty) {
            (Some(rung), ..) => vec![rung.point],
            (None, Family::Single, _) => vec![[0, 0], [4, 0], [8, 0]],
            (None, _, Penalty::Absolute) => vec![[0, 0], [0, -4], [4, 0], [0, 4], [-4, -6]],
            (None, ..) => vec![[0, -4], [0, 0], [0, -8], [4, 0], [4, -4], [-2, -4], [-4, -4]],
        };
        if let Some(basis) = subset.basis(choice(plan, power, [0; 2]).gamma, &())
            && let Some((point, trial)) =
                PenaltySearch::new(subset, &basis, power, self.iterations).climb(&seeds, stride)
        {
            self.rungs.retain(|rung| rung.power != power);
            self.rungs.push(Rung { power, unsolved: basis.unsolved, point, trial });
        }
        plan.problem.run.progress.advance(1);
    }

    fn judge(mut self) -> Result<Choice, Error> {
        let plan = self.subset.plan;
        self.rungs.sort_by(|a, b| a.trial.order(&b.trial));
        self.rungs.truncate(FINALISTS);
        for rung in &mut self.rungs {
            let judge = |(solution, fold): (&Solution, &Fold)| {
                let kernel = plan.encode(&rung.unsolved, &rung.unsolved.machine(solution.clone()));
                let answers = plan.problem.answers(&plan.builder, &kernel, &fold.held_out)?;
                Ok((solution.clone(), answers))
            };
            let fits = rung.trial.fits.par_iter().zip(&self.subset.folds).with_max_len(1);
            let results = fits.map(judge).collect::<Result<_, Error>>()?;
            let handicap = rung.trial.handicap;
            rung.trial = Trial::new(&*plan.problem.objective, MEASURE, results);
            rung.trial.handicap = handicap;
        }
        self.best().map(|best| choice(plan, best.power, best.point)).ok_or(Error::Singular)
    }
}

/// The settings at one γ. They all share its factorisation, and each fold's sums.
struct PenaltySearch<'a> {
    subset: &'a Subset<'a>,
    basis: &'a Basis,
    power: i32,
    iterations: usize,
    /// Each fold's moments, and its held-out rows of P.
    folds: Vec<(Moments<'a>, DMatrix<f64>)>,
    /// The moments of the final fit, if it is small enough to rehearse.
    whole: Option<Moments<'a>>,
    tried: BTreeSet<Point>,
    best: Option<(Point, Trial<Solution>)>,
}

impl<'a> PenaltySearch<'a> {
    fn new(subset: &'a Subset<'a>, basis: &'a Basis, power: i32, iterations: usize) -> Self {
        let mut moments = vec![subset.moments(basis, &subset.folds[0].train)];
        let mut whole = None;
        if subset.folds.len() > 1 {
            let mut all = moments[0].clone();
            subset.complete(&mut all);
            moments.extend(subset.folds[1..].iter().map(|fold| subset.only(&all, &fold.train)));
            let plan = subset.plan;
            let is_final =
                (subset.rows.len(), subset.rank) == (plan.problem.run.data.rows(), plan.rank);
            whole = (is_final && plan.form.family == Family::Twin).then_some(all);
        }
        let block =
            |fold: &Fold| basis.factor.gather(&Vec::from_iter(subset.positions(&fold.held_out)));
        let folds = moments.into_iter().zip(subset.folds.iter().map(block)).collect();
        Self { subset, basis, power, iterations, folds, whole, tried: BTreeSet::new(), best: None }
    }

    /// From the best seed, moves along each coordinate for as long as that pays.
    fn climb(mut self, seeds: &[Point], stride: i32) -> Option<(Point, Trial<Solution>)> {
        seeds.iter().for_each(|&seed| _ = self.improves(seed));
        loop {
            let before = self.best.as_ref()?.0;
            for step in [[0, stride], [0, -stride], [stride, 0], [-stride, 0]] {
                while let Some(([c1, c3], _)) = self.best
                    && self.improves([c1 + step[0], c3 + step[1]])
                {}
            }
            if self.best.as_ref()?.0 == before {
                return self.best;
            }
        }
    }

    /// Tries a point, and keeps it if it is the best so far by more than a trifle.
    fn improves(&mut self, point: Point) -> bool {
        const TRIFLE: f64 = 0.002;
        let plan = self.subset.plan;
        let point = [0, 1].map(|axis| match open(plan)[axis] {
            true => point[axis].clamp(LOWEST[axis], HIGHEST[axis]),
            false => 0,
        });
        if !self.tried.insert(point) {
            return false;
        }
        let bar = self.best.as_ref().map_or(f64::MAX, |(_, best)| best.cost() * (1.0 - TRIFLE));
        let trials = plan.forms().filter_map(|form| self.trial(point, form, bar));
        let best = trials.min_by(Trial::order);
        best.map(|trial| self.best = Some((point, trial))).is_some()
    }

    /// `None` unless the cost is below `bar`.
    fn trial(&self, point: Point, form: Form, bar: f64) -> Option<Trial<Solution>> {
        let (subset, plan) = (self.subset, self.subset.plan);
        let settings = subset.settings(choice(plan, self.power, point), self.iterations);
        let (objective, changed) = (&*plan.problem.objective, AtomicUsize::new(0));
        let answers = |solution: &Solution, index: usize| {
            let (rows, block) = (&subset.folds[index].held_out, &self.folds[index].1);
            forecast::answers(plan, self.basis, solution, rows, block)
        };
        let fit = |index: usize| {
            let solution = subset.solve(self.basis, &self.folds[index].0, form, &settings)?;
            let (answers, count) = answers(&solution, index);
            changed.fetch_add(count, Ordering::Relaxed);
            Some((solution, answers))
        };
        let results = (0..self.folds.len()).into_par_iter().with_max_len(1).map(fit);
        let mut trial = Trial::new(objective, MEASURE, results.collect::<Option<_>>()?);
        // An answer that hangs on rounding counts as an error, and as ten once they are common.
        let fragile = changed.into_inner() as f64 / trial.scores.answers.len() as f64;
        // A fit that was cut short says little about the final one, which would be dense and slow.
        let is_cut_short = trial.fits.iter().any(|solution| solution.is_cut_short);
        trial.handicap = fragile + 9.0 * (fragile - MAX_FRAGILE).max(0.0) + f64::from(is_cut_short);
        // Where two classes have nearly the same mean, a twin axis can turn on a few rows, so the
        // final fit may be unlike every fold's. It then does worse even on rows that it has seen.
        if let Some(whole) = self.whole.as_ref().filter(|_| trial.cost() < bar) {
            let solution = subset.solve(self.basis, whole, form, &settings)?;
            let seen = (0..self.folds.len()).flat_map(|index| answers(&solution, index).0);
            let errors = objective.judge(seen.collect()).errors;
            trial.handicap += (errors.mean() - trial.scores.errors.mean()).max(0.0);
        }
        plan.problem.selection_bias.record(plan.problem.run.data, 0, &trial);
        (trial.cost() < bar).then_some(trial)
    }
}
