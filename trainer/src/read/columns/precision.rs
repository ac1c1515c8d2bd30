//! Columns whose numbers do not survive as the 32-bit floats that a device is given.

use itertools::Itertools;

use crate::data::DataError;
use crate::read::sheet::Sheet;

/// A column that spans fewer of `f32`'s steps than this has lost its shape.
const FEW_STEPS: f64 = 8.0;
/// The reciprocal of a spread below this nearly overflows.
const TINY: f64 = 1e-36;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PrecisionLoss {
    /// The variation is small beside this.
    Offset(f64),
    /// The numbers are about this size, which is too small or too large.
    Tiny(f64),
    Huge(f64),
}

fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)));
    (high - low, low.abs().max(high.abs()))
}

fn is_flat((span, size): (f64, f64)) -> bool {
    span <= FEW_STEPS * f64::from(f32::EPSILON) * size
}

impl PrecisionLoss {
    /// What becomes of a column that begins with these `exact` numbers.
    pub fn of(exact: impl Iterator<Item = f64>) -> Option<Self> {
        let exact = Vec::from_iter(exact.filter(|value| value.is_finite()));
        let (&first, (span, size)) = (exact.first()?, extent(exact.iter().copied()));
        let as_read = exact.iter().map(|value| value.to_bits()).unique().count();
        let as_f32 = exact.iter().map(|&value| (value as f32).to_bits()).unique().count();
        if 2 * exact.iter().filter(|&&value| (value as f32).is_infinite()).count() > exact.len() {
            Some(Self::Huge(size))
        } else if size > 0.0 && size < TINY {
            Some(Self::Tiny(size))
        } else {
            let offset = || Self::Offset(format!("{first:.5e}").parse().unwrap_or(first));
            (is_flat((span, size)) && as_read >= 2 * as_f32).then(offset)
        }
    }

    /// Whether the rest of the column is like its beginning.
    pub fn holds(self, sheet: &Sheet, column: usize) -> bool {
        let all = extent(sheet.column(column).map(f64::from));
        match self {
            Self::Offset(_) => is_flat(all),
            Self::Tiny(_) => all.1 < TINY,
            Self::Huge(_) => true,
        }
    }

    /// For the column with this `title`.
    pub fn error(self, title: String) -> DataError {
        let scale = |size: f64| format!("multiply it by 1e{}", -size.log10().floor());
        let (cause, fix) = match self {
            Self::Offset(offset) => (
                "varies only beyond its seventh digit, which a 32-bit float loses",
                format!("subtract its offset, about {offset},"),
            ),
            Self::Tiny(size) => ("has numbers too small for a 32-bit float", scale(size)),
            Self::Huge(size) => ("has numbers too large for a 32-bit float", scale(size)),
        };
        DataError::new(format!("{title} {cause}"), format!("{fix} before logging it"))
    }
}
