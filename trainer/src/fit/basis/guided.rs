//! Label-aware pivots: of a few candidates drawn by residual, take the one that most lowers the
//! squared error of a fit to the targets. Greedy pivots are extreme points, which small models cannot afford.

use std::iter::zip;

use nalgebra::DMatrix;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use super::Factor;
use crate::fit::Kernel;
use crate::math::random::Random;
use crate::math::{View, axpy, dot, gemm, product, vectorised};

/// Smaller pivots make large coefficients that cancel, and do not survive rounding.
const PIVOT_FLOOR: f64 = 1e-5;
/// Each draw compares at least this many.
const CANDIDATES: usize = 24;
/// Larger bases take several pivots from each draw, so that there are about this many draws.
const DRAWS: usize = 16;

/// Factors the Gaussian kernel matrix of `points` with at most `rank` pivots. `targets` has a row
/// for each point and a column for each thing to fit.
pub fn guided(
    points: &DMatrix<f64>,
    gamma: f64,
    rank: usize,
    targets: &DMatrix<f64>,
    random: &mut Random,
) -> Factor {
    let rows = points.ncols();
    let rank = rank.min(rows);
    // P, and an orthonormal basis Q of the constant and P's columns, both column after column.
    let (mut p, mut q) = (Vec::new(), vec![(rows as f64).sqrt().recip(); rows]);
    let mut errors = targets.clone();
    errors.as_mut_slice().chunks_mut(rows).for_each(|column| remove(&q, column));
    let (mut residuals, mut pivots) = (vec![1.0; rows], Vec::new());
    let per_draw = rank.div_ceil(DRAWS);

    while pivots.len() < rank {
        // Points that are both uncovered and badly fitted are the likeliest to help.
        let misfit = errors.map(|error| error * error).column_sum();
        let floor = 0.1 * misfit.mean() + f64::MIN_POSITIVE;
        let odds = |(&left, misfit)| if left > PIVOT_FLOOR { left * (misfit + floor) } else { 0.0 };
        let Ok(odds) = WeightedIndex::new(zip(&residuals, &misfit).map(odds)) else { break };
        let drawn: Vec<usize> =
            odds.sample_iter(&mut *random).take(CANDIDATES.max(3 * per_draw)).collect();

        // Each candidate's column of K − P Pᵀ, and the part of it that the fit cannot yet express.
        let (candidates, gammas) = (points.select_columns(&drawn), vec![gamma; drawn.len()]);
        let mut columns =
            Kernel::Gaussian.block(&gammas, &candidates, points.as_slice()).transpose();
        let known = DMatrix::from_fn(pivots.len(), drawn.len(), |j, at| p[j * rows + drawn[at]]);
        gemm(-1.0, View::new(&p, rows), View::of(&known), 1.0, columns.as_mut_slice(), rows);
        let mut news = columns.clone();
        let overlap = product(View::new(&q, rows).t(), View::of(&columns));
        gemm(-1.0, View::new(&q, rows), View::of(&overlap), 1.0, news.as_mut_slice(), rows);
        let mut gains = product(View::of(&errors).t(), View::of(&news));

        for _ in 0..per_draw.min(rank - pivots.len()) {
            let fall = |at: usize| {
                gains.column(at).norm_squared() / (news.column(at).norm_squared() + 1e-9)
            };
            let open = (0..drawn.len()).filter(|&at| residuals[drawn[at]] > PIVOT_FLOOR);
            let best = open.map(|at| (fall(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, best)) = best else { break };
            let column = columns.column(best) / residuals[drawn[best]].sqrt();
            let length = news.column(best).norm().max(1e-9);
            let (direction, gain) = (news.column(best) / length, gains.column(best) / length);
            let (column, direction) = (column.as_slice(), direction.as_slice());
            vectorised(
                #[inline(always)]
                || {
                    let others = columns.as_mut_slice().chunks_mut(rows);
                    let news = news.as_mut_slice().chunks_mut(rows);
                    for (candidate, (other, new)) in zip(others, news).enumerate() {
                        axpy(-column[drawn[candidate]], column, other);
                        let shared = dot(direction, new);
                        axpy(-shared, direction, new);
                        gains.column_mut(candidate).axpy(-shared, &gain, 1.0);
                    }
                    let errors = errors.as_mut_slice().chunks_mut(rows);
                    errors.for_each(|error| remove(direction, error));
                },
            );
            residuals.iter_mut().zip(column).for_each(|(left, entry)| *left -= entry * entry);
            p.extend(column);
            q.extend(direction);
            pivots.push(drawn[best]);
        }
    }
    let entries = DMatrix::from_vec(rows, pivots.len(), p).transpose().data.into();
    Factor::new(entries, pivots)
}

/// Takes the component along the unit vector `direction` out of `vector`.
#[inline(always)]
fn remove(direction: &[f64], vector: &mut [f64]) {
    axpy(-dot(direction, vector), direction, vector);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::stream;
    use crate::testing::random_points;

    #[test]
    fn exact_on_pivot_rows() {
        let points = random_points(1, 4, 300);
        let targets = DMatrix::from_fn(300, 1, |row, _| points[(0, row)].signum());
        let factor = guided(&points, 0.8, 50, &targets, &mut stream(0, 0));
        assert_eq!(factor.rank(), 50);
        for &pivot in &factor.pivots {
            for row in 0..300 {
                let exact =
                    (-0.8 * (points.column(pivot) - points.column(row)).norm_squared()).exp();
                assert!((factor.row(pivot).times(factor.row(row)) - exact).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn the_first_pivot_lands_on_the_bump_in_the_targets() {
        let points = DMatrix::from_fn(1, 200, |_, row| row as f64 / 20.0);
        let targets = points.map(|x| (-2.0 * (x - 7.0).powi(2)).exp()).transpose();
        let factor = guided(&points, 2.0, 1, &targets, &mut stream(0, 0));
        assert!((points[factor.pivots[0]] - 7.0).abs() < 0.2);
    }
}
