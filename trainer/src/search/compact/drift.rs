//! How the same class differs from one of the user's groups to another.
//!
//! The next person or machine will differ in about the same directions. Noise along them teaches a
//! model to lean on the others. That costs accuracy on the people who were recorded, so it takes named
//! groups to show that new ones are the aim.

use std::collections::BTreeMap;

use nalgebra::DVector;

use crate::math::{axpy, dot};
use crate::search::Problem;

/// Fewer rows than this say nothing of their group.
const MIN_ROWS: f32 = 4.0;
/// A drift counts as far as its square is beyond this many times what chance would give.
const CHANCE: f32 = 2.0;

/// The rows of one class in one group.
struct ClassInGroup {
    rows: f32,
    sum: DVector<f32>,
    squares: f32,
}

/// Each class's mean in each group, less its mean in all, row after row; empty if chance explains them.
/// `points` are the scaled features of `rows`.
pub fn drift(problem: &Problem, rows: &[usize], points: &[f32]) -> Vec<f32> {
    let (data, features) = (problem.run.data, points.len() / rows.len());
    let Some(groups) = data.grouping.names().and(data.groups.as_ref()) else { return Vec::new() };
    let mut classes = BTreeMap::<usize, BTreeMap<u32, ClassInGroup>>::new();
    let empty = || ClassInGroup { rows: 0.0, sum: DVector::zeros(features), squares: 0.0 };
    let points = rows.iter().zip(points.chunks(features));
    for (&row, point) in points.filter(|(row, _)| **row < problem.originals) {
        let cells = classes.entry(data.target.stratum(row)).or_default();
        let cell = cells.entry(groups[row]).or_insert_with(empty);
        (cell.rows, cell.squares) = (cell.rows + 1.0, cell.squares + dot(point, point));
        axpy(1.0, point, cell.sum.as_mut_slice());
    }

    let (mut drifts, mut chance) = (Vec::<f32>::new(), 0.0);
    for cells in classes.values() {
        let rows: f32 = cells.values().map(|cell| cell.rows).sum();
        let mean = cells.values().map(|cell| &cell.sum).sum::<DVector<f32>>() / rows;
        let large = cells.values().filter(|cell| cell.rows >= MIN_ROWS);
        for ClassInGroup { rows, sum, squares } in large {
            drifts.extend(&(sum / *rows - &mean));
            let variance = (squares - sum.norm_squared() / rows) / (rows - 1.0);
            chance += variance / rows;
        }
    }
    let seen = dot(&drifts, &drifts);
    let real = seen - CHANCE * chance;
    if real <= 0.0 {
        return Vec::new();
    }
    drifts.iter_mut().for_each(|drift| *drift *= (real / seen).sqrt());
    drifts
}
