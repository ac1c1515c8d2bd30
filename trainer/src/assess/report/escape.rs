//! What keeps users' text from acting on the page.

use std::fmt::{self, Write};

use askama::filters::{Escaper, Html};

/// Every value in a template passes through this, as `askama.toml` directs. Beyond HTML's escaping,
/// it shows U+FFFD for each character that would break or reorder the text around it.
#[derive(Clone, Copy)]
pub(super) struct Inert;

impl Escaper for Inert {
    fn write_escaped_str<W: Write>(&self, page: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(page, &text.replace(disturbs, "\u{fffd}"))
    }
}

fn disturbs(c: char) -> bool {
    let is_separator = matches!(c, '\u{2028}' | '\u{2029}');
    // Unicode's Bidi_Control: marks, embeddings and overrides, and isolates.
    let is_bidi_control = matches!(
        c,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    c.is_control() || is_separator || is_bidi_control
}
