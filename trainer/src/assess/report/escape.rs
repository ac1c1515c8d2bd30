//! What keeps users' text from acting on the page.

use std::fmt::{self, Write};

use askama::filters::{Escaper, Html};

use crate::diagnostic::text::printable;

/// The rest of Unicode's Bidi_Control, which [`printable`] keeps for a terminal.
const DIRECTION_MARKS: [char; 3] = ['\u{61c}', '\u{200e}', '\u{200f}'];

/// Every value in a template passes through this, as `askama.toml` directs. Beyond HTML's escaping,
/// it shows U+FFFD for each character that would break or reorder the text around it.
#[derive(Clone, Copy)]
pub(crate) struct Inert;

impl Escaper for Inert {
    fn write_escaped_str<W: Write>(&self, page: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(page, &printable(text).replace(DIRECTION_MARKS, "\u{fffd}"))
    }
}
