//! A regression's errors, summed.

use super::figure::Prominence::{Lead, Plain};
use super::figure::{Figure, Kind, Quantity};
use super::summary::{Measured, Summary, group_table};
use super::{Clusters, Site};

/// The most rows that are kept for drawing.
const MAX_SAMPLE: usize = 1024;

/// Sums over a regression's errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Residuals {
    pub(crate) rows: u64,
    squared: f64,
    absolute: f64,
    /// The truth's running mean and sum of squared deviations (Welford).
    mean: f64,
    deviations: f64,
    /// Evenly spaced rows, as (truth, estimate).
    pub(crate) sample: Vec<(f32, f32)>,
    errors: Clusters,
}

impl Residuals {
    pub(crate) fn add(&mut self, truth: f32, estimate: f32, site: Site) {
        // Keeps every 2ⁿth row, doubling the stride whenever the sample is full.
        let stride = (self.rows / MAX_SAMPLE as u64 + 1).next_power_of_two();
        if self.rows.is_multiple_of(stride) {
            if self.sample.len() == MAX_SAMPLE {
                self.sample = self.sample.iter().copied().step_by(2).collect();
            }
            self.sample.push((truth, estimate));
        }
        let (error, step) = (f64::from(estimate) - f64::from(truth), f64::from(truth) - self.mean);
        self.errors.add(site, error.abs());
        self.rows += 1;
        self.squared += error * error;
        self.absolute += error.abs();
        self.mean += step / self.rows as f64;
        self.deviations += step * (f64::from(truth) - self.mean);
    }

    /// The root of the mean squared error.
    pub fn rmse(&self) -> f64 {
        (self.squared / self.rows as f64).sqrt()
    }

    /// The mean absolute error.
    pub fn mae(&self) -> f64 {
        self.absolute / self.rows as f64
    }

    /// The RMSE of always answering with the mean.
    pub fn baseline_rmse(&self) -> f64 {
        (self.deviations / self.rows as f64).sqrt()
    }

    pub(super) fn summary(&self) -> Summary<'_> {
        let kind = Kind::MeanAbsoluteError;
        let main = kind.at(self.mae());
        let explained =
            Some(1.0 - self.squared / self.deviations).filter(|share| share.is_finite());
        let explained = Figure::share("r2", "share of the variance explained", explained);
        let rmse = Figure::new("rmse", "RMSE", Quantity::Error(self.rmse()));
        let baseline = Quantity::Error(self.baseline_rmse());
        let baseline = Figure::new("baseline_rmse", "the mean alone gives", baseline);
        let mae_meaning = "mean absolute error: how far an estimate of {target} is off, on average";
        let rmse_meaning = "root-mean-square error (RMSE), which counts large errors for more. Always answering the mean would give";
        // The variance of the absolute errors.
        let variance = (self.rmse().powi(2) - self.mae().powi(2)).max(0.0);
        let decimals = |&(truth, _): &(f32, f32)| {
            truth.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len())
        };
        Summary {
            count: self.rows,
            headline: format!("{rmse} ({baseline}), {main}"),
            main: main.clone(),
            standard_error: (variance / self.rows as f64).sqrt(),
            measured: vec![Measured { kind, errors: &self.errors }],
            floor: explained.clone(),
            figures: vec![
                Figure::rows(self.rows),
                main.explained(Lead, mae_meaning),
                rmse.against(baseline).explained(Plain, rmse_meaning),
                explained,
            ],
            decimals: Some(self.sample.iter().map(decimals).max().unwrap_or(0)),
            groups: group_table(&self.errors, |rows, error| [Figure::rows(rows), kind.at(error)]),
            ..Summary::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn residuals_keep_an_even_sample() {
        let mut residuals = Residuals::default();
        (0..5000).for_each(|row| {
            residuals.add(
                row as f32,
                row as f32 + if row % 2 == 0 { 1.0 } else { -7.0 },
                Site::default(),
            )
        });
        assert_eq!((residuals.rmse(), residuals.mae()), (5.0, 4.0));
        assert!(residuals.sample.iter().map(|pair| pair.0 as usize).eq((0..5000).step_by(8)));
    }
}
