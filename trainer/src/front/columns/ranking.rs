//! Ordering features by what they are worth, for budgets that cannot pay for them all.

use crate::error::Error;
use crate::fit::machine::Metric;
use crate::fit::refine::{Descent, Regularisation};
use crate::fit::scale::Scaler;
use crate::math::{View, product};
use crate::search::compact::{
    FeatureRanking, Hyperparameters, SearchSpace, Start, examples, full_descent, start,
};
use crate::search::{Problem, Purpose};
use crate::settings::Scale;

/// The probe is a model of this many features, dimensions and basis vectors.
const PROBE_FEATURES: usize = 512;
const PROBE_DIMS: usize = 12;
const PROBE_RANK: usize = 48;
const PROBE_ROWS: usize = 20_000;
/// Keeps the probe from leaning on a feature's fine digits.
const PROBE_JITTER: f64 = 0.3;
/// Rows enough to tell a correlation of 0.05 from none.
const SCREENING_ROWS: usize = 2000;

/// Features are screened by their correlation with the targets. The best are then ordered by their
/// weight in a probe model with a sparse projection, which sees redundancy and interaction too.
pub fn by_usefulness(
    problem: &Problem,
    rows: &[usize],
    steps: usize,
) -> Result<FeatureRanking, Error> {
    let order = by_correlation(problem, &problem.run.thin(rows, SCREENING_ROWS));
    let mut ranking = FeatureRanking { order, teacher: None };
    let space = SearchSpace::new(problem, usize::MAX, &ranking);
    let features = ranking.order.len().min(PROBE_FEATURES);
    let hyper = Hyperparameters {
        projection: Some(PROBE_DIMS.min(features)),
        folded: problem.objective.classes() > 2,
        ..Hyperparameters::first(features, &*problem.objective)
    };
    let rows = problem.run.thin(rows, PROBE_ROWS);
    let mut random = problem.run.random(Purpose::Probe);
    let Start { scaler, mut machine, .. } =
        start(&space, &hyper, PROBE_RANK.min(rows.len()), &rows, &mut random)?;
    let regularisation =
        Regularisation { robust: true, decay: 1.0, jitter: PROBE_JITTER, drift: 0.0, sparse: true };
    Descent::new(examples(problem, &scaler, &rows, &machine), regularisation, random)
        .run(&mut machine, full_descent(steps, 1.0));

    let mut weights = vec![0.0; problem.run.data.features];
    if let Metric::Projection(matrix) = &machine.metric {
        for (column, row) in scaler.columns.iter().zip(matrix.column_iter()) {
            weights[column.input] = row.norm();
        }
    }
    let weight = |position: usize| weights[problem.profiles[position].input];
    ranking.order[..features].sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    Ok(ranking)
}

fn by_correlation(problem: &Problem, rows: &[usize]) -> Vec<usize> {
    let mut points =
        Scaler::saturating(&problem.profiles, Scale::Standard).points(problem.run.data, rows);
    let mean = points.column_mean();
    points.column_iter_mut().for_each(|mut point| point -= &mean);
    let mut targets = problem.objective.guide(rows);
    targets.column_iter_mut().for_each(|mut target| target /= target.norm().max(1e-30));
    let explained =
        product(View::of(&points), View::of(&targets)).map(|sum| sum * sum).column_sum();
    let mut order: Vec<usize> = (0..problem.profiles.len()).collect();
    order.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
    order
}
