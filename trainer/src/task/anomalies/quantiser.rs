//! Rounding patterns to the numbers that an anomaly model stores. runtime/FORMAT.md specifies its score.

use std::ops::RangeInclusive;

use nalgebra::{DMatrix, DVector};
use tinytwin_runtime::internal::format::anomaly::{
    EMPHASIS_SHIFT, GAIN_SHIFT, RARITY_SHIFT, Scoring, THRESHOLD,
};
use tinytwin_runtime::internal::format::{Arithmetic, FINE_BITS, Head};

use super::patterns::{MAX_RATE, Patterns};
use crate::fit::Kernel;
use crate::fit::machine::Metric;
use crate::fit::scale::Scaler;
use crate::pipeline::kernel::{Grid, KernelShape, NumberFormat, QuantisedKernel, int};

/// Basis vectors can lie at least this many spreads from the median. Points can lie twice as far.
const LEAST_REACH: f64 = 2.0;
/// And at least this many typical distances, so that one reading alone can raise the score far.
const TYPICAL_REACHES: f64 = 6.0;
/// Inputs saturate at 2 to one of these powers of spreads.
const DOUBLINGS: RangeInclusive<i32> = 2..=7;
/// A typical distance is shifted down to about 2 to this power.
const TYPICAL_BITS: f64 = 9.0;

/// Stored patterns, and the constants of their score.
#[derive(Clone)]
pub struct Detector {
    pub kernel: QuantisedKernel,
    pub scoring: Scoring,
}

/// The quantisation steps that several fits share, so that their scores compare.
pub struct AnomalyQuantiser {
    scaler: Scaler,
    grid: Grid,
    /// What rounding has multiplied each feature's weight by, and the stored weights.
    corrections: DVector<f64>,
    counts: Vec<i32>,
}

impl AnomalyQuantiser {
    /// For `patterns` of the points that `scaler` gives, times their `weights`.
    pub fn new(scaler: &Scaler, weights: &DVector<f64>, patterns: &Patterns) -> Self {
        let reach =
            patterns.centres.amax().max(TYPICAL_REACHES * patterns.typical.sqrt()).max(LEAST_REACH);
        let scaler = saturating(scaler, (2.0 * reach / weights.min()).log2().ceil() as i32);
        let mut metric = Metric::Diagonal(weights.clone());
        let mut grid = Grid::of_step(&scaler, &metric, reach / 127.0);
        let counts = grid.round_metric(&scaler, &mut metric);
        let typical = patterns.typical / grid.point_step().powi(2);
        grid.distance_shift = (typical.log2() - TYPICAL_BITS).clamp(0.0, 31.0) as u8;
        let inverses = DMatrix::from_iterator(counts.len(), 1, weights.iter().map(|x| x.recip()));
        Self { scaler, grid, corrections: metric.apply(inverses).column(0).into(), counts }
    }

    /// Its score is the root of the exponent, until it is given [a threshold](Detector::with_threshold).
    pub fn quantise(&self, patterns: &Patterns) -> Detector {
        let Self { scaler, grid, corrections, counts } = self;
        let (mut layout, mut arrays) = int::scaling(scaler, false);
        (layout.metric_shift, layout.distance_shift) = (grid.metric_shift, grid.distance_shift);
        // The metric, and the basis.
        arrays.extend(counts.iter().map(|&count| count as u8));
        let step = grid.point_step() * f64::from(1 << FINE_BITS);
        let centres = Metric::Diagonal(corrections.clone()).apply(patterns.centres.clone());
        arrays.extend(centres.iter().map(|x| (x / step + 128.0).round() as u8));
        // The format's widths hold the rates, so a larger one is narrower.
        let per_rate = 255.0 / MAX_RATE;
        arrays.extend(patterns.rates.iter().map(|rate| (rate * per_rate).round().max(1.0) as u8));
        // Its coefficients hold the roots of the rarities, and its bias is unused.
        let shift = f64::from(u32::from(grid.distance_shift) + RARITY_SHIFT).exp2();
        let per_exponent = per_rate / grid.point_step().powi(2) / shift;
        arrays.extend(patterns.rarities.iter().map(|x| (x * per_exponent).sqrt().round() as u8));
        arrays.extend([0; 2]);
        let arithmetic = Arithmetic::Int(layout);
        let kernel = QuantisedKernel { arithmetic, arrays, ..zeroed(scaler, patterns.rates.len()) };
        let emphasis = (patterns.emphasis * f64::from(1 << EMPHASIS_SHIFT)) as u8;
        Detector { kernel, scoring: Scoring { gain: 1 << GAIN_SHIFT, emphasis } }
    }
}

impl Detector {
    /// Unfitted, with `rank` patterns. None that is fitted to `scaler`'s points takes more bytes.
    pub fn worst_case(scaler: &Scaler, rank: usize) -> Self {
        let scalers = DOUBLINGS.map(|doublings| saturating(scaler, doublings));
        let longest = scalers.max_by_key(|scaler| int::scaling(scaler, false).1.len());
        let kernel = zeroed(&longest.expect("there are some"), rank);
        Self { kernel, scoring: Scoring { gain: 0, emphasis: 0 } }
    }

    /// Scales the score, so that anomalies start above what is now a score of `threshold`.
    pub fn with_threshold(&self, threshold: f64) -> Self {
        let gain = ((f64::from(THRESHOLD << GAIN_SHIFT) / threshold) as u16).max(1);
        Self { scoring: Scoring { gain, ..self.scoring }, ..self.clone() }
    }
}

/// The scaler that saturates at 2 to this power of spreads.
fn saturating(scaler: &Scaler, doublings: i32) -> Scaler {
    let doublings = doublings.clamp(*DOUBLINGS.start(), *DOUBLINGS.end());
    scaler.reaching(2f64.powi(doublings)).on_integer_steps(false)
}

/// The file stores an anomaly model as a regression with one output, and a section tells them apart.
fn zeroed(scaler: &Scaler, rank: usize) -> QuantisedKernel {
    let numbers = NumberFormat::Int { wide_coefficients: false };
    let head = Head::Regression { offset: 0.0 };
    let shape = KernelShape { numbers, kernel: Kernel::Gaussian, projection: None, rank, head };
    QuantisedKernel { unit: 1.0 / THRESHOLD as f32, ..shape.zeroed(scaler) }
}
