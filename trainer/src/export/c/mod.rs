//! One self-contained C header: a model's program as constants, and the files of the runtime in `c` that it runs.

mod fields;
mod runtime;

use std::collections::BTreeSet;

use askama::Template;
use heck::ToShoutySnakeCase;
use tinytwin_runtime::internal::format::Head;

use self::runtime::rename;
use super::names::{self, Name};
use super::{Source, VERSION, render};
use crate::model::Model;
use crate::program::Part;

/// avr-gcc's largest object. A table past it would also risk lying beyond 16-bit pointers.
const AVR_BYTES: usize = i16::MAX as usize;
const AVR_REFUSAL: &str = "#if defined(__AVR__)
#error \"this model is too large for an AVR's pointers; train it with a smaller --budget\"
#endif
";
const BYTES_A_LINE: usize = 24;

#[derive(Template)]
#[template(path = "c/interface.h.in")]
struct Interface<'a> {
    parts: &'a BTreeSet<Part>,
    can_learn: bool,
    slack: usize,
}

/// The model as a C99 header whose functions begin with `name`. `docs/c.md` describes them.
pub fn c_header<'a>(source: impl Into<Source<'a>>, name: &Name) -> String {
    let source = &source.into();
    let (Source { model, program, .. }, name) = (source, name.as_str());
    let written = [
        ("constants.h", constants(source, name)),
        ("values.h", rename(&fields::definitions(program, model.runtime().checksum()), name)),
        ("model.h", rename(&table(&program.constants, model.runtime().input_len()), name)),
        ("names.h", class_names(model)),
    ];
    let (parts, bytes) = (&program.parts(), program.constants.len());
    let interface = render(Interface {
        parts,
        can_learn: program.learner.is_some(),
        slack: program.buffers.slack,
    });
    let code = runtime::join(&interface, parts, &written.each_ref().map(|file| file.0));
    let guard = format!("TINYTWIN_{}_{:08X}", name.to_uppercase(), model.runtime().checksum());
    let mut header = format!(
        "/* A tinytwin model and the code that runs it, in C99 or C++11. Written by tinytwin {VERSION}:
 * export the model again rather than editing this file.
 *
 * It needs no heap, no doubles and no other file, and gives the same bits as the workstation.
 * The model takes {bytes} bytes of flash.
 */
#ifndef {guard}
#define {guard}
"
    );
    // The written files hold users' text, so nothing scans them.
    for line in rename(&code, name).lines() {
        let included = line.strip_prefix("#include \"").and_then(|rest| rest.strip_suffix('"'));
        let file = written.iter().find(|file| Some(file.0) == included);
        header.extend([file.map_or(line, |file| &file.1), "\n"]);
    }
    header + "#endif\n"
}

/// The public constants that depend on the model.
fn constants(Source { model, program, scales }: &Source, name: &str) -> String {
    let (runtime, prefix) = (model.runtime(), name.to_uppercase());
    let mut lines = Vec::new();
    let mut define = |key: &str, value: String, meaning: &str| {
        lines.push(format!("#define {prefix}_{key} {value} /* {meaning} */"));
    };
    let features = runtime.input_len().to_string();
    if let Some(window) = runtime.window() {
        define("CHANNELS", window.channels().to_string(), "readings in a sample");
        define("WINDOW", window.length().to_string(), "samples in a window");
        define("HOP", window.hop().to_string(), "samples from one prediction to the next");
        if let Some(rate) = model.sample_rate() {
            define("SAMPLE_RATE", format!("{rate:?}f"), "samples in a second");
        }
        if !scales.is_empty() {
            let scales =
                Vec::from_iter(scales.iter().map(|scale| format!("{scale:e}f"))).join(", ");
            let meaning = "what a count of each channel is worth: integer readings are counts, and floats are in the recordings' units";
            define("SCALES", format!("{{{scales}}}"), meaning);
        }
        define("FEATURES", features, "readings in a window, sample after sample");
    } else {
        define("FEATURES", features, "readings in an input");
    }
    if runtime.classes() > 0 {
        define("CLASSES", runtime.classes().to_string(), "the labels that it tells apart");
    }
    if let Some(class) = runtime.background() {
        define("BACKGROUND", class.to_string(), "the class that means \"nothing happens\"");
    }
    let learnt = runtime.learnt().filter(|learnt| learnt.classes > 0);
    let outputs = learnt.map_or(program.buffers.outputs, |learnt| {
        Head::Folded { classes: learnt.classes as u32 }.outputs()
    });
    define("OUTPUTS", outputs.to_string(), "numbers in a result");
    define("UNIT", format!("{:e}f", runtime.unit()), "what one step of an output is worth");
    define("CHECKSUM", format!("UINT32_C({:#010X})", runtime.checksum()), "the model file's");

    let column = if runtime.window().is_some() { "CHANNEL" } else { "FEATURE" };
    for (kind, texts) in [(column, names::columns(model)), ("CLASS", model.classes())] {
        let spell = |words: &str| format!("{prefix}_{kind}_{}", words.to_shouty_snake_case());
        let identifiers = names::identifiers(&texts, &[], spell).into_iter().zip(0..);
        let members = Vec::from_iter(identifiers.map(|(name, at)| format!("    {name} = {at}")));
        if !members.is_empty() {
            lines.push(format!("\nenum {{\n{}\n}};", members.join(",\n")));
        }
    }
    lines.join("\n")
}

/// What takes the place of `c/model.h`.
fn table(constants: &[u8], readings: usize) -> String {
    let line = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!(" {byte},")));
    let lines = constants.chunks(BYTES_A_LINE).map(|bytes| format!("   {}\n", line(bytes)));
    let (len, lines) = (constants.len(), String::from_iter(lines));
    let limit = if len.max(readings) > AVR_BYTES { AVR_REFUSAL } else { "" };
    format!(
        "typedef struct tt_model tt_model;
#define TT(field) ((void)model, TT_IS_##field)

{limit}static const uint8_t tt_bytes[{len}] TT_FLASH TT_ALIGNED = {{\n{lines}}};\n"
    )
}

/// The cases of a `switch`.
fn class_names(model: &Model) -> String {
    let cases = model.classes().into_iter().zip(0..);
    let cases = cases.map(|(name, at)| format!("    case {at}: return {};", literal(&name)));
    Vec::from_iter(cases).join("\n")
}

/// A string literal in plain ASCII. Octal escapes end after three digits, where hexadecimal ones run
/// on; `?` could start a trigraph.
pub(super) fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
