//! A range for a mean error on new data, from errors on held-out rows that are not independent.

use std::collections::BTreeMap;

use crate::math::statistics::Z;
use crate::search::Figure;

/// The groups that were seen may agree by luck, so none counts for more than this many rows.
const ROWS_PER_GROUP: f64 = 40.0;

/// Each row's cluster and error.
pub struct ErrorSample<'a> {
    pub errors: &'a [(usize, f64)],
    /// The share of each row that is new evidence: less than 1 where windows overlap.
    pub independent_share: f64,
    /// Whether the clusters are recordings or people, and not just runs of a table's rows.
    pub is_grouped: bool,
    pub figure: Figure,
}

impl ErrorSample<'_> {
    pub fn mean(&self) -> f64 {
        self.errors.iter().map(|row| row.1).sum::<f64>() / self.errors.len() as f64
    }

    /// The least, the likeliest and the most mean error of as much new data again, nine times in ten.
    /// `bias` is added to the mean.
    pub fn range(&self, bias: f64) -> [f64; 3] {
        let (rows, mean) = (self.errors.len() as f64, self.mean());
        let mut sums = BTreeMap::<usize, f64>::new();
        self.errors
            .iter()
            .for_each(|&(cluster, error)| *sums.entry(cluster).or_default() += error - mean);
        let (clusters, freedom) = (sums.len() as f64, (sums.len() as f64 - 1.0).max(1.0));
        let within = self.errors.iter().map(|row| (row.1 - mean).powi(2)).sum::<f64>() / rows;
        let between =
            sums.values().map(|sum| sum * sum).sum::<f64>() * clusters / freedom / (rows * rows);

        // The number of independent rows that would tell as much.
        let independent = (rows * self.independent_share).max(clusters);
        let mut effective_rows =
            if between > 0.0 { independent.min(within / between) } else { independent };
        if self.is_grouped {
            effective_rows = effective_rows.min(ROWS_PER_GROUP * clusters);
        }
        // The new data has luck of its own, which doubles the variance.
        let spread = 2.0 * student(freedom).powi(2) / effective_rows;
        if !self.figure.is_share() {
            let (mean, half) = ((mean + bias).max(0.0), (spread * within).sqrt());
            return [(mean - half).max(0.0), mean, mean + half];
        }
        // Jeffreys's half a row keeps a few rows from promising perfection. The range is Wilson's.
        let share = (mean + bias).clamp(0.0, 1.0);
        let centre = (share + spread / 2.0) / (1.0 + spread);
        let half = (spread * (share * (1.0 - share) + spread / 4.0)).sqrt() / (1.0 + spread);
        let (least, most) = ((centre - half).max(0.0), (centre + half).min(1.0));
        [least, ((share * independent + 0.5) / (independent + 1.0)).clamp(least, most), most]
    }
}

/// Student's quantile for [`Z`], by the first terms of its expansion in 1 / `freedom`.
fn student(freedom: f64) -> f64 {
    let terms = [
        (Z.powi(3) + Z) / 4.0,
        (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0,
        (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / 384.0,
    ];
    Z + terms.iter().rev().fold(0.0, |higher, term| (higher + term) / freedom)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::math::random::{approx_normal, stream};

    #[test]
    fn quantiles_match_the_printed_table() {
        for (freedom, printed) in [(2.0, 2.920), (3.0, 2.353), (6.0, 1.943), (30.0, 1.697)] {
            assert!((student(freedom) / printed - 1.0).abs() < 0.02, "{freedom}");
        }
    }

    #[test]
    fn the_range_holds_new_groups_about_nine_times_in_ten() {
        let mut random = stream(0, 0);
        // Groups, the windows of each, how many windows in a row share one outcome, and how groups differ.
        for (groups, rows, alike, spread) in [(6, 200, 1, 0.8), (30, 1, 1, 0.0), (20, 40, 8, 0.3)] {
            let mut draw = || {
                let mut errors = Vec::new();
                for group in 0..groups {
                    let chance =
                        1.0 / (1.0 + f64::from(1.5 + spread * approx_normal(&mut random)).exp());
                    for _ in 0..rows / alike {
                        errors.extend(vec![(group, f64::from(random.random_bool(chance))); alike]);
                    }
                }
                errors
            };
            let sample = |errors: &[_]| {
                let (independent_share, figure) = (1.0 / alike as f64, Figure::FalseAlarmRate);
                let sample = ErrorSample { errors, independent_share, is_grouped: true, figure };
                (sample.range(0.0), sample.mean())
            };
            let holds = |_: &usize| {
                let ([least, _, most], new) = (sample(&draw()).0, sample(&draw()).1);
                (least..=most).contains(&new)
            };
            let held = (0..500).filter(holds).count();
            assert!((430..490).contains(&held), "{groups} groups: {held} of 500");
        }
    }
}
