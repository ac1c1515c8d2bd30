//! The factor P in memory.
//!
//! P's columns are graded: each is at most the root of its pivot. So the late columns of a large
//! factor can be kept and multiplied in `f32`, at twice the speed, with errors as small as they are.

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::fit::Kernel;
use crate::math::{Cholesky, Real, View, axpy, dot, product, zeros};

/// Single precision pays from this rank on, with this many rows for each column.
const LARGE_RANK: usize = 512;
const LARGE_ROWS: usize = 8;
/// Late entries that are summed at a time. A change would move a model's last bits.
const LATE_TERMS: usize = 256;
/// Columns of P_B that one task fills: a cache line of each row.
const BASIS_PANEL: usize = 16;

/// Rounds to `f32`. Tiny entries are dropped, since their products would be subnormal and slow.
#[inline(always)]
pub fn single(entry: f64) -> f32 {
    if entry.abs() < 1e-15 { 0.0 } else { entry as f32 }
}

/// Some columns of P, row after row, `stride` apart. The first `used` of each row are in use.
pub(super) struct Columns<T> {
    pub entries: Vec<T>,
    pub stride: usize,
    pub used: usize,
}

impl<T: Real> Columns<T> {
    fn empty(rows: usize, stride: usize) -> Self {
        Self { entries: zeros(rows * stride), stride, used: 0 }
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[T] {
        &self.entries[index * self.stride..][..self.used]
    }
}

/// The factor P, and the points that it pivoted on.
pub struct Factor {
    pub(super) early: Columns<f64>,
    pub(super) late: Columns<f32>,
    /// The basis B, as indexes of points, in the order chosen.
    pub pivots: Vec<usize>,
}

/// A row of P.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    early: &'a [f64],
    late: &'a [f32],
}

impl Row<'_> {
    fn at(self, column: usize) -> f64 {
        let late = || self.late[column - self.early.len()].into();
        self.early.get(column).copied().unwrap_or_else(late)
    }

    #[inline(always)]
    pub fn dot(self, vector: &[f64]) -> f64 {
        let (early, late) = vector.split_at(self.early.len());
        let mut sum = dot(self.early, early);
        for (entries, late) in self.late.chunks(LATE_TERMS).zip(late.chunks(LATE_TERMS)) {
            sum += dot(late, entries);
        }
        sum
    }

    /// An entry of P Pᵀ.
    #[inline(always)]
    pub fn times(self, other: Self) -> f64 {
        dot(self.early, other.early) + f64::from(dot(self.late, other.late))
    }

    /// `sum += weight × self`
    #[inline(always)]
    pub fn add_to(self, weight: f64, sum: &mut [f64]) {
        let (early, late) = sum.split_at_mut(self.early.len());
        axpy(weight, self.early, early);
        late.iter_mut().zip(self.late).for_each(|(sum, &entry)| *sum += weight * f64::from(entry));
    }

    #[inline(always)]
    pub fn copy_to<T>(self, copy: &mut [T], convert: impl Fn(f64) -> T) {
        let (early, late) = copy.split_at_mut(self.early.len());
        early.iter_mut().zip(self.early).for_each(|(copy, &entry)| *copy = convert(entry));
        late.iter_mut().zip(self.late).for_each(|(copy, &entry)| *copy = convert(entry.into()));
    }
}

impl Factor {
    /// From whole rows, end to end.
    pub(super) fn new(entries: Vec<f64>, pivots: Vec<usize>) -> Self {
        let early = Columns { entries, stride: pivots.len(), used: pivots.len() };
        Self { early, late: Columns::empty(0, 0), pivots }
    }

    pub(super) fn empty(rows: usize, max_rank: usize) -> Self {
        Self { early: Columns::empty(rows, max_rank), late: Columns::empty(0, 0), pivots: vec![] }
    }

    /// Makes room for `max_rank` early columns.
    pub(super) fn widen(&mut self, max_rank: usize) {
        let mut wide = Columns { used: self.early.used, ..Columns::empty(self.rows(), max_rank) };
        wide.entries.par_chunks_mut(max_rank).enumerate().for_each(|(index, row)| {
            row[..self.early.used].copy_from_slice(self.early.row(index));
        });
        self.early = wide;
    }

    /// Gives the room for all further columns, up to `max_rank`, to `late`.
    pub(super) fn end_early_columns(&mut self, max_rank: usize) {
        let (rows, stride, used) = (self.rows(), self.early.stride, self.early.used);
        for row in 0..rows {
            self.early.entries.copy_within(row * stride..row * stride + used, row * used);
        }
        self.early.entries.truncate(rows * used);
        self.early.entries.shrink_to_fit();
        self.early.stride = used;
        self.late = Columns::empty(rows, max_rank - used);
    }

    /// Whether a factor of this shape is worth multiplying in single precision.
    pub fn is_large(rows: usize, rank: usize) -> bool {
        rank >= LARGE_RANK && rows >= LARGE_ROWS * rank
    }

    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    pub fn rows(&self) -> usize {
        self.early.entries.len() / self.early.stride
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> Row<'_> {
        Row { early: self.early.row(index), late: self.late.row(index) }
    }

    /// Pᵀ, of a factor that is all in double precision.
    pub fn transposed(&self) -> View<'_, f64> {
        assert_eq!(self.late.used, 0);
        View::new(&self.early.entries, self.early.stride).rows(0..self.rank())
    }

    /// Some rows of P, as columns.
    pub fn gather(&self, rows: &[usize]) -> DMatrix<f64> {
        let mut entries = Vec::with_capacity(rows.len() * self.rank());
        for &row in rows {
            entries.extend_from_slice(self.early.row(row));
            entries.extend(self.late.row(row).iter().map(|&entry| f64::from(entry)));
        }
        DMatrix::from_vec(self.rank(), rows.len(), entries)
    }

    /// The factor on a given basis of Gaussians, with its P_B. `nugget` is added to the basis's own
    /// kernel matrix, which turns a penalty c‖v‖² into c(αᵀKα + nugget ‖α‖²) and so keeps α small
    /// enough to round. The basis need not be among the points, so `pivots` only counts it.
    pub fn on(
        basis: &DMatrix<f64>,
        gammas: &[f64],
        nugget: f64,
        points: &DMatrix<f64>,
    ) -> Option<(Self, Cholesky)> {
        let rank = basis.ncols();
        let own = Kernel::Gaussian.block(gammas, basis, basis.as_slice());
        let lower = Cholesky::new(own + DMatrix::identity(rank, rank) * nugget)?;
        let kernel = Kernel::Gaussian.block(gammas, basis, points.as_slice());
        let entries = product(View::of(&lower.inverse_factor()), View::of(&kernel)).data.into();
        Some((Self::new(entries, (0..rank).collect()), lower))
    }

    /// P_B, which is the Cholesky factor of the basis's own kernel matrix.
    pub fn on_basis(&self) -> Cholesky {
        let rank = self.rank();
        let mut lower = zeros(rank * rank);
        lower.par_chunks_mut(BASIS_PANEL * rank).enumerate().for_each(|(index, panel)| {
            let first = index * BASIS_PANEL;
            for (position, &pivot) in self.pivots.iter().enumerate().skip(first) {
                let row = self.row(pivot);
                for (column, entries) in (first..=position).zip(panel.chunks_mut(rank)) {
                    entries[position] = row.at(column);
                }
            }
        });
        Cholesky::from_factor(DMatrix::from_vec(rank, rank, lower))
    }
}
