//! A range for a mean error on new data, from errors on held-out rows that are not independent.

use crate::math::statistics::{Z, student};
use crate::metrics::Tally;
use crate::search::Figure;

/// The groups that were seen may agree by luck, so none counts for more than this many rows.
const ROWS_PER_GROUP: f64 = 40.0;

pub struct ErrorSample {
    pub clusters: Vec<Tally>,
    /// The share of each row that is new evidence: less than 1 where windows overlap.
    pub independent_share: f64,
    /// Whether the clusters are recordings or people, and not just runs of a table's rows.
    pub is_grouped: bool,
    pub figure: Figure,
}

/// A figure, and the ends of its range.
pub struct Interval {
    pub expected: f64,
    pub ends: [f64; 2],
    /// Of those two.
    pub texts: [String; 2],
}

impl ErrorSample {
    pub fn total(&self) -> Tally {
        self.clusters.iter().copied().sum()
    }

    /// The figure and its range, with no more digits than that supports. `bias` is added to the mean error.
    pub fn interval(&self, bias: f64) -> Interval {
        let (figure, is_share_right) = (self.figure, self.figure.is_share_right());
        let [least, likeliest, most] = self.range(bias);
        let (expected, ends) = match is_share_right {
            true => (1.0 - likeliest, [1.0 - most, 1.0 - least]),
            false => (likeliest, [least, most]),
        };

        // The last digit is the first that the range leaves in doubt, and a percentage is whole at least.
        let doubtful = (-((most - least) / 2.0).log10()).ceil().min(12.0) as i32;
        let decimals = if figure.is_share() { doubtful.max(2) } else { doubtful };
        let rounded = |value: f64, round: fn(f64) -> f64| {
            round(value * 10f64.powi(decimals)) / 10f64.powi(decimals)
        };
        // Rounding must not promise perfection.
        let is_nearly_perfect = is_share_right && rounded(expected, f64::round) >= 1.0;
        let expected = rounded(expected, if is_nearly_perfect { f64::floor } else { f64::round });
        let ends = [rounded(ends[0], f64::floor), rounded(ends[1], f64::ceil)];
        let (scale, sign) = if figure.is_share() { (2, "%") } else { (0, "") };
        let decimals = (decimals - scale).max(0) as usize;
        let [likeliest, least, most] = [expected, ends[0], ends[1]]
            .map(|value| format!("{:.decimals$}", value * 10f64.powi(scale)));
        Interval {
            expected,
            ends,
            texts: [format!("{likeliest}{sign}"), format!("{least} to {most}{sign}")],
        }
    }

    /// The least, the likeliest and the most mean error of as much new data again, nine times in ten.
    /// `bias` is added to the mean.
    fn range(&self, bias: f64) -> [f64; 3] {
        let (total, clusters) = (self.total(), self.clusters.len() as f64);
        let (rows, mean, freedom) = (total.cases, total.mean(), (clusters - 1.0).max(1.0));
        let within = (total.squares / rows - mean * mean).max(0.0);
        let excesses =
            self.clusters.iter().map(|cluster| (cluster.sum - mean * cluster.cases).powi(2));
        let between = excesses.sum::<f64>() * clusters / freedom / (rows * rows);

        // The number of independent rows that would tell as much.
        let independent = (rows * self.independent_share).max(clusters);
        let mut effective_rows =
            if between > 0.0 { independent.min(within / between) } else { independent };
        if self.is_grouped {
            effective_rows = effective_rows.min(ROWS_PER_GROUP * clusters);
        }
        // The new data has luck of its own, which doubles the variance.
        let spread = 2.0 * student(Z, freedom).powi(2) / effective_rows;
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

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::math::random::{approx_normal, stream};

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
                let clusters = Tally::by_cluster(errors.iter().copied());
                let sample = ErrorSample { clusters, independent_share, is_grouped: true, figure };
                (sample.range(0.0), sample.total().mean())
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
