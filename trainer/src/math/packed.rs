//! Products whose left side is used many times, and so is laid out for the processor only once.
//!
//! A GEMM library copies both sides on every call. Here the right side is read where it lies. The
//! sums are taken in the order that [`gemm`] takes them, so the two give the same numbers.

use std::array;
use std::ops::Range;

use nalgebra::DMatrix;
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::product::{DEPTH, is_thin};
use super::{Real, View, axpy, gemm};

/// A tile of the result is this many vectors high and columns wide. Its twelve sums and their
/// operands fill AVX2's sixteen registers.
const VECTORS: usize = 2;
const COLUMNS: usize = 6;
/// Rows of the left side that stay in the second-level cache while the right side goes by.
const BAND: usize = 128;
/// Columns of a Gram matrix computed by one task.
const GRAM_PANEL: usize = BAND;
/// The size of a cache line in bytes, which no vector exceeds.
const LINE: usize = 64;

/// The left side of some products.
pub struct Packed<'a, T> {
    source: View<'a, T>,
    /// For each [`DEPTH`] columns, each [`BAND`] of rows.
    blocks: Vec<Block<T>>,
}

/// Strips as high as a tile, each column after column.
struct Block<T> {
    entries: Vec<T>,
    /// Where each strip lies in `entries`. It ends early if only zeros follow, as in a triangle.
    strips: Vec<Range<usize>>,
}

impl<'a, T: Real> Packed<'a, T> {
    pub fn new(source: View<'a, T>) -> Self {
        let (rows, columns) = source.shape;
        let pack = |index: usize| {
            let bands = rows.div_ceil(BAND);
            let (top, left) = (index % bands * BAND, index / bands * DEPTH);
            let block = source.rows(top..rows.min(top + BAND));
            Arch::new().dispatch(Packing(block.columns(left..columns.min(left + DEPTH))))
        };
        let count = rows.div_ceil(BAND) * columns.div_ceil(DEPTH);
        Self { source, blocks: (0..count).into_par_iter().map(pack).collect() }
    }

    /// `out += alpha self b`, where the columns of `out` start `stride` elements apart.
    pub fn add_product(&self, alpha: T, b: View<T>, out: &mut [T], stride: usize) {
        self.add_from(None, alpha, b, out, stride);
    }

    /// Like [`add_product`](Self::add_product). Given a `diagonal`, which starts a band, `out`
    /// starts at that row and only its lower triangle is wanted.
    fn add_from(
        &self,
        diagonal: Option<usize>,
        alpha: T,
        b: View<T>,
        out: &mut [T],
        stride: usize,
    ) {
        let ((rows, depth), first) = (self.source.shape, diagonal.unwrap_or(0));
        let columns = b.shape.1;
        assert_eq!(b.shape.0, depth);
        if is_thin(rows - first, columns) {
            return gemm(alpha, self.source.rows(first..rows), b, T::one(), out, stride);
        }
        let mut copy = Vec::new();
        for (index, blocks) in self.blocks.chunks(rows.div_ceil(BAND)).enumerate() {
            let b = b.rows(index * DEPTH..depth.min((index + 1) * DEPTH)).by_columns(&mut copy);
            for (top, block) in (0..).step_by(BAND).zip(blocks).skip(first / BAND) {
                let (out, is_lower) = (&mut out[top - first..], diagonal == Some(top));
                let rows = BAND.min(rows - top);
                Arch::new().dispatch(Tiling { alpha, block, rows, b, is_lower, out, stride });
            }
        }
    }
}

/// Adds `weight a aᵀ` to the lower triangle of `out`. What lies above the diagonal is left undefined.
pub fn gram<T: Real>(weight: T, a: View<T>, out: &mut DMatrix<T>) {
    gram_columns(weight, a, out.as_mut_slice(), a.shape.0);
}

/// A Gram update for as many columns as `out` has, which start `stride` elements apart.
pub(super) fn gram_columns<T: Real>(weight: T, a: View<T>, out: &mut [T], stride: usize) {
    let packed = Packed::new(a);
    // The bridge hands out the tallest panels first, so the threads finish together.
    out.chunks_mut(GRAM_PANEL * stride).enumerate().par_bridge().for_each(|(index, panel)| {
        let first = index * GRAM_PANEL;
        let across = a.rows(first..first + panel.len().div_ceil(stride)).t();
        packed.add_from(Some(first), weight, across, &mut panel[first..], stride);
    });
}

/// The rows of a tile.
const fn height<T: Real, S: Simd>() -> usize {
    VECTORS * size_of::<T::Vector<S>>() / size_of::<T>()
}

struct Packing<'a, T>(View<'a, T>);

impl<T: Real> WithSimd for Packing<'_, T> {
    type Output = Block<T>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Block<T> {
        let ((rows, depth), height) = (self.0.shape, height::<T, S>());
        let (count, len) = (rows.div_ceil(height), height * depth);
        let mut entries = vec![T::zero(); count * len + LINE / size_of::<T>()];
        let start = entries.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        let mut copy = Vec::new();
        let source = self.0.by_columns(&mut copy);
        for index in 0..depth {
            let (whole, mut at) =
                (source.column(index).chunks_exact(height), start + index * height);
            let rest = whole.remainder();
            for part in whole {
                entries[at..][..height].copy_from_slice(part);
                at += len;
            }
            if !rest.is_empty() {
                entries[at..][..rest.len()].copy_from_slice(rest);
            }
        }
        let strips = (start..).step_by(len).take(count).map(|start| {
            let zeros = entries[start..][..len].iter().rev().take_while(|entry| entry.is_zero());
            start..start + len - zeros.count() / height * height
        });
        Block { strips: strips.collect(), entries }
    }
}

/// `out += alpha block b`
struct Tiling<'a, T> {
    alpha: T,
    block: &'a Block<T>,
    rows: usize,
    b: View<'a, T>,
    /// Tiles wholly above the diagonal are skipped.
    is_lower: bool,
    out: &'a mut [T],
    stride: usize,
}

impl<T: Real> WithSimd for Tiling<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { alpha, block, rows, b, is_lower, out, stride } = self;
        let (columns, height, weight) = (b.shape.1, height::<T, S>(), T::broadcast(simd, alpha));
        for left in (0..columns).step_by(COLUMNS) {
            // A last tile that is too wide repeats its last column, and drops those sums.
            let across = array::from_fn(|index| b.column((left + index).min(columns - 1)));
            let skipped = if is_lower { left / height } else { 0 };
            for (index, strip) in block.strips.iter().enumerate().skip(skipped) {
                let sums = tile(simd, bytemuck::cast_slice(&block.entries[strip.clone()]), across);
                let top = index * height;
                for (column, sums) in (left..columns).zip(&sums) {
                    let out = &mut out[column * stride + top..];
                    if top + height <= rows {
                        let out: &mut [u8] = bytemuck::cast_slice_mut(&mut out[..height]);
                        let old: [T::Vector<S>; VECTORS] = bytemuck::pod_read_unaligned(out);
                        let new: [_; VECTORS] =
                            array::from_fn(|at| T::multiply_add(simd, weight, sums[at], old[at]));
                        out.copy_from_slice(bytemuck::bytes_of(&new));
                    } else {
                        axpy(alpha, bytemuck::cast_slice(sums), &mut out[..rows - top]);
                    }
                }
            }
        }
    }
}

/// The product of a strip and some columns.
#[inline(always)]
fn tile<T: Real, S: Simd>(
    simd: S,
    strip: &[T::Vector<S>],
    mut across: [&[T]; COLUMNS],
) -> [[T::Vector<S>; VECTORS]; COLUMNS] {
    let strip = strip.as_chunks::<VECTORS>().0;
    for column in &mut across {
        *column = &column[..strip.len()];
    }
    let mut sums = [[T::broadcast(simd, T::zero()); VECTORS]; COLUMNS];
    for (step, vectors) in strip.iter().enumerate() {
        for column in 0..COLUMNS {
            let factor = T::broadcast(simd, across[column][step]);
            for (sum, &vector) in sums[column].iter_mut().zip(vectors) {
                *sum = T::multiply_add(simd, vector, factor, *sum);
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::random_points;

    fn matches_gemm<T: Real>(convert: impl Fn(f64) -> T) {
        let random = |seed, rows, columns| random_points(seed, rows, columns).map(&convert);
        let shapes = [(7, 0, 9), (3, 600, 8), (9, 600, 2), (32, 22, 12), (BAND + 21, 600, 23)];
        for (m, k, n) in shapes {
            let (mut a, b, start) = (random(0, m, k), random(1, k, n), random(2, m + 3, n));
            a.fill_upper_triangle(T::zero(), k / 2);
            let (a_t, b_t) = (a.transpose(), b.transpose());
            let mut expected = start.clone();
            gemm(-T::one(), View::of(&a), View::of(&b), T::one(), expected.as_mut_slice(), m + 3);
            for (a, b) in [(View::of(&a), View::of(&b)), (View::of(&a_t).t(), View::of(&b_t).t())] {
                let mut got = start.clone();
                Packed::new(a).add_product(-T::one(), b, got.as_mut_slice(), m + 3);
                assert_eq!(got, expected, "{m} × {k} × {n}");
            }
        }
    }

    #[test]
    fn products_round_as_the_library_rounds_them() {
        matches_gemm(|entry| entry);
        matches_gemm(|entry| entry as f32);
    }

    #[test]
    fn gram_fills_the_lower_triangle() {
        for size in [GRAM_PANEL + 3, 2 * GRAM_PANEL + 41] {
            let a = random_points(0, size, DEPTH + 10);
            let mut out = DMatrix::zeros(size, size);
            gram(2.0, View::of(&a), &mut out);
            assert!((out - &a * a.transpose() * 2.0).lower_triangle().amax() < 1e-11);
        }
    }
}
