//! What the assembly takes for granted, checked when it is built.

use super::LEAD;
use super::segments::SEGMENTS;
use crate::format::{FINE_BITS, INT_LIMIT};

const _: () = {
    assert!(LEAD == 3, "a group is four elements, and three words are cleared before a vector");
    assert!(FINE_BITS == 4 && INT_LIMIT == 4_095, "shifts, masks and saturation spell these out");
    assert!(size_of_val(&SEGMENTS) == 2 * 128, "it is indexed from its middle, 8 bytes an entry");
};

/// Fails the build unless a struct is these fields, a word each, in the order that LDM loads them.
macro_rules! assert_words {
    ($type:ty: $($field:ident),+) => {
        const _: () = {
            let mut offset = 0;
            $(
                assert!(core::mem::offset_of!($type, $field) == offset);
                offset += 4;
            )+
            assert!(size_of::<$type>() == offset);
        };
    };
}

/// Assembly that fails the build unless the code since `$label` takes `$bytes`, as a computed jump
/// into it assumes. `.if` would run before lengths are known, so this asks for −1 bytes of space
/// (a true comparison is −1), which is refused as an "invalid number of bytes".
macro_rules! assert_code_len {
    ($label:literal, $bytes:literal) => {
        concat!("\n.space (. - ", $label, ") != (", $bytes, ")\n")
    };
}
