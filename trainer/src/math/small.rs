//! Products of matrices that fit in the cache, such as those of a step of gradient descent.
//!
//! A GEMM library spends as long copying such operands as multiplying them. Here the right side is
//! read where it lies, and the left is copied only if its columns are not whole vectors.

use std::array;

use pulp::{Arch, Simd, WithSimd};

use super::{Real, View};

/// The columns of a tile, which is one or two vectors high.
const COLUMNS: usize = 6;

/// `out = a b`, where the columns of `out` start `stride` elements apart. `copy` is scratch space.
pub fn multiply(a: View<f32>, b: View<f32>, out: &mut [f32], stride: usize, copy: &mut Vec<f32>) {
    assert!(a.shape.1 == b.shape.0 && b.is_in_bounds());
    Arch::new().dispatch(Product { a, b, out, stride, copy });
}

struct Product<'a> {
    a: View<'a, f32>,
    b: View<'a, f32>,
    out: &'a mut [f32],
    stride: usize,
    copy: &'a mut Vec<f32>,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { a, b, out, stride, copy } = self;
        let ((rows, depth), lanes) = (a.shape, size_of::<S::f32s>() / size_of::<f32>());
        let height = rows.next_multiple_of(lanes);
        let entries = if a.strides == (1, height) && a.data.len() >= height * depth {
            a.data
        } else {
            copy.clear();
            copy.resize(height * depth, 0.0);
            for (index, column) in copy.chunks_exact_mut(height).enumerate() {
                let source = &a.data[index * a.strides.1..];
                if a.strides.0 == 1 {
                    column[..rows].copy_from_slice(&source[..rows]);
                } else {
                    let entries = column[..rows].iter_mut().enumerate();
                    entries.for_each(|(row, x)| *x = source[row * a.strides.0]);
                }
            }
            copy
        };
        let (vectors, count) = (S::as_simd_f32s(&entries[..height * depth]).0, height / lanes);
        for left in (0..b.shape.1).step_by(COLUMNS) {
            for top in (0..count).step_by(2) {
                let (strip, out) = (&vectors[top..], &mut out[left * stride + top * lanes..]);
                let room = (rows - top * lanes, b.shape.1 - left);
                if top + 1 < count {
                    store::<S, 2>(simd, tile(simd, strip, count, b, left), room, out, stride);
                } else {
                    store::<S, 1>(simd, tile(simd, strip, count, b, left), room, out, stride);
                }
            }
        }
    }
}

/// The product of `N` vectors of each column of `strip` and the columns of `b` from `left` on. The
/// strip's columns are `count` vectors apart. A last tile that is too wide repeats its last column.
#[inline(always)]
fn tile<S: Simd, const N: usize>(
    simd: S,
    strip: &[S::f32s],
    count: usize,
    b: View<f32>,
    left: usize,
) -> [[S::f32s; N]; COLUMNS] {
    let starts: [usize; COLUMNS] =
        array::from_fn(|at| (left + at).min(b.shape.1 - 1) * b.strides.1);
    let mut sums = [[simd.splat_f32s(0.0); N]; COLUMNS];
    for step in 0..b.shape.0 {
        let vectors: &[S::f32s; N] =
            strip[step * count..].first_chunk().expect("a column is whole");
        for (sums, start) in sums.iter_mut().zip(starts) {
            // SAFETY: this is an entry of `b`, which `multiply` found to lie within its data.
            #[expect(unsafe_code)]
            let factor =
                simd.splat_f32s(unsafe { *b.data.get_unchecked(start + step * b.strides.0) });
            for (sum, &vector) in sums.iter_mut().zip(vectors) {
                *sum = f32::multiply_add(simd, vector, factor, *sum);
            }
        }
    }
    sums
}

/// Writes as much of a tile as lies within `rows` and `columns`.
#[inline(always)]
fn store<S: Simd, const N: usize>(
    simd: S,
    sums: [[S::f32s; N]; COLUMNS],
    (rows, columns): (usize, usize),
    out: &mut [f32],
    stride: usize,
) {
    let lanes = size_of::<S::f32s>() / size_of::<f32>();
    for (column, sums) in sums.into_iter().enumerate().take(columns) {
        let out = &mut out[column * stride..];
        if rows >= N * lanes {
            out[..N * lanes].copy_from_slice(bytemuck::cast_slice(&sums));
        } else {
            for (part, sum) in out[..rows].chunks_mut(lanes).zip(sums) {
                simd.partial_store_f32s(part, sum);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;

    #[test]
    fn any_shape_and_layout_matches_the_definition() {
        let filled = |rows, columns| {
            DMatrix::from_fn(rows, columns, |i, j| ((i * 7 + j * 13) % 11) as f32 - 5.0)
        };
        for (m, k, n) in [(1, 1, 1), (16, 5, 6), (17, 9, 13), (32, 3, 1), (53, 40, 7)] {
            let (a, b) = (filled(m, k), filled(k, n));
            let (a_turned, b_turned) = (a.transpose(), b.transpose());
            for left in [View::of(&a), View::of(&a_turned).t()] {
                for right in [View::of(&b), View::of(&b_turned).t()] {
                    let mut out = DMatrix::repeat(m + 2, n, 9.0);
                    multiply(left, right, out.as_mut_slice(), m + 2, &mut vec![f32::NAN; 3]);
                    assert_eq!(out, (&a * &b).resize_vertically(m + 2, 9.0));
                }
            }
        }
    }
}
