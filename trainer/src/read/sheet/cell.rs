//! One cell: what its text means on the way in, and how text is written on the way out.

use std::borrow::Cow;
use std::ops::Neg;

use fast_float2::FastFloat;

use crate::settings::Decimal;

const MISSING: [&str; 11] =
    ["", "?", "na", "n/a", "#n/a", "nan", "-nan", "<na>", "null", "none", "-"];
const GROUP_MARKS: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    /// Always finite.
    Number(f32),
    Missing,
    Text,
}

impl Cell {
    /// Reads a trimmed cell. With no known decimal mark, either is taken as one.
    #[inline]
    pub fn parse(text: &str, decimal: Option<Decimal>) -> Self {
        if decimal != Some(Decimal::Comma)
            && let Some(number) = finite(text.as_bytes())
        {
            return Self::Number(number);
        }
        Self::parse_spelled(text, decimal)
    }

    fn parse_spelled(text: &str, decimal: Option<Decimal>) -> Self {
        let is = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        let number = match decimal {
            Some(decimal) => localised(text, decimal),
            None => localised(text, Decimal::Comma).or_else(|| localised(text, Decimal::Point)),
        };
        match number {
            Some(number) => Self::Number(number),
            None if is(&MISSING) => Self::Missing,
            None if is(&["true", "yes"]) => Self::Number(1.0),
            None if is(&["false", "no"]) => Self::Number(0.0),
            None => Self::Text,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }
}

#[inline]
fn finite(text: &[u8]) -> Option<f32> {
    fast_float2::parse(text).ok().filter(|number: &f32| number.is_finite())
}

/// A number with the given decimal mark, perhaps grouped in thousands or with a typographic minus.
pub(crate) fn localised(text: &str, decimal: Decimal) -> Option<f32> {
    with_digits(text, decimal).filter(|number: &f32| number.is_finite())
}

fn with_digits<T: FastFloat + Neg<Output = T>>(text: &str, decimal: Decimal) -> Option<T> {
    let (mark, other) = if decimal == Decimal::Comma { (',', '.') } else { ('.', ',') };
    let unsigned = text.strip_prefix(['-', '\u{2212}']);
    let digits = unsigned.unwrap_or(text.strip_prefix('+').unwrap_or(text));
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let is_group_mark = |c: char| c == other || GROUP_MARKS.contains(&c);
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    if whole.contains(is_group_mark) {
        let mut groups = whole.split(is_group_mark);
        let lead = groups.next()?;
        if !(1..=3).contains(&lead.len()) || lead.starts_with('0') || groups.any(|g| g.len() != 3) {
            return None;
        }
    }
    let mut plain = [0; 64];
    let point = (whole.len() < digits.len()).then_some(b'.');
    let bytes =
        whole.split(is_group_mark).flat_map(str::bytes).chain(point).chain(fraction.bytes());
    let mut length = 0;
    for byte in bytes {
        *plain.get_mut(length)? = byte;
        length += 1;
    }
    let number: T = fast_float2::parse(&plain[..length]).ok()?;
    Some(if unsigned.is_some() { -number } else { number })
}

/// Whether `text` is a date or a time of day, in any of the usual orders and spellings.
pub(crate) fn is_date_or_time(text: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).count();
    let is_clock = |part: &[u8]| matches!(part, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9']);
    let clock = text.as_bytes().windows(4).any(is_clock);
    let date = ['-', '/', '.'].into_iter().any(|mark| {
        text.split(mark).count() == 3 && text.split(mark).all(|part| part.parse::<u16>().is_ok())
    });
    let lower = text.to_lowercase();
    clock || date || numbers >= 2 && MONTHS.iter().any(|month| lower.contains(month))
}

/// A cell with all its digits, or the seconds of the time of day in it. NaN if it has neither.
pub(crate) fn exact(text: &str, decimal: Option<Decimal>) -> f64 {
    let of_day = || {
        let (before, after) = text.split_once(':')?;
        let hours = before.rsplit(|c: char| !c.is_ascii_digit()).next()?;
        let (minutes, after) = after.split_once(':')?;
        // Some loggers put a third colon before the milliseconds.
        let seconds = after.split(|c: char| !c.is_ascii_digit() && !".,:".contains(c)).next()?;
        let parts = [hours, minutes, &seconds.replace([',', ':'], ".")];
        parts.iter().try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?))
    };
    let plain = fast_float2::parse(text).ok().filter(|_| decimal != Some(Decimal::Comma));
    let number =
        plain.or_else(|| with_digits(text, decimal.unwrap_or(Decimal::Point))).or_else(of_day);
    number.filter(|number| number.is_finite()).unwrap_or(f64::NAN)
}

/// `text` as one cell of CSV output: quoted if need be, and never a spreadsheet formula.
///
/// ```
/// use tinytwin::internal::csv_cell;
/// assert_eq!(csv_cell("-1"), "-1");
/// assert_eq!(csv_cell("=A1"), "'=A1");
/// assert_eq!(csv_cell("left, up"), "\"left, up\"");
/// ```
pub fn csv_cell(text: &str) -> Cow<'_, str> {
    let formula = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@']) && finite(text.as_bytes()).is_none();
    let text: Cow<str> = if formula { format!("'{text}").into() } else { text.into() };
    let needs_quotes = text.contains([',', ';', '"', '\t', '\r', '\n']);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")).into() } else { text }
}
