//! The first machine of a fit: a metric, pivots, and the twin solution on them.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand::seq::index::sample;
use tinytwin_runtime::format::Head;

use super::recipe::Recipe;
use super::space::Space;
use crate::Error;
use crate::data::Target;
use crate::encode::Grid;
use crate::fit::Kernel;
use crate::fit::basis::{Factor, greedy, guided};
use crate::fit::machine::{Machine, Metric};
use crate::fit::scale::Scaler;
use crate::fit::solve::{Moments, TwinSettings, ridge, trimmed_twin, twin};
use crate::math::random::Random;
use crate::math::statistics::{quantile, robust_deviation};
use crate::math::{View, product};
use crate::search::Problem;

/// See [`Factor::on`].
const NUGGET: f64 = 0.1;
const TRUNCATION_ITERATIONS: usize = 15;
/// A regression's first fit sees no target further out than this many robust deviations.
const TARGET_CLIP: f64 = 3.0;

/// An unrefined machine, and for an integer model the grid that its basis already lies on.
pub struct Start {
    pub machine: Machine,
    pub grid: Option<Grid>,
    /// The γ that all basis vectors began with.
    pub gamma: f64,
}

pub fn start(
    space: &Space,
    recipe: &Recipe,
    scaler: &Scaler,
    rank: usize,
    rows: &[usize],
    random: &mut Random,
) -> Result<Start, Error> {
    let problem = space.problem;
    // Refinement sees every row, so what it starts from need not.
    let rows = problem.thin(rows, if recipe.refined { (3 * rank).max(1500) } else { 4000 });
    let scaled = scaler.points(problem.data, &rows);
    let (head, output_scale) = head(problem, &rows);
    let targets = targets(problem, &rows, head, output_scale);

    let metric = match recipe.projection {
        Some(dims) => Metric::Projection(directions(&scaled, &targets, dims, random)),
        None => Metric::Diagonal(DVector::repeat(scaled.nrows(), 1.0)),
    };
    let points = metric.apply(scaled.clone());
    let gamma =
        problem.params.gamma.unwrap_or_else(|| recipe.narrowness / spacing(&points, rank, random));
    let mut pivots = if recipe.guided {
        guided(&points, gamma, rank, &targets, random)
    } else {
        greedy(&points, Kernel::Gaussian, gamma, rank, &())
    }
    .pivots;
    if recipe.refined && pivots.len() < rank {
        // These add nothing at this γ, but they will once they can move and narrow.
        let spare = sample(random, rows.len(), rank.min(rows.len()))
            .into_iter()
            .filter(|row| !pivots.contains(row));
        pivots.extend(spare.take(rank - pivots.len()).collect::<Vec<_>>());
    }
    let mut machine = Machine {
        output_scale,
        ..Machine::new(metric, Kernel::Gaussian, points.select_columns(&pivots), gamma, head)
    };

    let grid = (space.is_integer() && !recipe.refined)
        .then(|| Grid::new(scaler, &machine, scaled.clone()));
    if let Some(grid) = grid {
        grid.round_metric(scaler, &mut machine.metric);
        grid.round_basis(&mut machine);
    }
    let limit = grid.map_or(f64::INFINITY, |grid| grid.limit());
    let points = machine.metric.apply(scaled).map(|z| z.clamp(-limit, limit));
    let (factor, lower) =
        Factor::on(&machine.basis, &machine.gammas, NUGGET, &points).ok_or(Error::Singular)?;

    let params = problem.params;
    let penalty = params.c3.unwrap_or(recipe.penalty * rows.len() as f64);
    let solution = match &problem.data.target {
        Target::Classes { labels, .. } => {
            let labels: Vec<u16> = rows.iter().map(|&row| labels[row]).collect();
            let moments = Moments::new(&factor, &labels, problem.classes());
            let settings = TwinSettings {
                loss_weights: [params.c1, params.c2.or(params.c1)],
                penalties: [penalty, params.c4.unwrap_or(penalty)],
                tau: recipe.tau,
                tolerance: params.tolerance.unwrap_or(1e-2),
                max_iterations: TRUNCATION_ITERATIONS,
            };
            if recipe.robust {
                trimmed_twin(&moments, &settings)
            } else {
                twin(&moments, &settings)
            }
        }
        Target::Values(_) => ridge(&factor, targets.as_slice(), penalty),
    };
    let machine = machine.solved(&lower, solution.ok_or(Error::Singular)?);
    Ok(Start { machine: if recipe.folded { machine.folded() } else { machine }, grid, gamma })
}

/// The solver's head and what its outputs are worth. A regression's are the median target and the spread.
pub fn head(problem: &Problem, rows: &[usize]) -> (Head, f64) {
    let Target::Values(values) = &problem.data.target else {
        return (Head::Twin { classes: problem.classes() as u32 }, 1.0);
    };
    let mut values: Vec<f64> = rows.iter().map(|&row| values[row].into()).collect();
    let offset = quantile(&mut values, 0.5) as f32;
    let errors = || values.iter().map(|value| value - f64::from(offset));
    // A target that is mostly one value has no robust deviation.
    let mean = errors().map(f64::abs).sum::<f64>() / values.len() as f64;
    let spread = Some(robust_deviation(errors())).filter(|&spread| spread > 0.0).unwrap_or(mean);
    (Head::Regression { offset }, spread.max(1e-30))
}

/// What pivots and directions should explain, a row for each row: class indicators, or the scaled value.
pub fn targets(problem: &Problem, rows: &[usize], head: Head, output_scale: f64) -> DMatrix<f64> {
    match (&problem.data.target, head) {
        (Target::Values(values), Head::Regression { offset }) => {
            let scaled = |row: usize| (f64::from(values[row]) - f64::from(offset)) / output_scale;
            DMatrix::from_fn(rows.len(), 1, |index, _| {
                scaled(rows[index]).clamp(-TARGET_CLIP, TARGET_CLIP)
            })
        }
        (Target::Classes { labels, .. }, _) => {
            DMatrix::from_fn(rows.len(), problem.classes(), |index, class| {
                if usize::from(labels[rows[index]]) == class {
                    problem.class_weights[class].sqrt()
                } else {
                    0.0
                }
            })
        }
        (Target::Values(_), _) => unreachable!("a regression has a regression head"),
    }
}

/// Orthonormal rows along which the points vary most, the variation that goes with the targets
/// counting several times over. Found by subspace iteration, which never forms the covariance.
fn directions(
    points: &DMatrix<f64>,
    targets: &DMatrix<f64>,
    dims: usize,
    random: &mut Random,
) -> DMatrix<f64> {
    const ITERATIONS: usize = 4;
    const EMPHASIS: f64 = 3.0;
    let (mut centred, mean) = (points.clone(), points.column_mean());
    centred.column_iter_mut().for_each(|mut point| point -= &mean);
    let mut between = product(View::of(&centred), View::of(targets));
    between
        .column_iter_mut()
        .zip(targets.column_iter())
        .for_each(|(mut sum, target)| sum /= target.norm().max(1e-30));
    let mut basis = DMatrix::from_fn(points.nrows(), dims, |_, _| random.random_range(-1.0..1.0));
    for _ in 0..ITERATIONS {
        let times_gram = |matrix| {
            product(View::of(matrix), View::of(&product(View::of(matrix).t(), View::of(&basis))))
        };
        basis = (times_gram(&centred) + times_gram(&between) * EMPHASIS + &basis * 1e-6).qr().q();
    }
    basis.transpose()
}

/// The mean squared distance from a point to the nearest of `rank` others.
pub fn spacing(points: &DMatrix<f64>, rank: usize, random: &mut Random) -> f64 {
    const PROBES: usize = 200;
    let count = points.ncols();
    let rank = rank.min(count / 2).max(1);
    let drawn = sample(random, count, (rank + PROBES).min(count)).into_vec();
    let (centres, probes) = drawn.split_at(rank);
    let point = |index: usize| &points.as_slice()[index * points.nrows()..][..points.nrows()];
    let distance =
        |a, b| point(a).iter().zip(point(b)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
    let nearest = probes.iter().map(|&probe| {
        centres.iter().map(|&centre| distance(probe, centre)).fold(f64::MAX, f64::min)
    });
    // Repeated rows would make it zero.
    (nearest.sum::<f64>() / probes.len().max(1) as f64)
        .max(0.01 * points.column_variance().sum())
        .max(1e-6)
}
