//! The first machine of a fit: a metric, pivots, and the twin solution on them.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand::seq::index::sample;

use super::recipe::Recipe;
use super::space::Space;
use crate::encode::Grid;
use crate::error::Error;
use crate::fit::Kernel;
use crate::fit::basis::{greedy, guided};
use crate::fit::machine::{Machine, Metric};
use crate::fit::scale::Scaler;
use crate::fit::solve::TwinSettings;
use crate::math::random::Random;
use crate::math::{View, product};

/// See [`Grid::factor`].
const NUGGET: f64 = 0.1;
const TRUNCATION_ITERATIONS: usize = 15;
/// The rows that the first solution sees. Refinement sees them all, so what it starts from need not.
const ROWS: usize = 4000;
const ROWS_BEFORE_REFINEMENT: usize = 1500;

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
    let rows = problem
        .thin(rows, if recipe.refined { (3 * rank).max(ROWS_BEFORE_REFINEMENT) } else { ROWS });
    let scaled = scaler.points(problem.data, &rows);
    let output = problem.job.output(&rows);
    let targets = problem.job.guide(&rows, output);

    let metric = match recipe.projection {
        Some(dims) => {
            let broad = directions(&scaled, &targets, dims, random);
            Metric::Projection(match space.taught {
                Some(taught) => taught.projection(problem.data, scaler, broad),
                None => broad,
            })
        }
        None => Metric::Diagonal(DVector::repeat(scaled.nrows(), 1.0)),
    };
    let points = metric.apply(scaled.clone());
    let gamma = space
        .settings
        .basis
        .gamma
        .unwrap_or_else(|| recipe.narrowness / spacing(&points, rank, random));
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
        output_scale: output.scale,
        ..Machine::new(metric, Kernel::Gaussian, points.select_columns(&pivots), gamma, output.head)
    };

    let grid = (space.is_integer() && !recipe.refined)
        .then(|| Grid::snap(scaler, &mut machine, scaled.clone()));
    let (factor, lower) =
        Grid::factor(grid.as_ref(), &machine, NUGGET, scaled).ok_or(Error::Singular)?;

    let solver = &space.settings.solver;
    let penalty = solver.c3.unwrap_or(recipe.penalty * rows.len() as f64);
    let settings = TwinSettings {
        loss_weights: [solver.c1, solver.c2.or(solver.c1)],
        penalties: [penalty, solver.c4.unwrap_or(penalty)],
        tau: recipe.tau,
        tolerance: solver.tolerance(),
        max_iterations: TRUNCATION_ITERATIONS,
    };
    let solution = problem.job.solve(&factor, &rows, output, &settings, recipe.robust);
    let machine = machine.solved(&lower, solution.ok_or(Error::Singular)?);
    let machine = match (recipe.folded, recipe.refined) {
        (true, _) => machine.folded(),
        (false, true) => machine.parted(),
        (false, false) => machine,
    };
    Ok(Start { machine, grid, gamma })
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
