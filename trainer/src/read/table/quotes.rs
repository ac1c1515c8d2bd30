//! Where quoted cells begin and end.

use memchr::memchr;

/// How far to look for the quote that closes a cell with a line break in it.
pub(crate) const REACH: usize = 4096;

/// The quote that closes a cell, in what follows its opening quote. A doubled quote closes nothing.
pub(crate) fn closing(inside: &[u8]) -> Option<usize> {
    let mut close = memchr(b'"', inside)?;
    while inside.get(close + 1) == Some(&b'"') {
        close += 2 + memchr(b'"', &inside[close + 2..])?;
    }
    Some(close)
}

/// The positions of the two quotes around each quoted cell, whatever the separator turns out to be.
pub(crate) fn spans(bytes: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| b",;\t |\r\n".contains(byte));
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let open = from + memchr(b'"', &bytes[from..])?;
            from = open + 1;
            if is_edge(bytes[..open].last())
                && let Some(length) = closing(&bytes[from..bytes.len().min(open + REACH)])
                && is_edge(bytes.get(from + length + 1))
            {
                let close = from + length;
                from = close + 1;
                return Some((open, close));
            }
        }
    })
}
