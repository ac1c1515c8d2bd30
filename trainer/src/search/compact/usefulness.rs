//! Ordering features by what they are worth, for budgets that cannot pay for them all.

use super::Settings;
use super::fitted::examples;
use super::recipe::Recipe;
use super::space::Space;
use super::start::start;
use crate::error::Error;
use crate::fit::machine::Metric;
use crate::fit::refine::{Descent, Free, Objective, Phase};
use crate::fit::scale::Scaler;
use crate::math::{View, product};
use crate::search::Problem;
use crate::search::problem::Purpose;
use crate::settings::Scale;

/// The probe is a model of this many features, dimensions and basis vectors.
const PROBE: (usize, usize, usize) = (512, 12, 48);

const PROBE_ROWS: usize = 20_000;
/// Keeps the probe from leaning on a feature's fine digits.
const PROBE_JITTER: f64 = 0.3;
/// Rows enough to tell a correlation of 0.05 from none.
const SCREENING_ROWS: usize = 2000;

/// Positions among the problem's profiles, the most useful feature first. Features are screened by
/// their correlation with the targets, and the best are then ordered by their weight in a probe
/// model with a sparse projection, which sees redundancy and interaction too.
pub fn order(
    problem: &Problem,
    settings: &Settings,
    rows: &[usize],
    steps: usize,
) -> Result<Vec<usize>, Error> {
    let mut order = by_correlation(problem, &problem.thin(rows, SCREENING_ROWS));
    let space = Space::new(problem, settings, &order, usize::MAX);
    let features = order.len().min(PROBE.0);
    let recipe = Recipe {
        projection: Some(PROBE.1.min(features)),
        ..Recipe::first(features, &*problem.job)
    };
    let recipe = Recipe { folded: problem.classes() > 2, ..recipe };
    let (scaler, rows) = (space.scaler(&recipe), problem.thin(rows, PROBE_ROWS));
    let mut random = problem.random(Purpose::Probe);
    let mut machine =
        start(&space, &recipe, &scaler, PROBE.2.min(rows.len()), &rows, &mut random)?.machine;
    let objective =
        Objective { robust: true, decay: 1.0, jitter: PROBE_JITTER, drift: 0.0, sparse: true };
    let phase = Phase { steps, pace: 1.0, free: Free::Everything, limit: f64::INFINITY };
    Descent::new(examples(problem, &scaler, &rows, &machine), objective, random)
        .run(&mut machine, phase);

    let mut weights = vec![0.0; problem.data.features];
    if let Metric::Projection(matrix) = &machine.metric {
        scaler
            .columns
            .iter()
            .zip(matrix.column_iter())
            .for_each(|(column, row)| weights[column.input] = row.norm());
    }
    let weight = |position: usize| weights[problem.profiles[position].input];
    order[..features].sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    Ok(order)
}

fn by_correlation(problem: &Problem, rows: &[usize]) -> Vec<usize> {
    let mut points =
        Scaler::saturating(&problem.profiles, Scale::Standard).points(problem.data, rows);
    let mean = points.column_mean();
    points.column_iter_mut().for_each(|mut point| point -= &mean);
    let mut targets = problem.job.guide(rows, problem.job.output(rows));
    targets.column_iter_mut().for_each(|mut target| target /= target.norm().max(1e-30));
    let explained =
        product(View::of(&points), View::of(&targets)).map(|sum| sum * sum).column_sum();
    let mut order: Vec<usize> = (0..problem.profiles.len()).collect();
    order.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
    order
}
