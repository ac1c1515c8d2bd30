//! Numbers as people type them.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// One of two words, in any letter case: true for `yes`.
pub fn either(yes: &'static str, no: &'static str) -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new([yes, no]).map(move |given| given.eq_ignore_ascii_case(yes))
}

pub fn switch() -> impl TypedValueParser<Value = bool> {
    either("on", "off")
}

/// A [`size`] on a device, whose addresses have 32 bits.
pub fn device_size(text: &str) -> Result<usize, String> {
    size(text).map(|bytes| bytes.min(u32::MAX.into()) as usize)
}

/// Bytes, from a number with an optional unit. Units are powers of 1024, with or without the "i".
pub fn size(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_lowercase();
    let number = lower.trim_end_matches(char::is_alphabetic);
    let power = match &lower[number.len()..] {
        "" | "b" | "bytes" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => Ok((number * f64::from(1 << power)) as u64),
        _ => Err("give a size such as 900, 4KB or 1.5MB".into()),
    }
}

/// A number, perhaps of thousands (k) or millions (M).
pub fn count(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_lowercase().replace('_', "");
    let scaled = [('k', 1e3), ('m', 1e6)]
        .into_iter()
        .find_map(|(unit, by)| Some((lower.strip_suffix(unit)?, by)));
    let (number, by) = scaled.unwrap_or((&lower, 1.0));
    match number.trim().parse::<f64>().map(|number| number * by) {
        // 20.000 may be twenty or twenty thousand.
        Ok(count)
            if count >= 0.0
                && count.is_finite()
                && (by > 1.0 || !number.contains('.') || number.contains('e')) =>
        {
            Ok(count.round() as u64)
        }
        _ => Err("give a whole number such as 20000, 20k or 1.5M".into()),
    }
}

pub fn share(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| Ok(percent.trim().parse::<f64>()? / 100.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_as_people_type_them() {
        for (text, number) in [
            ("20000", 20_000),
            ("20k", 20_000),
            ("2.5 K", 2500),
            ("1M", 1_000_000),
            ("20_000", 20_000),
            ("2e4", 20_000),
        ] {
            assert_eq!(count(text), Ok(number));
        }
        assert!(
            ["", "k", "-1", "20KB", "nan", "inf", "20.000", "20,000"]
                .iter()
                .all(|text| count(text).is_err())
        );
    }

    #[test]
    fn sizes_as_people_type_them() {
        for (text, bytes) in [
            ("900", 900),
            ("4KB", 4096),
            ("4 kb", 4096),
            ("1.5KiB", 1536),
            ("2M", 2 << 20),
            ("512B", 512),
        ] {
            assert_eq!(size(text), Ok(bytes));
        }
        assert!(["", "KB", "-1", "4XB", "nan", "1,5KB"].iter().all(|text| size(text).is_err()));
    }
}
