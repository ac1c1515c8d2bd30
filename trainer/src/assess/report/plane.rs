//! The plane in which groups of rows lie furthest apart: Fisher's discriminant, regularised.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::plot::Point;
use crate::math::statistics::quantile;

/// Only the most telling features are mixed, which bounds the time.
const MAX_FEATURES: usize = 48;
/// With fewer rows than this for each feature, some plane separates even random labels.
const ROWS_PER_FEATURE: usize = 10;
/// Added to the variance within groups, which is zero for a constant feature.
const RIDGE: f64 = 0.05;
/// Two groups differ along one axis only. This much weight on the total variance makes the second axis
/// the direction in which the rows spread most.
const TIE_BREAK: f64 = 1e-3;
/// A feature is clipped to these quantiles, so that a wild value cannot set its scale.
const CLIP_QUANTILES: [f64; 2] = [0.005, 0.995];

/// Each row's position. `columns` has at least two features' values, and `groups` each row's group.
pub(super) fn project(columns: Vec<Vec<f64>>, groups: &[usize]) -> Vec<Point> {
    let rows = groups.len();
    let columns = columns.into_iter().map(standardised);
    let mut columns = columns.map(|column| (group_means(&column, groups), column)).collect_vec();
    let between = |means: &[f64]| means.iter().map(|mean| mean * mean).sum::<f64>();
    columns.sort_by(|a, b| between(&b.0).total_cmp(&between(&a.0)));
    columns.truncate((rows / ROWS_PER_FEATURE).clamp(2, MAX_FEATURES));

    let width = columns.len();
    let table = DMatrix::from_fn(rows, width, |row, column| columns[column].1[row]);
    let residuals = DMatrix::from_fn(rows, width, |row, c| columns[c].1[row] - columns[c].0[row]);
    let covariance = |table: &DMatrix<f64>| table.transpose() * table / rows as f64;
    let within = covariance(&residuals).symmetric_eigen();
    let scales = within.eigenvalues.map(|variance| (variance + RIDGE).sqrt().recip());
    let whitening = within.eigenvectors * DMatrix::from_diagonal(&scales);
    let (means, whitened) = ((&table - residuals) * &whitening, table * whitening);
    let apart = (covariance(&means) + covariance(&whitened) * TIE_BREAK).symmetric_eigen();
    let mut axes: Vec<usize> = (0..width).collect();
    axes.sort_by(|&a, &b| apart.eigenvalues[b].total_cmp(&apart.eigenvalues[a]));
    let placed = whitened * apart.eigenvectors;
    (0..rows).map(|row| [placed[(row, axes[0])], placed[(row, axes[1])]]).collect()
}

/// Mean 0 and variance 1, after the outermost values are pulled in.
fn standardised(mut column: Vec<f64>) -> Vec<f64> {
    let [low, high] = CLIP_QUANTILES.map(|share| quantile(&mut column.clone(), share));
    column.iter_mut().for_each(|value| *value = value.clamp(low, high) - low);
    let mean = column.iter().sum::<f64>() / column.len() as f64;
    let variance =
        column.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / column.len() as f64;
    let deviation = variance.sqrt().max(f64::MIN_POSITIVE);
    column.into_iter().map(|value| (value - mean) / deviation).collect()
}

/// For each row, the mean of its group.
fn group_means(column: &[f64], groups: &[usize]) -> Vec<f64> {
    let mut totals = vec![(0.0, 0.0); groups.iter().max().map_or(0, |last| last + 1)];
    for (value, &group) in column.iter().zip(groups) {
        totals[group] = (totals[group].0 + value, totals[group].1 + 1.0);
    }
    groups.iter().map(|&group| totals[group].0 / totals[group].1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_gap_that_no_single_feature_shows() {
        let groups: Vec<usize> = (0..200).map(|row| row % 2).collect();
        let shared: Vec<f64> = (0..200).map(|row| f64::from(row * 37 % 101)).collect();
        let shifted = shared.iter().zip(&groups).map(|(x, &group)| x + 15.0 * group as f64);
        let points = project(vec![shifted.collect(), shared, vec![7.0; 200]], &groups);
        // Some line through the centre must part the groups.
        let parts = |degrees: i32| {
            let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
            points.iter().zip(&groups).all(|([x, y], &g)| (x * cos + y * sin > 0.0) == (g == 0))
        };
        assert!((-10..=10).chain(170..=190).any(parts));
    }
}
