//! Numbers as the page writes them.

use std::fmt::{self, Display};
use std::ops::Range;

/// Outside this range, a [`Number`] is shorter with an exponent.
const PLAIN: Range<f64> = 1e-4..1e7;

/// A whole number: 12345 is `12,345`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Count(pub u64);

impl From<usize> for Count {
    fn from(count: usize) -> Self {
        Self(count as u64)
    }
}

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0 / 1000, self.0 % 1000) {
            (0, units) => write!(f, "{units}"),
            (thousands, units) => write!(f, "{},{units:03}", Self(thousands)),
        }
    }
}

/// A share: 0.5 is `50.0%`.
pub(super) struct Percent(pub f64);

impl Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}%", 100.0 * self.0)
    }
}

/// Any value, to four significant digits.
pub(super) struct Number(pub f64);

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = format!("{:.3e}", self.0).parse().unwrap_or(self.0);
        let is_plain = rounded == 0.0 || PLAIN.contains(&rounded.abs());
        if is_plain { write!(f, "{rounded}") } else { write!(f, "{rounded:e}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_threes() {
        let counts = [0, 999, 1000, 12_045, 1_000_007].map(|count| Count(count).to_string());
        assert_eq!(counts, ["0", "999", "1,000", "12,045", "1,000,007"]);
    }
}
