//! The search. γ walks a ladder, with one factorisation a rung; on each rung c₁ and c₃ climb from
//! where the last rung left them. Large problems are searched on fewer rows and a smaller basis.

use std::collections::BTreeSet;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::estimate;
use super::plan::{Choice, Plan};
use super::sample::{Basis, Blank, Sample};
use crate::search::fit::figure;
use crate::search::verdict::Verdict;
use crate::solve::{Loss, Moments, Objective, Penalty, Solution};
use crate::{Error, Kernel};

/// The most basis vectors, and entries of P, that settings are compared on.
const MAX_RANK: usize = 400;
const MAX_ENTRIES: usize = 4_000_000;
const MAX_ROWS: usize = 50_000;
/// Multiply-adds that the truncation may spend on one setting. Its late steps change little.
const ITERATION_WORK: usize = 300_000_000;
/// The foot of the paper's range for γ, as a power of two.
const PAPER_FOOT: i32 = -8;
/// The best rungs, which the runtime then judges.
const FINALISTS: usize = 3;

/// c₁ and c₃ in half decades; a twin axis's c₁ is relative to the size of a class.
type Point = [i32; 2];
const BOUNDS: [(i32, i32); 2] = [(-6, 16), (-14, 8)];

/// The best that one γ gave.
struct Rung {
    power: i32,
    point: Point,
    cost: f64,
    blank: Blank,
    /// One for each fold.
    solutions: Vec<Solution>,
}

struct Ladder<'a> {
    sample: Sample<'a>,
    iterations: usize,
    rungs: Vec<Rung>,
}

/// The settings that were given, and the best for those that were not.
pub fn choose(plan: &Plan) -> Result<Choice, Error> {
    let problem = plan.problem;
    let kernel = problem.params.kernel;
    let centre = -(plan.scaler.columns.len() as f64).log2().round() as i32;
    let is_gamma_open = problem.params.gamma.is_none() && kernel != Kernel::Linear;
    let start = if kernel == Kernel::Linear { 0 } else { centre };
    if !is_gamma_open && open(plan) == [false; 2] {
        return Ok(choice(plan, start, [0; 2]));
    }

    let mut ladder = Ladder::new(plan);
    problem.progress.stage("searching", if is_gamma_open { 10 } else { 1 });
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
    let params = plan.problem.params;
    [params.c1.is_none(), params.c3.is_none() && plan.form.objective == Objective::Twin]
}

/// Values are rounded as they are printed, so that the printed flags give the same model.
fn choice(plan: &Plan, power: i32, point: Point) -> Choice {
    let (problem, twin) = (plan.problem, plan.form.objective == Objective::Twin);
    let printed = |value: f64| figure(value).parse().unwrap_or(value);
    let [c1, c3] =
        point.map(|halves| 10f64.powi(halves >> 1) * if halves % 2 == 0 { 1.0 } else { 3.0 });
    let class_size = if twin { problem.data.rows() / problem.classes() } else { 1 };
    Choice {
        gamma: problem.params.gamma.unwrap_or(printed(2f64.powi(power))),
        c1: problem.params.c1.unwrap_or(printed(c1 * class_size.max(1) as f64)),
        c3: problem.params.c3.unwrap_or(if twin { printed(c3) } else { 1.0 }),
    }
}

/// Errors are what counts, but few rows tell them apart; the log loss is about three times as large.
fn cost(verdict: &Verdict) -> f64 {
    verdict.errors.mean() + verdict.losses.mean() / 3.0
}

impl<'a> Ladder<'a> {
    fn new(plan: &'a Plan<'a>) -> Self {
        let rank = plan.rank.min(MAX_RANK);
        let rows = plan.problem.rows((MAX_ENTRIES / rank).min(MAX_ROWS));
        let mut sample = Sample::new(plan, rows, rank);
        let rows = sample.rows.len();
        // The folds are fitted side by side.
        let affordable = plan.problem.params.memory() / plan.memory(rows, rank);
        sample.folds.truncate((affordable as usize).max(1));
        let pass = rows * rank * plan.head.problems() * sample.folds.len();
        let iterations = match plan.form.loss {
            Loss::Truncated => (ITERATION_WORK / pass).clamp(6, 40),
            Loss::Reweighted => 5,
            _ => 40,
        };
        Self { sample, iterations, rungs: Vec::new() }
    }

    fn best(&self) -> Option<&Rung> {
        self.rungs.iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// Climbs at one γ, in steps of `stride` half decades.
    fn visit(&mut self, power: i32, stride: i32) {
        let (sample, plan) = (&self.sample, self.sample.plan);
        let nearest = self.rungs.iter().min_by_key(|rung| rung.power.abs_diff(power));
        let seeds = match (nearest, plan.form.objective, plan.form.penalty) {
            (Some(rung), ..) => vec![rung.point],
            (None, Objective::Single, _) => vec![[0, 0], [4, 0], [8, 0]],
            (None, _, Penalty::Absolute) => vec![[0, 0], [0, -4], [4, 0]],
            (None, ..) => vec![[0, -4], [0, 0], [0, -8], [4, 0], [4, -4], [-2, -4]],
        };
        if let Some(basis) = sample.basis(choice(plan, power, [0; 2]).gamma, &())
            && let Some((point, cost, solutions)) =
                Slope::new(sample, &basis, power, self.iterations).climb(&seeds, stride)
        {
            self.rungs.retain(|rung| rung.power != power);
            self.rungs.push(Rung { power, point, cost, blank: basis.blank, solutions });
        }
        plan.problem.progress.advance(1);
    }

    fn judge(mut self) -> Result<Choice, Error> {
        let plan = self.sample.plan;
        self.rungs.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        self.rungs.truncate(FINALISTS);
        for rung in &mut self.rungs {
            let mut answers = Vec::new();
            for (solution, fold) in rung.solutions.drain(..).zip(&self.sample.folds) {
                let machine = rung.blank.machine(solution);
                answers.extend(plan.answers(&rung.blank, &machine, &fold.held_out)?);
            }
            rung.cost = cost(&Verdict::new(plan.problem, answers));
        }
        self.best().map(|best| choice(plan, best.power, best.point)).ok_or(Error::Singular)
    }
}

/// The settings at one γ. They all share its factorisation, and each fold's sums.
struct Slope<'a> {
    sample: &'a Sample<'a>,
    basis: &'a Basis,
    power: i32,
    iterations: usize,
    /// Each fold's moments, and its held-out rows of P.
    folds: Vec<(Moments<'a>, DMatrix<f64>)>,
    tried: BTreeSet<Point>,
    best: Option<(Point, f64, Vec<Solution>)>,
}

impl<'a> Slope<'a> {
    fn new(sample: &'a Sample<'a>, basis: &'a Basis, power: i32, iterations: usize) -> Self {
        let mut moments = vec![sample.moments(basis, &sample.folds[0].train)];
        if sample.folds.len() > 1 {
            let mut all = moments[0].clone();
            sample.complete(&mut all);
            moments.extend(sample.folds[1..].iter().map(|fold| sample.only(&all, &fold.train)));
        }
        let blocks = sample
            .folds
            .iter()
            .map(|fold| basis.factor.gather(&sample.positions(&fold.held_out).collect::<Vec<_>>()));
        let folds = moments.into_iter().zip(blocks).collect();
        Self { sample, basis, power, iterations, folds, tried: BTreeSet::new(), best: None }
    }

    /// From the best seed, moves along each coordinate for as long as that pays.
    fn climb(mut self, seeds: &[Point], stride: i32) -> Option<(Point, f64, Vec<Solution>)> {
        seeds.iter().for_each(|&seed| _ = self.improves(seed));
        loop {
            let before = self.best.as_ref()?.0;
            for step in [[0, stride], [0, -stride], [stride, 0], [-stride, 0]] {
                while let Some(&([c1, c3], ..)) = self.best.as_ref()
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
        let (sample, plan) = (self.sample, self.sample.plan);
        let point = [0, 1].map(|axis| match open(plan)[axis] {
            true => point[axis].clamp(BOUNDS[axis].0, BOUNDS[axis].1),
            false => 0,
        });
        if !self.tried.insert(point) {
            return false;
        }
        let settings = sample.settings(choice(plan, self.power, point), self.iterations);
        let fits = self.folds.par_iter().zip(&sample.folds).map(|((moments, block), fold)| {
            let solution = sample.solve(self.basis, moments, &settings)?;
            Some((estimate::answers(plan, self.basis, &solution, &fold.held_out, block), solution))
        });
        let Some((answers, solutions)) = fits.collect::<Option<(Vec<_>, Vec<_>)>>() else {
            return false;
        };
        let cost = cost(&Verdict::new(plan.problem, answers.into_iter().flatten().collect()));
        let improves = cost < self.best.as_ref().map_or(f64::MAX, |best| best.1 * (1.0 - TRIFLE));
        if improves {
            self.best = Some((point, cost, solutions));
        }
        improves
    }
}
