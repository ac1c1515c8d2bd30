//! Users' names, at a length that a table can take.

/// The characters that a long name keeps at its start and at its end, where names often differ.
const KEPT: (usize, usize) = (36, 18);

pub(super) fn shortened(name: impl AsRef<str>) -> String {
    let chars = Vec::from_iter(name.as_ref().chars());
    if chars.len() <= KEPT.0 + KEPT.1 + 2 {
        return name.as_ref().into();
    }
    chars[..KEPT.0].iter().chain(&['…']).chain(&chars[chars.len() - KEPT.1..]).collect()
}
