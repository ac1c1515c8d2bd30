//! Patterns: basis vectors that cover normal data, each with a Gaussian kernel of its own width and weight.

use std::iter::zip;

use nalgebra::{DMatrix, DVector, DVectorView};
use rand::Rng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use super::neighbours::{NEIGHBOURS, knn_distances, nearest_centres, references};
use super::outliers::RowStatus;
use crate::math::random::Random;
use crate::math::statistics::quantile;

/// Each pivot is the best of this many.
const CANDIDATES: usize = 3;
/// Residuals are truncated at this quantile, so that pivots go where many rows are.
const TRUNCATED: f64 = 0.9;
/// Iterations of k-means, from the pivots.
const SWEEPS: usize = 8;
/// A pattern's own scatter is blended with that of this many average rows.
const PRIOR_ROWS: f64 = 3.0;
/// The most that a pattern's rate may be, where an average one has 1. It is stored in 64ths, in a byte.
pub const MAX_RATE: f64 = 255.0 / 64.0;
/// A pattern of rare rows, or of strays, adds this many times its squared distance from the typical rows
/// to the exponent. That distance counts for no more than the exponent of nearly all rows.
const RARE_FACTOR: f64 = 0.5;
const STRAY_FACTOR: f64 = 1.5;
/// The quantile that "nearly all" means.
const NEARLY_ALL: f64 = 0.99;
/// One feature alone reaches that exponent once its squared gap is this many times that of nearly all rows.
const LONE_MARGIN: f64 = 1.5;
/// A feature's weight is (its scatter about the patterns, over the mean feature's, + floor) ^ power.
/// A power of −0.5 would whiten that scatter; a milder one trusts its estimate less.
/// The floor bounds the weight of a feature that has none.
const WEIGHT_FLOOR: f64 = 0.1;
const WEIGHT_POWER: f64 = -0.35;

/// A point's exponent is the least `rate × ‖point − centre‖² + rarity` of any pattern.
#[derive(Clone, Debug)]
pub struct Patterns {
    pub centres: DMatrix<f64>,
    /// Each kernel's γ, where an average one has 1.
    pub rates: Vec<f64>,
    /// What each adds to the exponent, so that input near a pattern of rare rows still scores high.
    pub rarities: Vec<f64>,
    /// The mean exponent of the points that were fitted, without rarities.
    pub typical: f64,
    /// The nearest pattern's squared distance counts as at least this many times that in any one feature.
    pub emphasis: f64,
}

impl Patterns {
    /// At most `rank` of them, for points that are not excluded.
    pub fn fit(
        points: &DMatrix<f64>,
        status: &[RowStatus],
        rank: usize,
        random: &mut Random,
    ) -> Self {
        let centres = centres(points, rank, random);
        let nearest = nearest_centres(points, &centres);
        let mean = |sum: f64| (sum / nearest.len() as f64).max(1e-12);
        let scatter = mean(nearest.iter().map(|centre| centre.1).sum());
        let mut own = vec![(PRIOR_ROWS * scatter, PRIOR_ROWS); centres.ncols()];
        for &(centre, distance) in &nearest {
            own[centre] = (own[centre].0 + distance, own[centre].1 + 1.0);
        }
        // A pattern has few rows, so the square root shrinks its own rate halfway toward the average.
        let rates: Vec<f64> =
            own.iter().map(|(sum, rows)| (scatter * rows / sum).sqrt().min(MAX_RATE)).collect();
        let mut exponents =
            Vec::from_iter(nearest.iter().map(|&(centre, distance)| rates[centre] * distance));
        let typical = mean(exponents.iter().sum());
        let highest = quantile(&mut exponents, NEARLY_ALL);
        let mut rarity_factors = vec![0.0; centres.ncols()];
        for (&(centre, _), status) in nearest.iter().zip(status) {
            let factor = match status {
                RowStatus::Typical => 0.0,
                RowStatus::Rare => RARE_FACTOR,
                _ => STRAY_FACTOR,
            };
            rarity_factors[centre] += factor / (own[centre].1 - PRIOR_ROWS);
        }
        let typical_rows =
            Vec::from_iter((0..status.len()).filter(|&row| status[row] == RowStatus::Typical));
        let gaps = match typical_rows[..] {
            [] => vec![0.0; centres.ncols()],
            _ => knn_distances(&centres, &references(points, &typical_rows), NEIGHBOURS),
        };
        let rarities = zip(gaps, rarity_factors).map(|(gap, factor)| factor * gap.min(highest));
        let rarities = rarities.collect();
        let widest = |(&(centre, _), point): (&(usize, f64), DVectorView<f64>)| {
            rates[centre] * (point - centres.column(centre)).amax().powi(2)
        };
        let mut widest = Vec::from_iter(nearest.iter().zip(points.column_iter()).map(widest));
        let emphasis = highest / (LONE_MARGIN * quantile(&mut widest, NEARLY_ALL)).max(1e-12);
        Self { centres, rates, rarities, typical, emphasis }
    }
}

/// A weight for each feature: more for those that `rank` patterns pin down more closely.
pub fn feature_weights(points: &DMatrix<f64>, rank: usize, random: &mut Random) -> DVector<f64> {
    let (centres, mut scatter) = (centres(points, rank, random), DVector::zeros(points.nrows()));
    for ((centre, _), point) in zip(nearest_centres(points, &centres), points.column_iter()) {
        scatter += (point - centres.column(centre)).map(|gap| gap * gap);
    }
    let mean = scatter.mean().max(1e-12);
    scatter.map(|own: f64| (own / mean + WEIGHT_FLOOR).powf(WEIGHT_POWER))
}

/// Pivots, each then moved to the mean of the points that it is nearest to.
fn centres(points: &DMatrix<f64>, rank: usize, random: &mut Random) -> DMatrix<f64> {
    let mut centres = points.select_columns(&pivots(points, rank, random));
    for _ in 0..SWEEPS {
        let (mut sums, mut counts) = (&centres * 0.0, vec![0.0; centres.ncols()]);
        for ((centre, _), point) in zip(nearest_centres(points, &centres), points.column_iter()) {
            sums.column_mut(centre).axpy(1.0, &point, 1.0);
            counts[centre] += 1.0;
        }
        let owned = sums.column_iter().zip(counts).filter(|(_, count)| *count > 0.0);
        let means: Vec<DVector<f64>> = owned.map(|(sum, count)| sum / count).collect();
        centres = DMatrix::from_columns(&means);
    }
    centres
}

/// Pivots drawn by their residuals, as in randomly pivoted Cholesky. The score uses one kernel at a
/// time, so a point's residual is its squared distance from the nearest pivot.
fn pivots(points: &DMatrix<f64>, rank: usize, random: &mut Random) -> Vec<usize> {
    let dims = points.nrows();
    let from = |pivot: usize| {
        let pivot = &points.as_slice()[pivot * dims..][..dims];
        let distance =
            move |point: &[f64]| point.iter().zip(pivot).map(|(a, b)| (a - b) * (a - b)).sum();
        points.as_slice().chunks(dims).map(distance)
    };
    let mut pivots = vec![random.random_range(0..points.ncols())];
    let mut residuals: Vec<f64> = from(pivots[0]).collect();
    while pivots.len() < rank {
        let mut uncovered: Vec<f64> = residuals.iter().copied().filter(|&x| x > 0.0).collect();
        if uncovered.is_empty() {
            break;
        }
        let tau = quantile(&mut uncovered, TRUNCATED);
        let chances =
            WeightedIndex::new(residuals.iter().map(|x| x.min(tau))).expect("some are positive");
        let candidate = |pivot: usize| {
            let left: Vec<f64> =
                from(pivot).zip(&residuals).map(|(new, old): (f64, _)| new.min(*old)).collect();
            (left.iter().map(|x| x.min(tau)).sum::<f64>(), pivot, left)
        };
        let candidates = chances.sample_iter(&mut *random).take(CANDIDATES).map(candidate);
        let (_, pivot, left) =
            candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some");
        pivots.push(pivot);
        residuals = left;
    }
    pivots
}
