//! Basis vectors that cover normal data, each with a Gaussian kernel of its own width and weight.

use nalgebra::{DMatrix, DVector, DVectorView};
use rand::Rng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use super::{NEIGHBOURS, Trust, owners, references, spacing};
use crate::math::random::Random;
use crate::math::statistics::quantile;

/// Each pivot is the best of this many.
const CANDIDATES: usize = 3;
/// Residuals are truncated at this quantile, so that pivots go where many rows are.
const TRUNCATED: f64 = 0.9;
const SWEEPS: usize = 8;
/// A pattern's own scatter is blended with that of this many average rows.
const PRIOR_ROWS: f64 = 3.0;
/// The most that a pattern's rate may be, where an average one has 1.
pub const WIDEST: f64 = 255.0 / 64.0;
/// A pattern of rows that are little or least trusted has a rarity of so many times its squared gap from
/// the trusted ones, or the exponent that nearly all rows stay below. Its like then rank high.
const RARITY: (f64, f64) = (0.5, 1.5);
const NEARLY_ALL: f64 = 0.99;
/// One feature alone passes that exponent at this many times the square that nearly all stay below.
const LONE_MARGIN: f64 = 1.5;
/// A feature's weight is its share of the scatter about the patterns, plus this much, to this power.
const WEIGHING: (f64, f64) = (0.1, -0.35);

/// A point's exponent is the least `rate × ‖point − centre‖² + rarity` of any pattern.
#[derive(Clone, Debug)]
pub struct Patterns {
    pub centres: DMatrix<f64>,
    pub rates: Vec<f64>,
    pub rarities: Vec<f64>,
    /// The mean exponent of the points that were fitted, without rarities.
    pub typical: f64,
    /// The nearest pattern's squared distance counts as at least this many times that in any one feature.
    pub emphasis: f64,
}

impl Patterns {
    /// At most `rank` of them, for points that each have some `trust`.
    pub fn fit(points: &DMatrix<f64>, trust: &[Trust], rank: usize, random: &mut Random) -> Self {
        let centres = centres(points, rank, random);
        let owners = owners(points, &centres);
        let mean = |sum: f64| (sum / owners.len() as f64).max(1e-12);
        let scatter = mean(owners.iter().map(|owner| owner.1).sum());
        let mut own = vec![(PRIOR_ROWS * scatter, PRIOR_ROWS); centres.ncols()];
        for &(owner, distance) in &owners {
            own[owner] = (own[owner].0 + distance, own[owner].1 + 1.0);
        }
        // The root goes half of the way to each pattern's own scatter, of which it has seen little.
        let rates: Vec<f64> =
            own.iter().map(|(sum, rows)| (scatter * rows / sum).sqrt().min(WIDEST)).collect();
        let typical = mean(owners.iter().map(|&(owner, distance)| rates[owner] * distance).sum());

        let mut exponents =
            Vec::from_iter(owners.iter().map(|&(owner, distance)| rates[owner] * distance));
        let highest = quantile(&mut exponents, NEARLY_ALL);
        let mut doubts = vec![0.0; centres.ncols()];
        for (&(owner, _), trust) in owners.iter().zip(trust) {
            let doubt = match trust {
                Trust::Full => 0.0,
                Trust::Some => RARITY.0,
                _ => RARITY.1,
            };
            doubts[owner] += doubt / (own[owner].1 - PRIOR_ROWS);
        }
        let trusted = Vec::from_iter((0..trust.len()).filter(|&row| trust[row] == Trust::Full));
        let gaps = match trusted[..] {
            [] => vec![0.0; centres.ncols()],
            _ => spacing(&centres, &references(points, &trusted), NEIGHBOURS),
        };
        let rarities =
            gaps.iter().zip(doubts).map(|(gap, doubt)| doubt * gap.min(highest)).collect();
        let widest = |(&(owner, _), point): (&(usize, f64), DVectorView<f64>)| {
            rates[owner] * (point - centres.column(owner)).amax().powi(2)
        };
        let mut widest = Vec::from_iter(owners.iter().zip(points.column_iter()).map(widest));
        let emphasis = highest / (LONE_MARGIN * quantile(&mut widest, NEARLY_ALL)).max(1e-12);
        Self { centres, rates, rarities, typical, emphasis }
    }
}

/// A weight for each feature: more for those that `rank` patterns pin down more closely.
pub fn weights(points: &DMatrix<f64>, rank: usize, random: &mut Random) -> DVector<f64> {
    let (centres, mut scatter) = (centres(points, rank, random), DVector::zeros(points.nrows()));
    for ((owner, _), point) in owners(points, &centres).into_iter().zip(points.column_iter()) {
        scatter += (point - centres.column(owner)).map(|gap| gap * gap);
    }
    let mean = scatter.mean().max(1e-12);
    scatter.map(|own: f64| (own / mean + WEIGHING.0).powf(WEIGHING.1))
}

/// Pivots, each then moved to the mean of the points that it is nearest to.
fn centres(points: &DMatrix<f64>, rank: usize, random: &mut Random) -> DMatrix<f64> {
    let mut centres = points.select_columns(&pivots(points, rank, random));
    for _ in 0..SWEEPS {
        let (mut sums, mut counts) = (&centres * 0.0, vec![0.0; centres.ncols()]);
        for ((owner, _), point) in owners(points, &centres).into_iter().zip(points.column_iter()) {
            sums.column_mut(owner).axpy(1.0, &point, 1.0);
            counts[owner] += 1.0;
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
