//! The paper's algorithm, with the settings that are left open found by cross-validation.

use nalgebra::DMatrix;
use rayon::prelude::*;
use tinytwin_runtime::format::{Head, MAX_RANK};

use super::fit::figure;
use super::problem::Finalist;
use super::split::Fold;
use super::verdict::{Verdict, answers};
use super::{Fit, Problem};
use crate::basis::{Factor, greedy};
use crate::data::Target;
use crate::encode::{self, Annex, Calibration, Draft, Outline};
use crate::machine::{Machine, Metric};
use crate::scale::Scaler;
use crate::solve::{Moments, TwinSettings, twin};
use crate::{Error, Kernel};

const MAX_ITERATIONS: usize = 1000;
/// While settings are being compared, the truncation stops here: later steps change little.
const SEARCH_ITERATIONS: usize = 60;
/// Multiply-adds that the truncated fits at one γ may take, for each of their iterations.
const TRUNCATION_WORK: usize = 30_000_000;
const MAX_HELD_OUT: usize = 4000;

struct Search<'a> {
    problem: &'a Problem<'a>,
    labels: &'a [u16],
    scaler: Scaler,
    points: DMatrix<f64>,
    annex: Annex,
    folds: Vec<Fold>,
    head: Head,
}

/// The best settings at one γ.
struct Candidate {
    gamma: f64,
    factor: Factor,
    settings: TwinSettings,
    verdict: Verdict,
}

pub fn fit(problem: &Problem) -> Result<Fit, Error> {
    let Target::Classes { labels, .. } = &problem.data.target else {
        return Err(Error::Setting { name: "--preset paper", problem: "only classifies".into() });
    };
    let rows = problem.rows(usize::MAX);
    let scaler = Scaler::to_unit_interval(&problem.profiles);
    let (annex, head) =
        (problem.annex(problem.params.budget), Head::Twin { classes: problem.classes() as u32 });
    let rank = rank(problem, &scaler, &annex, head)?;
    let gammas = gammas(problem, scaler.columns.len());
    let factors = gammas.len().min(2);
    problem.params.afford(
        8 * (rows.len() * (factors * rank + scaler.columns.len())
            + 6 * problem.classes() * rank * rank) as u64,
    )?;

    let mut folds = problem.folds(&rows, usize::MAX);
    folds.iter_mut().for_each(|fold| fold.held_out = problem.thin(&fold.held_out, MAX_HELD_OUT));
    let search = Search {
        problem,
        labels,
        points: scaler.points(problem.data, &rows),
        scaler,
        annex,
        folds,
        head,
    };
    problem.progress.stage("fitting", (gammas.len() * 2 * rank) as u64);
    let mut best: Option<(Candidate, Machine)> = None;
    for gamma in gammas {
        let factor = greedy(&search.points, problem.params.kernel, gamma, rank, problem.progress);
        let moments = Moments::new(&factor, labels, problem.classes());
        if let Some((settings, verdict)) = search.best_settings(&moments, gamma)?
            && best.as_ref().is_none_or(|(best, _)| order(&verdict, &best.verdict).is_lt())
            && let Some(machine) = search.solve(&moments, gamma, &settings)
        {
            best = Some((Candidate { gamma, factor, settings, verdict }, machine));
        }
        problem.progress.advance(rank as u64);
    }
    let (best, machine) = best.ok_or(Error::Singular)?;
    let finalist = Finalist {
        scaler: &search.scaler,
        machine: &machine,
        draft: &search.encode(&machine),
        annex: &search.annex,
        verdict: &best.verdict,
    };
    problem.finish(finalist, &search.folds, choices(&best))
}

/// The rank asked for, else the paper's 5% of the rows within reason; in either case within the budget.
fn rank(problem: &Problem, scaler: &Scaler, annex: &Annex, head: Head) -> Result<usize, Error> {
    let rows = problem.data.rows();
    let wanted = problem
        .params
        .rank
        .unwrap_or((rows / 20).clamp(16.max(2 * problem.classes()), 2000))
        .min(rows)
        .min(MAX_RANK);
    let Some(budget) = problem.params.budget else { return Ok(wanted) };
    let size = |rank, annex: &Annex| {
        encode::float_size(scaler, Outline { projection: None, rank, head }, annex)
    };
    let least = if problem.params.rank.is_some() { wanted } else { 2 };
    let ranks: Vec<usize> = (least..=wanted).collect();
    match ranks.partition_point(|&rank| size(rank, annex) <= budget) {
        0 => Err(super::refusal(budget, |budget| size(least, &problem.annex(Some(budget))))),
        fitting => Ok(ranks[fitting - 1]),
    }
}

/// The paper's 2⁻⁸ to 2⁻⁴ is too narrow for few features, so the grid follows their number.
fn gammas(problem: &Problem, features: usize) -> Vec<f64> {
    let centre = -(features as f64).log2().round();
    let powers: &[f64] = match problem.params.kernel {
        Kernel::Gaussian => &[-3.0, -1.0, 0.0, 1.0, 2.0, 3.0, 5.0],
        Kernel::Polynomial { .. } => &[-2.0, 0.0, 2.0],
        Kernel::Linear => &[-centre],
    };
    problem.params.gamma.map_or_else(
        || powers.iter().map(|power| (centre + power).exp2()).collect(),
        |gamma| vec![gamma],
    )
}

/// Fewer errors first, and on a tie the lower loss.
fn order(a: &Verdict, b: &Verdict) -> std::cmp::Ordering {
    a.errors.mean().total_cmp(&b.errors.mean()).then(a.losses.mean().total_cmp(&b.losses.mean()))
}

fn choices(best: &Candidate) -> Vec<(&'static str, String)> {
    let TwinSettings { loss_weights: [c1, c2], penalties: [c3, c4], tau, .. } = best.settings;
    let settings = [
        ("--gamma", Some(best.gamma)),
        ("--c1", c1),
        ("--c2", c2),
        ("--c3", Some(c3)),
        ("--c4", Some(c4)),
        ("--tau", Some(tau)),
    ];
    let figures = settings.into_iter().filter_map(|(flag, value)| Some((flag, figure(value?))));
    [("--preset", "paper".into()), ("--rank", best.factor.rank().to_string())]
        .into_iter()
        .chain(figures)
        .collect()
}

impl Search<'_> {
    /// Own-class scatter is a sum and the other class's loss a mean, so c₁ is sought around the size of a class.
    fn grid(&self) -> Vec<TwinSettings> {
        let params = self.problem.params;
        let class_size = (self.labels.len() / self.problem.classes()) as f64;
        let c1s = params.c1.map_or_else(
            || [0.1, 1.0, 10.0, 100.0].map(|factor| factor * class_size).to_vec(),
            |c1| vec![c1],
        );
        let c3s = params.c3.map_or(vec![1e-4, 1e-2, 1.0], |c3| vec![c3]);
        let settings = |c1: f64, c3: f64| TwinSettings {
            loss_weights: [Some(c1), Some(params.c2.unwrap_or(c1))],
            penalties: [c3, params.c4.unwrap_or(c3)],
            tau: params.tau.unwrap_or(1.0),
            tolerance: params.tolerance.unwrap_or(1e-2),
            max_iterations: MAX_ITERATIONS,
        };
        c1s.iter().flat_map(|&c1| c3s.iter().map(move |&c3| settings(c1, c3))).collect()
    }

    /// Every fold and every setting share one factorisation. Where truncating them all would take
    /// long, the plain squared loss picks which to truncate.
    fn best_settings(
        &self,
        moments: &Moments,
        gamma: f64,
    ) -> Result<Option<(TwinSettings, Verdict)>, Error> {
        let mut grid = self.grid();
        let work =
            moments.factor.rows() * moments.factor.rank() * self.head.problems() * self.folds.len();
        let affordable = (TRUNCATION_WORK / work).max(1);
        if grid.len() > affordable {
            grid = self
                .ranked(moments, gamma, &grid, 1)?
                .into_iter()
                .take(affordable)
                .map(|(settings, _)| settings)
                .collect();
        }
        Ok(self.ranked(moments, gamma, &grid, SEARCH_ITERATIONS)?.into_iter().next())
    }

    /// The settings that can be solved, best first.
    fn ranked(
        &self,
        moments: &Moments,
        gamma: f64,
        grid: &[TwinSettings],
        max_iterations: usize,
    ) -> Result<Vec<(TwinSettings, Verdict)>, Error> {
        let mut collected = vec![Some(Vec::new()); grid.len()];
        for fold in &self.folds {
            let moments =
                moments.without(if fold.train == fold.held_out { &[] } else { &fold.held_out });
            for (settings, collected) in grid.iter().zip(&mut collected) {
                match (
                    self.solve(&moments, gamma, &TwinSettings { max_iterations, ..*settings }),
                    &mut *collected,
                ) {
                    (Some(machine), Some(collected)) => {
                        let model =
                            self.encode(&machine).finish(&self.annex, &Calibration::OPEN)?;
                        collected.extend(answers(&model, self.problem.data, &fold.held_out)?);
                    }
                    _ => *collected = None,
                }
            }
        }
        let judge = |(settings, answers): (&TwinSettings, Option<_>)| {
            Some((*settings, Verdict::new(self.problem, answers?)))
        };
        let mut ranked: Vec<_> = grid.par_iter().zip(collected).filter_map(judge).collect();
        ranked.sort_by(|a, b| order(&a.1, &b.1));
        Ok(ranked)
    }

    fn solve(&self, moments: &Moments, gamma: f64, settings: &TwinSettings) -> Option<Machine> {
        let basis = self.points.select_columns(&moments.factor.pivots);
        let machine =
            Machine::new(Metric::Identity, self.problem.params.kernel, basis, gamma, self.head);
        Some(machine.solved(&moments.factor.on_basis(), twin(moments, settings)?))
    }

    fn encode(&self, machine: &Machine) -> Draft {
        // Greedy pivots are the extreme points, so the outputs there show their range.
        let extremes = machine.basis.columns(0, machine.basis.ncols().min(64)).into_owned();
        encode::float(&self.scaler, machine, machine.outputs(extremes).amax())
    }
}
