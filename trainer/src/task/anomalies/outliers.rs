//! Outliers in "healthy" data: which rows to learn as normal.
//!
//! A fit with hundreds of patterns would give a bad stretch its own, and leave it no residual to
//! truncate. So the inliers start as the most central rows, and grow by the rows that are near them.

use nalgebra::DMatrix;

use super::faint;
use super::neighbours::{
    LEAST_GAP, NEIGHBOURS, ROUNDS, USUAL_GAP_QUANTILE, core_and_rest, knn_distances, references,
};
use crate::math::statistics::quantile;

/// A row is the more central, the less far it must look to find this share of all rows. That is the
/// distance to a measure of Chazal, Cohen-Steiner and Mérigot (2011), which a few strays cannot lower
/// by keeping together.
const CENTRALITY_SHARE: f64 = 0.1;
/// A row joins the inliers as typical within so many usual gaps of them, and as rare within so many.
const TYPICAL_GAPS: f64 = 1.2;
const RARE_GAPS: f64 = 2.0;
/// Stretches of more than this share of the data are a state of the machine, and no fault.
const MOST_EXCLUDED: f64 = 0.08;
/// A stretch is at least so many strays, each within so many rows of the last.
const STRETCH_ROWS: usize = 6;
const STRETCH_STEP: usize = 2;
/// A step from row to row that is this many times a state's long ones leaves that state.
const JUMP: f64 = 5.0;
/// A crowd starts at least so many usual gaps from the inliers. Its rows are this many times as many as
/// those that are up to a third nearer.
const CROWD_GAPS: f64 = 3.0;
const OUTNUMBERING: usize = 4;
/// A smaller share than this is within the usual false alarms, so it cannot move the threshold.
const LEAST_CROWD: f64 = 0.01;

/// How a row of the training data counts, from the most normal to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowStatus {
    Typical,
    /// It is learnt as normal, but rows like it score high.
    Rare,
    /// It is far from the rest, as single rows are now and then. It is learnt as barely normal.
    Stray,
    /// It is in a stretch or a crowd of strays, and takes no part in the fit.
    Excluded,
}

/// The status of each point. They are in the order of time.
pub fn classify(points: &DMatrix<f64>) -> Vec<RowStatus> {
    let count = points.ncols();
    let all = references(points, &Vec::from_iter(0..count));
    let remoteness =
        knn_distances(points, &all, 1 + (CENTRALITY_SHARE * all.ncols() as f64) as usize);
    let (mut inliers, mut outside) = core_and_rest(&remoteness);
    let mut status = vec![RowStatus::Typical; count];
    for (gaps, level) in [(TYPICAL_GAPS, RowStatus::Rare), (RARE_GAPS, RowStatus::Stray)] {
        grow(points, &mut inliers, &mut outside, gaps);
        outside.iter().for_each(|&row| status[row] = level);
    }

    outside.sort_unstable();
    let is_few = |rows: usize| rows as f64 <= MOST_EXCLUDED * count as f64;
    let runs = outside.chunk_by(|a, b| b - a <= STRETCH_STEP);
    let parts =
        runs.flat_map(|rows| if is_few(rows.len()) { vec![rows] } else { at_jumps(points, rows) });
    let stretches = parts.filter(|rows| rows.len() >= STRETCH_ROWS);
    let few: usize = stretches.clone().map(<[_]>::len).filter(|&rows| is_few(rows)).sum();
    for rows in stretches {
        let level =
            if is_few(rows.len()) && is_few(few) { RowStatus::Excluded } else { RowStatus::Rare };
        rows.iter().for_each(|&row| status[row] = level);
    }

    let crowd = far_crowd(points, &inliers, &outside);
    if is_few(crowd.len()) {
        crowd.iter().for_each(|&row| status[row] = RowStatus::Excluded);
    }

    // The evidence against a faint stretch is weaker, so it is excluded only while few rows are.
    let more = faint_stretches(points, &status, is_few);
    if is_few(more.len() + status.iter().filter(|&&level| level == RowStatus::Excluded).count()) {
        more.iter().for_each(|&row| status[row] = RowStatus::Excluded);
    }
    status
}

/// The `strays` that lie beyond a valley. A healthy tail thins outward, so they are a fault, however
/// scattered in time.
fn far_crowd(points: &DMatrix<f64>, inliers: &[usize], strays: &[usize]) -> Vec<usize> {
    let gaps = gaps(points, inliers, strays);
    let beyond = |least: f64| gaps.iter().filter(|&&gap| gap >= least).count();
    let least = STRETCH_ROWS.max((LEAST_CROWD * points.ncols() as f64) as usize);
    let starts_crowd = |&gap: &f64| {
        let (crowd, valley) = (beyond(gap), beyond(gap * 2.0 / 3.0) - beyond(gap));
        gap >= CROWD_GAPS && crowd >= least.max(OUTNUMBERING * valley)
    };
    let start = gaps.iter().copied().filter(starts_crowd).fold(f64::INFINITY, f64::min);
    strays.iter().zip(&gaps).filter(|(_, gap)| **gap >= start).map(|(&row, _)| row).collect()
}

/// How many usual gaps each of some `rows` lies from the `inliers`.
fn gaps(points: &DMatrix<f64>, inliers: &[usize], rows: &[usize]) -> Vec<f64> {
    let some = references(points, inliers);
    let usual = quantile(&mut knn_distances(&some, &some, NEIGHBOURS), USUAL_GAP_QUANTILE);
    let distances = knn_distances(&points.select_columns(rows), &some, NEIGHBOURS);
    distances.into_iter().map(|distance| distance.sqrt() / usual.sqrt().max(LEAST_GAP)).collect()
}

/// The rows of faint stretches that are not excluded yet.
fn faint_stretches(
    points: &DMatrix<f64>,
    status: &[RowStatus],
    is_few: impl Fn(usize) -> bool,
) -> Vec<usize> {
    if !is_few(faint::SPAN) {
        return Vec::new();
    }
    let (strays, mut found) = (faint::strays(points), Vec::new());
    let runs = strays.chunk_by(|a, b| b - a <= STRETCH_STEP);
    for rows in runs.filter(|rows| rows.len() >= STRETCH_ROWS && is_few(rows.len())) {
        let new =
            Vec::from_iter(rows.iter().copied().filter(|&row| status[row] != RowStatus::Excluded));
        // A median blurs each end by up to half its span, so a stretch that is excluded already is not widened.
        if new.len() == rows.len() || new.len() >= faint::SPAN {
            found.extend(new);
        }
    }
    found
}

/// Divides a long run where it jumps, since a fault may come straight after a state that varies widely.
fn at_jumps<'a>(points: &DMatrix<f64>, rows: &'a [usize]) -> Vec<&'a [usize]> {
    let step = |a: usize, b: usize| points.column(a).metric_distance(&points.column(b));
    let mut steps = Vec::from_iter(rows.windows(2).map(|pair| step(pair[0], pair[1])));
    let usual = if steps.is_empty() { 0.0 } else { quantile(&mut steps, USUAL_GAP_QUANTILE) };
    rows.chunk_by(|&a, &b| step(a, b) <= JUMP * usual.max(LEAST_GAP)).collect()
}

/// Moves to the `inliers` each row `outside` that a few steps of up to `reach` usual gaps lead to.
fn grow(points: &DMatrix<f64>, inliers: &mut Vec<usize>, outside: &mut Vec<usize>, reach: f64) {
    for _ in 0..ROUNDS {
        let mut gaps = gaps(points, inliers, outside).into_iter();
        inliers.extend(outside.extract_if(.., |_| gaps.next().is_some_and(|gap| gap <= reach)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::{approx_normal, stream};

    /// Clouds in three dimensions, each with its rows, its place and its spread.
    fn clouds(clouds: &[(usize, f64, f64)]) -> DMatrix<f64> {
        let mut random = stream(0, 0);
        let cloud = |&(rows, place, spread): &(usize, f64, f64)| {
            let value = |_| place + spread * f64::from(approx_normal(&mut random));
            Vec::from_iter((0..3 * rows).map(value))
        };
        let values: Vec<f64> = clouds.iter().flat_map(cloud).collect();
        DMatrix::from_vec(3, values.len() / 3, values)
    }

    fn strays(points: &DMatrix<f64>) -> Vec<usize> {
        let status = classify(points);
        (0..status.len()).filter(|&row| status[row] == RowStatus::Excluded).collect()
    }

    #[test]
    fn a_tight_fault_strays_and_a_loose_state_does_not() {
        let points =
            clouds(&[(1000, 0.0, 0.05), (660, 2.0, 0.1), (240, -3.0, 0.5), (100, 6.0, 0.05)]);
        assert_eq!(strays(&points), Vec::from_iter(1900..2000));
        assert_eq!(strays(&clouds(&[(1000, 0.0, 1.0)])), [0usize; 0]);
        assert_eq!(strays(&clouds(&[(3, 0.0, 0.0)])), [0usize; 0]);
    }

    #[test]
    fn a_stretch_strays_though_its_rows_would_pass_one_by_one() {
        let points = clouds(&[(900, 0.0, 1.0), (100, 1.7, 0.3), (1000, 0.0, 1.0)]);
        let found = strays(&points);
        let inside = found.iter().filter(|row| (900..1000).contains(*row)).count();
        assert!(inside >= 90 && found.len() - inside <= 10, "{found:?}");

        let scattered = Vec::from_iter((0..2000).map(|row| row * 777 % 2000));
        assert_eq!(strays(&points.select_columns(&scattered)), [0usize; 0]);
    }
}
