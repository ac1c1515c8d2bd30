//! A regression's errors, summed.

use super::groups::Groups;

/// Sums over a regression's errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Residuals {
    rows: u64,
    squared: f64,
    absolute: f64,
    /// The truth's running mean and sum of squared deviations (Welford).
    mean: f64,
    deviations: f64,
    sample: Vec<(f32, f32)>,
    pub(super) groups: Groups,
}

impl Residuals {
    const SAMPLE: usize = 1024;

    pub(crate) fn add(&mut self, truth: f32, estimate: f32, group: Option<&str>) {
        // Keeps every 2ⁿth row, doubling the stride whenever the sample is full.
        let stride = (self.rows / Self::SAMPLE as u64 + 1).next_power_of_two();
        if self.rows.is_multiple_of(stride) {
            if self.sample.len() == Self::SAMPLE {
                self.sample = self.sample.iter().copied().step_by(2).collect();
            }
            self.sample.push((truth, estimate));
        }
        let (error, step) = (f64::from(estimate) - f64::from(truth), f64::from(truth) - self.mean);
        self.groups.add(group, error.abs());
        self.rows += 1;
        self.squared += error * error;
        self.absolute += error.abs();
        self.mean += step / self.rows as f64;
        self.deviations += step * (f64::from(truth) - self.mean);
    }

    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        self.rows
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

    /// Up to 1,024 evenly spaced rows, as (truth, estimate).
    pub fn sample(&self) -> &[(f32, f32)] {
        &self.sample
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn residuals_keep_an_even_sample() {
        let mut residuals = Residuals::default();
        (0..5000).for_each(|row| {
            residuals.add(row as f32, row as f32 + if row % 2 == 0 { 1.0 } else { -7.0 }, None)
        });
        assert_eq!((residuals.rmse(), residuals.mae()), (5.0, 4.0));
        assert!(residuals.sample().iter().map(|pair| pair.0 as usize).eq((0..5000).step_by(8)));
    }
}
