//! Matrix products on borrowed, possibly transposed, blocks. nalgebra's own `tr_mul` does not use GEMM.

use std::ops::Range;

use nalgebra::DMatrix;

use super::Real;

/// The library sums this many terms of a product at a time, and adds each sum to the result.
pub(super) const DEPTH: usize = 256;

/// A borrowed matrix with any strides.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(super) data: &'a [T],
    pub(super) shape: (usize, usize),
    pub(super) strides: (usize, usize),
}

impl<'a, T: Real> View<'a, T> {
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

    /// This matrix with each column in one piece, which may take a `copy`.
    #[inline(always)]
    pub(super) fn by_columns(self, copy: &'a mut Vec<T>) -> Self {
        if self.strides.0 == 1 {
            return self;
        }
        // As many rows at a time as give each column a whole cache line.
        const ROWS: usize = 16;
        let (rows, columns) = self.shape;
        copy.resize(rows * columns, T::zero());
        for top in (0..rows).step_by(ROWS) {
            for (index, column) in copy.chunks_exact_mut(rows).enumerate() {
                let source = &self.data[top * self.strides.0 + index * self.strides.1..];
                for (row, entry) in column[top..].iter_mut().take(ROWS).enumerate() {
                    *entry = source[row * self.strides.0];
                }
            }
        }
        Self { data: copy, shape: self.shape, strides: (1, rows) }
    }

    /// A column of a view that is [`by_columns`](Self::by_columns).
    #[inline(always)]
    pub(super) fn column(self, index: usize) -> &'a [T] {
        debug_assert_eq!(self.strides.0, 1);
        &self.data[index * self.strides.1..][..self.shape.0]
    }

    /// Whether every entry lies within the data.
    pub(super) fn is_in_bounds(self) -> bool {
        let Self { data, shape: (rows, columns), strides } = self;
        let last = || {
            (rows - 1).checked_mul(strides.0)?.checked_add((columns - 1).checked_mul(strides.1)?)
        };
        rows == 0 || columns == 0 || last().is_some_and(|last| last < data.len())
    }
}

/// A product this thin is summed in full before it is added to anything. The order of the
/// additions decides a model's last bits, so it must stay as it is.
pub(super) fn is_thin(rows: usize, columns: usize) -> bool {
    rows.min(columns) < 6
}

/// `out = alpha a b + beta out`, where the columns of `out` start `stride` elements apart.
pub fn gemm<T: Real>(alpha: T, a: View<T>, b: View<T>, beta: T, out: &mut [T], stride: usize) {
    crate::stop::checkpoint();
    let ((rows, depth), columns) = (a.shape, b.shape.1);
    if rows == 0 || columns == 0 {
        return;
    }
    if is_thin(rows, columns) && depth > DEPTH && !beta.is_zero() {
        for (out, sums) in out.chunks_mut(stride).zip(product(a, b).as_slice().chunks(rows)) {
            out.iter_mut().zip(sums).for_each(|(out, &sum)| *out = alpha * sum + beta * *out);
        }
        return;
    }
    let c = View { data: out, shape: (rows, columns), strides: (1, stride) };
    assert!(b.shape.0 == depth && stride >= rows && [a, b, c].into_iter().all(View::is_in_bounds));
    let [a_strides, b_strides] = [a, b].map(|m| (m.strides.0 as isize, m.strides.1 as isize));
    // SAFETY: the shapes agree, each matrix lies within its slice, and the columns of `out`, which
    // nothing else borrows, do not overlap.
    #[expect(unsafe_code)]
    #[rustfmt::skip]
    unsafe {
        T::GEMM(
            rows, depth, columns,
            alpha, a.data.as_ptr(), a_strides.0, a_strides.1,
            b.data.as_ptr(), b_strides.0, b_strides.1,
            beta, out.as_mut_ptr(), 1, stride as isize,
        );
    };
}

/// `a b`
pub fn product<T: Real>(a: View<T>, b: View<T>) -> DMatrix<T> {
    let mut out = DMatrix::zeros(a.shape.0, b.shape.1);
    gemm(T::one(), a, b, T::zero(), out.as_mut_slice(), a.shape.0);
    out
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
    fn adds_to_a_block_of_a_larger_matrix() {
        for (m, k, n) in [(2, 0, 3), (2, 9, 7), (2, DEPTH + 1, 7), (7, DEPTH + 1, 8)] {
            let (a, b, mut got) = (filled(m, k), filled(k, n), filled(m + 2, n));
            let mut expected = got.clone();
            for (i, j) in (0..m).flat_map(|i| (0..n).map(move |j| (i, j))) {
                let sum: f64 = (0..k).map(|l| a[(i, l)] * b[(l, j)]).sum();
                expected[(i + 1, j)] = 3.0 * expected[(i + 1, j)] - 2.0 * sum;
            }
            gemm(-2.0, View::of(&a), View::of(&b), 3.0, &mut got.as_mut_slice()[1..], m + 2);
            assert_eq!(got, expected);
        }
    }

    #[test]
    #[should_panic(expected = "is_in_bounds")]
    fn refuses_a_result_that_is_too_short() {
        let a = filled(8, 8);
        gemm(1.0, View::of(&a), View::of(&a), 0.0, &mut [0.0; 63], 8);
    }
}
