//! Per-class sums over the rows of P. They give every system matrix without touching P again.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::fit::basis::{Factor, single};
use crate::math::{Real, View, axpy, gram, vectorised, zeros};

/// Rows gathered for one GEMM, and by one task.
pub const GATHER: usize = 2048;
const ROWS_PER_TASK: usize = 128;

/// The count, Σ p and the lower triangle of Σ p pᵀ over some rows p, which may be weighted.
#[derive(Clone)]
pub struct Moment {
    pub count: f64,
    pub sum: DVector<f64>,
    gram: DMatrix<f64>,
}

impl Moment {
    pub fn zero(rank: usize) -> Self {
        let gram = DMatrix::from_vec(rank, rank, zeros(rank * rank));
        Self { count: 0.0, sum: DVector::zeros(rank), gram }
    }

    /// Adds, or with a `sign` of −1 removes, rows with positive weights.
    pub fn add_rows(&mut self, sign: f64, factor: &Factor, rows: &[(usize, f64)]) {
        let rank = factor.rank();
        if Factor::is_large(factor.rows(), rank) && rows.len() >= rank {
            return self.add_rows_in_single(sign, factor, rows);
        }
        let mut block = Vec::new();
        for rows in rows.chunks(GATHER) {
            self.gather(sign, factor, rows, &mut block, |entry| entry);
            gram(sign, View::new(&block, rank), &mut self.gram);
        }
    }

    /// Adds rows with `f32` products. P's columns are graded, so the error is relative to each.
    fn add_rows_in_single(&mut self, sign: f64, factor: &Factor, rows: &[(usize, f64)]) {
        let rank = factor.rank();
        let mut block = zeros(GATHER.min(rows.len()) * rank);
        let mut part = DMatrix::from_vec(rank, rank, zeros(rank * rank));
        for rows in rows.chunks(GATHER) {
            self.gather(sign, factor, rows, &mut block, single);
            gram(1.0, View::new(&block, rank), &mut part);
            let totals = self.gram.as_mut_slice().par_chunks_mut(rank);
            let columns = totals.zip(part.as_mut_slice().par_chunks_mut(rank)).enumerate();
            columns.for_each(|(index, (total, part))| {
                for (total, part) in total[index..].iter_mut().zip(&mut part[index..]) {
                    *total += sign * f64::from(std::mem::take(part));
                }
            });
        }
    }

    /// Counts and sums `rows`, and copies each into `block`, times the root of its weight.
    fn gather<T: Real>(
        &mut self,
        sign: f64,
        factor: &Factor,
        rows: &[(usize, f64)],
        block: &mut Vec<T>,
        convert: impl Fn(f64) -> T + Sync,
    ) {
        let rank = factor.rank();
        block.resize(rows.len() * rank, T::zero());
        let tasks = block.par_chunks_mut(ROWS_PER_TASK * rank).zip(rows.par_chunks(ROWS_PER_TASK));
        let sums = tasks.map(|(block, rows)| {
            let mut sum = DVector::zeros(rank);
            vectorised(
                #[inline(always)]
                || {
                    for (copy, &(row, weight)) in block.chunks_mut(rank).zip(rows) {
                        let (row, root) = (factor.row(row), weight.sqrt());
                        row.copy_to(copy, |entry| convert(root * entry));
                        row.add_to(weight, sum.as_mut_slice());
                    }
                },
            );
            sum
        });
        sums.collect::<Vec<_>>().iter().for_each(|sum| self.sum.axpy(sign, sum, 1.0));
        self.count += sign * rows.iter().map(|(_, weight)| weight).sum::<f64>();
    }
}

/// A weighted sum of moments, which is formed only where it is needed.
#[derive(Clone, Default)]
pub struct WeightedSum<'a>(pub Vec<(f64, &'a Moment)>);

impl<'a> WeightedSum<'a> {
    pub fn times(&self, factor: f64) -> Self {
        Self(self.0.iter().map(|&(weight, moment)| (factor * weight, moment)).collect())
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    pub fn count(&self) -> f64 {
        self.0.iter().map(|(weight, moment)| weight * moment.count).sum()
    }

    pub fn sum(&self) -> DVector<f64> {
        self.0.iter().map(|&(weight, moment)| &moment.sum * weight).sum()
    }

    pub fn mean(&self) -> DVector<f64> {
        self.sum() / self.count().max(f64::MIN_POSITIVE)
    }

    pub fn formed(&self) -> Moment {
        let sum = self.sum();
        Moment { count: self.count(), gram: self.scatter(&DVector::zeros(sum.len()), 0.0), sum }
    }

    /// The lower triangle of `Σ (p − centre)(p − centre)ᵀ + ridge I`.
    pub fn scatter(&self, centre: &DVector<f64>, ridge: f64) -> DMatrix<f64> {
        let rank = centre.len();
        let half = self.sum() - centre * (self.count() / 2.0);
        let (half, centre) = (half.as_slice(), centre.as_slice());
        let mut out = zeros(rank * rank);
        out.par_chunks_mut(rank).with_min_len(64).enumerate().for_each(|(index, column)| {
            let column = &mut column[index..];
            vectorised(
                #[inline(always)]
                || {
                    for &(weight, moment) in &self.0 {
                        axpy(weight, &moment.gram.as_slice()[index * rank + index..], column);
                    }
                    axpy(-centre[index], &half[index..], column);
                    axpy(-half[index], &centre[index..], column);
                },
            );
            column[0] += ridge;
        });
        DMatrix::from_vec(rank, rank, out)
    }
}

/// The moments of each class, over the rows that take part in a fit. A regression has one class.
#[derive(Clone)]
pub struct Moments<'a> {
    pub factor: &'a Factor,
    /// The class of each row of P, or `None` for a row that is left out.
    pub labels: Vec<Option<u16>>,
    pub classes: Vec<Moment>,
}

impl<'a> Moments<'a> {
    pub fn new(factor: &'a Factor, labels: &[u16], classes: usize) -> Self {
        let mut moments = Self::empty(factor, classes);
        moments.include(0..labels.len(), labels);
        moments
    }

    pub fn empty(factor: &'a Factor, classes: usize) -> Self {
        let classes = (0..classes).map(|_| Moment::zero(factor.rank())).collect();
        Self { factor, labels: vec![None; factor.rows()], classes }
    }

    /// Adds those of `rows` that are left out. `labels` has every row's class.
    pub fn include(&mut self, rows: impl Iterator<Item = usize>, labels: &[u16]) {
        let mut members = vec![Vec::new(); self.classes.len()];
        for row in rows {
            if self.labels[row].replace(labels[row]).is_none() {
                members[usize::from(labels[row])].push((row, 1.0));
            }
        }
        self.add(1.0, &members);
    }

    /// These moments with `rows` taken out of every term.
    pub fn without(&self, rows: &[usize]) -> Self {
        let mut rest = self.clone();
        let mut members = vec![Vec::new(); self.classes.len()];
        for &row in rows {
            if let Some(label) = rest.labels[row].take() {
                members[usize::from(label)].push((row, 1.0));
            }
        }
        rest.add(-1.0, &members);
        rest
    }

    fn add(&mut self, sign: f64, members: &[Vec<(usize, f64)>]) {
        for (moment, rows) in self.classes.iter_mut().zip(members) {
            moment.add_rows(sign, self.factor, rows);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::Kernel;
    use crate::fit::basis::greedy;
    use crate::testing::random_points;

    #[test]
    fn single_precision_error_is_relative_to_each_column() {
        // The pivots fall to the floor, so the columns differ in size by 10⁵.
        let factor = greedy(&random_points(0, 3, GATHER + 500), Kernel::Gaussian, 0.1, 200, &());
        let rows: Vec<usize> = (0..factor.rows()).collect();
        let exact = factor.gather(&rows) * factor.gather(&rows).transpose();
        assert!(exact.diagonal().min() < 1e-9 * exact.diagonal().max());

        let mut moment = Moment::zero(factor.rank());
        let weighted: Vec<_> = rows.iter().map(|&row| (row, 1.0)).collect();
        moment.add_rows_in_single(1.0, &factor, &weighted);
        for (i, j) in (0..factor.rank()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let size = (exact[(i, i)] * exact[(j, j)]).sqrt();
            assert!((moment.gram[(i, j)] - exact[(i, j)]).abs() < 1e-6 * size);
        }
    }
}
