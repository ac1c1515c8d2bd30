//! The paper's pivots: always the largest residual diagonal, the earliest row on a tie.
//!
//! Residuals only fall. So pivots are found inside a pool of the largest, for as long as the pool's
//! best still beats the largest stale residual outside it, and then all rows are brought up to date
//! by GEMM. The pivots are the same as one at a time would give.

use std::cmp::Ordering;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::Factor;
use crate::linalg::{Cholesky, View, axpy, dot, gemm, vectorised};
use crate::{Kernel, Progress};

/// The factorisation stops at a residual this small, relative to the largest k(x, x).
const PIVOT_FLOOR: f64 = 1e-10;
const MAX_BLOCK: usize = 128;
const ROWS_PER_TASK: usize = 512;

/// Factors the kernel matrix of `points` with at most `rank` pivots. Advances `progress` once a pivot.
pub fn greedy(
    points: &DMatrix<f64>,
    kernel: Kernel,
    gamma: f64,
    rank: usize,
    progress: &dyn Progress,
) -> Factor {
    let rank = rank.min(points.ncols());
    let norms = points.column_iter().map(|point| point.norm_squared());
    let residuals: Vec<f64> = norms.map(|norm| kernel.at(gamma, norm, 2.0 * norm)).collect();
    let floor = PIVOT_FLOOR * residuals.iter().copied().fold(0.0, f64::max);
    let factor = Factor::empty(points.ncols(), rank);
    let mut state = State { points, kernel, gamma, floor, residuals, factor };
    while state.factor.rank() < rank {
        let (pivots, lower) = state.next_pivots(MAX_BLOCK.min(rank - state.factor.rank()));
        if pivots.is_empty() {
            break;
        }
        state.extend(&pivots, lower);
        progress.advance(pivots.len() as u64);
    }
    state.factor
}

struct State<'a> {
    points: &'a DMatrix<f64>,
    kernel: Kernel,
    gamma: f64,
    floor: f64,
    residuals: Vec<f64>,
    factor: Factor,
}

/// Orders (residual, row) so that the better pivot comes first.
fn precedence(a: &(f64, usize), b: &(f64, usize)) -> Ordering {
    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
}

impl State<'_> {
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
                || {
                    columns.iter().for_each(|earlier| axpy(-earlier[best], earlier, &mut column));
                },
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
                    - dot(self.factor.row(a), self.factor.row(b))
            },
        )
    }

    /// Appends the columns (K − P Pᵀ)[:, pivots] L⁻ᵀ to P.
    fn extend(&mut self, pivots: &[usize], lower: DMatrix<f64>) {
        let (old, new, stride) = (self.factor.rank(), pivots.len(), self.factor.stride);
        let basis = self.points.select_columns(pivots);
        let known = self.factor.gather(pivots);
        let inverse = Cholesky::from_factor(lower.clone()).inverse_factor();
        let gammas = vec![self.gamma; new];
        let points = self.points.as_slice().par_chunks(ROWS_PER_TASK * self.points.nrows());
        let rows = self.factor.entries.par_chunks_mut(ROWS_PER_TASK * stride);
        rows.zip(points).zip(self.residuals.par_chunks_mut(ROWS_PER_TASK)).for_each(
            |((rows, points), residuals)| {
                let mut block = self.kernel.block(&gammas, &basis, points);
                let so_far = View::new(rows, stride).rows(0..old);
                gemm(-1.0, View::of(&known).t(), so_far, 1.0, block.as_mut_slice(), new);
                gemm(1.0, View::of(&inverse), View::of(&block), 0.0, &mut rows[old..], stride);
                for (row, residual) in rows.chunks(stride).zip(residuals) {
                    *residual -= dot(&row[old..old + new], &row[old..]);
                }
            },
        );
        // P_B is exactly triangular, and a pivot is never chosen twice.
        for (index, &pivot) in pivots.iter().enumerate() {
            let row = &mut self.factor.entries[pivot * stride + old..][..new];
            row.iter_mut().zip(&lower.row(index)).for_each(|(entry, &exact)| *entry = exact);
            self.residuals[pivot] = 0.0;
        }
        self.factor.pivots.extend(pivots);
    }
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
                    let approximation = dot(factor.row(pivot), factor.row(row));
                    prop_assert!((approximation - direct(kernel, gamma, &points, pivot, row)).abs() < tolerance);
                    *residual -= factor.row(row)[step].powi(2);
                }
            }
            prop_assert!(factor.rank() == rank || residuals.iter().all(|&left| left < tolerance));
        }
    }
}
