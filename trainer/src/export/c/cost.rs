//! The flash and the RAM that an exported header takes, without building it.

use serde::Serialize;
use tinytwin_runtime::internal::KERNEL_BLOCK;
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Message, Metric};

use super::fields::Fields;
use crate::model::Model;

/// The cores that there are figures for, as `inspect` spells them: those of the three boards, and an AVR.
pub const C_CORES: [&str; 4] = ["m0", "m4f", "rv32", "avr"];

/// The bytes of code that each part adds on those cores, as the device tests' `calibrate_c` fits them.
/// `LEARNT` is the difference between builds of one model of digits, with examples and without.
#[rustfmt::skip]
const CODE: &[(&str, [u16; 4])] = &[
    ("ANOMALY", [0, 0, 0, 14]),
    ("AVERAGE", [495, 60, 91, 226]),
    ("BAND", [203, 81, 116, 0]),
    ("BLOCKS", [243, 230, 116, 338]),
    ("CENTROID", [131, 49, 138, 273]),
    ("CHANGE", [0, 212, 106, 50]),
    ("CLASSES", [906, 670, 745, 1890]),
    ("CORRELATION", [642, 696, 434, 1381]),
    ("CROSSINGS", [0, 216, 70, 0]),
    ("DEVIATION", [453, 263, 150, 606]),
    ("EDGES", [214, 319, 192, 187]),
    ("EVENTS", [1446, 1088, 1067, 2200]),
    ("EXCESS", [272, 484, 318, 858]),
    ("F32", [2212, 86, 3758, 1069]),
    ("INT", [181, 631, 154, 290]),
    ("LEARNT", [786, 582, 592, 1988]),
    ("LEVELS", [0, 108, 0, 0]),
    ("LIMITS", [12, 2, 15, 18]),
    ("MAGNITUDES", [241, 168, 133, 312]),
    ("MAXIMUM", [55, 31, 69, 0]),
    ("MEAN", [17, 0, 3, 0]),
    ("MINIMUM", [0, 0, 0, 0]),
    ("PAIRS", [487, 409, 140, 116]),
    ("PROBES", [505, 473, 481, 927]),
    ("PROJECTION", [104, 94, 79, 193]),
    ("RMS", [65, 83, 87, 220]),
    ("SEGMENT", [0, 0, 0, 0]),
    ("SHARE", [101, 335, 256, 601]),
    ("SPECTRUM", [611, 661, 604, 1940]),
    ("STATISTICS", [5, 119, 57, 253]),
    ("VALUE", [653, 407, 601, 1737]),
    ("WINDOW", [714, 625, 618, 1103]),
];

/// The most stack beside the work buffer that was measured on each core, with a margin, for a model of rows ...
const ROW_STACK: [usize; 4] = [312, 168, 364, 234];
/// ... and for one of windows.
const WINDOW_STACK: [usize; 4] = [364, 244, 416, 237];
/// What software floats add to a model of rows.
const FLOAT_STACK: [usize; 4] = [40, 0, 24, 0];
/// What learnt examples add to the stack, beside a byte for each coordinate.
const LEARNT_STACK: usize = 96;

/// What firmware needs for an exported C header, when GCC builds it with `-Os`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CCost {
    /// The code that predicts, and the model.
    pub flash_bytes: usize,
    /// That code alone.
    pub code_bytes: usize,
    /// A result, any stream and events, and the deepest stack.
    pub ram_bytes: usize,
}

/// What the model's header costs on each of the [`C_CORES`].
pub fn c_costs(model: &Model) -> [CCost; 4] {
    let (fields, runtime, message) = (Fields::of(model), model.runtime(), model.message());
    let parts = c_parts(model);
    let events = runtime.background().map_or(0, |_| 8 + 8 * runtime.classes());
    let stream = runtime.window().map_or(0, |window| 8 + 2 * window.stream_len());
    let frames = if runtime.window().is_some() {
        WINDOW_STACK
    } else {
        let floats = usize::from(fields.has.contains("F32"));
        std::array::from_fn(|core| ROW_STACK[core] + floats * FLOAT_STACK[core])
    };
    let (learnt_stack, outputs) = match runtime.learnt() {
        Some(_) => (message.dims as usize + LEARNT_STACK, fields.room),
        None => (0, fields.outputs),
    };
    std::array::from_fn(|core| {
        let priced = CODE.iter().filter(|(part, _)| parts.iter().any(|held| held == part));
        let code_bytes = priced.map(|(_, bytes)| usize::from(bytes[core])).sum();
        let stack = 4 * work_len(&message, &fields, C_CORES[core]) + frames[core] + learnt_stack;
        let ram_bytes = 8 + 4 * outputs + stream + events + stack;
        CCost { flash_bytes: code_bytes + fields.bytes.len(), code_bytes, ram_bytes }
    })
}

/// The words of the header's work buffer, as `TT_WORK_LEN` in `c/kernel/work.h` counts them. The Rust
/// runtime's `work_len` is another number: C has no leads, and packs two elements into a word except
/// on a Cortex-M0.
fn work_len(message: &Message, fields: &Fields, core: &str) -> usize {
    let Dimensions { used, dims, rank, .. } = message.dimensions();
    let is_float = matches!(message.arithmetic, Arithmetic::Float(_));
    let words = |count: usize| if is_float || core == "m0" { count } else { 2 * count.div_ceil(4) };
    let vector = if is_float { used } else { words(used.max(rank.min(KERNEL_BLOCK))) };
    (vector + words(dims) + fields.room).max(words(used) + fields.scratch)
}

/// The parts of the C runtime that a model's header has code for.
#[doc(hidden)]
pub fn c_parts(model: &Model) -> Vec<String> {
    let (has, message) = (Fields::of(model).has, model.message());
    let any = |parts: &[&str]| parts.iter().any(|&part| has.contains(part));
    let averages = ["MEAN", "DEVIATION", "CROSSINGS", "SEGMENT", "CENTROID", "BAND", "CORRELATION"];
    let shared = [
        ("PROJECTION", message.metric == Metric::Projection),
        ("BLOCKS", any(&["INT"]) && message.rank as usize > KERNEL_BLOCK),
        ("SPECTRUM", any(&["CENTROID", "BAND"])),
        ("AVERAGE", any(&averages)),
    ];
    let shared = shared.into_iter().filter(|part| part.1).map(|part| part.0.into());
    // A learner's code is linked only by firmware that uses one.
    has.iter().filter(|&part| part != "LEARNER").cloned().chain(shared).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::export::c::assemble;

    #[test]
    fn c_has_the_rust_kernels_block() {
        let work = assemble::join("kernel/work.h", &Default::default(), &["model.h"]);
        assert!(work.contains(&format!("#define TT_BLOCK {KERNEL_BLOCK}u\n")), "{work}");
    }
}
