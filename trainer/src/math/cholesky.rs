//! A dense Cholesky factorisation, blocked so that nearly all its work is GEMM.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::packed::gram_columns;
use super::product::{DEPTH, is_thin};
use super::{View, axpy, dot, gemm, vectorised};

const BLOCK: usize = 48;
/// Columns that one task takes through a triangular product or solve.
const PANEL: usize = 192;

/// The factor L of a positive definite matrix L Lᵀ. Only its lower triangle has meaning.
#[derive(Clone)]
pub struct Cholesky(DMatrix<f64>);

impl Cholesky {
    /// Reads the lower triangle. `None` if the matrix is not positive definite.
    pub fn new(mut matrix: DMatrix<f64>) -> Option<Self> {
        let size = matrix.nrows();
        // A thin last block takes all earlier columns off in one product; see `is_thin`.
        let wide = if is_thin(size % BLOCK, BLOCK) { size - size % BLOCK } else { size };
        // These columns have been taken off all the wide blocks, in one large product.
        let mut applied = 0;
        for first in (0..size).step_by(BLOCK) {
            let width = BLOCK.min(size - first);
            let (done, rest) = matrix.as_mut_slice().split_at_mut(first * size);
            let done = View::new(done, size).rows(first..size);
            if first < wide && first >= applied + DEPTH {
                let trailing = &mut rest[first..(wide - first) * size];
                gram_columns(-1.0, done.columns(applied..applied + DEPTH), trailing, size);
                applied += DEPTH;
            }
            let recent = done.columns(if first < wide { applied } else { 0 }..first);
            gemm(-1.0, recent, recent.rows(0..width).t(), 1.0, &mut rest[first..], size);
            vectorised(
                #[inline(always)]
                || factor_panel(&mut rest[..width * size], size, first),
            )?;
        }
        Some(Self(matrix))
    }

    /// Wraps a matrix that is already the lower triangular factor.
    pub fn from_factor(lower: DMatrix<f64>) -> Self {
        Self(lower)
    }

    /// A column of L, from the diagonal down.
    pub fn column(&self, index: usize) -> &[f64] {
        let size = self.0.nrows();
        &self.0.as_slice()[index * size..][index..size]
    }

    /// `x = L⁻¹ x`
    pub fn forward(&self, x: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                for (j, column) in self.0.as_slice().chunks(x.len()).enumerate() {
                    x[j] /= column[j];
                    axpy(-x[j], &column[j + 1..], &mut x[j + 1..]);
                }
            },
        );
    }

    /// `x = L⁻ᵀ x`
    pub fn backward(&self, x: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                for (j, column) in self.0.as_slice().chunks(x.len()).enumerate().rev() {
                    x[j] = (x[j] - dot(&column[j + 1..], &x[j + 1..])) / column[j];
                }
            },
        );
    }

    /// `(L Lᵀ)⁻¹ x`
    pub fn solve(&self, mut x: DVector<f64>) -> DVector<f64> {
        self.forward(x.as_mut_slice());
        self.backward(x.as_mut_slice());
        x
    }

    /// `x = L⁻¹ x` for every column of `columns`.
    pub fn forward_all(&self, columns: &mut DMatrix<f64>) {
        let (lower, size) = (View::of(&self.0), self.0.nrows());
        let corners = (0..size).step_by(BLOCK).map(|first| {
            let width = BLOCK.min(size - first);
            (first, Self(self.0.view((first, first), (width, width)).into()).inverse_factor())
        });
        let corners: Vec<_> = corners.collect();
        columns.as_mut_slice().par_chunks_mut(PANEL * size).for_each(|panel| {
            for &(first, ref inverse) in &corners {
                let width = inverse.nrows();
                let rows = first..first + width;
                let mut left: Vec<f64> =
                    panel.chunks(size).flat_map(|column| &column[rows.clone()]).copied().collect();
                let done = View::new(panel, size).rows(0..first);
                gemm(-1.0, lower.rows(rows).columns(0..first), done, 1.0, &mut left, width);
                let left = View::new(&left, width);
                gemm(1.0, View::of(inverse), left, 0.0, &mut panel[first..], size);
            }
        });
    }

    /// `L x`
    pub fn times(&self, x: &DVector<f64>) -> DVector<f64> {
        let mut out = DVector::zeros(x.len());
        for (j, &entry) in x.iter().enumerate() {
            axpy(entry, self.column(j), &mut out.as_mut_slice()[j..]);
        }
        out
    }

    /// `Lᵀ x`
    pub fn transposed_times(&self, x: &DVector<f64>) -> DVector<f64> {
        DVector::from_fn(x.len(), |j, _| dot(self.column(j), &x.as_slice()[j..]))
    }

    /// `L A Lᵀ`, from the lower triangle of a symmetric `A`.
    pub fn congruent(&self, mut matrix: DMatrix<f64>) -> DMatrix<f64> {
        let size = matrix.nrows();
        let mut half = DMatrix::zeros(size, size);
        // Multiplies by Lᵀ on the right, a panel of L's rows at a time, as far as they reach.
        let times_transposed = |left: View<f64>, out: &mut DMatrix<f64>| {
            let panels = out.as_mut_slice().par_chunks_mut(PANEL * size).enumerate();
            panels.for_each(|(index, panel)| {
                let (first, count) = (index * PANEL, panel.len() / size);
                let mut rows = self.0.view((first, 0), (count, first + count)).into_owned();
                rows.fill_upper_triangle(0.0, first + 1);
                gemm(1.0, left.columns(0..first + count), View::of(&rows).t(), 0.0, panel, size);
            });
        };
        matrix.fill_upper_triangle_with_lower_triangle();
        times_transposed(View::of(&matrix), &mut half);
        times_transposed(View::of(&half).t(), &mut matrix);
        matrix
    }

    /// `L⁻¹`
    pub fn inverse_factor(&self) -> DMatrix<f64> {
        let size = self.0.nrows();
        let mut inverse = DMatrix::identity(size, size);
        inverse.as_mut_slice().chunks_mut(size).for_each(|column| self.forward(column));
        inverse
    }
}

/// Factors the columns that start at `first`, all earlier ones having been subtracted.
#[inline(always)]
fn factor_panel(panel: &mut [f64], size: usize, first: usize) -> Option<()> {
    for j in 0..panel.len() / size {
        let (earlier, column) = panel.split_at_mut(j * size);
        let column = &mut column[first + j..size];
        for other in earlier.chunks(size) {
            axpy(-other[first + j], &other[first + j..], column);
        }
        let scale = (column[0] > 0.0).then(|| column[0].sqrt().recip())?;
        column.iter_mut().for_each(|entry| *entry *= scale);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solves_what_lu_solves() {
        let size = 2 * BLOCK + 3;
        let a = DMatrix::from_fn(size, size, |i, j| ((i * i + 3 * j * i + j) as f64).sin());
        let matrix = &a * a.transpose() + DMatrix::identity(size, size);
        let b = DVector::from_fn(size, |i, _| i as f64);
        let x = Cholesky::new(matrix.lower_triangle()).unwrap().solve(b.clone());
        assert!((x - matrix.clone().lu().solve(&b).unwrap()).amax() < 1e-9);
        assert!(Cholesky::new(-matrix).is_none());
    }

    #[test]
    fn large_factors_match_the_unblocked_one() {
        // The first ends in a thin block.
        for size in [12 * BLOCK + 3, 2 * DEPTH + 40] {
            let a = crate::testing::random_points(0, size, 50);
            let matrix = &a * a.transpose() + DMatrix::identity(size, size);
            let blocked = Cholesky::new(matrix.lower_triangle()).unwrap().0.lower_triangle();
            assert!((blocked - matrix.cholesky().unwrap().l()).amax() < 1e-10);
        }
    }

    #[test]
    fn blocked_products_match_the_definitions() {
        let size = PANEL + 7;
        let a = DMatrix::from_fn(size, size, |i, j| ((i * i + 3 * j * i + j) as f64).sin());
        let matrix = &a * a.transpose() + DMatrix::identity(size, size);
        let lower = matrix.clone().cholesky().unwrap().l();
        let blocked = Cholesky::new(matrix.clone()).unwrap();

        let mut solved = a.clone();
        blocked.forward_all(&mut solved);
        assert!((&lower * solved - &a).amax() < 1e-9);
        let congruent = blocked.congruent(matrix.lower_triangle());
        assert!((congruent - &lower * matrix * lower.transpose()).amax() < 1e-6);
        let x = a.column(0).into_owned();
        assert!((blocked.times(&x) - &lower * &x).amax() < 1e-9);
        assert!((blocked.transposed_times(&x) - lower.tr_mul(&x)).amax() < 1e-9);
    }
}
