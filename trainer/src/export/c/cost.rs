//! The flash and the RAM that an exported header takes, without building it.

use serde::Serialize;
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Metric};

use super::fields::Fields;
use crate::model::Model;

/// The cores that there are figures for, as `inspect` spells them: those of the three boards, and an AVR.
pub const C_CORES: [&str; 4] = ["m0", "m4f", "rv32", "avr"];

/// The bytes of code that each part adds on those cores, as the device tests' `calibrate_c` fits them.
/// `LEARNT` is the difference between builds of one model of digits, with examples and without.
#[rustfmt::skip]
const CODE: &[(&str, [u16; 4])] = &[
    ("ANOMALY", [0, 0, 0, 24]),
    ("AVERAGE", [495, 63, 82, 225]),
    ("BAND", [151, 96, 58, 0]),
    ("BLOCKS", [264, 224, 133, 339]),
    ("CENTROID", [110, 58, 108, 283]),
    ("CHANGE", [0, 211, 112, 55]),
    ("CLASSES", [933, 655, 745, 1928]),
    ("CORRELATION", [667, 703, 466, 1406]),
    ("CROSSINGS", [0, 220, 85, 15]),
    ("DEVIATION", [454, 270, 159, 595]),
    ("EVENTS", [1479, 1176, 1004, 2059]),
    ("EXCESS", [293, 493, 319, 893]),
    ("F32", [2662, 51, 4170, 989]),
    ("INT", [93, 598, 80, 111]),
    ("LEARNT", [786, 582, 592, 1988]),
    ("LEVELS", [0, 147, 8, 0]),
    ("MAGNITUDES", [260, 184, 133, 338]),
    ("MAXIMUM", [73, 43, 72, 0]),
    ("MEAN", [33, 0, 13, 0]),
    ("MINIMUM", [0, 0, 0, 0]),
    ("PAIRS", [496, 405, 141, 121]),
    ("PROJECTION", [109, 94, 65, 215]),
    ("RMS", [70, 79, 73, 224]),
    ("SEGMENT", [0, 0, 0, 0]),
    ("SHARE", [120, 336, 258, 626]),
    ("SPECTRUM", [651, 659, 644, 1933]),
    ("STATISTICS", [29, 143, 80, 279]),
    ("VALUE", [711, 402, 607, 1767]),
    ("WINDOW", [708, 587, 645, 1118]),
];

/// The most stack beside the work buffer that was measured, plus 16, for models of rows and of windows.
const FRAMES: [[usize; 4]; 2] = [[312, 168, 364, 230], [364, 244, 416, 237]];

/// What learnt examples add to that, beside a point.
const RECALL: usize = 96;

/// Kernel values that are computed together, as in `c/kernel/work.h`.
const BLOCK: usize = 48;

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
    let Dimensions { used, dims, rank, .. } = message.dimensions();
    let parts = c_parts(model);
    let events = runtime.background().map_or(0, |_| 8 + 8 * runtime.classes());
    let stream = runtime.window().map_or(0, |window| 8 + 2 * window.stream_len());
    let (recall, outputs) =
        runtime.learnt().map_or((0, fields.outputs), |_| (dims + RECALL, fields.room));
    std::array::from_fn(|core| {
        let priced = CODE.iter().filter(|(part, _)| parts.iter().any(|held| held == part));
        let code_bytes = priced.map(|(_, bytes)| usize::from(bytes[core])).sum();
        let is_float = matches!(message.arithmetic, Arithmetic::Float(_));
        let is_wide = is_float || C_CORES[core] == "m0";
        let words = |count: usize| if is_wide { count } else { 2 * count.div_ceil(4) };
        let vector = if is_float { used } else { words(used.max(rank.min(BLOCK))) };
        let work = (vector + words(dims) + fields.room).max(words(used) + fields.scratch);
        let stack = 4 * work + FRAMES[usize::from(stream > 0)][core] + recall;
        let ram_bytes = 8 + 4 * outputs + stream + events + stack;
        CCost { flash_bytes: code_bytes + fields.bytes.len(), code_bytes, ram_bytes }
    })
}

/// The parts of the C runtime that a model's header has code for.
#[doc(hidden)]
pub fn c_parts(model: &Model) -> Vec<String> {
    let (has, message) = (Fields::of(model).has, model.message());
    let any = |parts: &[&str]| parts.iter().any(|&part| has.contains(part));
    let shared = [
        ("PROJECTION", message.metric == Metric::Projection),
        ("BLOCKS", any(&["INT"]) && message.rank as usize > BLOCK),
        ("SPECTRUM", any(&["CENTROID", "BAND"])),
        (
            "AVERAGE",
            any(&["MEAN", "DEVIATION", "CROSSINGS", "SEGMENT", "CENTROID", "BAND", "CORRELATION"]),
        ),
    ];
    let shared = shared.into_iter().filter(|part| part.1).map(|part| part.0.into());
    // A learner's code is linked only by firmware that uses one.
    has.iter().filter(|&part| part != "LEARNER").cloned().chain(shared).collect()
}
