//! A dense Cholesky factorisation, blocked so that nearly all its work is GEMM.

use nalgebra::{DMatrix, DVector};

use super::{View, axpy, dot, gemm, vectorised};

const BLOCK: usize = 48;

/// The factor L of a positive definite matrix L Lᵀ. Only its lower triangle has meaning.
#[derive(Clone)]
pub struct Cholesky(DMatrix<f64>);

impl Cholesky {
    /// Reads the lower triangle. `None` if the matrix is not positive definite.
    pub fn new(mut matrix: DMatrix<f64>) -> Option<Self> {
        let size = matrix.nrows();
        for first in (0..size).step_by(BLOCK) {
            let width = BLOCK.min(size - first);
            let (done, rest) = matrix.as_mut_slice().split_at_mut(first * size);
            let done = View::new(done, size);
            let across = done.rows(first..first + width).t();
            gemm(-1.0, done.rows(first..size), across, 1.0, &mut rest[first..], size);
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
}
