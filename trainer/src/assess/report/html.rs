//! The page's frame, and text that is safe to put in it.

use std::fmt::{self, Display, Write};

/// Users' text, escaped for an element or a quoted attribute.
pub(super) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            // These would reverse the text that follows.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => f.write_char('\u{fffd}'),
            _ if c.is_control() => f.write_char('\u{fffd}'),
            _ => f.write_char(c),
        })
    }
}

/// A name that is cut short if it is long, and shown whole under the pointer.
pub(super) fn name(text: &str) -> String {
    format!("<bdi title=\"{0}\">{0}</bdi>", Text(text))
}

/// At most `most` characters, for a chart, where the browser cannot cut text short.
pub(super) fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.into();
    }
    text.chars().take(most - 1).chain(['…']).collect()
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Four significant digits.
pub(super) fn number(value: f64) -> String {
    let rounded = format!("{value:.3e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}

/// 12345 gives `12,345`.
pub(super) fn count(value: impl Into<u64>) -> String {
    indicatif::HumanCount(value.into()).to_string()
}

/// A table cell with a bar across `share` of it.
pub(super) fn bar(share: f64) -> String {
    format!("<td class=bar><div style=\"width:{}\"></div>", percent(share))
}

pub(super) struct Page(String);

impl Page {
    pub fn new(title: &str) -> Self {
        Self(format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
<main>
<h1>{title}</h1>
"#,
            title = Text(title),
            style = include_str!("style.css"),
        ))
    }

    /// Adds markup. Users' text in it must have gone through [`Text`].
    pub fn add(&mut self, markup: impl Display) {
        let _ = writeln!(self.0, "{markup}");
    }

    pub fn section(&mut self, heading: &str, caption: &str, body: impl FnOnce(&mut Self)) {
        self.add(format_args!("<section><h2>{heading}</h2>"));
        if !caption.is_empty() {
            self.add(format_args!("<p class=caption>{caption}</p>"));
        }
        body(self);
        self.add("</section>");
    }

    /// A table from the markup of its heading's cells and of each row's.
    pub fn table(&mut self, head: &str, rows: impl Iterator<Item = String>) {
        self.add(format_args!("<table><thead><tr>{head}<tbody>"));
        rows.for_each(|row| self.add(format_args!("<tr>{row}")));
        self.add("</table>");
    }

    pub fn finish(mut self) -> String {
        let version = env!("CARGO_PKG_VERSION");
        self.add(format_args!("<footer>tinytwin {version}</footer></main></html>"));
        self.0
    }
}
