//! Users' text and counts, as messages show them.

use std::borrow::Cow;

/// Users' text with U+FFFD for each character that would steer a terminal, break the line or reorder
/// what follows. Joiners and direction marks stay, since emoji and several scripts need them.
///
/// ```
/// use tinytwin::internal::printable;
/// assert_eq!(printable("idle\u{9b}2J\u{202e}"), "idle\u{fffd}2J\u{fffd}");
/// assert_eq!(printable("走る"), "走る");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| match c {
        // The line and paragraph separators.
        '\u{2028}' | '\u{2029}' => true,
        // Embeddings and overrides of direction; isolates, and the obsolete controls of shaping.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}' => true,
        // Annotations, which may hide the text between them.
        '\u{fff9}'..='\u{fffb}' => true,
        _ => c.is_control(),
    };
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

/// Users' text as a message shows it: quoted, short and [`printable`].
pub(crate) fn quoted(text: &str) -> String {
    const MOST_SHOWN: usize = 48;
    let mut chars = text.chars();
    let start: String = chars.by_ref().take(MOST_SHOWN).collect();
    format!("\"{}{}\"", printable(&start), if chars.next().is_some() { "..." } else { "" })
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, singular: &str) -> String {
    format!("{count} {}", noun(count, singular))
}

/// The noun as it follows this count.
pub(crate) fn noun(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{noun}{ending}")
}

/// Rounds to so many significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// How long so many samples last at a `rate` in hertz, as `320 ms` or `4.5 minutes`. With no rate, their count.
pub(crate) fn duration(samples: usize, rate: Option<f64>) -> String {
    let Some(rate) = rate else { return counted(samples, "sample") };
    let (amount, unit) = match samples as f64 / rate {
        seconds @ ..1.0 => (1e3 * seconds, "ms"),
        seconds @ ..120.0 => (seconds, "s"),
        seconds @ ..7200.0 => (seconds / 60.0, "minutes"),
        seconds => (seconds / 3600.0, "hours"),
    };
    format!("{} {unit}", significant(amount, 3))
}

/// The first `most` items, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
