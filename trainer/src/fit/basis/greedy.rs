//! The paper's pivots: always the largest residual diagonal, the earliest row on a tie.
//!
//! Residuals only fall. So pivots are found inside a pool of the largest, for as long as the pool's
//! best still beats the largest stale residual outside it, and then all rows are brought up to date
//! by GEMM. The pivots are the same as one at a time would give.

use std::cmp::Ordering;
use std::ops::Range;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::factor::Columns;
use super::{Factor, single};
use crate::fit::Kernel;
use crate::math::{Cholesky, Packed, Real, View, axpy, dot, vectorised};
use crate::progress::Progress;

/// The factorisation stops at a residual this small, relative to the largest k(x, x).
const PIVOT_FLOOR: f64 = 1e-10;
/// In mixed precision, columns are `f32` once the pivots are below this, which moves no entry of P Pᵀ
/// by more than about 1e-8.
const SINGLE_BELOW: f64 = 1e-2;
/// The factorisation then stops here, where a stored model's own `f32` kernel values would drown a column.
const SINGLE_FLOOR: f64 = 1e-7;
/// The pivots that are found between two updates of all rows.
const MAX_BLOCK: usize = 128;
/// In mixed precision the early columns are usually few, so each row starts with room for this
/// many. With room for all, every row would touch a page of memory of its own.
const EARLY_ROOM: usize = 256;
const ROWS_PER_TASK: usize = 512;

/// Factors the kernel matrix of `points` with at most `rank` pivots. Advances `progress` once a pivot.
pub fn greedy(
    points: &DMatrix<f64>,
    kernel: Kernel,
    gamma: f64,
    rank: usize,
    progress: &dyn Progress,
) -> Factor {
    Pivoting::new(points, kernel, gamma, rank, false).complete(progress)
}

/// Like [`greedy`], with the late columns in `f32` if the factor is large and the kernel Gaussian.
pub fn greedy_in_mixed_precision(
    points: &DMatrix<f64>,
    kernel: Kernel,
    gamma: f64,
    rank: usize,
    progress: &dyn Progress,
) -> Factor {
    let mixed = kernel == Kernel::Gaussian && Factor::is_large(points.ncols(), rank);
    Pivoting::new(points, kernel, gamma, rank, mixed).complete(progress)
}

struct Pivoting<'a> {
    points: &'a DMatrix<f64>,
    kernel: Kernel,
    gamma: f64,
    rank: usize,
    mixed: bool,
    floor: f64,
    residuals: Vec<f64>,
    factor: Factor,
}

/// Orders (residual, row) so that the better pivot comes first.
fn precedence(a: &(f64, usize), b: &(f64, usize)) -> Ordering {
    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
}

impl<'a> Pivoting<'a> {
    fn new(points: &'a DMatrix<f64>, kernel: Kernel, gamma: f64, rank: usize, mixed: bool) -> Self {
        let rank = rank.min(points.ncols());
        let norms = points.column_iter().map(|point| point.norm_squared());
        let residuals: Vec<f64> = norms.map(|norm| kernel.at(gamma, norm, 2.0 * norm)).collect();
        let floor = PIVOT_FLOOR * residuals.iter().copied().fold(0.0, f64::max);
        let factor = Factor::empty(points.ncols(), if mixed { EARLY_ROOM } else { rank });
        Self { points, kernel, gamma, rank, mixed, floor, residuals, factor }
    }

    fn complete(mut self, progress: &dyn Progress) -> Factor {
        let mut is_late = false;
        while self.factor.rank() < self.rank {
            if self.mixed && !is_late && self.residuals.iter().all(|&left| left < SINGLE_BELOW) {
                self.factor.end_early_columns(self.rank);
                (is_late, self.floor) = (true, SINGLE_FLOOR);
            }
            let (pivots, lower) = self.next_pivots(MAX_BLOCK.min(self.rank - self.factor.rank()));
            if pivots.is_empty() {
                break;
            }
            if !is_late && self.factor.rank() + pivots.len() > self.factor.early.stride {
                self.factor.widen(self.rank);
            }
            self.append(&pivots, lower, is_late);
            // A pivot is never chosen twice.
            pivots.iter().for_each(|&pivot| self.residuals[pivot] = 0.0);
            self.factor.pivots.extend(&pivots);
            progress.advance(pivots.len() as u64);
        }
        self.factor
    }

    /// Up to `limit` further pivots, and the new columns of P on their rows.
    fn next_pivots(&self, limit: usize) -> (Vec<usize>, DMatrix<f64>) {
        let mut pool: Vec<(f64, usize)> = self.residuals.iter().copied().zip(0..).collect();
        let size = (pool.len() / 48).clamp(128, 2048);
        let outside = (size < pool.len()).then(|| *pool.select_nth_unstable_by(size, precedence).1);
        pool.truncate(size);

        let (mut chosen, mut columns) = (Vec::new(), Vec::<Vec<f64>>::new());
        while chosen.len() < limit {
            let Some(best) = (0..pool.len()).min_by(|&a, &b| precedence(&pool[a], &pool[b])) else {
                break;
            };
            let (residual, pivot) = pool[best];
            let overtaken = |entry: &(f64, usize)| {
                outside.is_some_and(|rival| precedence(&rival, entry).is_lt())
            };
            if residual <= self.floor || overtaken(&pool[best]) {
                break;
            }
            // A row that has been overtaken cannot be chosen in this round, so its entry is not needed.
            let mut column: Vec<f64> = pool
                .par_iter()
                .with_min_len(64)
                .map(|entry| if overtaken(entry) { 0.0 } else { self.remainder(entry.1, pivot) })
                .collect();
            vectorised(
                #[inline(always)]
                || columns.iter().for_each(|earlier| axpy(-earlier[best], earlier, &mut column)),
            );
            for (value, (left, _)) in column.iter_mut().zip(&mut pool) {
                *value /= residual.sqrt();
                *left -= *value * *value;
            }
            (column[best], pool[best].0) = (residual.sqrt(), 0.0);
            chosen.push(best);
            columns.push(column);
        }
        let entry = |i: usize, j: usize| if j <= i { columns[j][chosen[i]] } else { 0.0 };
        let lower = DMatrix::from_fn(chosen.len(), chosen.len(), entry);
        (chosen.iter().map(|&member| pool[member].1).collect(), lower)
    }

    /// (K − P Pᵀ) at one pair of rows.
    fn remainder(&self, a: usize, b: usize) -> f64 {
        let dims = self.points.nrows();
        let point = |index: usize| &self.points.as_slice()[index * dims..][..dims];
        vectorised(
            #[inline(always)]
            || {
                let (x, z) = (point(a), point(b));
                self.kernel.at(self.gamma, dot(x, z), dot(x, x) + dot(z, z))
                    - self.factor.row(a).times(self.factor.row(b))
            },
        )
    }

    /// Appends the columns (K − P Pᵀ)[:, pivots] L⁻ᵀ to P.
    fn append(&mut self, pivots: &[usize], lower: DMatrix<f64>, is_late: bool) {
        let Self { points, kernel, gamma, .. } = *self;
        let span = |rows: Range<usize>| rows.start * points.nrows()..rows.end * points.nrows();
        let (basis, gammas) = (points.select_columns(pivots), vec![gamma; pivots.len()]);
        let kernel_block = |rows| kernel.block(&gammas, &basis, &points.as_slice()[span(rows)]);
        let Factor { early, late, .. } = &mut self.factor;
        if !is_late {
            return extend(early, &mut self.residuals, pivots, lower, kernel_block, |entry| entry);
        }
        // The early columns are subtracted in `f64` first, which leaves what `f32` can hold.
        let known = rows_of(early, pivots);
        let known = Packed::new(View::of(&known).t());
        let block = |rows: Range<usize>| {
            let so_far = View::new(&early.entries, early.stride).columns(rows.clone());
            let mut block = kernel_block(rows);
            known.add_product(-1.0, so_far, block.as_mut_slice(), pivots.len());
            let rounded = block.as_slice().iter().map(|&entry| single(entry));
            let rounded = vectorised(
                #[inline(always)]
                || rounded.collect(),
            );
            DMatrix::from_vec(block.nrows(), block.ncols(), rounded)
        };
        extend(late, &mut self.residuals, pivots, lower, block, single);
    }
}

/// Some rows, as columns.
fn rows_of<T: Real>(columns: &Columns<T>, rows: &[usize]) -> DMatrix<T> {
    let entries: Vec<&[T]> = rows.iter().map(|&row| columns.row(row)).collect();
    DMatrix::from_vec(columns.used, rows.len(), entries.concat())
}

/// Appends to `columns`. For some rows, `block` gives K[pivots, rows] less the part that
/// columns before these explain.
fn extend<T: Real>(
    columns: &mut Columns<T>,
    residuals: &mut [f64],
    pivots: &[usize],
    lower: DMatrix<f64>,
    block: impl Fn(Range<usize>) -> DMatrix<T> + Sync,
    round: impl Fn(f64) -> T + Sync,
) {
    let (old, new, stride) = (columns.used, pivots.len(), columns.stride);
    let known = rows_of(columns, pivots);
    let inverse = Cholesky::from_factor(lower.clone()).inverse_factor().map(&round);
    let (known, inverse) = (Packed::new(View::of(&known).t()), Packed::new(View::of(&inverse)));
    let tasks = columns.entries.par_chunks_mut(ROWS_PER_TASK * stride);
    let tasks = tasks.zip(residuals.par_chunks_mut(ROWS_PER_TASK));
    tasks.enumerate().for_each(|(task, (rows, residuals))| {
        let mut block = block(task * ROWS_PER_TASK..task * ROWS_PER_TASK + residuals.len());
        let so_far = View::new(rows, stride).rows(0..old);
        known.add_product(-T::one(), so_far, block.as_mut_slice(), new);
        let mut solved = vec![T::zero(); block.len()];
        inverse.add_product(T::one(), View::of(&block), &mut solved, new);
        vectorised(
            #[inline(always)]
            || {
                let rows = rows.chunks_mut(stride).zip(solved.chunks(new));
                for ((row, solved), residual) in rows.zip(residuals) {
                    for (entry, &solved) in row[old..].iter_mut().zip(solved) {
                        *entry = round(solved.into());
                    }
                    *residual -= dot(solved, solved).into();
                }
            },
        );
    });
    // P_B is exactly triangular.
    for (index, &pivot) in pivots.iter().enumerate() {
        let row = &mut columns.entries[pivot * stride + old..][..new];
        row.iter_mut().zip(&lower.row(index)).for_each(|(entry, &exact)| *entry = round(exact));
    }
    columns.used += new;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{random_points, seeded};

    fn direct(kernel: Kernel, gamma: f64, points: &DMatrix<f64>, i: usize, j: usize) -> f64 {
        let (x, z) = (points.column(i), points.column(j));
        match kernel {
            Kernel::Gaussian => (-gamma * (x - z).norm_squared()).exp(),
            Kernel::Linear => gamma * x.dot(&z),
            Kernel::Polynomial { degree } => (gamma * x.dot(&z) + 1.0).powi(degree.into()),
        }
    }

    #[test]
    fn late_columns_in_single_precision_stay_exact_and_greedy_to_a_tenth_of_the_floor() {
        // The first reaches its rank, and the second the floor.
        for (dims, gamma, is_whole) in [(8, 0.1, true), (3, 0.5, false)] {
            let points = random_points(0, dims, 4200);
            let factor = greedy_in_mixed_precision(&points, Kernel::Gaussian, gamma, 512, &());
            assert!(factor.late.used > factor.early.used);
            assert_eq!(factor.rank() == 512, is_whole);
            let p = factor.gather(&(0..4200).collect::<Vec<_>>());
            let approximation = factor.gather(&factor.pivots).transpose() * &p;
            let mut residuals = vec![1.0; 4200];
            for (step, &pivot) in factor.pivots.iter().enumerate() {
                assert!(residuals.iter().all(|&other| other < residuals[pivot] + 1e-8));
                for (row, residual) in residuals.iter_mut().enumerate() {
                    let exact = direct(Kernel::Gaussian, gamma, &points, pivot, row);
                    assert!((approximation[(step, row)] - exact).abs() < 1e-8);
                    *residual -= p[(step, row)].powi(2);
                }
            }
        }
    }

    #[test]
    fn early_columns_outgrow_their_first_room() {
        let points = random_points(0, 8, 4200);
        let mixed = greedy_in_mixed_precision(&points, Kernel::Gaussian, 1.0, 512, &());
        assert!(mixed.early.used > EARLY_ROOM);
        let plain = greedy(&points, Kernel::Gaussian, 1.0, 512, &());
        assert_eq!(mixed.pivots, plain.pivots);
        assert!((0..4200).all(|row| plain.early.row(row).starts_with(mixed.early.row(row))));
    }

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn exact_on_pivot_rows_with_one_at_a_time_pivots(
            seed: u64, dims in 1..9usize, rows in 1..700usize, rank in 1..150usize, gamma in 0.05..1.5f64,
            kernel in prop::sample::select(vec![Kernel::Gaussian, Kernel::Linear, Kernel::Polynomial { degree: 3 }]),
        ) {
            let points = random_points(seed, dims, rows);
            let factor = greedy(&points, kernel, gamma, rank, &());
            let mut residuals: Vec<f64> = (0..rows).map(|i| direct(kernel, gamma, &points, i, i)).collect();
            let tolerance = 1e-9 * residuals.iter().copied().fold(0.0, f64::max);
            for (step, &pivot) in factor.pivots.iter().enumerate() {
                prop_assert!(residuals.iter().all(|&other| other <= residuals[pivot] + tolerance / 100.0));
                for (row, residual) in residuals.iter_mut().enumerate() {
                    let approximation = factor.row(pivot).times(factor.row(row));
                    prop_assert!((approximation - direct(kernel, gamma, &points, pivot, row)).abs() < tolerance);
                    *residual -= factor.early.row(row)[step].powi(2);
                }
            }
            prop_assert!(factor.rank() == rank || residuals.iter().all(|&left| left < tolerance));
        }
    }
}
