//! Order statistics, and the width of a range.

/// The normal quantile that leaves a twentieth on each side.
pub const Z: f64 = 1.645;
/// Where this many rare events are expected, seeing none has a chance of one in twenty.
pub const MEASURABLE: f64 = 3.0;

/// The value that `share` of `values` lie below. Reorders them; they must not be empty.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let index = ((share * values.len() as f64) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}

/// The standard deviation of the bulk of `errors` about zero, whatever a minority of them do.
pub fn robust_deviation(errors: impl Iterator<Item = f64>) -> f64 {
    // Half of a normal distribution lies within 0.6745 deviations.
    quantile(&mut errors.map(f64::abs).collect::<Vec<_>>(), 0.5) / 0.6745
}

/// The number of equal weights that would give as steady a mean (Kish, 1965).
pub fn effective_count(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    weights.clone().sum::<f64>().powi(2) / weights.map(|weight| weight * weight).sum::<f64>()
}

/// The most that a count of rare events could be on average, when `seen` came, nineteen times in twenty. With none
/// seen it is about 3. This is Wilson and Hilferty's form of the Poisson bound.
pub fn most_expected(seen: u64) -> f64 {
    let count = seen as f64 + 1.0;
    count * (1.0 - 1.0 / (9.0 * count) + Z / (3.0 * count.sqrt())).powi(3)
}

/// Student's quantile for a normal quantile `z`, by the first terms of its expansion in 1 / `freedom`.
pub fn student(z: f64, freedom: f64) -> f64 {
    let terms = [
        (z.powi(3) + z) / 4.0,
        (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0,
        (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0,
    ];
    z + terms.iter().rev().fold(0.0, |higher, term| (higher + term) / freedom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_printed_tables() {
        for (freedom, printed) in [(2.0, 2.920), (3.0, 2.353), (6.0, 1.943), (30.0, 1.697)] {
            assert!((student(Z, freedom) / printed - 1.0).abs() < 0.02, "{freedom}");
        }
        for (seen, printed) in [(0, 2.996), (1, 4.744), (10, 16.96)] {
            assert!((most_expected(seen) / printed - 1.0).abs() < 0.02, "{seen}");
        }
    }
}
