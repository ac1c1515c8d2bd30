//! The arrays of a model that finds anomalies.

use std::ops::RangeInclusive;

use nalgebra::{DMatrix, DVector};
use tinytwin_runtime::internal::format::anomaly::{
    EMPHASIS_SHIFT, GAIN_SHIFT, RARITY_SHIFT, Scoring, THRESHOLD,
};
use tinytwin_runtime::internal::format::{FINE_BITS, Head};

use super::{Draft, Grid, Outline, Storage, int};
use crate::fit::Kernel;
use crate::fit::machine::Metric;
use crate::fit::normal::{Patterns, WIDEST};
use crate::fit::scale::Scaler;

/// Basis vectors can lie at least this many spreads from the median. Points can lie twice as far.
const LEAST_REACH: f64 = 2.0;
/// And at least this many typical distances, so that one reading alone can raise the score far.
const TYPICAL_REACHES: f64 = 6.0;
/// Inputs saturate at 2 to one of these powers of spreads.
const DOUBLINGS: RangeInclusive<i32> = 2..=7;
/// A typical distance is shifted down to about 2 to this power.
const TYPICAL_BITS: f64 = 9.0;

/// The steps that several fits share, so that their scores compare.
pub struct Ruler {
    scaler: Scaler,
    grid: Grid,
    /// What rounding has multiplied each weight by, and the counts that it left.
    weights: (DVector<f64>, Vec<i32>),
}

impl Ruler {
    /// For `patterns` of the points that `scaler` gives, times their `weights`.
    pub fn new(scaler: &Scaler, weights: &DVector<f64>, patterns: &Patterns) -> Self {
        let reach =
            patterns.centres.amax().max(TYPICAL_REACHES * patterns.typical.sqrt()).max(LEAST_REACH);
        let scaler = stored(scaler, (2.0 * reach / weights.min()).log2().ceil() as i32);
        let mut metric = Metric::Diagonal(weights.clone());
        let mut grid = Grid::of_step(&scaler, &metric, reach / 127.0);
        let counts = grid.round_metric(&scaler, &mut metric);
        let typical = patterns.typical / grid.point_step().powi(2);
        grid.distance_shift = (typical.log2() - TYPICAL_BITS).clamp(0.0, 31.0) as u8;
        let inverses = DMatrix::from_iterator(counts.len(), 1, weights.iter().map(|x| x.recip()));
        Self { scaler, grid, weights: (metric.apply(inverses).column(0).into(), counts) }
    }

    /// A draft whose score is the root of the exponent, until it is [`alarmed`](Draft::alarmed).
    pub fn draft(&self, patterns: &Patterns) -> Draft {
        let Self { scaler, grid, weights: (weights, counts) } = self;
        let (mut layout, mut arrays) = int::scaling(scaler, false);
        (layout.metric_shift, layout.distance_shift) = (grid.metric_shift, grid.distance_shift);
        arrays.extend(counts.iter().map(|&count| count as u8));
        let step = grid.point_step() * f64::from(1 << FINE_BITS);
        let centres = Metric::Diagonal(weights.clone()).apply(patterns.centres.clone());
        arrays.extend(centres.iter().map(|x| (x / step + 128.0).round() as u8));
        let per_rate = 255.0 / WIDEST;
        arrays.extend(patterns.rates.iter().map(|rate| (rate * per_rate).round().max(1.0) as u8));
        let shift = f64::from(u32::from(grid.distance_shift) + RARITY_SHIFT).exp2();
        let per_exponent = per_rate / grid.point_step().powi(2) / shift;
        arrays.extend(patterns.rarities.iter().map(|x| (x * per_exponent).sqrt().round() as u8));
        arrays.extend([0; 2]);
        Draft {
            arithmetic: tinytwin_runtime::internal::format::Arithmetic::Int(layout),
            arrays,
            scoring: Some(Scoring {
                gain: 1 << GAIN_SHIFT,
                emphasis: (patterns.emphasis * f64::from(1 << EMPHASIS_SHIFT)) as u8,
            }),
            ..outline(scaler, patterns.rates.len())
        }
    }

    /// A draft of `rank` patterns. None that is fitted to `scaler`'s points takes more.
    pub fn dearest(scaler: &Scaler, rank: usize) -> Draft {
        let scalers = DOUBLINGS.map(|doublings| stored(scaler, doublings));
        let dearest = scalers.max_by_key(|scaler| int::scaling(scaler, false).1.len());
        outline(&dearest.expect("there are some"), rank)
    }
}

/// The scaler that saturates at 2 to this power of spreads.
fn stored(scaler: &Scaler, doublings: i32) -> Scaler {
    let doublings = doublings.clamp(*DOUBLINGS.start(), *DOUBLINGS.end());
    scaler.reaching(2f64.powi(doublings)).on_integer_steps(false)
}

fn outline(scaler: &Scaler, rank: usize) -> Draft {
    let (storage, head) =
        (Storage::Int { wide_coefficients: false }, Head::Regression { offset: 0.0 });
    let outline = Outline { storage, kernel: Kernel::Gaussian, projection: None, rank, head };
    Draft {
        unit: 1.0 / THRESHOLD as f32,
        scoring: Some(Scoring { gain: 0, emphasis: 0 }),
        ..outline.draft(scaler)
    }
}

impl Draft {
    /// The same, with anomalies starting above what is now a score of `threshold`.
    pub fn alarmed(&self, threshold: f64) -> Self {
        let gain = ((f64::from(THRESHOLD << GAIN_SHIFT) / threshold) as u16).max(1);
        Self { scoring: self.scoring.map(|scoring| Scoring { gain, ..scoring }), ..self.clone() }
    }
}
