//! Distances to nearest neighbours. Points are columns, in units of each feature's spread.

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::math::{View, product};

/// Points whose distances are held at once.
const BLOCK: usize = 256;
/// The k of a k-NN distance.
pub const NEIGHBOURS: usize = 4;
/// This many rows stand for all in a search for neighbours.
const REFERENCES: usize = 1500;

/// The share of the rows that are taken as inliers at the start.
const CORE_SHARE: f64 = 0.8;
/// The usual gap is this quantile of the inliers' k-NN distances, and at least so many spreads.
pub const USUAL_GAP_QUANTILE: f64 = 0.95;
pub const LEAST_GAP: f64 = 0.1;
/// The inliers grow this many times. With no limit, a chain of rows would lead them into a fault.
pub const ROUNDS: usize = 3;

/// The least remote rows, which are the first inliers, and the rest.
pub fn core_and_rest(remoteness: &[f64]) -> (Vec<usize>, Vec<usize>) {
    let mut core = Vec::from_iter(0..remoteness.len());
    core.sort_by(|&a, &b| remoteness[a].total_cmp(&remoteness[b]));
    let rest = core.split_off((CORE_SHARE * remoteness.len() as f64).ceil() as usize);
    (core, rest)
}

/// For each of `points`, what `keep` makes of its place and its squared distances to `others`.
pub fn distances<T: Send>(
    points: &DMatrix<f64>,
    others: &DMatrix<f64>,
    keep: impl Fn(usize, &mut [f64]) -> T + Sync,
) -> Vec<T> {
    let dims = points.nrows();
    let norms: Vec<f64> = others.column_iter().map(|other| other.norm_squared()).collect();
    let block = |(index, block): (usize, &[f64])| {
        let mut products = product(View::of(others).t(), View::new(block, dims));
        let columns = products.as_mut_slice().chunks_mut(norms.len()).zip(block.chunks(dims));
        let column = |(at, (column, point)): (usize, (&mut [f64], &[f64]))| {
            let own: f64 = point.iter().map(|x| x * x).sum();
            for (x, norm) in column.iter_mut().zip(&norms) {
                *x = (own + norm - 2.0 * *x).max(0.0);
            }
            keep(index * BLOCK + at, column)
        };
        Vec::from_iter(columns.enumerate().map(column))
    };
    points.as_slice().par_chunks(BLOCK * dims).enumerate().flat_map_iter(block).collect()
}

/// Each point's nearest centre, and its squared distance from that.
pub fn nearest_centres(points: &DMatrix<f64>, centres: &DMatrix<f64>) -> Vec<(usize, f64)> {
    distances(points, centres, |_, all| {
        let nearer = |best: (usize, f64), (at, &x)| if x < best.1 { (at, x) } else { best };
        all.iter().enumerate().fold((0, f64::INFINITY), nearer)
    })
}

/// Each point's mean squared distance to its `count` nearest `others`.
pub fn knn_distances(points: &DMatrix<f64>, others: &DMatrix<f64>, count: usize) -> Vec<f64> {
    distances(points, others, |_, all| mean_of_least(all, count))
}

pub fn mean_of_least(values: &mut [f64], count: usize) -> f64 {
    let count = count.clamp(1, values.len());
    values.select_nth_unstable_by(count - 1, f64::total_cmp);
    values[..count].iter().sum::<f64>() / count as f64
}

/// At most [`REFERENCES`] of the points at these places.
pub fn references(points: &DMatrix<f64>, places: &[usize]) -> DMatrix<f64> {
    points.select_columns(&evenly_spread(places))
}

/// At most [`REFERENCES`] of these places. The golden ratio falls in step with no period in a log.
pub fn evenly_spread(places: &[usize]) -> Vec<usize> {
    if places.len() <= REFERENCES {
        return places.to_vec();
    }
    let evenly_spread =
        |at: usize| (at as f64 * 0.618_033_988_749_895).fract() * places.len() as f64;
    (0..REFERENCES).map(|at| places[evenly_spread(at) as usize]).collect()
}
