//! Matrix products on borrowed, possibly transposed, blocks. nalgebra's own `tr_mul` does not use GEMM.

use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn, RealField};
use rayon::prelude::*;

/// nalgebra hands a product to its GEMM kernel only when every dimension is at least this.
const GEMM_MIN: usize = 6;

/// Columns of a Gram matrix computed by one task.
const GRAM_PANEL: usize = 128;

/// A borrowed matrix with any strides.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    data: &'a [T],
    shape: (usize, usize),
    strides: (usize, usize),
}

impl<'a, T: RealField + Copy> View<'a, T> {
    /// Column after column, each of `rows` elements.
    pub fn new(data: &'a [T], rows: usize) -> Self {
        Self { data, shape: (rows, data.len() / rows), strides: (1, rows) }
    }

    pub fn of(matrix: &'a DMatrix<T>) -> Self {
        Self { data: matrix.as_slice(), shape: matrix.shape(), strides: (1, matrix.nrows()) }
    }

    pub fn t(self) -> Self {
        let (shape, strides) = ((self.shape.1, self.shape.0), (self.strides.1, self.strides.0));
        Self { shape, strides, ..self }
    }

    pub fn rows(self, range: Range<usize>) -> Self {
        assert!(range.end <= self.shape.0);
        let data = self.data.get(range.start * self.strides.0..).unwrap_or_default();
        Self { data, shape: (range.len(), self.shape.1), ..self }
    }

    pub fn columns(self, range: Range<usize>) -> Self {
        self.t().rows(range).t()
    }

    fn strided(self) -> DMatrixView<'a, T, Dyn, Dyn> {
        let Self { data, shape, strides } = self;
        DMatrixView::from_slice_with_strides(data, shape.0, shape.1, strides.0, strides.1)
    }

    /// A copy padded with zeros to GEMM's size, if this is smaller.
    fn padded(self) -> Option<DMatrix<T>> {
        let (rows, columns) = self.shape;
        (rows.min(columns) < GEMM_MIN).then(|| {
            let mut padded = DMatrix::zeros(rows.max(GEMM_MIN), columns.max(GEMM_MIN));
            padded.view_mut((0, 0), self.shape).copy_from(&self.strided());
            padded
        })
    }
}

/// `out = alpha a b + beta out`, where the columns of `out` start `stride` elements apart.
pub fn gemm<T: RealField + Copy>(
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    out: &mut [T],
    stride: usize,
) {
    let (rows, columns) = (a.shape.0, b.shape.1);
    assert_eq!(a.shape.1, b.shape.0);
    if rows == 0 || columns == 0 {
        return;
    }
    let mut out = DMatrixViewMut::from_slice_with_strides_mut(out, rows, columns, 1, stride);
    if a.shape.1 == 0 {
        out *= beta;
        return;
    }
    let (a_padded, b_padded) = (a.padded(), b.padded());
    let a = a_padded.as_ref().map_or(a, View::of).strided();
    let b = b_padded.as_ref().map_or(b, View::of).strided();
    if rows.min(columns) >= GEMM_MIN {
        out.gemm(alpha, &a, &b, beta);
    } else {
        let whole = a * b;
        out.zip_apply(&whole.view((0, 0), (rows, columns)), |old, new| {
            *old = if beta.is_zero() { alpha * new } else { alpha * new + beta * *old };
        });
    }
}

/// `a b`
pub fn product<T: RealField + Copy>(a: View<T>, b: View<T>) -> DMatrix<T> {
    let mut out = DMatrix::zeros(a.shape.0, b.shape.1);
    gemm(T::one(), a, b, T::zero(), out.as_mut_slice(), a.shape.0);
    out
}

/// Adds `weight a aᵀ` to the lower triangle of `out`. What lies above the diagonal is left undefined.
pub fn gram<T: RealField + Copy>(weight: T, a: View<T>, out: &mut DMatrix<T>) {
    let size = a.shape.0;
    // The bridge hands out the tallest panels first, so the threads finish together.
    out.as_mut_slice().chunks_mut(GRAM_PANEL * size).enumerate().par_bridge().for_each(
        |(index, panel)| {
            let first = index * GRAM_PANEL;
            let across = a.rows(first..first + panel.len() / size).t();
            gemm(weight, a.rows(first..size), across, T::one(), &mut panel[first..], size);
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(rows: usize, columns: usize) -> DMatrix<f64> {
        DMatrix::from_fn(rows, columns, |i, j| ((i * 7 + j * 13) % 11) as f64 - 5.0)
    }

    #[test]
    fn transposed_blocks_of_any_size_match_the_definition() {
        for (m, k, n) in [(1, 1, 1), (9, 2, 8), (3, 9, 7), (8, 9, 1), (7, 8, 9)] {
            let (a, b) = (filled(k + 2, m + 1), filled(k, n));
            let got = product(View::of(&a).rows(1..k + 1).columns(1..m + 1).t(), View::of(&b));
            let entry = |i: usize, j| (0..k).map(|l| a[(l + 1, i + 1)] * b[(l, j)]).sum::<f64>();
            assert_eq!(got, DMatrix::from_fn(m, n, entry));
        }
    }

    #[test]
    fn gram_fills_the_lower_triangle() {
        let a = filled(GRAM_PANEL + 3, 10);
        let mut out = DMatrix::zeros(a.nrows(), a.nrows());
        gram(2.0, View::of(&a), &mut out);
        assert_eq!(out.lower_triangle(), (&a * a.transpose() * 2.0).lower_triangle());
    }
}
