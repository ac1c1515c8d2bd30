//! Bringing features to a common scale, in a way that the device can repeat.

use nalgebra::DMatrix;
use rayon::prelude::*;
use tinytwin_runtime::internal::format::{COARSE_OFFSET_BITS, Convert, INT_LIMIT};

use crate::data::Dataset;
use crate::settings::Scale;

/// Rows that the quantiles are taken from.
const SAMPLE: usize = 50_000;
/// Readings saturate this many spreads from the median, or sooner if training saw none that far.
const SATURATION: f64 = 8.0;
/// New readings may lie this much further from the median than any seen in training.
const HEADROOM: f64 = 1.25;
/// The share clipped on each side for [`Scale::Standard`], against glitches, and for [`Scale::Robust`].
const STANDARD_TAIL: f64 = 0.001;
const ROBUST_TAIL: f64 = 0.02;
/// The paper does not saturate. This only keeps infinities out.
const NO_LIMIT: f64 = 1e9;

/// The statistics of one feature that varies.
#[derive(Clone, Debug)]
pub struct Profile {
    pub input: usize,
    median: f64,
    min: f64,
    max: f64,
    standard: f64,
    robust: f64,
}

impl Profile {
    /// Constant features get none, and so stay out of the model.
    pub fn all(data: &Dataset) -> Vec<Self> {
        let mut bounds = vec![(f32::MAX, f32::MIN); data.features];
        for row in data.values.chunks(data.features) {
            for ((min, max), &x) in bounds.iter_mut().zip(row) {
                (*min, *max) = (min.min(x), max.max(x));
            }
        }
        let profile = |(input, (min, max)): (usize, (f32, f32))| {
            // Multiples of the golden ratio do not fall in step with any period in the log.
            let spaced = |index: usize| {
                ((index as f64 * 0.618_033_988_749_895).fract() * data.rows() as f64) as usize
            };
            let rows = (0..data.rows().min(SAMPLE))
                .map(|index| if data.rows() > SAMPLE { spaced(index) } else { index });
            let mut sorted: Vec<f32> = rows.map(|row| data.row(row)[input]).collect();
            sorted.sort_unstable_by(f32::total_cmp);
            let (min, max) = (f64::from(min), f64::from(max));
            let standard = clipped_spread(&sorted, STANDARD_TAIL).unwrap_or((max - min) / 4.0);
            let robust = clipped_spread(&sorted, ROBUST_TAIL).unwrap_or(standard);
            Self { input, median: data.medians[input].into(), min, max, standard, robust }
        };
        let varying = bounds.into_par_iter().enumerate().filter(|(_, (min, max))| min < max);
        varying.map(profile).collect()
    }

    /// Whether [`Scale::Robust`] and [`Scale::Standard`] would scale this feature very differently.
    pub fn is_heavy_tailed(&self) -> bool {
        self.standard > 1.5 * self.robust
    }

    /// Whether the feature varies by only a few of `f32`'s steps.
    pub fn is_near_resolution(&self) -> bool {
        self.standard < 4.0 * f64::from(f32::EPSILON) * self.median.abs()
    }
}

/// The standard deviation with both tails clipped, floored so that a nearly constant feature is not
/// blown up. `None` if nothing varies between the tails.
fn clipped_spread(sorted: &[f32], tail: f64) -> Option<f64> {
    let cut = (tail * sorted.len() as f64).round() as usize;
    let (low, high) = (f64::from(sorted[cut]), f64::from(sorted[sorted.len() - 1 - cut]));
    let values = || sorted.iter().map(|&x| f64::from(x).clamp(low, high));
    let mean = values().sum::<f64>() / sorted.len() as f64;
    let variance = values().map(|x| (x - mean).powi(2)).sum::<f64>() / sorted.len() as f64;
    (low < high).then(|| variance.sqrt().max((high - low) / 12.0))
}

/// The device computes `clamp((x − centre) / range, ±limit)`. Training sees that times
/// `range / spread`, plus `shift`; the encoder moves those two into the metric.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub input: usize,
    pub centre: f64,
    pub range: f64,
    pub spread: f64,
    pub shift: f64,
}

impl Column {
    /// The power of two that takes a reading to integer steps.
    pub fn exponent(&self) -> i8 {
        // The offset must stay well inside the runtime's saturation at 2³⁰.
        let steps = (f64::from(INT_LIMIT) / self.range).min(2f64.powi(29) / self.centre.abs());
        (steps.log2() + 1e-9).floor() as i8
    }

    /// The centre in integer steps.
    pub fn offset(&self) -> i32 {
        (self.centre * 2f64.powi(self.exponent().into())).round() as i32
    }
}

/// The features that a model uses, and how each is scaled.
#[derive(Clone, Debug)]
pub struct Scaler {
    /// In the order of the inputs.
    pub columns: Vec<Column>,
    pub limit: f64,
}

impl Scaler {
    /// For `count` features that are not known yet. No scaler of that many takes more to store or to run.
    pub fn worst_case(count: usize) -> Self {
        let column = |input| {
            let range = (1 + input % 2) as f64;
            Column { input, centre: 1e3, range, spread: range, shift: 0.0 }
        };
        Self { columns: (0..count).map(column).collect(), limit: 1.0 }
    }

    /// The paper's scaling, to [−1, 1].
    pub fn to_unit_interval(profiles: &[Profile]) -> Self {
        let column = |&Profile { input, median, min, max, .. }: &Profile| {
            let half = (max - min) / 2.0;
            let shift = (median - min) / half - 1.0;
            Column { input, centre: median, range: half, spread: half, shift }
        };
        Self { columns: profiles.iter().map(column).collect(), limit: NO_LIMIT }
    }

    /// Centres on the median, which so doubles as the stand-in for a missing reading.
    pub fn saturating(profiles: &[Profile], scale: Scale) -> Self {
        let unit = |profile: &Profile| match scale {
            Scale::Standard => profile.standard,
            Scale::Robust => profile.robust,
            Scale::Range => profile.max - profile.min,
            Scale::None => 1.0,
        };
        // One factor for all makes a typical feature's deviation 1, whichever the scale.
        let squares = profiles.iter().map(|profile| (profile.standard / unit(profile)).powi(2));
        let mean_square = squares.sum::<f64>() / profiles.len() as f64;
        let common = if scale == Scale::Robust { 1.0 } else { mean_square.sqrt() };
        let column = |profile: &Profile| {
            let Profile { input, median, min, max, .. } = *profile;
            let bulk = if scale == Scale::Robust { profile.robust } else { profile.standard };
            let range = (HEADROOM * (max - median).max(median - min)).min(SATURATION * bulk);
            Column { input, centre: median, range, spread: unit(profile) * common, shift: 0.0 }
        };
        Self { columns: profiles.iter().map(column).collect(), limit: 1.0 }
    }

    /// Standard scaling that keeps the constant features, since any change in one is an anomaly.
    pub fn with_constant_features(data: &Dataset) -> Self {
        let mut profiles = Profile::all(data).into_iter().peekable();
        let column = |input: usize| {
            let centre = f64::from(data.medians[input]);
            let least = if centre == 0.0 { 1e-6 } else { 1e-4 * centre.abs() };
            let spread =
                profiles.next_if(|own| own.input == input).map_or(least, |own| own.standard);
            Column { input, centre, range: spread, spread, shift: 0.0 }
        };
        Self { columns: (0..data.features).map(column).collect(), limit: 1.0 }
    }

    /// This scaler, saturating so many spreads from the centre.
    pub fn reaching(&self, spreads: f64) -> Self {
        let column = |column: &Column| Column { range: spreads * column.spread, ..*column };
        Self { columns: self.columns.iter().map(column).collect(), ..*self }
    }

    /// Moves ranges and centres to what an integer model can store. When `save_bytes`, gives up a
    /// little resolution where that saves a byte a feature.
    pub fn on_integer_steps(mut self, save_bytes: bool) -> Self {
        let exponents = || self.columns.iter().map(Column::exponent);
        let lowest = exponents().min().unwrap_or(0);
        let shared = save_bytes && exponents().all(|exponent| exponent.abs_diff(lowest) <= 2);
        for column in &mut self.columns {
            let exponent = if shared { lowest } else { column.exponent() };
            let step = 2f64.powi(-i32::from(exponent));
            column.range = f64::from(INT_LIMIT) * step;
            column.centre = f64::from((column.centre as f32).to_fixed(exponent)) * step;
        }
        let coarse_step = f64::from(1 << COARSE_OFFSET_BITS);
        let coarse = |column: &Column| (f64::from(column.offset()) / coarse_step).round();
        if save_bytes && self.columns.iter().all(|column| coarse(column).abs() <= 127.0) {
            for column in &mut self.columns {
                column.centre = coarse(column) * coarse_step * column.range / f64::from(INT_LIMIT);
            }
        }
        self
    }

    /// This scaler with only the columns at these positions.
    pub fn keeping(&self, positions: &[usize]) -> Self {
        let mut columns = Vec::from_iter(positions.iter().map(|&at| self.columns[at]));
        columns.sort_by_key(|column| column.input);
        Self { columns, ..*self }
    }

    /// One row's scaled features.
    pub fn apply<'a>(&'a self, row: &'a [f32]) -> impl Iterator<Item = f64> + 'a {
        self.columns.iter().map(|column| {
            let bound = self.limit * column.range;
            (f64::from(row[column.input]) - column.centre).clamp(-bound, bound) / column.spread
                + column.shift
        })
    }

    /// The scaled features of some rows, a column for each.
    pub fn points(&self, data: &Dataset, rows: &[usize]) -> DMatrix<f64> {
        let entries = rows.iter().flat_map(|&row| self.apply(data.row(row)));
        DMatrix::from_iterator(self.columns.len(), rows.len(), entries)
    }
}
