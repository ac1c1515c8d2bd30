//! Numbers as the page writes them.

use std::fmt::{self, Display};
use std::ops::Range;

use crate::diagnostic::text::significant;
use crate::metrics::figure::{Figure, Quantity};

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

/// 0.5 is `50.0%`.
#[derive(Clone, Copy)]
pub(super) struct Percent {
    pub share: f64,
    decimals: usize,
}

impl Percent {
    pub fn new(share: f64) -> Self {
        Self { share, decimals: 1 }
    }

    pub fn whole(share: f64) -> Self {
        Self { share, decimals: 0 }
    }

    /// Of so many `rows`. Up to a hundred cannot show a tenth of a percent.
    pub fn among(share: f64, rows: u64) -> Self {
        Self { share, decimals: usize::from(rows > 100) }
    }

    /// As a style sheet takes it.
    pub fn width(&self) -> String {
        format!("{:.1}%", 100.0 * self.share.clamp(0.0, 1.0))
    }
}

impl Display for Percent {
    /// Only none is rounded to 0%, and only all to 100%.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { share, decimals } = *self;
        let step = 0.1f64.powi(decimals as i32);
        match 100.0 * share {
            percent if percent > 0.0 && percent < step / 2.0 => {
                write!(f, "under {step:.decimals$}%")
            }
            percent if percent < 100.0 => write!(f, "{:.decimals$}%", percent.min(100.0 - step)),
            percent => write!(f, "{percent:.0}%"),
        }
    }
}

/// The decimals that a regression's targets were written with.
#[derive(Clone, Copy)]
pub(super) struct Digits(pub usize);

impl Digits {
    /// The value of a figure that rests on `count` cases, if it has one.
    pub fn figure(self, figure: &Figure, count: u64) -> Option<String> {
        Some(match figure.value? {
            Quantity::Count(count) => Count(count).to_string(),
            Quantity::Share(share) => Percent::among(share, count).to_string(),
            Quantity::Error(error) => self.mean(error),
            Quantity::PerHour(rate) => Self(0).mean(rate),
        })
    }

    /// A target, or an estimate of one.
    pub fn value(self, value: f64) -> String {
        // Adding zero turns −0 into 0.
        let rounded = format!("{value:.*}", self.0).parse::<f32>().unwrap_or(value as f32) + 0.0;
        if rounded == 0.0 || PLAIN.contains(&rounded.abs().into()) {
            rounded.to_string()
        } else {
            format!("{rounded:e}")
        }
    }

    /// A mean has three digits, or two if the third is finer than what it is a mean of.
    fn mean(self, mean: f64) -> String {
        let is_fine = mean.abs() < 10f64.powi(2 - self.0 as i32);
        Number(significant(mean, if is_fine { 2 } else { 3 })).to_string()
    }
}

/// Any value, to four significant digits.
pub(super) struct Number(pub f64);

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = significant(self.0, 4);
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

    #[test]
    fn figures_have_no_more_digits_than_their_data() {
        let shown = |share, rows| Percent::among(share, rows).to_string();
        assert_eq!([shown(34.0 / 35.0, 35), shown(0.9714, 350)], ["97%", "97.1%"]);
        assert_eq!([shown(0.9999, 20_000), shown(1e-4, 20_000)], ["99.9%", "under 0.1%"]);
        assert_eq!([shown(1.0, 500), shown(0.0, 9)], ["100%", "0%"]);
        let values = [Digits(0).value(12.37), Digits(3).value(127.20599), Digits(1).value(-0.01)];
        assert_eq!(values, ["12", "127.206", "0"]);
        let means = [Digits(0).mean(0.4321), Digits(0).mean(432.1), Digits(3).mean(2.3456)];
        assert_eq!(means, ["0.43", "432", "2.35"]);
    }
}
