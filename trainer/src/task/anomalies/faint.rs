//! Stretches that lie among the normal data, but a little apart from it in row after row.
//!
//! No one row of such a fault is an outlier, and each has near neighbours in the others. Time gives them
//! away: rows like them occur in few parts of the log, and chance does not make so many wide gaps in a row.

use nalgebra::DMatrix;

use super::neighbours::{
    LEAST_GAP, NEIGHBOURS, ROUNDS, USUAL_GAP_QUANTILE, core_and_rest, distances, evenly_spread,
    mean_of_least,
};
use crate::math::statistics::quantile;

/// Each row is judged by the median of this many around it.
pub const SPAN: usize = 21;
/// Rows that are no further apart than this in time do not count as neighbours.
const APART: usize = 4 * SPAN;
/// The log is cut into this many parts, and a row is ordinary if rows like it are in so many of them.
/// That is more than a few stretches can touch.
const PARTS: usize = 100;
const COMMON: usize = 12;

/// The rows that the inliers do not grow to, in order. The points are in the order of time.
pub fn strays(points: &DMatrix<f64>) -> Vec<usize> {
    let all = evenly_spread(&Vec::from_iter(0..points.ncols()));
    let (mut inliers, mut outside) = core_and_rest(&running_median(&remoteness(points, &all)));
    for _ in 0..ROUNDS {
        let gaps = running_median(&gaps(points, &evenly_spread(&inliers)));
        let mut usual = Vec::from_iter(inliers.iter().map(|&row| gaps[row]));
        // A row joins if its gap is at most twice as far above the median as the usual gap is.
        let limit = 2.0 * quantile(&mut usual, USUAL_GAP_QUANTILE) - quantile(&mut usual, 0.5);
        inliers.extend(outside.extract_if(.., |row| gaps[*row] <= limit.max(LEAST_GAP)));
    }
    outside.sort_unstable();
    outside
}

/// How far each point must look to find some of the rows at `places` in many parts of the log.
fn remoteness(points: &DMatrix<f64>, places: &[usize]) -> Vec<f64> {
    distances(points, &points.select_columns(places), |_, all| {
        let mut nearest = [f64::INFINITY; PARTS];
        for (&distance, place) in all.iter().zip(places) {
            let part = &mut nearest[place * PARTS / points.ncols()];
            *part = part.min(distance);
        }
        *nearest.select_nth_unstable_by(COMMON - 1, f64::total_cmp).1
    })
}

/// Each point's distance from the nearest rows at `places` that are from another time.
fn gaps(points: &DMatrix<f64>, places: &[usize]) -> Vec<f64> {
    distances(points, &points.select_columns(places), |row, all| {
        let close = all.iter_mut().zip(places).filter(|(_, place)| place.abs_diff(row) <= APART);
        close.for_each(|(distance, _)| *distance = f64::INFINITY);
        mean_of_least(all, NEIGHBOURS).sqrt()
    })
}

fn running_median(values: &[f64]) -> Vec<f64> {
    let around = |at: usize| at.saturating_sub(SPAN / 2)..values.len().min(at + SPAN / 2 + 1);
    (0..values.len()).map(|at| quantile(&mut values[around(at)].to_vec(), 0.5)).collect()
}
