//! Ordering features by what they are worth, for budgets that cannot pay for them all.

use crate::error::Error;
use crate::fit::machine::Metric;
use crate::fit::refine::{Descent, Phase, Regularisation, Trainable};
use crate::fit::scale::Scaler;
use crate::math::{View, product};
use crate::search::compact::fitted::examples;
use crate::search::compact::hyperparameters::Hyperparameters;
use crate::search::compact::ranking::FeatureRanking;
use crate::search::compact::space::SearchSpace;
use crate::search::compact::start::start;
use crate::search::problem::Problem;
use crate::search::run::Purpose;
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

/// Features are screened by
/// their correlation with the targets, and the best are then ordered by their weight in a probe
/// model with a sparse projection, which sees redundancy and interaction too.
pub fn by_usefulness(
    problem: &Problem,
    rows: &[usize],
    steps: usize,
) -> Result<FeatureRanking, Error> {
    let order = by_correlation(problem, &problem.run.thin(rows, SCREENING_ROWS));
    let mut ranking = FeatureRanking { order, teacher: None };
    let space = SearchSpace::new(problem, usize::MAX, &ranking, &[]);
    let features = ranking.order.len().min(PROBE_FEATURES);
    let hyper = Hyperparameters {
        projection: Some(PROBE_DIMS.min(features)),
        ..Hyperparameters::first(features, &*problem.objective)
    };
    let hyper = Hyperparameters { folded: problem.classes() > 2, ..hyper };
    let (scaler, rows) = (space.scaler(&hyper), problem.run.thin(rows, PROBE_ROWS));
    let mut random = problem.run.random(Purpose::Probe);
    let mut machine =
        start(&space, &hyper, &scaler, PROBE_RANK.min(rows.len()), &rows, &mut random)?.machine;
    let regularisation =
        Regularisation { robust: true, decay: 1.0, jitter: PROBE_JITTER, drift: 0.0, sparse: true };
    let phase =
        Phase { steps, rate_factor: 1.0, free: Trainable::Everything, limit: f64::INFINITY };
    Descent::new(examples(problem, &scaler, &rows, &machine), regularisation, random)
        .run(&mut machine, phase);

    let mut weights = vec![0.0; problem.run.data.features];
    if let Metric::Projection(matrix) = &machine.metric {
        scaler
            .columns
            .iter()
            .zip(matrix.column_iter())
            .for_each(|(column, row)| weights[column.input] = row.norm());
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
    let mut targets = problem.objective.guide(rows, problem.objective.output(rows));
    targets.column_iter_mut().for_each(|mut target| target /= target.norm().max(1e-30));
    let explained =
        product(View::of(&points), View::of(&targets)).map(|sum| sum * sum).column_sum();
    let mut order: Vec<usize> = (0..problem.profiles.len()).collect();
    order.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
    order
}
