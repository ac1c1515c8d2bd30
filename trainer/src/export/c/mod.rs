//! One self-contained C header. The templates beside this file repeat the runtime's arithmetic,
//! and `tests/device/c_header.rs` holds them to its bits.

mod tables;
mod window;

use heck::ToShoutySnakeCase;
use tinytwin_runtime::format::{Arithmetic, Dimensions, Head, Kernel, Message, Metric};

use self::tables::Tables;
use super::names;
use super::names::Name;
use super::template::Template;
use crate::Model;
use crate::data::Task;

/// Each type of reading: its functions' suffix, the C type, and the conversion that it takes.
const READINGS: [(&str, &str, &str); 4] = [
    ("", "float", "float"),
    ("_i16", "int16_t", "integer"),
    ("_u16", "uint16_t", "integer"),
    ("_i32", "int32_t", "integer"),
];
/// avr-gcc's largest object. Tables past it would also risk lying beyond 16-bit pointers.
const AVR_BYTES: usize = i16::MAX as usize;

/// The model as a C99 header whose functions begin with `name`. `docs/c.md` describes them.
pub fn c_header(model: &Model, name: &Name) -> String {
    let (runtime, message) = (model.runtime(), model.message());
    let mut header = Header { template: Template::default(), tables: Tables::default() };
    let prefix = name.as_str().to_uppercase();
    header.template.rename("MODEL_", format!("{prefix}_")).rename("model_", format!("{name}_"));
    header.template.set("checksum", format_args!("{:08X}", runtime.checksum()));
    header.template.set("features", runtime.features());
    header.describe_shape(&message);
    header.describe_answer(&message, model.task());
    header.describe_names(model, &prefix);
    let (arithmetic, number_bytes, evaluation_bytes) = header.describe_arithmetic(&message);
    let window =
        runtime.window().map(|window| header.describe_window(&window, &message, runtime.rules()));
    // The result and the scaled inputs, beside the arrays of whichever step has more.
    let Dimensions { used, outputs, .. } = message.dimensions();
    let stack = 4 * outputs + number_bytes * used + evaluation_bytes.max(window.unwrap_or(0));

    let Header { mut template, tables } = header;
    template.flag("events", runtime.rules().is_some());
    template.flag("window", window.is_some()).flag("beyond_avr", tables.bytes() > AVR_BYTES);
    template.set("table_bytes", tables.bytes()).set("stack_bytes", stack);
    let tables = template.render(&tables.source());
    template.set("tables", tables);

    let first = [include_str!("interface.h"), include_str!("tables.h"), include_str!("numbers.h")];
    let sources = first.into_iter().chain([arithmetic, include_str!("answer.h")]);
    let of_window = window.into_iter().flat_map(|_| window::TEMPLATES);
    let sources = sources.chain(of_window).chain([include_str!("self_test.h")]);
    let mut parts: Vec<String> = sources.map(|source| template.render(source)).collect();
    parts.retain(|part| !part.is_empty());
    for (suffix, c_type, kind) in READINGS {
        template.set("suffix", suffix).set("type", c_type).set("kind", kind);
        template.flag("float_readings", kind == "float");
        parts.push(template.render(include_str!("readings.h")));
    }
    parts.join("\n\n") + "\n\n#endif\n"
}

struct Header {
    template: Template,
    tables: Tables,
}

impl Header {
    fn describe_shape(&mut self, message: &Message) {
        let mask = if message.window.is_empty() { message.mask } else { &[] };
        self.template
            .set("used", message.dimensions().used)
            .set("dims", message.dims)
            .set("rank", message.rank)
            .set("outputs", message.head.outputs())
            .flag("masked", !mask.is_empty())
            .flag("diagonal", message.metric == Metric::Diagonal)
            .flag("projection", message.metric == Metric::Projection)
            .flag("shift", message.metric == Metric::Shift);
        self.tables.add("mask", mask.iter().copied());
    }

    fn describe_answer(&mut self, message: &Message, task: Task) {
        let Message { head, familiar, sharpness, unit, .. } = *message;
        self.template
            .flag("classifier", task.has_classes())
            .flag("binary", head.classes() == 2)
            .flag("twin", matches!(head, Head::Twin { .. }))
            .set("answer", if task.has_classes() { "int" } else { "float" })
            .set("classes", head.classes())
            .set("unit", format_args!("{unit:e}f"))
            .set("unit_bits", bits(unit))
            .set("sharpness_shift", sharpness.shift)
            .set("sharpness_rate", sharpness.rate)
            .set("max_reach", familiar.max_reach)
            .set("min_support", familiar.min_support)
            .set("min_score", format_args!("INT32_C({})", familiar.min_score.max(-i32::MAX)))
            .set("self_test", u16::from_le_bytes(message.self_test));
        if let Head::Regression { offset } = head {
            self.template.set("offset_bits", bits(offset));
        }
    }

    fn describe_names(&mut self, model: &Model, prefix: &str) {
        let constants = |kind: &str, texts: &[String]| {
            let spell = |words: &str| format!("{prefix}_{kind}_{}", words.to_shouty_snake_case());
            let identifiers = names::identifiers(texts, &[], spell);
            let lines = identifiers.iter().zip(0..).map(|(name, at)| format!("    {name} = {at}"));
            lines.collect::<Vec<_>>().join(",\n")
        };
        let (classes, columns) = (model.classes(), names::columns(model));
        let cases = classes.iter().zip(0..);
        let cases = cases.map(|(name, at)| format!("    case {at}: return {};", literal(name)));
        let column = if model.runtime().window().is_some() { "CHANNEL" } else { "FEATURE" };
        self.template
            .set("class_constants", constants("CLASS", &classes))
            .set("class_names", cases.collect::<Vec<_>>().join("\n"))
            .flag("named_columns", !columns.is_empty())
            .set("column_constants", constants(column, &columns));
    }

    /// Returns the template for this arithmetic, the bytes in a scaled input, and those in the
    /// arrays that evaluating declares.
    fn describe_arithmetic(&mut self, message: &Message) -> (&'static str, usize, usize) {
        let Dimensions { dims, rank, outputs, metric, .. } = message.dimensions();
        let (places, arrays) = message.laid_out();
        let Self { template, tables } = self;
        template.flag("int", matches!(message.arithmetic, Arithmetic::Int(_)));
        match message.arithmetic {
            Arithmetic::Int(layout) => {
                let centred = |byte: &u8| (byte ^ 0x80) as i8;
                let sums = outputs * usize::from(layout.coefficient_bytes);
                if layout.own_shifts == 1 {
                    tables.add_stored::<i8>("shifts", &arrays[places.shifts]);
                } else {
                    template.set("shared_shift", arrays[places.shifts.start] as i8);
                }
                let offsets = &arrays[places.offsets];
                let (steps, c_type, size) = match layout.offset_bytes {
                    1 => ("INT32_C(64) * ", tables.add_stored::<i8>("offsets", offsets), "byte"),
                    2 => ("", tables.add_stored::<i16>("offsets", offsets), "word"),
                    _ => ("", tables.add_stored::<i32>("offsets", offsets), "dword"),
                };
                let read = template.render(&format!(
                    "{steps}MODEL_TT_READ({c_type}, {size}, model_tt_offsets[slot])"
                ));
                if metric == Metric::Projection {
                    tables.add("metric", arrays[places.metric].iter().map(centred));
                } else {
                    tables.add("metric", arrays[places.metric].iter().copied());
                }
                tables.add("basis", arrays[places.basis].iter().map(centred));
                tables.add_stored::<u8>("widths", &arrays[places.widths]);
                // Transposed, so that each basis vector's coefficients are read in one run.
                let by_output = &arrays[places.coefficients];
                let by_vector = (0..rank).flat_map(|at| by_output[at..].iter().step_by(rank));
                tables.add("coefficients", by_vector.map(centred));
                tables.add_stored::<i16>("biases", &arrays[places.biases]);
                template
                    .flag("own_shifts", layout.own_shifts == 1)
                    .flag("wide_coefficients", layout.coefficient_bytes == 2)
                    .set("read_offset", read)
                    .set("sums", sums)
                    .set("metric_shift", layout.metric_shift)
                    .set("distance_shift", layout.distance_shift);
                (include_str!("int.h"), 2, 2 * dims + 4 * sums)
            }
            Arithmetic::Float(layout) => {
                tables.add_stored::<u32>("scaling", &arrays[places.scaling]);
                tables.add_stored::<u32>("metric", &arrays[places.metric]);
                tables.add_stored::<u32>("biases", &arrays[places.biases]);
                tables.add_stored::<u32>("records", &arrays[places.records]);
                template
                    .set("limit_bits", bits(layout.limit))
                    .flag("gaussian", layout.kernel == Kernel::Gaussian)
                    .flag("linear", layout.kernel == Kernel::Linear)
                    .flag("polynomial", matches!(layout.kernel, Kernel::Polynomial { .. }));
                if let Kernel::Polynomial { degree } = layout.kernel {
                    template.set("degree", degree);
                }
                (include_str!("float.h"), 4, 4 * (dims + outputs))
            }
        }
    }
}

fn bits(value: f32) -> String {
    format!("{:#010x}", value.to_bits())
}

/// A string literal in plain ASCII. Octal escapes end after three digits, where hexadecimal ones run
/// on; `?` could start a trigraph.
fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
