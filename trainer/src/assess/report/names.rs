//! Users' names, at a length that a table can take.

/// The characters that a long name keeps at its start and at its end, where names often differ.
const KEPT_START: usize = 36;
const KEPT_END: usize = 18;

pub(super) fn shortened(name: impl AsRef<str>) -> String {
    let chars = Vec::from_iter(name.as_ref().chars());
    if chars.len() <= KEPT_START + KEPT_END + 2 {
        return name.as_ref().into();
    }
    chars[..KEPT_START].iter().chain(&['…']).chain(&chars[chars.len() - KEPT_END..]).collect()
}
