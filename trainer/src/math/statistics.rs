//! Order statistics, and the width of a range.

/// The normal quantile that leaves a twentieth on each side.
pub const Z: f64 = 1.645;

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
